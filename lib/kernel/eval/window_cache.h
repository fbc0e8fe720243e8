/* What a team holds of a surface that has no plan: the first few steps down each quadrant's corner.
 * A sample that lies deeper, or on an uneven crease, descends by itself to the same bits. */
#ifndef CLUSTESS_WINDOW_CACHE_H
#define CLUSTESS_WINDOW_CACHE_H

#include "descent.h"
#include "leaf_cache.h"

/* Its part of the arena has a slot for each step and quadrant: the sharpness of both lines, which
 * is negative if it is uneven, and then a fine_window for each axis. */
typedef struct window_cache {
    float_quad steps; /* of each quadrant */
    float_quad limits[3];
    surface_source source;
    int32_t first_float, kept_steps;
} window_cache;

enum {
    WINDOW_FLOATS = 26,
    SLOT_HEAD_FLOATS = 5 /* two are used. An odd size spreads slots over a GPU's memory banks. */
};

SHARED int32_t floats_of_slot(uint32_t axes) {
    return (int32_t)axes * WINDOW_FLOATS + SLOT_HEAD_FLOATS;
}

/* `points` are `side` rows of `side`. */
SHARED void keep_window(float *floats, varying_int slot, varying_int axis, const varying *points,
                        int side, varying offset, varying_quad creases, varying_bool is_kept) {
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        if (!ELEMENT(is_kept, i))
            continue;
        float *head = floats + ELEMENT(slot, i),
              *own = head + (2 + WINDOW_FLOATS * ELEMENT(axis, i));
        CLUSTESS_UNROLL
        for (int y = 0; y < side; y++) {
            CLUSTESS_UNROLL
            for (int x = 0; x < side; x++)
                own[5 * y + x] = ELEMENT(points[side * y + x], i);
        }
        own[25] = ELEMENT(offset, i);
        if (ELEMENT(axis, i) == 0) {
            head[0] = ELEMENT(creases.at[0], i);
            head[1] = ELEMENT(creases.at[1], i);
        }
    }
}

SHARED void keep_steps(descent way, varying_int axis, float *floats, int32_t slot_floats,
                       int32_t count) {
    window coarse = first_window(&way, axis);
    varying_int slot = slot_floats * way.corner;
    const varying_quad whole = {{way.lines[0].own, way.lines[1].own}};
    if (elements_where(way.head.steps == 0))
        keep_window(floats, slot, axis, (const varying *)&coarse, 4, coarse.offset, whole,
                    way.head.steps == 0);
    KEEP_ROLLED
    for (int32_t number = 0; number < count && elements_where(way.head.steps > number); number++) {
        const descent_step step = plan_step(&way, number, same_bool(true));
        const fine_window fine = take_step(&way, &step, &coarse, axis);
        varying_quad creases = whole;
        CLUSTESS_UNROLL
        for (int i = 0; i < 2; i++) {
            const crease_line *far_half = &step.lines[i].halves[1];
            creases.at[i] = choose(is_even_line(far_half), far_half->own, same(-1));
            way.lines[i] = step.lines[i].halves[0];
        }
        keep_window(floats, slot, axis, (const varying *)&fine, 5, fine.offset, creases,
                    way.head.steps > number);
        coarse = quarter_of(&fine, same_bool(false), same_bool(false));
        slot += 4 * slot_floats;
    }
}

/* Sets the last two blocks of a cache_request's corners. */
SHARED void keep_tangents(const descent *way, varying_int axis, float_quad *corners) {
    const surface_source *source = way->source;
    const varying_int ring =
        ring_at_level(source, &way->head,
                      min_int(way->head.steps + first_level_of(source), same_int(LIMIT_LEVEL)));
    const varying slots = part_of_corner(source, way->corner, 4).at[3],
                  centre = ring_value(source, ring, axis);
    CLUSTESS_UNROLL
    for (int i = 0; i < 2; i++) {
        const varying_int slot = half_of_word(slots, i);
        const varying tangent = choose(slot == 0, limit_value(source, &way->head, 1 + i, axis),
                                       ring_value(source, ring + slot, axis) - centre);
        scatter_floats((float *)corners, 12 * (1 + i) + 4 * axis + way->corner, tangent,
                       same_bool(true));
    }
}

/* Each element takes one axis of one quadrant. The team must sync after this. */
SHARED_AND_RARE void start_window_cache(const cache_context *context, window_cache *cache,
                                        const cache_request *request, bool is_triangle) {
    const thread_team team = context->team;
    const int32_t slot_floats = floats_of_slot(request->axes);
    const uint32_t items = 4 * request->axes,
                   count = min_u32((request->end - request->first) / (uint32_t)slot_floats,
                                   max_u32(bit_width(request->steps - 1), 2) - 1);
    for (uint32_t i = ELEMENTS * team.lane; i < items; i += ELEMENTS * team.lanes) {
        const varying_int item =
                              min_int((int32_t)i + element_numbers(), same_int((int32_t)items - 1)),
                          axis = item >> 2;
        const descent way = start_descent(request->source, item & 3, is_triangle);
        scatter_floats(cache->steps.at, way.corner, as_float(way.head.steps), axis == 0);
        scatter_floats((float *)cache->limits, item,
                       limit_of_corner(request->source, &way.head, axis), same_bool(true));
        if (request->corners)
            keep_tangents(&way, axis, request->corners);
        keep_steps(way, axis, (float *)(context->arena + request->first), slot_floats,
                   (int32_t)count);
    }
    if (team.lane == 0) {
        cache->source = *request->source;
        cache->first_float = 4 * (int32_t)request->first;
        cache->kept_steps = (int32_t)count;
    }
}

/* Where a sample lies among the kept windows. */
typedef struct window_place {
    varying_int level, slot;
    varying_bool is_right, is_top;
    varying growth, x, y; /* the last two in cells, from the corner */
} window_place;

SHARED window_place place_in_window(const window_cache *cache, const tree_place *start,
                                    uint32_t axes) {
    const varying_int steps = truncated(pick_in_quad(&cache->steps, start->child)),
                      level = level_in_chain(at_least(start->u, start->v), steps);
    const varying growth = power_of_two(level), x = growth * start->u, y = growth * start->v;
    const varying_bool is_right = both(steps > 0, x >= 1.0f), is_top = both(steps > 0, y >= 1.0f);
    const varying_int step = max_int(min_int(level, same_int(cache->kept_steps)) - 1, same_int(0)),
                      slot = cache->first_float + floats_of_slot(axes) * (4 * step + start->child);
    const window_place place = {level, slot, is_right, is_top, growth, x, y};
    return place;
}

/* The slot, moved on to the cell's 4×4 points. */
SHARED varying_int first_of_cell(const window_place *place) {
    return place->slot + int_where(place->is_right, 1) + int_where(place->is_top, 5);
}

SHARED varying within_cell(varying distance, varying_bool is_far) {
    return choose(is_far, distance - 1.0f, distance);
}

/* Returns false if any element has to descend. */
SHARED bool read_sharpnesses(const float *floats, const window_cache *cache,
                             const window_place *place, window_sample *sample) {
    sample->sharpnesses[0] = choose(place->is_top, same(0), gather_floats(floats, place->slot));
    sample->sharpnesses[1] =
        choose(place->is_right, same(0), gather_floats(floats + 1, place->slot));
    return !elements_where(
        is_not(both(place->level <= cache->kept_steps,
                    at_most(sample->sharpnesses[0], sample->sharpnesses[1]) >= 0.0f)));
}

SHARED void read_cell(const float *floats, const window_place *place, uint32_t axes,
                      window_sample *sample) {
    const varying_index first = make_index(first_of_cell(place));
    CLUSTESS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *own = floats + 2 + (size_t)WINDOW_FLOATS * min_u32(axis, axes - 1);
        CLUSTESS_UNROLL
        for (size_t row = 0; row < 4; row++) {
            const varying_quad read = gather_row(own + 5 * row, first);
            CLUSTESS_UNROLL
            for (size_t i = 0; i < 4; i++)
                sample->axes[axis].at[row][i] = read.at[i];
        }
        sample->axes[axis].offset = gather_floats(own + 25, place->slot);
    }
    sample->x = within_cell(place->x, place->is_right);
    sample->y = within_cell(place->y, place->is_top);
}

SHARED cell_jet evaluate_in_quadrant(const cache_context *context, const window_cache *cache,
                                     const tree_place *start, uint32_t axes, bool is_triangle) {
    const float *floats = (const float *)context->arena;
    const window_place place = place_in_window(cache, start, axes);
    window_sample sample;
    if (!read_sharpnesses(floats, cache, &place, &sample))
        return evaluate_by_descent(&cache->source, start, axes, is_triangle);
    read_cell(floats, &place, axes, &sample);
    const cell_jet found = {evaluate_cell(&sample, is_triangle), place.growth};
    return found;
}

#endif
