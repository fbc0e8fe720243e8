/* Finds which of a frame's vertices are one, from where they lie on the cage. It never compares
 * values, so sheets that touch stay apart, and copies that differ by rounding are joined. */
#ifndef CLUSTESS_WELDING_H
#define CLUSTESS_WELDING_H

#include "base/key_map.h"
#include "kernel/core/tables.h"

enum {
    MAX_WELDED_CHANNELS = 2 + CLUSTESS_MAX_UV_SETS
};

/* Per-vertex values with seams of their own. With neither table, each patch is an island. */
typedef struct welded_channel {
    const patch_links *links;
    const index_quad *uv_corners; /* see ct_find_uv_corners */
    ARRAY(uint32_t) sources;      /* by welded vertex: the frame's vertex that has its value */
} welded_channel;

/* All of it is host memory. Channel 0 is the positions. */
typedef struct welding {
    const clustess_allocator *allocator;
    const patch_record *patches;
    welded_channel channels[MAX_WELDED_CHANNELS];
    uint32_t channel_count;
    uint32_t *welded; /* by the frame's vertex; the caller gives the room */
    key_map on_tile_borders;
} welding;

/* Sets `welded[vertex]`, for vertex (x, y) of a tile. False when memory runs out. */
bool ct_weld_vertex(welding *self, const clustess_cluster *cluster, const clustess_tile *tile,
                    uint32_t x, uint32_t y, uint32_t vertex);
void ct_release_welding(welding *self);

#endif
