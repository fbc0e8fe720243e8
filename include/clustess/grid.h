/* Where a tile's triangles and vertices lie. A tile of height 0 is triangular: the half of a square
 * grid on and below its diagonal. docs/buffers.md has a picture. */
#ifndef CLUSTESS_GRID_H
#define CLUSTESS_GRID_H

#include "dialect.h"

CLUSTESS_INLINE uint32_t clustess_tile_vertices(uint32_t width, uint32_t height) {
    return height != 0u ? (width + 1u) * (height + 1u) : (width + 1u) * (width + 2u) / 2u;
}

CLUSTESS_INLINE uint32_t clustess_tile_triangles(uint32_t width, uint32_t height) {
    return width * (height != 0u ? 2u * height : width);
}

/* The index of vertex (x, y) among a tile's vertices. */
CLUSTESS_INLINE uint32_t clustess_tile_vertex(uint32_t width, uint32_t height, uint32_t x,
                                              uint32_t y) {
    return (height != 0u ? y * (width + 1u) : y * (2u * width + 1u - y) / 2u) + x;
}

CLUSTESS_TYPEDEF(clustess_triangle)
struct clustess_triangle {
    uint32_t tile;       /* within the cluster */
    uint32_t x[3], y[3]; /* its corners in the tile, counter-clockwise */
};

/* One triangle of a cluster whose tiles are width × height. */
CLUSTESS_INLINE clustess_triangle clustess_cluster_triangle(uint32_t width, uint32_t height,
                                                            uint32_t index) {
    const uint32_t count = clustess_tile_triangles(width, height), own = index % count;
    uint32_t y = own / (2u * width), x = own / 2u - y * width, is_upper = own % 2u;
    if (height == 0u) {
        const uint32_t rows_above = CLUSTESS_UINT(CLUSTESS_SQRT(CLUSTESS_FLOAT(count - 1u - own)));
        const uint32_t in_row = own + (rows_above + 1u) * (rows_above + 1u) - count;
        y = width - 1u - rows_above;
        x = y + (in_row + 1u) / 2u;
        is_upper = in_row % 2u;
    }
    const clustess_triangle triangle = {
        index / count, {x, x + 1u, x + 1u - is_upper}, {y, y + is_upper, y + 1u}};
    return triangle;
}

/* The sample, out of `rate`, taken by vertex `step` of a side that has `steps` grid steps.
 * Sides run counter-clockwise; ties round down, which keeps every triangle from flipping. */
CLUSTESS_INLINE uint32_t clustess_snap(uint32_t step, uint32_t steps, uint32_t rate) {
    return rate == steps ? step : (2u * step * rate + steps - 1u) / (2u * steps);
}

/* A patch's grid. That of a Loop triangle is the lower half of a square, and its rates[3] is 0. */
CLUSTESS_TYPEDEF(clustess_grid)
struct clustess_grid {
    uint32_t width, height, rates[4];
};

/* A parameter position as the exact fractions u / u_steps and v / v_steps. On a Loop triangle they
 * weigh its second and third corners, and the two denominators are equal. */
CLUSTESS_TYPEDEF(clustess_sample)
struct clustess_sample {
    uint32_t u, u_steps, v, v_steps;
};

CLUSTESS_INLINE clustess_sample clustess_sample_half_grid(clustess_grid grid, uint32_t x,
                                                          uint32_t y) {
    uint32_t steps = grid.width, u = x - y, v = y;
    if (y == 0u) {
        steps = grid.rates[0];
        u = clustess_snap(x, grid.width, steps);
    } else if (x == grid.width) {
        steps = grid.rates[1];
        v = clustess_snap(y, grid.width, steps);
        u = steps - v;
    } else if (x == y) {
        steps = grid.rates[2];
        v = steps - clustess_snap(grid.width - y, grid.width, steps);
    }
    const clustess_sample at = {u, steps, v, steps};
    return at;
}

CLUSTESS_INLINE clustess_sample clustess_sample_whole_grid(clustess_grid grid, uint32_t x,
                                                           uint32_t y) {
    clustess_sample at = {x, grid.width, y, grid.height};
    if (y == 0u) {
        at.u_steps = grid.rates[0];
        at.u = clustess_snap(x, grid.width, grid.rates[0]);
    } else if (y == grid.height) {
        at.u_steps = grid.rates[2];
        at.u = grid.rates[2] - clustess_snap(grid.width - x, grid.width, grid.rates[2]);
    }
    if (x == grid.width) {
        at.v_steps = grid.rates[1];
        at.v = clustess_snap(y, grid.height, grid.rates[1]);
    } else if (x == 0u) {
        at.v_steps = grid.rates[3];
        at.v = grid.rates[3] - clustess_snap(grid.height - y, grid.height, grid.rates[3]);
    }
    return at;
}

/* The position of vertex (x, y) of a patch's grid, border snapping included. */
CLUSTESS_INLINE clustess_sample clustess_sample_grid(clustess_grid grid, uint32_t x, uint32_t y) {
    return grid.rates[3] == 0u ? clustess_sample_half_grid(grid, x, y)
                               : clustess_sample_whole_grid(grid, x, y);
}

/* A tile's record, and its cluster's tile size. */
CLUSTESS_TYPEDEF(clustess_placed_tile)
struct clustess_placed_tile {
    uint32_t flags, x, y, width, height;
    clustess_grid grid;
};

/* As clustess_snap, for 2^steps and 2^rate, with a result in steps. A side that runs against its
 * axis `is_late`. */
CLUSTESS_INLINE uint32_t clustess_snap_nested(uint32_t step, uint32_t steps, uint32_t rate,
                                              bool is_late) {
    const uint32_t stride = 1u << (steps - rate);
    return (step + (is_late ? stride : stride - 1u) / 2u) & ~(stride - 1u);
}

CLUSTESS_INLINE clustess_sample clustess_sample_cell(clustess_placed_tile tile, uint32_t x,
                                                     uint32_t y) {
    const clustess_grid grid = tile.grid;
    const uint32_t rows = tile.height != 0u ? tile.height : tile.width;
    const uint32_t column = tile.x * tile.width + x, row = tile.y * rows + y;
    const bool has_diagonal = grid.rates[3] == 0u;
    clustess_sample at = {column, 1u << grid.width, row, 1u << grid.height};
    if (y == 0u)
        at.u = clustess_snap_nested(at.u, grid.width, grid.rates[0], false);
    if (x == tile.width)
        at.v = clustess_snap_nested(at.v, grid.height, grid.rates[1], false);
    if (has_diagonal ? column == row : y == rows)
        at.u = clustess_snap_nested(at.u, grid.width, grid.rates[2], true);
    if (has_diagonal ? column == row : x == 0u)
        at.v = clustess_snap_nested(at.v, grid.height, has_diagonal ? grid.rates[2] : grid.rates[3],
                                    true);
    at.u -= (tile.flags & 4u) != 0u ? at.v : 0u;
    return at;
}

/* The position in its patch of vertex (x, y) of any tile. */
CLUSTESS_INLINE clustess_sample clustess_sample_tile(clustess_placed_tile tile, uint32_t x,
                                                     uint32_t y) {
    return (tile.flags & 8u) != 0u ? clustess_sample_cell(tile, x, y)
                                   : clustess_sample_grid(tile.grid, tile.x + x, tile.y + y);
}

#endif
