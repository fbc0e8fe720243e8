// Fills plain and creased patches.
#include "spline_batch.cuh"

namespace clustess {

constexpr uint32_t SPLINE_BLOCKS = 5; // measured faster than 6 or 7

template <class Tiles>
static __global__ void __launch_bounds__(FILL_WARPS *WARP, IS_DATA_CENTRE_GPU ? SPLINE_BLOCKS : 4)
    fill_spline(const __grid_constant__ fill_pass pass) {
    __shared__ SplineWorkspace<Tiles> spaces[FILL_WARPS];
    SplineWorkspace<Tiles> &space = spaces[warp_in_block()];
    for_each_batch(pass, QUICK_BATCH_VERTICES, [&](const job_record *jobs, uint32_t count) {
        fill_spline_batch(pass, jobs, count, space);
    });
}

ct_kernel fill_plain_kernel() {
    return kernel_of(fill_spline<PlainTiles>, FILL_WARPS * WARP, SPLINE_BLOCKS);
}

ct_kernel fill_creased_kernel() {
    return kernel_of(fill_spline<CreasedTiles>, FILL_WARPS * WARP, SPLINE_BLOCKS);
}

} // namespace clustess
