// Fills irregular patches. The few quadtree leaves that a patch's rate can sample are computed into
// shared memory, once for each job.
#include "fill.cuh"
#include "shared/irregular.h"

namespace clustess {

struct IrregularWorkspace {
    surface_cache cache;
    union {
        point_block controls[MAX_CONTROL_BLOCKS];
        StagedTile staged;
    };
};

static __global__ void __launch_bounds__(FILL_THREADS, 6)
    fill_irregular(const __grid_constant__ frame work) {
    __shared__ IrregularWorkspace spaces[FILL_WARPS];
    IrregularWorkspace &space = spaces[threadIdx.x / WARP];
    const uint32_t count = work.state->job_counts[QUEUE_IRREGULAR];
    for (uint32_t number = thread_in_grid() / WARP; number < count;
         number += threads_in_grid() / WARP) {
        const job task = work.queues[QUEUE_IRREGULAR][number];
        const placement grid = quad_grid(work.placements[task.slot]);
        const tessellation_record *tessellation = &work.tessellations[task.tessellation];
        const mesh_tables tables = tessellation->tables;
        const surface_source source = positions_of_job(tessellation, &task, KIND_IRREGULAR);
        const vec3 origin = origin_of_source(&source);
        cache_plan(&tables, &source, max_u32(grid.width, grid.height), space.controls, &space.cache,
                   {lane_in_warp(), WARP});
        for (uint32_t index = task.first_tile, end = job_end(&task, &grid); index < end; index++) {
            const tile_area tile = tile_at(&grid, index);
            vec3 *vertices = space.staged.vertices(tile);
            for_each_vertex(tile, [&](uint32_t vertex, uint32_t x, uint32_t y) {
                const clustess_sample at = sample_of(&grid, tile.x + x, tile.y + y);
                vertices[vertex] = plus(irregular_point(&tables, &space.cache, at), origin);
            });
            __syncwarp();
            space.staged.store(tile, work.vertices);
            __syncwarp();
        }
    }
}

Kernel fill_irregular_kernel() {
    return kernel_of(fill_irregular, FILL_THREADS);
}

} // namespace clustess
