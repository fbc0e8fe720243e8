// Clears what a frame accumulates into, and bounds its groups.
#include "kernels.cuh"
#include "shared/budget_search.h"
#include "shared/group_bounds.h"

namespace clustess {

constexpr uint32_t LANES_PER_BOUND = 16;

static __device__ __forceinline__ void bound_groups(const frame &work) {
    const uint32_t lane = lane_in_warp(), own = lane / LANES_PER_BOUND;
    for (uint32_t first = thread_in_grid() / LANES_PER_BOUND - own; first < work.group_count;
         first += threads_in_grid() / LANES_PER_BOUND) {
        const uint32_t group = min_u32(first + own, work.group_count - 1);
        group_bound bound = bound_group(&work, group, {lane % LANES_PER_BOUND, LANES_PER_BOUND});
#pragma unroll
        for (uint32_t distance = 1; distance < LANES_PER_BOUND; distance *= 2)
            bound = join_bounds(bound, from_lane(bound, lane ^ distance));
        if (lane % LANES_PER_BOUND == 0 && first + own < work.group_count)
            work.group_bounds[group] = bound;
    }
}

static __global__ void begin(const __grid_constant__ frame work) {
    follow_earlier_kernels();
    if (thread_in_grid() == 0)
        begin_frame(&work);
    // The array is padded to 16 bytes.
    auto *demands = reinterpret_cast<uint4 *>(work.demands);
    for (uint32_t i = thread_in_grid(); i < divide_up(work.demand_count, 4); i += threads_in_grid())
        demands[i] = uint4{};
    for (uint32_t i = thread_in_grid(); i < work.tessellation_count; i += threads_in_grid())
        work.tessellation_offsets[i] = allocation{};
    if (needs_probes(work.settings))
        bound_groups(work);
}

ct_kernel begin_kernel() {
    return kernel_of(begin, 512);
}

} // namespace clustess
