/* Grows the tree of cells from their verdicts: first the queued patches, then level by level. */
#ifndef CLUSTESS_CELL_GROWTH_H
#define CLUSTESS_CELL_GROWTH_H

#include "measure.h"

SHARED cell_name name_of_patch(const scene_records *scene, uint32_t tessellation, uint32_t patch) {
    const cell_name name = {tessellation,
                            patch,
                            0,
                            0,
                            0,
                            scene->tessellations[tessellation].tables.patches[patch].flags};
    return name;
}

/* Items are the queued patches, and then the nodes. */
SHARED cell_name name_of_item(const rates_pass *pass, uint32_t item) {
    const cell_tree *cells = &pass->cells;
    const uint32_t queued = cells->counters->queued;
    return item < queued ? name_of_patch(&pass->scene, cells->queue[item].tessellation,
                                         cells->queue[item].patch)
                         : cells->nodes[item - queued].name;
}

SHARED void start_node(const cell_tree *cells, uint32_t index, cell_name name, uint32_t parent) {
    const cell_node node = {{0, 0, 0, 0},         name,         parent,      0, 0, 0,
                            {{0, 0, 0, 0, 0, 0}}, {0, 0, 0, 0}, {0, 0, 0, 0}};
    if (index < cells->capacity)
        cells->nodes[index] = node;
}

SHARED void give_root_a_node(const rates_pass *pass, uint32_t tessellation, uint32_t patch) {
    const cell_tree *cells = &pass->cells;
    uint32_t *word = root_word(&pass->scene, cells, tessellation, patch);
    if (set_in_word(word, ROOT_HAS_NODE) & ROOT_HAS_NODE)
        return;
    const uint32_t index = add_to_word(&cells->counters->reserved, 1);
    set_in_word(word, index << ROOT_NODE_SHIFT);
    start_node(cells, index, name_of_patch(&pass->scene, tessellation, patch), index);
}

/* The rate of an edge whose ends are one vertex is always 1, so no cell can lie on it. */
SHARED bool can_split(const patch_record *patch) {
    return !((patch->edges[0] | patch->edges[1] | patch->edges[2] |
              (has_demand(patch, 3) ? patch->edges[3] : 0)) &
             EDGE_DEGENERATE);
}

SHARED patch_demand demand_of_verdict(verdict found) {
    patch_demand demand = found.demand;
    if (!found.needs_filter)
        demand.at[DEMAND_INTERIOR_U] = -demand.at[DEMAND_INTERIOR_U];
    return demand;
}

/* The patch gets demands like any other, which serve if it has no node or the tree has no room. */
SHARED void settle_patch(const rates_pass *pass, cell_name name, const verdict *found) {
    const tessellation_record *tessellation = &pass->scene.tessellations[name.tessellation];
    const patch_record *patch = &tessellation->tables.patches[name.patch];
    const patch_demand demand = demand_of_verdict(*found);
    CLUSTESS_UNROLL
    for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++) {
        uint32_t *highest = &pass->demands[demand_index(tessellation, patch, name.patch, which)];
        if (which >= DEMAND_INTERIOR_U)
            *highest = bits_of_float(demand.at[which]);
        else if (has_demand(patch, which))
            raise_word(highest, bits_of_float(demand.at[which]));
    }
    if (!(found->splitting_rate > 0) || !can_split(patch))
        return;
    raise_flag(&pass->cells.tessellations[name.tessellation]);
    set_in_word(root_word(&pass->scene, &pass->cells, name.tessellation, name.patch),
                ROOT_SPLITS | (found->is_too_large ? (uint32_t)ROOT_IS_TOO_LARGE : 0));
    for (uint32_t side = 0; side < sides_of_cell(name); side++) {
        const uint32_t own = name.patch << LINK_PATCH_SHIFT | side;
        uint32_t link = own;
        do {
            give_root_a_node(pass, name.tessellation, link >> LINK_PATCH_SHIFT);
            link = twin_of_side(&tessellation->tables, link) & ~(uint32_t)TWIN_BITS;
        } while (link != own);
    }
}

/* Tells a leaf's side to the leaf, and to each ancestor on whose side it lies. */
SHARED void report_side(const cell_tree *cells, cell_node *leaf, uint32_t side) {
    const cell_name name = leaf->name;
    const uint32_t demand = bits_of_float(leaf->demand.at[side]);
    cell_node *node = leaf;
    for (uint32_t up = 0;
         side < sides_of_cell(name) && up <= name.depth && is_outer_side(name, side, up); up++) {
        raise_word(&node->side_demands[side], demand);
        raise_word(&node->side_depths[side], depth_on_edge(name));
        node = &cells->nodes[node->parent];
    }
}

/* A patch has been measured by now. Its edges' demands include its neighbours', so its interior's
 * limits them. */
SHARED patch_demand demand_of_root(const rates_pass *pass, cell_name name) {
    const tessellation_record *tessellation = &pass->scene.tessellations[name.tessellation];
    patch_demand demand = load_demand(pass->demands, tessellation,
                                      &tessellation->tables.patches[name.patch], name.patch);
    CLUSTESS_UNROLL
    for (int side = 0; side < 4; side++) {
        const float along_u = fabsf(demand.at[DEMAND_INTERIOR_U]),
                    along_v = demand.at[DEMAND_INTERIOR_V];
        demand.at[side] = smaller(LONGEST_SEGMENT * (is_triangular(name) ? larger(along_u, along_v)
                                                     : side % 2          ? along_v
                                                                         : along_u),
                                  demand.at[side]);
    }
    return demand;
}

/* Levels follow each other, and a GPU is slow to measure one. So of cells that are sure to be far
 * too large, only those at some depths are measured. */
enum {
    MEASURED_DEPTHS_APART = 3
};

/* False if this one must be measured. */
SHARED bool inherit_verdict(const rates_pass *pass, const cell_node *node, verdict *found) {
    const cell_name name = node->name;
    const uint32_t word = *root_word(&pass->scene, &pass->cells, name.tessellation, name.patch);
    patch_demand demand =
        name.depth ? pass->cells.nodes[node->parent].demand : demand_of_root(pass, name);
    const bool needs_filter = !(bits_of_float(demand.at[DEMAND_INTERIOR_U]) >> 31);
    demand.at[DEMAND_INTERIOR_U] = fabsf(demand.at[DEMAND_INTERIOR_U]);
    const float in_edge = (float)(1u << depth_on_edge(name)),
                along_u = demand.at[DEMAND_INTERIOR_U] / in_edge,
                along_v = demand.at[DEMAND_INTERIOR_V] / in_edge;
    const verdict inherited = {demand,
                               word & ROOT_SPLITS ? larger(along_u, along_v) : 0,
                               0,
                               name.depth || (word & ROOT_IS_TOO_LARGE),
                               needs_filter,
                               false};
    *found = inherited;
    return !name.depth ||
           (name.depth % MEASURED_DEPTHS_APART && smaller(along_u, along_v) > (float)ANY_CELL_RATE);
}

SHARED verdict capped_verdict(const cell_node *parent, verdict found) {
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++) {
        const float *above = parent->demand.at + i % 2;
        found.demand.at[i] =
            smaller(larger(larger(above[0], above[2]), fabsf(above[4])), found.demand.at[i]);
    }
    return found;
}

SHARED float splitting_rate_of(const cell_tree *cells, const cell_node *node,
                               const verdict *found) {
    const cell_name name = node->name;
    const float spread = fmaf(-WIDEST_SPREAD, share_of_spread(number_of_cell(name)), 1),
                asked =
                    smaller(found->splitting_rate * spread,
                            name.depth ? cells->nodes[node->parent].splitting_rate / 2 : INFINITY);
    return depth_on_edge(name) < MAX_CELL_DEPTH && asked > (float)LEAST_SPLITTING_RATE ? asked : 0;
}

SHARED void settle_node(const rates_pass *pass, uint32_t index, const verdict *found,
                        thread_team team) {
    const cell_tree *cells = &pass->cells;
    cell_node *node = &cells->nodes[index];
    const cell_name name = node->name;
    const cell_node *parent = &cells->nodes[node->parent];
    const float splitting_rate = splitting_rate_of(cells, node, found);
    if (team.lane == 0) {
        const bool is_capped = name.depth && parent->caps_children;
        node->caps_children = is_capped || !found->is_too_large;
        node->demand = demand_of_verdict(is_capped ? capped_verdict(parent, *found) : *found);
        node->splitting_rate = splitting_rate;
        node->children =
            splitting_rate > 0 ? add_to_word(&cells->counters->reserved, sides_of_cell(name)) : 0;
    }
    sync_team(team);
    for (uint32_t i = team.lane; i < sides_of_cell(name); i += team.lanes) {
        if (splitting_rate > 0)
            start_node(cells, node->children + i, child_of_cell(name, i), index);
        else
            report_side(cells, node, i);
    }
}

/* UINT32_MAX if there is no such node. `path` has two bits for each step down. */
SHARED uint32_t descendant_of(const cell_tree *cells, uint32_t index, uint32_t steps,
                              uint32_t path) {
    for (; steps && index < cells->capacity; path /= 4, steps--) {
        const cell_node *node = &cells->nodes[index];
        index = node->children && path % 4 < sides_of_cell(node->name) ? node->children + path % 4
                                                                       : UINT32_MAX;
    }
    return index < cells->capacity ? index : UINT32_MAX;
}

/* Splits at once those under a settled node that inherit its verdict, so that they wait for no
 * level. */
SHARED void settle_heirs(const rates_pass *pass, uint32_t index, thread_team team) {
    const cell_tree *cells = &pass->cells;
    const thread_team one_lane = {0, 1};
    KEEP_ROLLED
    for (uint32_t steps = 1; steps < MEASURED_DEPTHS_APART; steps++) {
        sync_team(team);
        for (uint32_t path = team.lane; path < 1u << 2 * steps; path += team.lanes) {
            const uint32_t heir = descendant_of(cells, index, steps, path);
            verdict found;
            if (heir != UINT32_MAX && inherit_verdict(pass, &cells->nodes[heir], &found) &&
                splitting_rate_of(cells, &cells->nodes[heir], &found) > 0)
                settle_node(pass, heir, &found, one_lane);
        }
    }
}

/* When all items are settled: returns how many nodes there are with the next level. A level that
 * does not fit is left out whole, so that the tree never depends on which thread came first. */
SHARED uint32_t end_level(const cell_tree *cells, uint32_t nodes, uint32_t reserved,
                          thread_team team) {
    if (reserved <= cells->capacity)
        return reserved;
    for (cell_node *node = cells->nodes + team.lane; node < cells->nodes + nodes;
         node += team.lanes) {
        if (node->children < nodes)
            continue;
        node->children = 0;
        node->splitting_rate = 0;
        for (uint32_t side = 0; side < 4; side++)
            report_side(cells, node, side);
    }
    return nodes;
}

#endif
