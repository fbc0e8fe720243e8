// A kernel for each step of a kept frame, and one that marks tessellations as moved.
#include "kernel/layout/keep_steps.h"
#include "kernels.cuh"

#include <utility>

namespace clustess {

// A warp that has gaps is alone in its block.
constexpr uint32_t threads_of_step(uint32_t step) {
    return step == KEEP_WRITE_RANGES                                ? 512
           : step == KEEP_LIST                                      ? 1024
           : step == KEEP_FILL_ARENAS || step == KEEP_PLACE_BUNDLES ? WARP
                                                                    : 128;
}

template <uint32_t step> constexpr uint32_t THREADS_OF_STEP = threads_of_step(step);

template <uint32_t step>
static __global__ void __launch_bounds__(THREADS_OF_STEP<step>, 1)
    keep(const __grid_constant__ keep_pass pass) {
    constexpr uint32_t threads = THREADS_OF_STEP<step>;
    __shared__ pool_gap gaps[threads == WARP ? ARENA_GAPS : 1];
    follow_earlier_kernels();
    const team_size size = team_of_step(step);
    const uint32_t lanes = size == TEAM_IS_WARP    ? WARP
                           : size == TEAM_IS_BLOCK ? threads
                                                   : threads_in_grid();
    const step_items items = items_of_step(&pass, step);
    for (uint32_t item = thread_in_grid() / lanes; item < count_items(items);
         item += threads_in_grid() / lanes)
        run_keep_item(&pass, step, items, item, gaps, {thread_in_grid() % lanes, lanes});
}

static __global__ void mark_moved(const __grid_constant__ mark_pass pass) {
    for (uint32_t i = thread_in_grid(); i < pass.count; i += threads_in_grid())
        pass.tessellations[pass.ids[i]].is_marked = true;
}

template <uint32_t... steps>
static ct_kernel pick_step(uint32_t step, std::integer_sequence<uint32_t, steps...> /*all*/) {
    const ct_kernel kernels[] = {kernel_of(keep<steps>, threads_of_step(steps), 8)...};
    return kernels[step];
}

ct_kernel keep_kernel(uint32_t step) {
    return pick_step(step, std::make_integer_sequence<uint32_t, KEEP_STEPS>());
}

ct_kernel mark_moved_kernel() {
    return kernel_of(mark_moved, 128);
}

} // namespace clustess
