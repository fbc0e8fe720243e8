// A warp takes each cluster of the tessellations that have a primvar.
#include "kernel/finish/primvars.h"
#include "kernels.cuh"

namespace clustess {

constexpr uint32_t PRIMVAR_THREADS = 128;

static __global__ void __launch_bounds__(PRIMVAR_THREADS, 1)
    write_primvars(const __grid_constant__ primvars_pass pass) {
    follow_earlier_kernels();
    uint32_t number = thread_in_grid() / WARP;
    for (uint32_t i = 0; i < pass.count; i++) {
        const uint32_t count = pass.ranges[pass.sources[i].tessellation].cluster_count;
        for (; number < count; number += threads_in_grid() / WARP)
            write_cluster_primvar(&pass, &pass.sources[i], number, {lane_in_warp(), WARP});
        number -= count;
    }
}

ct_kernel primvars_kernel() {
    return kernel_of(write_primvars, PRIMVAR_THREADS);
}

} // namespace clustess
