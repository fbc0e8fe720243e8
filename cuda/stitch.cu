// Copies border vertices from their owners, with a few lanes for each side of each job.
#include "kernels.cuh"
#include "shared/close_borders.h"

namespace clustess {

constexpr uint32_t LANES_PER_SIDE = 4, LANES_PER_JOB = 4 * LANES_PER_SIDE;

template <bool is_moved> static __global__ void stitch(const __grid_constant__ frame work) {
    for_each_job(work, LANES_PER_JOB, [&](const job &task) {
        stitch_job_side(&work, &task, threadIdx.x / LANES_PER_SIDE % 4, is_moved,
                        threadIdx.x % LANES_PER_SIDE, LANES_PER_SIDE);
        if (is_moved)
            join_job_tiles(&work, &task, threadIdx.x % LANES_PER_JOB, LANES_PER_JOB);
    });
}

static __global__ void renew_normals(const __grid_constant__ frame work) {
    for_each_job(work, WARP,
                 [&](const job &task) { renew_job_normals(&work, &task, lane_in_warp(), WARP); });
}

Kernel stitch_kernel() {
    return kernel_of(stitch<false>, 256);
}

Kernel close_borders_kernel() {
    return kernel_of(stitch<true>, 256);
}

Kernel renew_normals_kernel() {
    return kernel_of(renew_normals, 256);
}

} // namespace clustess
