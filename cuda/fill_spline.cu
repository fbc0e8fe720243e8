// Fills plain and creased patches. Each row of a tile is collapsed to a curve once, so a vertex
// costs four multiply-adds a coordinate.
#include "fill.cuh"

namespace clustess {

struct SplineWorkspace {
    point_block rows[4];
    point_block curves[MAX_TILE_SIDE + 1];
    float_quad columns[MAX_TILE_SIDE + 1];
    StagedTile staged;
};

static __device__ __forceinline__ void fill_tile(SplineWorkspace &space, const placement &grid,
                                                 float_quad sides, const tile_area &tile) {
    // Rows and columns share the lanes, and one evaluation of the basis.
    for (uint32_t i = lane_in_warp(); i < tile.width + tile.height + 2; i += WARP) {
        const bool is_row = i <= tile.height;
        const uint32_t column = i - tile.height - 1;
        const float_quad basis = spline_basis(
            fraction_of(is_row ? tile.y + i : tile.x + column, is_row ? grid.height : grid.width),
            is_row ? sides.at[0] : sides.at[3], is_row ? sides.at[2] : sides.at[1]);
        if (is_row)
            space.curves[i] = curve_at(space.rows, basis);
        else
            space.columns[column] = basis;
    }
    __syncwarp();
    vec3 *vertices = space.staged.vertices(tile);
    for_each_vertex(tile, [&](uint32_t vertex, uint32_t x, uint32_t y) {
        vertices[vertex] = point_on_curve(&space.curves[y], space.columns[x]);
    });
    __syncwarp();
    if (!collapsed_triangles(&grid))
        return;
    for (uint32_t place = lane_in_warp(); place < tile_perimeter(&tile); place += WARP)
        resample_if_snapped(&grid, &tile, space.rows, sides, place, vertices);
    __syncwarp();
}

template <job_queue queue>
static __global__ void __launch_bounds__(FILL_THREADS)
    fill_spline(const __grid_constant__ frame work) {
    __shared__ SplineWorkspace spaces[FILL_WARPS];
    SplineWorkspace &space = spaces[threadIdx.x / WARP];
    const uint32_t count = work.state->job_counts[queue];
    for (uint32_t number = thread_in_grid() / WARP; number < count;
         number += threads_in_grid() / WARP) {
        const job task = work.queues[queue][number];
        const placement grid = quad_grid(work.placements[task.slot]);
        const tessellation_record *tessellation = &work.tessellations[task.tessellation];
        const uint32_t *surface = tessellation->tables.surfaces + task.surface;
        const float_quad sides = side_sharpnesses(surface, queue == QUEUE_CREASED);
        if (lane_in_warp() < 16)
            store_in_blocks(space.rows, lane_in_warp(),
                            control_point(tessellation, surface[lane_in_warp()]));
        __syncwarp();
        for (uint32_t index = task.first_tile, end = job_end(&task, &grid); index < end; index++) {
            const tile_area tile = tile_at(&grid, index);
            fill_tile(space, grid, sides, tile);
            space.staged.store(tile, work.vertices);
        }
    }
}

Kernel fill_plain_kernel() {
    return kernel_of(fill_spline<QUEUE_PLAIN>, FILL_THREADS);
}

Kernel fill_creased_kernel() {
    return kernel_of(fill_spline<QUEUE_CREASED>, FILL_THREADS);
}

} // namespace clustess
