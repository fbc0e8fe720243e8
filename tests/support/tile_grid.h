/* Walks the vertices of one tile of a downloaded frame. */
#ifndef CLUSTESS_TESTS_TILE_GRID_H
#define CLUSTESS_TESTS_TILE_GRID_H

#include "io/host_frame.h"

/* A tile's vertices, row after row. */
typedef struct tile_grid {
    const clustess_tile *tile;
    const clustess_cluster *cluster;
    const point *vertices;
    uint32_t width, height; /* in quads; the height of a triangular tile is 0 */
    uint32_t first_vertex, vertex_count;
} tile_grid;

static inline tile_grid grid_of_tile(const host_frame *frame, size_t tile) {
    const clustess_cluster *cluster = &frame->clusters[frame->tiles[tile].cluster];
    const uint32_t count = clustess_tile_vertices(cluster->tile_width, cluster->tile_height);
    const uint32_t first = cluster->first_vertex + ((uint32_t)tile - cluster->first_tile) * count;
    return (tile_grid){&frame->tiles[tile],
                       cluster,
                       frame->vertices + first,
                       cluster->tile_width,
                       cluster->tile_height,
                       first,
                       count};
}

static inline point grid_point(const tile_grid *grid, uint32_t x, uint32_t y) {
    return grid->vertices[clustess_tile_vertex(grid->width, grid->height, x, y)];
}

static inline clustess_sample grid_sample(const tile_grid *grid, uint32_t x, uint32_t y) {
    return clustess_tile_sample(grid->cluster, grid->tile, x, y);
}

typedef struct grid_cursor {
    uint32_t x, y, vertex; /* the last counts through the whole frame */
} grid_cursor;

static inline grid_cursor next_in_grid(const tile_grid *grid, grid_cursor at) {
    const uint32_t row_start = grid->height ? 0 : at.y + 1;
    const grid_cursor next = {at.x < grid->width ? at.x + 1 : row_start,
                              at.y + (at.x == grid->width), at.vertex + 1};
    return next;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_VERTEX(at, grid)                                                                  \
    for (grid_cursor at = {0, 0, (grid)->first_vertex};                                            \
         at.vertex < (grid)->first_vertex + (grid)->vertex_count; at = next_in_grid(grid, at))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
