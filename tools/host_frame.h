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
    uint32_t *indices; /* NULL unless the frame wrote them */
    clustess_range *ranges;
    size_t range_count;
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
    uint32_t width, height; /* in quads */
} tile_grid;

tile_grid grid_of_tile(const host_frame *frame, size_t tile);
/* Segments along the patch's finer direction, in the unit of whole cage edges. */
uint32_t finest_rate(const clustess_tile *tile);

static inline point grid_point(const tile_grid *grid, uint32_t x, uint32_t y) {
    return grid->vertices[y * (grid->width + 1) + x];
}

static inline clustess_sample grid_sample(const tile_grid *grid, uint32_t x, uint32_t y) {
    const clustess_tile *tile = grid->tile;
    return clustess_grid_sample(tile->grid_width, tile->grid_height, tile->rates, tile->x + x,
                                tile->y + y);
}

#endif
