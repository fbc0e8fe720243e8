/* The lanes that share one job: a warp or a part of one, or on the CPU one thread. */
#ifndef CLUSTESS_TEAM_H
#define CLUSTESS_TEAM_H

#include "varying.h"

typedef struct team {
    uint32_t lane, lanes;
} team;

/* These two are for a whole warp. */
SHARED bool in_any_lane(varying_bool holds) {
    return BY_PROCESSOR(__any_sync(~0u, holds), elements_where(holds));
}

/* Some lane must have one that holds. */
SHARED int32_t first_where(varying_bool holds, varying_int value) {
    (void)holds;
    return BY_PROCESSOR(__shfl_sync(~0u, value, __ffs((int)__ballot_sync(~0u, holds)) - 1),
                        ELEMENT(value, __builtin_ctz(elements_where(holds))));
}

SHARED void sync_team(team crew) {
#ifdef __CUDA_ARCH__
    __syncwarp(~0u >> (32 - crew.lanes) << (threadIdx.x & (32 - crew.lanes)));
#else
    (void)crew;
#endif
}

#endif
