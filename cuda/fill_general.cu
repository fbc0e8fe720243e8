// Fills Loop triangles, wide patches, displaced ones, and all patches of a frame with attributes.
#include "fill.cuh"
#include "shared/fill_general.h"

namespace clustess {

static __global__ void __launch_bounds__(FILL_THREADS)
    fill_general(const __grid_constant__ frame work) {
    __shared__ general_workspace spaces[FILL_WARPS];
    const uint32_t count = work.state->job_counts[QUEUE_GENERAL];
    for (uint32_t number = thread_in_grid() / WARP; number < count;
         number += threads_in_grid() / WARP) {
        const job task = work.queues[QUEUE_GENERAL][number];
        fill_general_job(&work, &task, &spaces[threadIdx.x / WARP], {lane_in_warp(), WARP});
    }
}

Kernel fill_general_kernel() {
    return kernel_of(fill_general, FILL_THREADS);
}

} // namespace clustess
