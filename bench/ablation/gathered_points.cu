// Every vertex of a plain or creased patch gathers its sixteen control points from global memory.
#define clustess gathered_points

#include "cuda/fill.cuh"
#include "cuda/staged_tile.cuh"
#include "kernel/eval/plain.h"
#include "swap.cuh"

namespace clustess {

constexpr uint32_t GATHERING_WARPS = 4;

// As plain.h does it, since plain neighbours are not stitched. `sample` runs counter-clockwise.
static __device__ vec3 gather_on_side(const tessellation_record &tessellation,
                                      const uint32_t *surface, uint32_t side, int32_t sample,
                                      int32_t rate) {
    float axes[3][16] = {}, found[3];
#pragma unroll
    for (int i = 0; i < 12; i++) {
        const int turned = side % 2 ? 4 * (i % 4) + 3 - i / 4 : i;
        const vec3 point = control_point(&tessellation, surface[side < 2 ? turned : 15 - turned]);
        axes[0][i] = point.x;
        axes[1][i] = point.y;
        axes[2][i] = point.z;
    }
    const float t = static_cast<float>(2 * sample - rate) * (1 / static_cast<float>(rate));
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        found[axis] = sample == 0      ? limit_at_corner(axes[axis], 5)
                      : sample == rate ? limit_at_corner(axes[axis], 6)
                                       : cubic_at(cubic_of_side(axes[axis], 4, 1, 4), t);
    return make_vec3(found[0] + 0, found[1] + 0, found[2] + 0);
}

static __device__ vec3 gather_vertex(const tessellation_record &tessellation,
                                     const uint32_t *surface, bool is_creased,
                                     const patch_grid &grid, grid_vertex vertex) {
    const clustess_sample at = sample_of(&grid, vertex.x, vertex.y);
    const uint32_t side = vertex.y == 0             ? 0
                          : vertex.x == grid.width  ? 1
                          : vertex.y == grid.height ? 2
                                                    : 3;
    if (!is_creased && (side < 3 || vertex.x == 0)) {
        const uint32_t along = side % 2 ? at.v : at.u, rate = rate_of_side(&grid, side);
        return gather_on_side(tessellation, surface, side,
                              static_cast<int32_t>(side < 2 ? along : rate - along),
                              static_cast<int32_t>(rate));
    }
    point_block rows[4];
#pragma unroll
    for (size_t row = 0; row < 4; row++) {
        vec3 points[4];
        load_control_points(&tessellation, surface + 4 * row, points);
        rows[row] = terms_of_row(points);
    }
    vec3 origin;
#pragma unroll
    for (uint32_t axis = 0; axis < 3; axis++)
        take_terms_along_v(&rows->x, 3, axis, &origin);
    const float_quad sides = side_sharpnesses(surface, is_creased);
    const row_curve curve =
        curve_at(rows, term_weights(fraction_of(at.v, at.v_steps), sides.at[0], sides.at[2]));
    return point_on_curve(
        &curve, term_weights(fraction_of(at.u, at.u_steps), sides.at[3], sides.at[1]), origin);
}

template <bool is_creased>
static __global__ void __launch_bounds__(GATHERING_WARPS *WARP)
    fill_gathering(const __grid_constant__ fill_pass pass) {
    __shared__ StagedTile spaces[GATHERING_WARPS];
    StagedTile &staged = spaces[warp_in_block()];
    for_each_own_job(pass, [&](const job_record *own) {
        const job_record job = *own;
        const tessellation_record &tessellation = pass.scene.tessellations[job.tessellation];
        const patch_grid grid = quad_grid(pass.jobs.grids[job.grid_index]);
        for (uint32_t index = job.first_tile, end = job_end(&job, &grid); index < end; index++) {
            const tile_area tile = tile_at(&grid, index);
            vec3 *vertices = staged.vertices(tile, pass.vertices);
            for (uint32_t i = lane_in_warp(); i < clustess_tile_vertices(tile.width, tile.height);
                 i += WARP)
                vertices[i] =
                    gather_vertex(tessellation, tessellation.tables.surfaces + job.surface,
                                  is_creased, grid, vertex_of_tile(&tile, i));
            staged.store(tile, pass.vertices);
        }
    });
}

} // namespace clustess

void gather_per_vertex(clustess_context *context) {
    using namespace clustess;
    swap_fill(context, FILL_PLAIN, kernel_of(fill_gathering<false>, GATHERING_WARPS * WARP));
    swap_fill(context, FILL_CREASED, kernel_of(fill_gathering<true>, GATHERING_WARPS * WARP));
}
