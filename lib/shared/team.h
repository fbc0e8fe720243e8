/* The lanes that share one job: a warp, or on the CPU one thread. */
#ifndef CLUSTESS_TEAM_H
#define CLUSTESS_TEAM_H

#include "arithmetic.h"

#if defined(__CUDACC__)
#include <cuda_pipeline_primitives.h>
#endif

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

/* Of 8 or 16 aligned bytes, from the tables to a team's memory. A warp does not wait for it. */
SHARED void start_copy(void *to, const void *from, size_t bytes) {
#ifdef __CUDA_ARCH__
    __pipeline_memcpy_async(to, from, bytes);
#else
    memcpy(to, from, bytes);
#endif
}

SHARED void sync_team_and_copies(void) {
#ifdef __CUDA_ARCH__
    __pipeline_commit();
    __pipeline_wait_prior(0);
#endif
    sync_team();
}

#endif
