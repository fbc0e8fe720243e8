// Makes the triangles that are not finite inactive, and counts them.
#include "kernels.cuh"
#include "shared/deactivate.h"

namespace clustess {

static __global__ void deactivate(const __grid_constant__ frame work) {
    follow_earlier_kernels();
    if (!work.state->may_be_inactive)
        return;
    uint32_t count = 0;
    for_each_job(work, WARP, [&](const job &task) {
        count += deactivate_job(&work, &task, {lane_in_warp(), WARP});
    });
    count = warp_sum(count);
    if (count && lane_in_warp() == 0)
        atomicAdd(&work.counts->inactive_triangles, count);
}

ct_kernel deactivate_kernel() {
    return kernel_of(deactivate, 512);
}

} // namespace clustess
