// Subdivides the fans of patches that have no plan, and then probes those patches.
#include "kernel/rates/measure.h"
#include "kernel/rates/ring_items.h"
#include "kernels.cuh"

namespace clustess {

constexpr uint32_t RING_BLOCK_THREADS = 128;

static __global__ void __launch_bounds__(RING_BLOCK_THREADS)
    subdivide_fans(const __grid_constant__ rings_pass pass) {
    follow_earlier_kernels();
    for (uint32_t item = thread_in_grid() / LANES_PER_FAN; item < pass.item_count;
         item += threads_in_grid() / LANES_PER_FAN)
        subdivide_item(&pass, item, {threadIdx.x % LANES_PER_FAN, LANES_PER_FAN});
}

static __global__ void __launch_bounds__(RING_BLOCK_THREADS)
    probe_rings(const __grid_constant__ rings_pass pass) {
    follow_earlier_kernels();
    if (!needs_probes(pass.settings))
        return;
    for (uint32_t item = thread_in_grid() / PROBE_COUNT; item < pass.item_count;
         item += threads_in_grid() / PROBE_COUNT)
        probe_item(&pass, item, {threadIdx.x % PROBE_COUNT, PROBE_COUNT});
}

ct_kernel subdivide_fans_kernel() {
    return kernel_of(subdivide_fans, RING_BLOCK_THREADS);
}

ct_kernel probe_rings_kernel() {
    return kernel_of(probe_rings, RING_BLOCK_THREADS);
}

} // namespace clustess
