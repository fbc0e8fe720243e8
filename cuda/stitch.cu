// Copies border vertices from their owners, with a few lanes for each side of each job.
#include "kernels.cuh"
#include "shared/stitch.h"

namespace clustess {

constexpr uint32_t LANES_PER_SIDE = 4;

static __global__ void stitch(const __grid_constant__ frame work) {
    for_each_job(work, 4 * LANES_PER_SIDE, [&](const job &task) {
        stitch_job_side(&work, &task, threadIdx.x / LANES_PER_SIDE % 4,
                        threadIdx.x % LANES_PER_SIDE, LANES_PER_SIDE);
    });
}

Kernel stitch_kernel() {
    return kernel_of(stitch, 256);
}

} // namespace clustess
