// Shares out evenly the items that each lane of a warp has counted.
#ifndef CLUSTESS_WARP_ITEMS_CUH
#define CLUSTESS_WARP_ITEMS_CUH

#include "kernels.cuh"

namespace clustess {

static __device__ __forceinline__ uint32_t running_sum(uint32_t value) {
#pragma unroll
    for (uint32_t distance = 1; distance < WARP; distance *= 2) {
        const uint32_t earlier = __shfl_up_sync(ALL_LANES, value, distance);
        value += lane_in_warp() >= distance ? earlier : 0;
    }
    return value;
}

// The first lane whose running sum is above `item`.
static __device__ __forceinline__ uint32_t lane_of_item(uint32_t sum, uint32_t item) {
    uint32_t lane = 0;
#pragma unroll
    for (uint32_t step = WARP / 2; step; step /= 2)
        lane += from_lane(sum, lane + step - 1) <= item ? step : 0;
    return lane;
}

} // namespace clustess

#endif
