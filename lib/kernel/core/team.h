/* The lanes that share one job: a warp or a part of one, or on the CPU one thread. */
#ifndef CLUSTESS_TEAM_H
#define CLUSTESS_TEAM_H

#include "varying.h"

#if defined(__CUDACC__)
#include <cuda_pipeline_primitives.h>
#endif

typedef struct thread_team {
    uint32_t lane, lanes;
} thread_team;

/* On a GPU, all 32 lanes of a warp must call each of the next three together. */
SHARED bool in_any_lane(varying_bool holds) {
    return BY_PROCESSOR(__any_sync(~0u, holds), elements_where(holds));
}

/* The `value` of the first lane or element for which the condition holds. There must be one. */
SHARED int32_t first_where(varying_bool holds, varying_int value) {
    (void)holds;
    return BY_PROCESSOR(__shfl_sync(~0u, value, __ffs((int)__ballot_sync(~0u, holds)) - 1),
                        ELEMENT(value, __builtin_ctz(elements_where(holds))));
}

/* The union of the first four lanes' bits. */
SHARED uint32_t bits_of_four_lanes(uint32_t bits) {
#ifdef __CUDA_ARCH__
    bits |= __shfl_xor_sync(~0u, bits, 1);
    return __shfl_sync(~0u, bits, 0) | __shfl_sync(~0u, bits, 2);
#else
    return bits;
#endif
}

/* Starts copying eight aligned bytes from the tables to a team's memory. They have arrived after
 * finish_copies. */
SHARED void start_copy(void *to, const void *from) {
    BY_PROCESSOR(__pipeline_memcpy_async(to, from, 8), (void)memcpy(to, from, 8));
}

SHARED void finish_copies(void) {
#ifdef __CUDA_ARCH__
    __pipeline_commit();
    __pipeline_wait_prior(0);
#endif
}

SHARED void sync_team(thread_team team) {
#ifdef __CUDA_ARCH__
    __syncwarp(~0u >> (32 - team.lanes) << (threadIdx.x & (32 - team.lanes)));
#else
    (void)team;
#endif
}

/* Any number of threads may do this at once. */
SHARED void raise_flag(uint32_t *flag) {
#if defined(__CUDA_ARCH__)
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

#endif
