// Clears what a frame accumulates into, and bounds its groups.
#include "kernel/layout/begin_pass.h"
#include "kernels.cuh"

namespace clustess {

constexpr uint32_t LANES_PER_BOUND = 16;

static __device__ __forceinline__ void bound_groups(const begin_pass &pass) {
    const uint32_t lane = lane_in_warp(), own = lane / LANES_PER_BOUND;
    for (uint32_t first = thread_in_grid() / LANES_PER_BOUND - own; first < pass.scene.group_count;
         first += threads_in_grid() / LANES_PER_BOUND) {
        const uint32_t group = min_u32(first + own, pass.scene.group_count - 1);
        group_bound bound = bound_group(&pass.scene, pass.previous_tessellations, group,
                                        {lane % LANES_PER_BOUND, LANES_PER_BOUND});
#pragma unroll
        for (uint32_t distance = 1; distance < LANES_PER_BOUND; distance *= 2)
            bound = join_bounds(bound, from_lane(bound, lane ^ distance));
        if (lane % LANES_PER_BOUND == 0 && first + own < pass.scene.group_count)
            pass.group_bounds[group] = bound;
    }
}

static __device__ __forceinline__ void clear(uint32_t *words, uint32_t count) {
    for (uint32_t i = thread_in_grid(); i < divide_up(count, 4); i += threads_in_grid())
        reinterpret_cast<uint4 *>(words)[i] = uint4{};
}

static __global__ void begin(const __grid_constant__ begin_pass pass) {
    follow_earlier_kernels();
    if (thread_in_grid() == 0)
        begin_frame(&pass);
    clear(pass.demands, pass.cleared_words);
    clear(pass.cell_words, pass.cleared_cell_words);
    for (uint32_t i = thread_in_grid(); i < pass.scene.tessellation_count; i += threads_in_grid())
        pass.tessellation_offsets[i] = allocation{};
    if (needs_probes(pass.settings))
        bound_groups(pass);
}

ct_kernel begin_kernel() {
    return kernel_of(begin, 512);
}

} // namespace clustess
