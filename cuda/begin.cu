// Clears what a frame accumulates into.
#include "kernels.cuh"
#include "shared/budget_search.h"

namespace clustess {

static __global__ void begin(const __grid_constant__ frame work) {
    follow_earlier_kernels();
    if (thread_in_grid() == 0)
        begin_frame(&work);
    // The array is padded to 16 bytes.
    auto *demands = reinterpret_cast<uint4 *>(work.demands);
    for (uint32_t i = thread_in_grid(); i < divide_up(work.demand_count, 4); i += threads_in_grid())
        demands[i] = uint4{};
    for (uint32_t i = thread_in_grid(); i < work.tessellation_count; i += threads_in_grid())
        work.tessellation_offsets[i] = allocation{};
}

ct_kernel begin_kernel() {
    return kernel_of(begin, 512);
}

} // namespace clustess
