// Fills the patches around big poles. A vertex weighs every control point, so each gets a thread.
#include "kernels.cuh"
#include "shared/irregular.h"
#include "shared/tiling.h"

namespace clustess {

static __global__ void __launch_bounds__(CLUSTESS_MAX_CLUSTER_VERTICES)
    fill_wide(const __grid_constant__ frame work) {
    const uint64_t count = uint64_t{work.state->job_counts[KIND_WIDE]} * JOB_TILES;
    const uint32_t jobs = work.state->job_counts[KIND_WIDE];
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const job task = work.queues[KIND_WIDE][number % jobs];
        const placement grid = work.placements[task.slot];
        const uint32_t index = task.first_tile + static_cast<uint32_t>(number / jobs);
        if (index >= job_end(&task, &grid))
            continue;
        const tile_area tile = tile_at(&grid, index);
        const uint32_t x = threadIdx.x % (tile.width + 1), y = threadIdx.x / (tile.width + 1);
        const tessellation_record *tessellation = &work.tessellations[task.tessellation];
        if (y <= tile.height)
            work.vertices[tile.first_vertex + threadIdx.x] =
                wide_point(tessellation, tessellation->tables.surfaces + task.surface,
                           sample_of(&grid, tile.x + x, tile.y + y));
    }
}

Kernel fill_wide_kernel() {
    return kernel_of(fill_wide, CLUSTESS_MAX_CLUSTER_VERTICES);
}

} // namespace clustess
