/* The positions of a tile's vertices in their patch. */
#ifndef CLUSTESS_TILE_POINTS_H
#define CLUSTESS_TILE_POINTS_H

#include "kernel/eval/displace.h"
#include "kernel/layout/tiles.h"

/* What a vertex needs of its tile. */
typedef struct tile_walk {
    alignas(16) int32_t x;
    int32_t y, columns;
    int32_t
        row_reciprocal; /* 2^16 over the columns; or if it is triangular, minus its last index */
    alignas(16) float width;
    float height; /* these two are the patch's; for a cell, as if all of it had the cell's grid */
    uint32_t first_vertex;
    uint16_t may_snap;
    uint16_t owner; /* for its fill to use */
} tile_walk;

SHARED tile_walk start_walk(const patch_grid *grid, const grid_steps *steps, const tile_area *tile,
                            bool is_loop) {
    const bool is_triangle = is_loop && is_triangle_grid(grid);
    const bool snaps_on_top = is_triangle ? tile->x <= tile->y + rows_of_tile(tile)
                                          : tile->y + tile->height == grid->height;
    const bool may_snap =
        (tile->y == 0 && grid->rates[0] != grid->width) ||
        (tile->x + tile->width == grid->width && grid->rates[1] != grid->height) ||
        (snaps_on_top && grid->rates[2] != grid->width) ||
        (!is_triangle && tile->x == 0 && grid->rates[3] != grid->height);
    const tile_walk walk = {(int32_t)tile->x + steps->cell_x * grid->width,
                            (int32_t)tile->y + steps->cell_y * grid->height,
                            (int32_t)tile->width + 1,
                            tile->height ? (int32_t)small_quotient(65536, tile->width + 1) + 1
                                         : 1 - (int32_t)clustess_tile_vertices(tile->width, 0),
                            (float)(grid->width << steps->cell_depth),
                            (float)(grid->height << steps->cell_depth),
                            tile->first_vertex,
                            may_snap,
                            0};
    return walk;
}

/* A place in a patch as two exact fractions. See clustess_sample. */
typedef struct varying_sample {
    varying u, u_steps, v, v_steps;
} varying_sample;

/* As clustess_snap. The quotient is estimated in floats, where it may come out 1 too high, and is
 * then corrected. */
SHARED varying_int snap_steps(varying_int step, varying_int steps, varying_int rate) {
    const varying_int dividend = 2 * step * rate + steps - 1, divisor = 2 * steps;
    const varying_int above = truncated(
        mad(as_float(dividend),
            BY_PROCESSOR(rough_inverse(as_float(divisor)), 1 / as_float(divisor)), same(0.5f)));
    return above - int_where(above * divisor > dividend, 1);
}

SHARED varying_sample snap_on_quad(const patch_grid *grid, varying_int x, varying_int y) {
    const varying_int width = same_int(grid->width), height = same_int(grid->height);
    const varying_bool is_upright = is_not(both(x != 0, x != width)),
                       is_level = is_not(both(y != 0, y != height));
    const varying_bool is_late = choose_int(is_upright, x, height - y) == 0;
    const varying_int steps = choose_int(is_upright, height, width),
                      along = choose_int(is_upright, y, x);
    const varying_int rate = choose_int(
        is_upright, choose_int(is_late, same_int(grid->rates[3]), same_int(grid->rates[1])),
        choose_int(is_late, same_int(grid->rates[2]),
                   choose_int(is_level, same_int(grid->rates[0]), width)));
    const varying_int forward = snap_steps(choose_int(is_late, steps - along, along), steps, rate),
                      sample = choose_int(is_late, rate - forward, forward);
    const varying_sample at = {as_float(choose_int(is_upright, x, sample)),
                               as_float(choose_int(is_upright, width, rate)),
                               as_float(choose_int(is_upright, sample, y)),
                               as_float(choose_int(is_upright, rate, height))};
    return at;
}

SHARED varying_sample snap_on_triangle(const patch_grid *grid, varying_int x, varying_int y) {
    const varying_int steps = same_int(grid->width), zero = same_int(0);
    const varying_bool is_first = y == 0, is_second = x == steps, is_third = x == y;
    const varying_int rate =
        choose_int(is_first, same_int(grid->rates[0]),
                   choose_int(is_second, same_int(grid->rates[1]),
                              choose_int(is_third, same_int(grid->rates[2]), steps)));
    const varying_int forward =
        snap_steps(choose_int(is_first, x, choose_int(is_second, y, steps - y)), steps, rate);
    const varying_sample at = {
        as_float(choose_int(is_first, forward, choose_int(is_second, rate - forward, x - y))),
        as_float(rate),
        as_float(choose_int(is_first, zero, choose_int(is_second, forward, rate - forward))),
        as_float(rate)};
    return at;
}

/* As clustess_snap_nested, where the condition holds. */
SHARED varying_int snap_nested(varying_bool is_on_side, varying_int step, uint32_t steps,
                               uint32_t rate, bool is_late) {
    const int32_t stride = (int32_t)(steps >> bit_width(rate >> 1));
    return choose_int(is_on_side, (step + (stride - !is_late) / 2) & -stride, step);
}

SHARED void snap_in_cell(const patch_grid *grid, const grid_steps *steps, bool is_loop,
                         varying_int *x, varying_int *y) {
    const int32_t left = steps->cell_x * grid->width, bottom = steps->cell_y * grid->height;
    const bool is_triangle = is_loop && is_triangle_grid(grid);
    const varying_bool is_bottom = *y == bottom, is_right = *x == left + grid->width,
                       is_top = is_triangle ? *x == *y : *y == bottom + grid->height,
                       is_left = is_triangle ? is_top : *x == left;
    *x = snap_nested(is_top, snap_nested(is_bottom, *x, grid->width, grid->rates[0], false),
                     grid->width, grid->rates[2], true);
    *y = snap_nested(is_left, snap_nested(is_right, *y, grid->height, grid->rates[1], false),
                     grid->height, grid->rates[is_triangle ? 2 : 3], true);
}

/* Nested steps are a power of two, whose inverse is exact. */
SHARED varying fraction_of_steps(varying step, varying steps, bool is_nested) {
    return is_nested ? step * scale_for(steps) : ratio_of(step, steps);
}

SHARED patch_point point_of_sample(varying_sample at, bool is_triangle, bool is_nested) {
    if (is_triangle)
        at.v_steps = at.u_steps;
    const patch_point point = {
        fraction_of_steps(at.u, at.u_steps, is_nested),
        fraction_of_steps(at.v, at.v_steps, is_nested),
        fraction_of_steps(is_triangle ? at.u_steps - at.u - at.v : at.u_steps - at.u, at.u_steps,
                          is_nested),
        fraction_of_steps(at.v_steps - at.v, at.v_steps, is_nested)};
    return point;
}

/* A quotient has the same bits as a product, so only a loop that `is_known` to be nested takes
 * that. */
SHARED patch_point point_in_tile(const patch_grid *grid, const grid_steps *steps,
                                 const tile_walk *walk, varying_int index, bool is_triangle,
                                 bool is_nested, bool is_known) {
    varying_int y = index * walk->row_reciprocal >> 16; /* exact for a cluster's 256 vertices */
    varying_int x = index - y * walk->columns;
    if (is_triangle && walk->row_reciprocal < 0) {
        const varying_int from_end = -walk->row_reciprocal - index;
        const varying_int above = (truncated(root_of(as_float(8 * from_end + 1))) - 1) >> 1;
        y = walk->columns - 1 - above;
        x = walk->columns - 1 - from_end + (above * (above + 1) >> 1);
    }
    x += walk->x;
    y += walk->y;
    if (is_nested && walk->may_snap)
        snap_in_cell(grid, steps, is_triangle, &x, &y);
    varying_sample at = {as_float(is_triangle ? x - y : x), same(walk->width), as_float(y),
                         same(walk->height)};
    if (!is_nested && walk->may_snap)
        at = is_triangle ? snap_on_triangle(grid, x, y) : snap_on_quad(grid, x, y);
    return point_of_sample(at, is_triangle, is_nested && is_known);
}

#endif
