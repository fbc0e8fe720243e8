// Shares out evenly the items that each lane of a warp has counted.
#ifndef CLUSTESS_WARP_ITEMS_CUH
#define CLUSTESS_WARP_ITEMS_CUH

#include "kernels.cuh"

namespace clustess {

// With fewer `lanes`, only the first ones take part.
template <uint32_t lanes = WARP>
static __device__ __forceinline__ uint32_t running_sum(uint32_t value) {
#pragma unroll
    for (uint32_t distance = 1; distance < lanes; distance *= 2)
        // The shuffle tells which lanes have an earlier one, which its intrinsic does not pass on.
        asm volatile("{ .reg .pred p; .reg .u32 earlier;"
                     "shfl.sync.up.b32 earlier|p, %0, %1, 0, -1;"
                     "@p add.u32 %0, %0, earlier; }"
                     : "+r"(value)
                     : "r"(distance));
    return value;
}

// The first lane whose running sum is above `item`.
template <uint32_t lanes = WARP>
static __device__ __forceinline__ uint32_t lane_of_item(uint32_t sum, uint32_t item) {
    uint32_t lane = 0;
#pragma unroll
    for (uint32_t step = lanes / 2; step; step /= 2)
        lane += from_lane(sum, lane + step - 1) <= item ? step : 0;
    return lane;
}

// A quicker lane_of_item for the item `first` plus this lane's number. No two of the sums within
// these 32 items may be equal.
static __device__ __forceinline__ uint32_t lane_of_own_item(uint32_t sum, uint32_t first) {
    const uint32_t ends = warp_sum(sum - first < WARP ? 1u << (sum - first) : 0u);
    return static_cast<uint32_t>(__popc(__ballot_sync(ALL_LANES, sum < first)) +
                                 __popc(ends << (WARP - 1 - lane_in_warp())));
}

} // namespace clustess

#endif
