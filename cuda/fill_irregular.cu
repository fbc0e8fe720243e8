// Fills the positions of irregular patches. It is about as large as an H200's instruction cache, so
// its size counts as much as the instructions that it runs.
#include "irregular_job.cuh"

namespace clustess {

constexpr uint32_t IRREGULAR_WARPS = 4;

static __global__ void __launch_bounds__(IRREGULAR_WARPS *WARP, 5)
    fill_irregular(const __grid_constant__ frame work, Fill fill) {
    __shared__ IrregularWorkspace spaces[IRREGULAR_WARPS];
    IrregularWorkspace &space = spaces[warp_in_block()];
    for_each_own_job(work, fill, SLOW_BATCH_TILES,
                     [&](const job &task) { fill_irregular_job(work, task, space); });
}

ct_kernel fill_irregular_kernel() {
    return kernel_of(fill_irregular, IRREGULAR_WARPS * WARP);
}

} // namespace clustess
