/* The positions of a quad tile's vertices in their patch. A column has one u inside the patch, and
 * may snap to another on each of two sides; likewise a row. So a small table spares each vertex its
 * divisions. */
#ifndef CLUSTESS_TILE_POINTS_H
#define CLUSTESS_TILE_POINTS_H

#include "leaves.h"
#include "tiles.h"

typedef struct tile_points {
    /* t and 1 - t, for the columns and then the rows: inside, on the low side, on the high side */
    float_pair at[3][MAX_TILE_LINES];
} tile_points;

/* A column or a row of a tile, in one of its variants. */
typedef struct tile_line {
    uint32_t variant, number; /* within the columns, or the rows */
    bool is_row;
    float at;
} tile_line;

SHARED uint32_t count_tile_lines(const placement *grid, const tile_area *tile) {
    return (collapsed_triangles(grid) ? 3 : 1) * (tile->width + tile->height + 2);
}

/* Also enters it in `points`. */
SHARED tile_line find_tile_line(const placement *grid, const tile_area *tile, uint32_t index,
                                tile_points *points) {
    const uint32_t columns = tile->width + 1, lines = columns + tile->height + 1;
    const uint32_t variant = (uint32_t)(index >= lines) + (index >= 2 * lines),
                   line = index - variant * lines;
    const bool is_row = line >= columns;
    const uint32_t side = variant == 2 ? (is_row ? 1 : 2) : (is_row ? 3 : 0),
                   number = is_row ? line - columns : line;
    const uint32_t steps = steps_of_side(grid, side),
                   rate = variant ? rate_of_side(grid, side) : steps;
    const uint32_t sample = snapped_along(side, (is_row ? tile->y : tile->x) + number, steps, rate);
    const float_pair fractions = {fraction_of(sample, rate), fraction_of(rate - sample, rate)};
    points->at[variant][line] = fractions;
    const tile_line found = {variant, number, is_row, fractions.x};
    return found;
}

/* A vertex's column and row within its tile, and the variant that it takes of each. */
typedef struct line_pair {
    uint32_t x, y, u_variant, v_variant;
} line_pair;

SHARED line_pair lines_of_vertex(const placement *grid, const tile_area *tile, uint32_t x,
                                 uint32_t y) {
    line_pair lines = {x, y, 0, 0};
    if (collapsed_triangles(grid)) {
        lines.u_variant = tile->y + y == 0 ? 1 : tile->y + y == grid->height ? 2 : 0;
        lines.v_variant = tile->x + x == 0 ? 1 : tile->x + x == grid->width ? 2 : 0;
    }
    return lines;
}

SHARED patch_point point_in_tile(const tile_area *tile, const tile_points *points,
                                 line_pair lines) {
    const float_pair u = points->at[lines.u_variant][lines.x],
                     v = points->at[lines.v_variant][tile->width + 1 + lines.y];
    const patch_point point = {u.x, v.x, u.y, v.y};
    return point;
}

#endif
