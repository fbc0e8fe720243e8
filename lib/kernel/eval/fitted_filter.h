/* The filter of CLUSTESS_CAGE_FIT_FILTER, for the grids that need it: those with one step far
 * longer than the other, and those near an island's border. See docs/shading.md. */
#ifndef CLUSTESS_FITTED_FILTER_H
#define CLUSTESS_FITTED_FILTER_H

#include "kernel/core/jobs.h"
#include "kernel/core/map_layout.h"
#include "kernel/core/tables.h"
#include "kernel/core/varying.h"

enum {
    MOST_FILTER_TAPS = 16
};

/* A trilinear filter reads three times its width away, along both axes. */
#define FILTER_REACH 4.25f

/* All zeros if the plain filter serves. */
typedef struct fitted_filter {
    const float *clearances; /* NULL if no border is within reach */
    float_pair span;         /* over which the taps are spread, in the patch's u and v */
    float narrowing;         /* each tap's width, over that span */
    uint32_t more_taps;
} fitted_filter;

SHARED bool is_fitted(const fitted_filter *filter) {
    return filter->clearances || filter->more_taps;
}

/* Of the nine, which are bilinear in between. */
SHARED varying clearance_at(const float *clearances, varying u, varying v) {
    const varying early[2] = {at_least(mad(same(-2), u, same(1)), same(0)),
                              at_least(mad(same(-2), v, same(1)), same(0))},
                  late[2] = {at_least(mad(same(2), u, same(-1)), same(0)),
                             at_least(mad(same(2), v, same(-1)), same(0))};
    varying sum = same(0);
    KEEP_ROLLED
    for (int row = 0; row < 3; row++, clearances += 3) {
        const varying in_row = mad(early[0], same(table_float(clearances)),
                                   mad(late[0], same(table_float(clearances + 2)),
                                       (1.0f - early[0] - late[0]) * table_float(clearances + 1)));
        sum = mad(row == 0   ? early[1]
                  : row == 2 ? late[1]
                             : 1.0f - early[1] - late[1],
                  in_row, sum);
    }
    return at_least(sum, same(0));
}

/* A cell lies in one quarter of its patch, so its least is at a corner. */
SHARED float least_clearance(const filter_fit *fit, cell_name cell, bool is_triangle) {
    const bool is_whole = !cell.depth || is_triangle;
    const float size = 1 / (float)(1u << cell.depth);
    float least = INFINITY;
    KEEP_ROLLED
    for (uint32_t i = 0; i < (is_whole ? 9u : 4u); i++) {
        const uint32_t x = cell.x + i % 2, y = cell.y + i / 2;
        least =
            smaller(least, is_whole ? fit->clearances[i]
                                    : ELEMENT(clearance_at(fit->clearances, same(size * (float)x),
                                                           same(size * (float)y)),
                                              0));
    }
    return least;
}

SHARED vec3 step_in_texels(const map_tile *tile, float_pair uv, uint32_t steps) {
    return make_vec3(uv.x * tile->width / (float)steps, uv.y * tile->height / (float)steps, 0);
}

/* UDIM tiles count as the size of the first, and their edges as borders. */
SHARED fitted_filter fit_filter(const filter_fit *fit, const map_sampler *sampler,
                                const patch_grid *grid, cell_name cell, bool is_triangle,
                                bool is_nested) {
    const map_tile *tile = (const map_tile *)sampler->map;
    const uint32_t columns = (uint32_t)grid->width << cell.depth,
                   rows = (uint32_t)grid->height << cell.depth;
    const vec3 along_u = step_in_texels(tile, fit->du, columns),
               along_v = step_in_texels(tile, fit->dv, rows);
    const float lengths[3] = {norm(along_u), norm(along_v),
                              is_triangle ? norm(minus(along_v, along_u)) : 0},
                longest = larger(larger(lengths[0], lengths[1]), lengths[2]),
                ratio = longest * longest / larger(norm(cross(along_u, along_v)), 1e-30f);
    /* The plain filter is as wide as the longer step, or half that if it is nested. */
    const float reach = is_nested ? 0.5f : 1,
                excess =
                    smaller(is_nested ? ratio / 2 : ratio * smaller(ratio / 4, 1), reach * longest);
    fitted_filter filter = {NULL, {0, 0}, 0, 0};
    if (excess > 1.5f) {
        filter.more_taps = (uint32_t)smaller(ceilf(excess), MOST_FILTER_TAPS) - 1;
        filter.narrowing = 1 / excess;
        filter.span.x = longest == lengths[0]   ? reach / (float)columns
                        : longest == lengths[1] ? 0
                                                : -reach / (float)columns;
        filter.span.y = longest == lengths[0] ? 0 : reach / (float)rows;
    }
    float widest = longest;
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++)
        if (!is_nested && grid->rates[side])
            widest = larger(widest, longest * (float)(side % 2 ? rows : columns) /
                                        (float)grid->rates[side]);
    /* Twice as wide, since steps vary within a patch. */
    if ((sampler->traits & MAP_IS_UDIM) ||
        least_clearance(fit, cell, is_triangle) * smaller(tile->width, tile->height) <
            2 * FILTER_REACH * widest)
        filter.clearances = fit->clearances;
    return filter;
}

#endif
