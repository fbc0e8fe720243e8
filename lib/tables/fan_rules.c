#include "fan_rules.h"

#include "corner_limit.h"
#include "loop_leaf.h"

/* Leaves only what the rules depend on: sharpness, and which faces are triangles. */
static void forget_points(neighbourhood *shape) {
    fan *around = shape->fans.items;
    around->point = around->own_face = 0;
    for (spoke *edge = shape->spokes.items; edge < shape->spokes.items + around->spoke_count;
         edge++) {
        edge->point = edge->point == NO_INDEX ? NO_INDEX : 0;
        edge->first_inner = 0;
        edge->inner_count = min_u32(edge->inner_count, 1);
    }
    if (shape->inner_points.count)
        shape->inner_points.items[0] = 0;
}

/* Whether the cells around it are polynomials that need no further ring. Under Loop that leaves out
 * borders, which do not all run along a window's lines. */
static bool is_settled(const neighbourhood *shape) {
    const fan *around = shape->fans.items;
    if (shape->flags & RULES_LOOP)
        return around->is_closed && ct_is_regular_fan(shape, around);
    return !ct_is_semi_sharp(shape) && ct_is_separable(shape, around);
}

static spoke_rule rule_of_spoke(const neighbourhood *shape, const vertex_mask *centre, uint32_t i,
                                float near_half) {
    const spoke *edge = &shape->spokes.items[i];
    spoke_rule rule = {0, i < centre->edge_count ? (float)centre->edges[i] : 0,
                       i < centre->face_count ? (float)centre->faces[i] : 0, near_half};
    if (is_infinite(edge->sharpness))
        return rule;
    const float halves[] = {near_half, edge->far_child_sharpness};
    const uint32_t sizes[] = {
        shape->spokes.items[spoke_index(shape->fans.items, (int)i - 1)].inner_count + 3,
        edge->inner_count + 3};
    rule.sides = (float)ct_edge_mask(shape->flags, edge->sharpness, halves, sizes).faces[0];
    return rule;
}

/* Writes one row, and takes the fan down a level as ct_subdivide would. */
static void step_fan(neighbourhood *shape, uint32_t spokes, spoke_rule *row) {
    fan *around = shape->fans.items;
    float sharpnesses[MAX_VERTEX_EDGES], near_halves[MAX_VERTEX_EDGES];
    vertex_mask centre;
    ct_fan_sharpnesses(shape, around, sharpnesses);
    ct_vertex_mask(shape->flags, around->sharpness, sharpnesses, around->spoke_count, false,
                   &centre);
    const uint32_t count = around->spoke_count;
    for (uint32_t i = 0; i < count; i++) {
        near_halves[i] = ct_child_sharpness(shape->flags, sharpnesses[i], sharpnesses, count);
        if (i < spokes)
            row[i] = rule_of_spoke(shape, &centre, i, near_halves[i]);
    }
    around->sharpness = ct_decayed_sharpness(around->sharpness);
    around->spoke_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float halves[] = {near_halves[i], shape->spokes.items[i].far_child_sharpness};
        if (i < spokes)
            shape->spokes.items[around->spoke_count++] =
                (spoke){0, halves[0], ct_child_sharpness(shape->flags, halves[0], halves, 2), 0,
                        i < around->face_count && !(shape->flags & RULES_LOOP)};
        else if (halves[0] > 0)
            shape->spokes.items[around->spoke_count++] =
                (spoke){.point = NO_INDEX, .sharpness = halves[0]};
    }
    shape->spokes.count = around->spoke_count;
}

static void write_limit_rows(const neighbourhood *shape, size_t spokes, spoke_rule *rows) {
    vertex_mask limit;
    ct_find_limit_mask(shape, &limit);
    for (uint32_t i = 0; i < spokes; i++) {
        const corner_weights weights = ct_weigh_spoke(shape, &limit, i);
        for (size_t row = 0; row < LIMIT_POINTS; row++)
            rows[row * spokes + i] =
                (spoke_rule){.end = (float)weights.ends[row], .face = (float)weights.faces[row]};
    }
}

static bool write_rules(rule_book *book, neighbourhood *shape, uint32_t level, uint32_t least_rings,
                        fan_record *record) {
    const size_t spokes = record->spokes, first = book->rules.count;
    if (first > INT32_MAX / 2 ||
        !ARRAY_EXTEND(book->allocator, book->rules, (MOST_RINGS + 1 + LIMIT_POINTS) * spokes))
        return false;
    spoke_rule *rows = book->rules.items + first;
    /* Under Chaikin's rule, an uneven crease at a cell's far end takes one step more to leave. */
    const uint32_t spare = (shape->flags & CLUSTESS_CAGE_CHAIKIN_CREASES) != 0;
    uint32_t rings = MOST_RINGS;
    for (; level <= rings; level++) {
        if (rings == MOST_RINGS && level >= least_rings && is_settled(shape))
            rings = level + spare;
        step_fan(shape, record->spokes, rows + level * spokes);
    }
    write_limit_rows(shape, spokes, rows + level * spokes);
    book->rules.count = first + (level + LIMIT_POINTS) * spokes;
    record->first_rule = (uint32_t)first;
    record->rings = (uint16_t)rings;
    return true;
}

bool ct_find_fan_rules(rule_book *book, neighbourhood *shape, uint32_t level, uint32_t least_rings,
                       fan_record *record) {
    const fan *around = shape->fans.items;
    record->spokes = (uint16_t)(around->face_count + !around->is_closed);
    record->faces = (uint16_t)(shape->flags & RULES_LOOP ? 0 : around->face_count);
    record->is_closed = around->is_closed;
    record->is_sharp = is_infinite(around->sharpness);
    forget_points(shape);
    uint32_t number = (uint32_t)book->known.count;
    if (!ct_neighbourhood_key(book->allocator, shape, 2 * least_rings + level, &book->key))
        return false;
    if (!ct_key_map_find(&book->numbers, book->key.items, book->key.count, &number))
        return write_rules(book, shape, level, least_rings, record) &&
               ARRAY_PUSH(book->allocator, book->known, *record) &&
               ct_key_map_add(book->allocator, &book->numbers, book->key.items, book->key.count,
                              number);
    record->first_rule = book->known.items[number].first_rule;
    record->rings = book->known.items[number].rings;
    return true;
}

void ct_close_rule_book(rule_book *book) {
    ct_release(book->allocator, book->known.items);
    ct_release(book->allocator, book->key.items);
    ct_key_map_release(book->allocator, &book->numbers);
}
