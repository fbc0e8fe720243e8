/* A frame's output, copied to the host. */
#ifndef CLUSTESS_TOOLS_HOST_FRAME_H
#define CLUSTESS_TOOLS_HOST_FRAME_H

#include "point.h"

#include <clustess/clustess.h>

typedef struct host_frame {
    clustess_counts counts;
    point *vertices; /* with one to spare, since Embree reads past the last */
    clustess_cluster *clusters;
    clustess_tile *tiles;

    clustess_range *ranges;
    size_t range_count;
    /* These are NULL unless the frame wrote them. */
    uint32_t *indices, *faces, *instances;
    point *normals, *previous_vertices;
    float *uvs[CLUSTESS_MAX_UV_SETS];
} host_frame;

/* Replaces `frame`, which starts zeroed. */
bool download_frame(clustess_context *context, const clustess_output *output, host_frame *frame,
                    clustess_error *error);
void release_frame(host_frame *frame);

/* A tile's vertices, row after row. */
typedef struct tile_grid {
    const clustess_tile *tile;
    const clustess_cluster *cluster;
    const point *vertices;
    uint32_t width, height; /* in quads; the height of a triangular tile is 0 */
    uint32_t first_vertex, vertex_count;
} tile_grid;

tile_grid grid_of_tile(const host_frame *frame, size_t tile);
/* Segments along the patch's finer direction, in the unit of whole cage edges. */
uint32_t finest_rate(const clustess_tile *tile);

static inline point grid_point(const tile_grid *grid, uint32_t x, uint32_t y) {
    return grid->vertices[clustess_tile_vertex(grid->width, grid->height, x, y)];
}

static inline clustess_sample grid_sample(const tile_grid *grid, uint32_t x, uint32_t y) {
    const clustess_tile *tile = grid->tile;
    return clustess_grid_sample(tile->grid_width, tile->grid_height, tile->rates, tile->x + x,
                                tile->y + y);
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
