// Fills one irregular job. Each lane knows one leaf's area. In every tile the areas are cut into
// short runs along their rows, and a lane makes one run at a time.
#ifndef CLUSTESS_IRREGULAR_JOB_CUH
#define CLUSTESS_IRREGULAR_JOB_CUH

#include "fill.cuh"
#include "residual_vertices.cuh"
#include "staged_tile.cuh"
#include "warp_items.cuh"

namespace clustess {

constexpr uint32_t IRREGULAR_ARENA_QUADS = IS_DATA_CENTRE_GPU ? 464 : 236;

static_assert(IRREGULAR_ARENA_QUADS >= LEAST_POSITION_QUADS);

// A run has up to three steps of so many vertices.
constexpr uint32_t RUN_STEP = 3;

struct IrregularWorkspace {
    irregular_patch form;
    float_quad arena[IRREGULAR_ARENA_QUADS];
    alignas(16) grid_area residual[RESIDUAL_PARTS];
    union {
        StagedTile staged;
        float_quad controls[3 * MAX_CONTROL_BLOCKS];
    };
};

// The part of a leaf's area that lies in one tile, relative to that tile.
struct AreaInTile {
    alignas(4) uint8_t x;
    uint8_t y, columns, runs_per_row;
};

struct Run {
    row_curve curve;
    leaf_axis axis;
    float distance, step; // from the patch's nearest side, in columns
    uint32_t last;
    vec3 *vertices;
};

// Both forms give the bits of term_weights. Most tiles have no crease, and skip its arithmetic.
// A short step repeats its last vertex: without branches, three vertices' arithmetic overlaps.
template <bool may_be_creased>
static __device__ __forceinline__ void fill_run(const Run &run, uint32_t longest, float sharpness,
                                                float width, vec3 origin) {
    const float inverse = rough_inverse(width);
    const clustess_crease crease = clustess_make_crease(sharpness);
#pragma unroll 1
    for (uint32_t first = 0; first < longest; first += RUN_STEP) {
#pragma unroll
        for (uint32_t i = 0; i < RUN_STEP; i++) {
            const uint32_t index = min_u32(first + i, run.last);
            const float distance = fmaf(static_cast<float>(index), run.step, run.distance);
            const float u =
                fmaf(quotient_by(distance, width, inverse), run.axis.scale, run.axis.offset);
            float_quad weights = term_weights(u, 0, 0);
            if (may_be_creased)
                weights.at[2] = clustess_creased_bend(u, crease).value;
            run.vertices[index] = point_on_curve(&run.curve, weights, origin);
        }
    }
}

static __device__ __forceinline__ void fill_areas(const IrregularWorkspace &space,
                                                  const leaf_area &own, const patch_grid &grid,
                                                  const tile_area &tile, vec3 *vertices) {
    const line_range own_columns = lines_in_tile(own.columns, tile.x, tile.width),
                     own_rows = lines_in_tile(own.rows, tile.y, tile.height);
    const uint32_t columns = count_lines(own_columns), rows = count_lines(own_rows);
    // Runs are as short as they can be without another round. Ten bits count those of each length.
    const uint32_t runs = divide_up(columns, RUN_STEP) | divide_up(columns, 2 * RUN_STEP) << 10 |
                          divide_up(columns, 3 * RUN_STEP) << 20;
    const uint32_t sums = running_sum(rows * runs), totals = from_lane(sums, WARP - 1),
                   room = divide_up(totals >> 20, WARP) * WARP;
    const uint32_t extra_steps = (totals & 1023) <= room         ? 0
                                 : (totals >> 10 & 1023) <= room ? 1
                                                                 : 2;
    const auto chosen = [&](uint32_t counts) { return counts >> 10 * extra_steps & 1023; };
    const uint32_t sum = chosen(sums), total = chosen(totals), runs_per_row = chosen(runs),
                   longest = (extra_steps + 1) * RUN_STEP;
    const AreaInTile own_area = {static_cast<uint8_t>(own_columns.first - tile.x),
                                 static_cast<uint8_t>(own_rows.first - tile.y),
                                 static_cast<uint8_t>(columns), static_cast<uint8_t>(runs_per_row)};
    for (uint32_t first = 0; first < total; first += WARP) {
        const uint32_t item = min_u32(first + lane_in_warp(), total - 1),
                       owner = lane_of_item(sum, item);
        const uint32_t number = item - from_lane(sum - rows * runs_per_row, owner);
        const AreaInTile area = from_lane(own_area, owner);
        const leaf_name name = from_lane(own.name, owner);
        const tree_leaf creases = from_lane(own.creases, owner);
        const uint32_t row = small_quotient(number, area.runs_per_row),
                       skipped = (number - row * area.runs_per_row) * longest;
        const uint32_t x = area.x + skipped, y = area.y + row;
        const leaf_side along_u = side_along_u(name);
        const Run run = {curve_of_row(space.arena, name, creases, tile.y + y, grid.height),
                         axis_of_leaf(along_u),
                         static_cast<float>(along_u.is_high ? grid.width - tile.x - x : tile.x + x),
                         along_u.is_high ? -1.0f : 1.0f,
                         min_u32(area.columns - skipped, longest) - 1,
                         vertices + (y * (tile.width + 1) + x)};
        const bool may_be_creased = in_any_lane(creases.sharpness_u > 0);
        if (first + lane_in_warp() >= total)
            continue;
        if (may_be_creased)
            fill_run<true>(run, longest, creases.sharpness_u, grid.width, space.form.head.origin);
        else
            fill_run<false>(run, longest, 0, grid.width, space.form.head.origin);
    }
}

static __device__ __forceinline__ void
fill_irregular_job(const fill_pass &pass, const job_record &job, IrregularWorkspace &space) {
    const patch_grid grid = quad_grid(pass.jobs.grids[job.grid_index]);
    const tessellation_record &tessellation = pass.scene.tessellations[job.tessellation];
    const cache_context context = {&tessellation.tables, space.arena, whole_warp()};
    const uint32_t index = job.grid_index - tessellation.first_grid, side = lane_in_warp() % 4;
    // Read early and used late, so that nothing waits for it.
    const uint32_t link = tessellation.tables.links[index].sides[side];
    prepare_irregular_job(&pass, &job, &grid, &context, IRREGULAR_ARENA_QUADS, space.controls,
                          &space.form);
    const leaf_cache *cache = &space.form.cache;
    const leaf_sequence leaves = sequence_with_areas(cache);
    const uint32_t lane = lane_in_warp();
    const leaf_area own = lane < leaves.end ? find_leaf_area(cache, space.arena, &grid,
                                                             find_in_sequence(leaves, lane))
                                            : leaf_area{};
    ResidualVertices residual(*cache, grid, is_side_copied(link, index, side), space.residual);
    for (tile_cursor at = first_tile_of_job(&grid, job.first_tile); at.left;
         next_tile(&grid, &at)) {
        vec3 *vertices = space.staged.vertices(at.tile, pass.vertices);
        fill_areas(space, own, grid, at.tile, vertices);
        __syncwarp();
        put_corners(space.arena, &space.form, &grid, &at.tile, vertices, whole_warp());
        residual.fill(context, space.form, grid, at.tile, vertices);
        space.staged.store(at.tile, pass.vertices);
    }
}

} // namespace clustess

#endif
