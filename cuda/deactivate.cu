// Makes the triangles that are not finite inactive, and counts them.
#include "kernel/finish/deactivate.h"
#include "kernels.cuh"

namespace clustess {

static __global__ void deactivate(const __grid_constant__ deactivate_pass pass) {
    follow_earlier_kernels();
    if (!*pass.may_be_inactive)
        return;
    uint32_t count = 0;
    for_each_job(pass.jobs, WARP, [&](const job_record &job) {
        count += deactivate_job(&pass, &job, {lane_in_warp(), WARP});
    });
    count = warp_sum(count);
    if (count && lane_in_warp() == 0)
        atomicAdd(pass.inactive_triangles, count);
}

ct_kernel deactivate_kernel() {
    return kernel_of(deactivate, 512);
}

} // namespace clustess
