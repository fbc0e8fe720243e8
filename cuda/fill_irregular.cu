// Fills the positions of irregular patches.
#include "fill.cuh"
#include "shared/fill_evaluated.h"

namespace clustess {

constexpr uint32_t IRREGULAR_WARPS = 4;

static __global__ void __launch_bounds__(IRREGULAR_WARPS *WARP, 6)
    fill_irregular(const __grid_constant__ frame work, Fill fill) {
    __shared__ position_workspace spaces[IRREGULAR_WARPS];
    position_workspace &space = spaces[warp_in_block()];
    for_each_own_job(work, fill, [&](const job &task) {
        fill_irregular_job(&work, &task, &space, whole_warp());
    });
}

ct_kernel fill_irregular_kernel() {
    return kernel_of(fill_irregular, IRREGULAR_WARPS * WARP);
}

} // namespace clustess
