// The kernels of a frame. Each runs on a grid that just fills the GPU, and strides over work whose
// amount it may read from device memory, so a frame's launches never depend on the scene.
#ifndef CLUSTESS_KERNELS_CUH
#define CLUSTESS_KERNELS_CUH

#include "shared/pyramid.h"

namespace clustess {

constexpr uint32_t WARP = 32;
constexpr uint32_t ALL_LANES = 0xffffffff;

struct Kernel {
    const void *function;
    uint32_t block_threads;
};

template <class... Parameters> Kernel kernel_of(void (*function)(Parameters...), uint32_t threads) {
    return {reinterpret_cast<const void *>(function), threads};
}

// These take a `frame`. count_kernel also takes the round of the search.
Kernel begin_kernel();
Kernel measure_kernel();
Kernel count_kernel();
Kernel allocate_kernel();
Kernel scan_kernel(); // one block
Kernel emit_kernel();
Kernel records_kernel();
Kernel fill_plain_kernel();
Kernel fill_creased_kernel();
Kernel fill_irregular_kernel();
Kernel fill_general_kernel();
Kernel stitch_kernel();
Kernel indices_kernel();
Kernel close_borders_kernel();
Kernel renew_normals_kernel();

// These take a destination and a value. One block each.
Kernel store_settings_kernel();
Kernel store_pyramid_header_kernel();

Kernel reduce_depth_kernel(); // takes a `pyramid_step`

static __device__ __forceinline__ uint32_t thread_in_grid() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ uint32_t threads_in_grid() {
    return gridDim.x * blockDim.x;
}

static __device__ __forceinline__ uint32_t lane_in_warp() {
    return threadIdx.x % WARP;
}

// Calls `visit` on the jobs of all queues, with `threads_per_job` threads for each.
template <class Visitor>
static __device__ __forceinline__ void for_each_job(const frame &work, uint32_t threads_per_job,
                                                    Visitor visit) {
    const uint32_t *counts = work.state->job_counts;
    const uint32_t creased = counts[QUEUE_PLAIN], irregular = creased + counts[QUEUE_CREASED];
    const uint32_t wide = irregular + counts[QUEUE_IRREGULAR], end = wide + counts[QUEUE_GENERAL];
    for (uint32_t i = thread_in_grid() / threads_per_job; i < end;
         i += threads_in_grid() / threads_per_job) {
        const job task = *(i < creased     ? work.queues[QUEUE_PLAIN] + i
                           : i < irregular ? work.queues[QUEUE_CREASED] + (i - creased)
                           : i < wide      ? work.queues[QUEUE_IRREGULAR] + (i - irregular)
                                           : work.queues[QUEUE_GENERAL] + (i - wide));
        visit(task);
    }
}

} // namespace clustess

#endif
