/* The lanes that share one job: a warp, or on the CPU one thread. */
#ifndef CLUSTESS_TEAM_H
#define CLUSTESS_TEAM_H

#include "arithmetic.h"

typedef struct team {
    uint32_t lane, lanes;
} team;

SHARED bool in_any_lane(bool holds) {
#ifdef __CUDA_ARCH__
    return __any_sync(~0u, holds);
#else
    return holds;
#endif
}

SHARED void sync_team(void) {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
}

#endif
