// Fills the positions of irregular patches. It is about as large as an H200's instruction cache, so
// its size counts as much as the instructions that it runs.
#include "irregular_job.cuh"

namespace clustess {

static __global__ void __launch_bounds__(FILL_WARPS *WARP, IS_DATA_CENTRE_GPU ? 5 : 4)
    fill_irregular(const __grid_constant__ fill_pass pass) {
    __shared__ IrregularWorkspace spaces[FILL_WARPS];
    IrregularWorkspace &space = spaces[warp_in_block()];
    for_each_own_job(pass, [&](const job_record *job) { fill_irregular_job(pass, *job, space); });
}

ct_kernel fill_irregular_kernel() {
    return kernel_of(fill_irregular, FILL_WARPS * WARP);
}

} // namespace clustess
