/* The positions of a quad that has no plan, on the CPU. Its vertices go down strips of columns,
 * where many rows in turn lie in the same windows and share the sums along x. */
#ifndef CLUSTESS_CPU_UNPLANNED_QUADS_H
#define CLUSTESS_CPU_UNPLANNED_QUADS_H

#include "evaluated_job.h"

/* The half of evaluate_quad_cell that does not depend on y, and the place that it is for. */
typedef struct summed_rows {
    varying_int level, first;
    varying x, sharpness, of[3][4];
    varying3 offset;
} summed_rows;

static inline bool is_summed(const summed_rows *sums, const window_place *place) {
    return !elements_where(
        is_not(both(both(place->level == sums->level, first_of_cell(place) == sums->first),
                    place->x == sums->x)));
}

/* Returns false, and keeps the sums, if any element has to descend. */
static inline bool sum_rows(const job_space *space, const window_place *place, summed_rows *sums) {
    window_sample sample;
    const float *floats = (const float *)space->context.arena;
    if (!read_sharpnesses(floats, space->windows, place, &sample))
        return false;
    read_cell(floats, place, 3, &sample);
    const spline_basis along_x = make_spline_basis(sample.x, sample.sharpnesses[1]);
    CLUSTESS_UNROLL
    for (int i = 0; i < 12; i++)
        sums->of[i / 4][i % 4] = weigh_four(along_x.value, sample.axes[i / 4].at[i % 4]);
    sums->offset = make3(sample.axes[0].offset, sample.axes[1].offset, sample.axes[2].offset);
    sums->sharpness = sample.sharpnesses[0];
    sums->level = place->level;
    sums->first = first_of_cell(place);
    sums->x = place->x;
    return true;
}

/* One vector of a tile's vertices. */
typedef struct placed_vertices {
    varying_int index, quadrant;
    varying_bool is_corner;
    varying u, v; /* in the quadrant */
    window_place place;
} placed_vertices;

static inline void place_vertices(const job_space *space, const tile_walk *walk, varying_int index,
                                  placed_vertices *placed) {
    const evaluated_job *own = space->own;
    tree_place start = place_by_corner(
        point_in_tile(&own->grid, &own->steps, walk, index, false, own->steps.is_nested, false),
        false);
    placed->is_corner = move_off_corner(&start, own->beside_corner);
    placed->index = index;
    placed->quadrant = start.child;
    placed->u = start.u;
    placed->v = start.v;
    placed->place = place_in_window(space->windows, &start, 3);
}

/* The bits of evaluate's value. */
static inline varying3 position_of(const job_space *space, const placed_vertices *at,
                                   summed_rows *sums) {
    const window_cache *cache = space->windows;
    varying3 found;
    if (is_summed(sums, &at->place) || sum_rows(space, &at->place, sums)) {
        const spline_basis along_y =
            make_spline_basis(within_cell(at->place.y, at->place.is_top), sums->sharpness);
        found = plus3(make3(weigh_four(along_y.value, sums->of[0]),
                            weigh_four(along_y.value, sums->of[1]),
                            weigh_four(along_y.value, sums->of[2])),
                      sums->offset);
    } else {
        const tree_place start = {.child = at->quadrant, .u = at->u, .v = at->v};
        found = evaluate_by_descent(&cache->source, &start, 3, false).at.value;
    }
    if (elements_where(at->is_corner))
        found = choose3(at->is_corner, pick_in_block(cache->limits, 3, at->quadrant), found);
    return plus3(found, same3(space->own->heads[OF_POSITIONS].origin));
}

/* A strip is ELEMENTS columns from `left`. The last is narrower, and takes several rows at once. */
static inline void fill_strip(const fill_pass *pass, const job_space *space, const tile_area *tile,
                              const tile_walk *walk, uint32_t left, summed_rows *sums) {
    const uint32_t columns = min_u32(tile->width + 1 - left, ELEMENTS),
                   size = columns * (tile->height + 1);
    const int32_t reciprocal = (int32_t)small_quotient(65536, columns) + 1,
                  skipped = walk->columns - (int32_t)columns;
    /* Placed ahead, so that the branches on the places need not wait for them. */
    placed_vertices placed[CLUSTESS_MAX_CLUSTER_VERTICES / ELEMENTS];
    for (uint32_t done = 0; done < size; done += ELEMENTS) {
        const varying_int number =
            min_int((int32_t)done + element_numbers(), same_int((int32_t)size - 1));
        place_vertices(space, walk, (int32_t)left + number + skipped * (number * reciprocal >> 16),
                       &placed[done / ELEMENTS]);
    }
    vec3 *vertices = pass->vertices + tile->first_vertex;
    varying_bool is_finite = same_bool(true);
    for (uint32_t done = 0; done < size; done += ELEMENTS) {
        const placed_vertices *at = &placed[done / ELEMENTS];
        const uint32_t count = min_u32(size - done, ELEMENTS);
        const varying3 made = position_of(space, at, sums);
        is_finite = both(is_finite, is_surely_finite(made));
        if (columns == ELEMENTS || !skipped)
            store_elements(vertices + ELEMENT(at->index, 0), count, made);
        else
            for (uint32_t i = 0; i < count; i++)
                vertices[ELEMENT(at->index, i)] =
                    make_vec3(ELEMENT(made.x, i), ELEMENT(made.y, i), ELEMENT(made.z, i));
    }
    if (elements_where(is_not(is_finite)))
        suspect_inactive(pass);
}

static inline void fill_unplanned_quad(const fill_pass *pass, const job_record *job) {
    evaluated_job own;
    window_cache windows[2];
    float_quad arena[ARENA_QUADS];
    const job_space space = {&own,
                             NULL,
                             windows,
                             {&pass->scene.tessellations[job->tessellation].tables, arena, {0, 1}},
                             ARENA_QUADS};
    uint32_t later_sets = 0;
    prepare_job(pass, job, evaluation_of(FILL_UNPLANNED), true, &later_sets, &space);
    summed_rows sums = {.level = same_int(-1)};
    for (uint32_t i = job->first_tile, end = job_end(job, &own.grid); i < end; i++) {
        const tile_area tile = tile_at(&own.grid, i);
        const tile_walk walk = start_walk(&own.grid, &own.steps, &tile, false);
        for (uint32_t left = 0; left <= tile.width; left += ELEMENTS)
            fill_strip(pass, &space, &tile, &walk, left, &sums);
    }
}

#endif
