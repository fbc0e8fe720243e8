/* Running sums and maxima over a team as large as a CUDA block, which calls these together. */
#ifndef CLUSTESS_BLOCK_SCAN_H
#define CLUSTESS_BLOCK_SCAN_H

#include "kernel/core/team.h"

SHARED uint32_t combined(uint32_t a, uint32_t b, bool is_maximum) {
    return is_maximum ? max_u32(a, b) : a + b;
}

#ifdef __CUDA_ARCH__
SHARED uint32_t scan_in_warp(uint32_t value, bool is_maximum) {
    CLUSTESS_UNROLL
    for (uint32_t distance = 1; distance < 32; distance *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0u, value, distance);
        value = combined(value, threadIdx.x % 32 >= distance ? earlier : 0, is_maximum);
    }
    return value;
}
#endif

/* Of `carried` and the values up to this lane's own. `carried` then takes in all of them. */
SHARED uint32_t scan_in_block(uint32_t value, uint32_t *carried, bool is_maximum) {
#ifdef __CUDA_ARCH__
    __shared__ uint32_t totals[32];
    const uint32_t lane = threadIdx.x % 32, warp = threadIdx.x / 32,
                   within = scan_in_warp(value, is_maximum);
    __syncthreads();
    if (lane == 31)
        totals[warp] = within;
    __syncthreads();
    const uint32_t of_warps = scan_in_warp(lane < blockDim.x / 32 ? totals[lane] : 0, is_maximum),
                   before = __shfl_sync(~0u, of_warps, (int)warp - 1),
                   own = combined(combined(*carried, warp ? before : 0, is_maximum), within,
                                  is_maximum);
    *carried = combined(*carried, __shfl_sync(~0u, of_warps, 31), is_maximum);
    return own;
#else
    return *carried = combined(*carried, value, is_maximum);
#endif
}

#endif
