/* A displacement map: its mip levels in back-end memory. */
#ifndef CLUSTESS_MAP_H
#define CLUSTESS_MAP_H

#include "context.h"

struct clustess_map {
    clustess_context *context;
    size_t references; /* the caller's, and one for each displacement */
    void *memory;
    bool is_udim;
    uint32_t channels;
    float lowest[3], highest[3]; /* of each channel */
};

#endif
