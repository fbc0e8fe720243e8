// Fills the positions of irregular patches with few vertices.
#include "coarse_batch.cuh"

namespace clustess {

constexpr uint32_t COARSE_BLOCKS = 8; // a ninth would take the L1 cache that holds the lattices

static __global__ void __launch_bounds__(FILL_WARPS *WARP, 6)
    fill_coarse(const __grid_constant__ fill_pass pass) {
    __shared__ coarse_patch forms[FILL_WARPS][MAX_BATCH];
    auto &own_forms = forms[warp_in_block()];
    for_each_batch(pass, QUICK_BATCH_VERTICES, [&](const job_record *jobs, uint32_t count) {
        fill_coarse_batch(pass, jobs, count, own_forms);
    });
}

ct_kernel fill_coarse_kernel() {
    return kernel_of(fill_coarse, FILL_WARPS * WARP, COARSE_BLOCKS);
}

} // namespace clustess
