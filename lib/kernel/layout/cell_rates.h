/* The grid of a cell at one scale. Along a line, the largest cell that touches a stretch sets one
 * rate for all of it, from the highest demand there. Smaller cells take their part of that. */
#ifndef CLUSTESS_CELL_RATES_H
#define CLUSTESS_CELL_RATES_H

#include "kernel/rates/cell_growth.h"
#include "tiling.h"

SHARED bool is_split(const cell_node *node, const rate_rule *rule) {
    return node->splitting_rate * rule->scale > (float)LEAST_SPLITTING_RATE;
}

SHARED bool is_reached(const cell_tree *cells, const cell_node *node, const rate_rule *rule) {
    return rule->has_cells && (!node->name.depth || is_split(&cells->nodes[node->parent], rule));
}

SHARED bool is_leaf(const cell_tree *cells, const cell_node *node, const rate_rule *rule) {
    return is_reached(cells, node, rule) && !is_split(node, rule);
}

/* The cell that holds a point, at no more than `depth` on the edge. */
SHARED const cell_node *cell_at(const cell_tree *cells, const cell_node *node,
                                const rate_rule *rule, cell_point at, uint32_t depth) {
    while (depth_on_edge(node->name) < depth && is_split(node, rule))
        node = &cells->nodes[node->children + child_at(node->name, at)];
    return node;
}

/* What the cells on all banks of a line ask of one stretch. */
typedef struct stretch {
    uint32_t depth;        /* on the edge: of the largest cell */
    uint32_t finest_depth; /* the rate must reach the corners of all cells */
    uint32_t demand;       /* as bits */
} stretch;

SHARED void add_bank(stretch *shared, const cell_node *node, const rate_rule *rule, uint32_t side) {
    const uint32_t most_levels =
        bit_width((uint32_t)(node->splitting_rate * rule->scale / (float)LEAST_SPLITTING_RATE));
    shared->demand = max_u32(shared->demand, node->side_demands[side]);
    shared->finest_depth =
        max_u32(shared->finest_depth,
                min_u32(node->side_depths[side],
                        depth_on_edge(node->name) + (is_split(node, rule) ? most_levels : 0)));
}

/* `middle` is just across the side, in the same patch. */
SHARED stretch stretch_inside(const cell_tree *cells, const cell_node *node, const rate_rule *rule,
                              uint32_t side, cell_point middle) {
    const cell_node *shared = node;
    for (uint32_t up = 0; is_outer_side(node->name, side, up); up++)
        shared = &cells->nodes[shared->parent];
    const cell_node *other = cell_at(cells, shared, rule, middle, depth_on_edge(node->name));
    while (node->name.depth > other->name.depth)
        node = &cells->nodes[node->parent];
    stretch found = {depth_on_edge(node->name), 0, 0};
    add_bank(&found, node, rule, side);
    add_bank(&found, other, rule, side ^ 2);
    return found;
}

/* Goes twice round the edge's ring: for the largest cell, and then for what they ask. The depth is
 * UINT32_MAX if some patch there has no node, so that none is split. */
SHARED stretch stretch_on_edge(const dicing_inputs *inputs, cell_name name, const rate_rule *rule,
                               uint32_t side, uint32_t along) {
    const mesh_tables *tables = &inputs->scene.tessellations[name.tessellation].tables;
    const uint32_t own = name.patch << LINK_PATCH_SHIFT | side,
                   own_bits = twin_of_side(tables, own),
                   forwards = own_bits & TWIN_IS_BACKWARDS ? CELL_UNIT - along : along,
                   on_edge = name.flags & CLUSTESS_TILE_SUBFACE
                                 ? (forwards + (own_bits & TWIN_IS_SECOND_HALF ? CELL_UNIT : 0)) / 2
                                 : forwards;
    stretch found = {depth_on_edge(name), 0, 0};
    for (uint32_t round = 0, link = own; round < 2; round += link == own) {
        const uint32_t word = *root_word(&inputs->scene, &inputs->cells, name.tessellation,
                                         link >> LINK_PATCH_SHIFT),
                       twin = twin_of_side(tables, link), other_side = link & LINK_SIDE_MASK;
        link = twin & ~(uint32_t)TWIN_BITS;
        if (!(word & ROOT_HAS_NODE)) {
            found.depth = UINT32_MAX;
            break;
        }
        const cell_node *root = &inputs->cells.nodes[word >> ROOT_NODE_SHIFT];
        const bool is_half = root->name.flags & CLUSTESS_TILE_SUBFACE;
        if (is_half && found.depth &&
            (on_edge >= CELL_UNIT / 2) != ((twin & TWIN_IS_SECOND_HALF) != 0))
            continue;
        const uint32_t on_side = is_half ? 2 * on_edge % CELL_UNIT : on_edge;
        const cell_node *bank =
            cell_at(&inputs->cells, root, rule,
                    point_on_patch_side(root->name.flags, other_side,
                                        twin & TWIN_IS_BACKWARDS ? CELL_UNIT - on_side : on_side),
                    found.depth);
        if (round)
            add_bank(&found, bank, rule, other_side);
        else
            found.depth = min_u32(found.depth, depth_on_edge(bank->name));
    }
    return found;
}

/* From an exponent for a whole edge. No grid is finer than CLUSTESS_MAX_RATE. */
SHARED uint32_t rate_in_cell(uint32_t exponent, uint32_t largest_depth, uint32_t depth) {
    return 1u << (max_u32(min_u32(exponent, largest_depth + MAX_CELL_DEPTH), depth) - depth);
}

/* 0 for a triangle's fourth side. */
SHARED uint32_t rate_of_cell_side(const dicing_inputs *inputs, const cell_node *node,
                                  const rate_rule *rule, uint32_t side) {
    const cell_name name = node->name;
    if (side >= sides_of_cell(name))
        return 0;
    const tessellation_record *tessellation = &inputs->scene.tessellations[name.tessellation];
    const patch_record *patch = &tessellation->tables.patches[name.patch];
    const uint32_t size = CELL_UNIT >> name.depth, reach = size / 2 + 1;
    const cell_point centre = {name.x * size + size / 2, name.y * size + size / 2},
                     across = {centre.x + (side == 1 ? reach : 0) - (side == 3 ? reach : 0),
                               centre.y + (side == 2 ? reach : 0) - (side == 0 ? reach : 0)};
    const bool is_on_edge = is_outer_side(name, side, name.depth);
    /* A quarter of the way along, since the middle of a whole edge is on both halves. */
    const stretch found = is_on_edge ? stretch_on_edge(inputs, name, rule, side,
                                                       along_patch_side(side, centre) - size / 4)
                                     : stretch_inside(&inputs->cells, node, rule, side, across);
    if (is_on_edge && (found.depth == UINT32_MAX || (patch->edges[side] & EDGE_DEGENERATE)))
        return side_rate(rule,
                         clustess_float_of_bits(
                             inputs->demands[demand_index(tessellation, patch, name.patch, side)]),
                         1, patch->edges[side]);
    const uint32_t asked = nested_exponent(rule, clustess_float_of_bits(found.demand), 1,
                                           max_rate_of(inputs->settings, true));
    return rate_in_cell(max_u32(asked, found.finest_depth), found.depth, depth_on_edge(name));
}

SHARED patch_grid dice_cell(const dicing_inputs *inputs, const cell_node *node,
                            const rate_rule *rule, const uint32_t rates[4]) {
    const cell_name name = node->name;
    const uint32_t depth = depth_on_edge(name), number = 2 * number_of_cell(name);
    uint32_t interior[2];
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 2; i++)
        interior[i] = rate_in_cell(nested_exponent(rule, node->demand.at[DEMAND_INTERIOR_U + i],
                                                   share_of_spread(number + i),
                                                   max_rate_of(inputs->settings, true)),
                                   depth, depth);
    patch_grid grid = {
        {0, 0, 0, 0},
        {(uint16_t)rates[0], (uint16_t)rates[1], (uint16_t)rates[2], (uint16_t)rates[3]},
        0,
        0,
        0,
        0,
        1,
        0};
    size_grid(&grid, interior[0], interior[1], name.flags & CLUSTESS_TILE_LOOP,
              name.depth ? LARGEST_SQUARE_IN_CELL : LARGEST_SQUARE);
    return grid;
}

/* A GPU shares the sides among four neighbouring lanes, which call this together. */
SHARED patch_grid grid_of_leaf(const dicing_inputs *inputs, const cell_node *node,
                               const rate_rule *rule) {
    uint32_t rates[4];
#ifdef __CUDA_ARCH__
    const thread_team four = {threadIdx.x % 4, 4};
    const uint32_t own = rate_of_cell_side(inputs, node, rule, four.lane);
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++)
        rates[side] = from_team_lane(four, own, side);
#else
    for (uint32_t side = 0; side < 4; side++)
        rates[side] = rate_of_cell_side(inputs, node, rule, side);
#endif
    return dice_cell(inputs, node, rule, rates);
}

#endif
