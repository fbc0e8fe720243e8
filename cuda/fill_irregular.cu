// Fills irregular patches. The few quadtree leaves that a patch's rate can sample are computed into
// shared memory, once for each job.
#include "fill.cuh"
#include "shared/irregular.h"

namespace clustess {

struct IrregularWorkspace {
    quadrant quadrants[4];
    point_block arena[ARENA_BLOCKS];
    union {
        point_block controls[MAX_CONTROL_BLOCKS];
        StagedTile staged;
    };
};

static __device__ __forceinline__ void run_first_stage(IrregularWorkspace &space,
                                                       const tessellation_record *tessellation,
                                                       const mesh_tables &tables,
                                                       const uint32_t *surface, vec3 origin) {
    const uint32_t lane = lane_in_warp(), blocks = surface[SURFACE_BLOCK_COUNT];
    const plan *recipe = &tables.plans[surface[SURFACE_PLAN]];
    for (uint32_t i = lane; i < 4 * blocks; i += WARP)
        store_in_blocks(space.controls, i,
                        minus(control_point(tessellation, surface[SURFACE_POINTS + i]), origin));
    if (lane < 4)
        space.quadrants[lane] = recipe->quadrants[lane];
    __syncwarp();
    for (uint32_t block = lane; block < recipe->first_stage_blocks; block += WARP)
        space.arena[block] = first_stage_block(&tables, recipe, space.controls, blocks, block);
    __syncwarp();
}

// The four quadrants' rows share the lanes.
static __device__ __forceinline__ void cache_leaves(IrregularWorkspace &space,
                                                    const mesh_tables &tables, uint32_t steps) {
    const uint32_t own = 4 * leaves_to_cache(&space.quadrants[lane_in_warp() % 4], steps);
    const uint32_t second = __shfl_sync(ALL_LANES, own, 0);
    const uint32_t third = second + __shfl_sync(ALL_LANES, own, 1);
    const uint32_t fourth = third + __shfl_sync(ALL_LANES, own, 2);
    const uint32_t end = fourth + __shfl_sync(ALL_LANES, own, 3);
    for (uint32_t row = lane_in_warp(); row < end; row += WARP) {
        const uint32_t part = row < third ? (row < second ? 0 : 1) : (row < fourth ? 2 : 3);
        const uint32_t first =
            row < third ? (row < second ? 0 : second) : (row < fourth ? third : fourth);
        cache_leaf_row(&tables, &space.quadrants[part], space.arena, row - first);
    }
    __syncwarp();
}

static __global__ void __launch_bounds__(FILL_THREADS)
    fill_irregular(const __grid_constant__ frame work) {
    __shared__ IrregularWorkspace spaces[FILL_WARPS];
    IrregularWorkspace &space = spaces[threadIdx.x / WARP];
    const uint32_t count = work.state->job_counts[KIND_IRREGULAR];
    for (uint32_t number = thread_in_grid() / WARP; number < count;
         number += threads_in_grid() / WARP) {
        const job task = work.queues[KIND_IRREGULAR][number];
        const placement grid = work.placements[task.slot];
        const tessellation_record *tessellation = &work.tessellations[task.tessellation];
        const mesh_tables tables = tessellation->tables;
        const uint32_t *surface = tables.surfaces + task.surface;
        const vec3 origin = control_point(tessellation, surface[SURFACE_POINTS]);
        run_first_stage(space, tessellation, tables, surface, origin);
        cache_leaves(space, tables, max_u32(grid.width, grid.height));
        for (uint32_t index = task.first_tile, end = job_end(&task, &grid); index < end; index++) {
            const tile_area tile = tile_at(&grid, index);
            vec3 *vertices = space.staged.vertices(tile);
            for_each_vertex(tile, [&](uint32_t vertex, uint32_t x, uint32_t y) {
                const clustess_sample at = sample_of(&grid, tile.x + x, tile.y + y);
                vertices[vertex] =
                    plus(irregular_point(&tables, space.quadrants, space.arena, at), origin);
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
