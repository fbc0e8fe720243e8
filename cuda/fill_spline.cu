// Fills plain and creased patches.
#include "spline_batch.cuh"

namespace clustess {

constexpr uint32_t SPLINE_BLOCKS = 5; // measured faster than 6 or 7

template <class Tiles>
static __global__ void __launch_bounds__(SPLINE_WARPS *WARP, SPLINE_BLOCKS)
    fill_spline(const __grid_constant__ frame work, Fill fill) {
    __shared__ SplineWorkspace<Tiles> spaces[SPLINE_WARPS];
    SplineWorkspace<Tiles> &space = spaces[warp_in_block()];
    for_each_batch(work, fill, QUICK_BATCH_TILES, [&](const job *jobs, uint32_t count) {
        fill_spline_batch(work, jobs, count, space);
    });
}

ct_kernel fill_plain_kernel() {
    return kernel_of(fill_spline<PlainTiles>, SPLINE_WARPS * WARP, SPLINE_BLOCKS);
}

ct_kernel fill_creased_kernel() {
    return kernel_of(fill_spline<CreasedTiles>, SPLINE_WARPS * WARP, SPLINE_BLOCKS);
}

} // namespace clustess
