/* A displacement map: its mip levels in back-end memory. */
#ifndef CLUSTESS_MAP_H
#define CLUSTESS_MAP_H

#include "context.h"

#include <stdatomic.h>

struct clustess_map {
    clustess_context *context;
    atomic_size_t references; /* the caller's, and those of scenes */
    void *memory;
    map_tile *tiles; /* a copy on the host, with the black one */
    uint32_t traits; /* MAP_IS_FLOAT and MAP_IS_UDIM */
    uint32_t channels, tile_count;
    float lowest[3], highest[3]; /* of each channel */
};

#endif
