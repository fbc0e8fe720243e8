// Fills attributes and displaced patches and, in its general form, Loop triangles and wide patches.
#include "fill.cuh"
#include "shared/fill_evaluated.h"

namespace clustess {

constexpr uint32_t SHADING_WARPS = 2;

template <fill_reach reach, known_kind known>
static __global__ void __launch_bounds__(SHADING_WARPS *WARP, reach == REACH_GENERAL ? 4 : 8)
    fill_shaded(const __grid_constant__ frame work, Fill fill) {
    __shared__ shading_workspace spaces[SHADING_WARPS];
    shading_workspace &space = spaces[warp_in_block()];
    start_workspace(&space);
    constexpr uint32_t batch_tiles =
        reach == REACH_ATTRIBUTES ? ATTRIBUTE_BATCH_TILES : SLOW_BATCH_TILES;
    for_each_own_job(work, fill, batch_tiles, [&](const job &task) {
        shade_job(&work, &task, reach, known, &space, whole_warp());
    });
}

ct_kernel fill_spline_attributes_kernel() {
    return kernel_of(fill_shaded<REACH_ATTRIBUTES, KNOWN_SPLINE>, SHADING_WARPS * WARP);
}

ct_kernel fill_irregular_attributes_kernel() {
    return kernel_of(fill_shaded<REACH_ATTRIBUTES, KNOWN_IRREGULAR>, SHADING_WARPS * WARP);
}

ct_kernel fill_spline_displaced_kernel() {
    return kernel_of(fill_shaded<REACH_DISPLACED, KNOWN_SPLINE>, SHADING_WARPS * WARP);
}

ct_kernel fill_irregular_displaced_kernel() {
    return kernel_of(fill_shaded<REACH_DISPLACED, KNOWN_IRREGULAR>, SHADING_WARPS * WARP);
}

ct_kernel fill_general_kernel() {
    return kernel_of(fill_shaded<REACH_GENERAL, NOT_KNOWN>, SHADING_WARPS * WARP);
}

} // namespace clustess
