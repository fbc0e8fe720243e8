// Fills one irregular job. Each lane knows one leaf's area. In every tile the areas are cut into
// short runs along their rows, and a lane makes one run at a time.
#ifndef CLUSTESS_IRREGULAR_JOB_CUH
#define CLUSTESS_IRREGULAR_JOB_CUH

#include "fill.cuh"
#include "shared/leaf_areas.h"
#include "staged_tile.cuh"
#include "warp_items.cuh"

namespace clustess {

static_assert(MAX_LEAF_AREAS <= WARP);

// The short length is for tiles whose runs then still fit in one round.
constexpr uint32_t RUN_STEP = 3, SHORT_RUN = 2 * RUN_STEP, LONG_RUN = 3 * RUN_STEP;

struct IrregularWorkspace {
    irregular_workspace surface;
    alignas(16) grid_area left_over[LEFT_OVER_PARTS];
    union {
        StagedTile staged;
        point_block controls[MAX_CONTROL_BLOCKS];
    };
};

// Within the tile.
struct AreaInTile {
    alignas(4) uint8_t x;
    uint8_t y, columns, runs_per_row;
};

struct Run {
    held_curve curve;
    leaf_axis axis;
    float distance, step; // from the patch's nearest side, in columns
    uint32_t last;
    vec3 *vertices;
};

// Both forms give the bits of term_weights. Most tiles have no crease, and skip its arithmetic.
// A short run repeats its last vertex: without branches, three vertices' arithmetic overlaps.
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

static __device__ __forceinline__ void fill_areas(const irregular_workspace &space,
                                                  const leaf_area &own, const placement &grid,
                                                  const tile_area &tile, vec3 *vertices) {
    const line_range own_columns = lines_in_tile(own.columns, tile.x, tile.width),
                     own_rows = lines_in_tile(own.rows, tile.y, tile.height);
    const uint32_t columns = count_lines(own_columns), rows = count_lines(own_rows);
    const uint32_t short_runs = divide_up(columns, SHORT_RUN),
                   long_runs = divide_up(columns, LONG_RUN);
    const uint32_t sums = running_sum(rows * (short_runs | long_runs << 16)),
                   totals = from_lane(sums, WARP - 1);
    const bool is_short = (totals & 0xffff) <= WARP;
    const uint32_t sum = is_short ? sums & 0xffff : sums >> 16,
                   total = is_short ? totals & 0xffff : totals >> 16;
    const uint32_t longest = is_short ? SHORT_RUN : LONG_RUN,
                   runs_per_row = is_short ? short_runs : long_runs;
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
        const Run run = {curve_of_row(&space, name, creases, tile.y + y, grid.height),
                         axis_of_leaf(along_u),
                         static_cast<float>(along_u.is_high ? grid.width - tile.x - x : tile.x + x),
                         along_u.is_high ? -1.0f : 1.0f,
                         min_u32(area.columns - skipped, longest) - 1,
                         vertices + (y * (tile.width + 1) + x)};
        const bool may_be_creased = in_any_lane(creases.sharpness_u > 0);
        if (first + lane_in_warp() >= total)
            continue;
        if (may_be_creased)
            fill_run<true>(run, longest, creases.sharpness_u, grid.width, space.cache.origin);
        else
            fill_run<false>(run, longest, 0, grid.width, space.cache.origin);
    }
}

// The vertices that the areas leave over. Each of the first lanes knows one part. If one round can
// evaluate all that the patch has, lanes keep theirs for the later tiles.
class LeftOver {
  public:
    __device__ LeftOver(IrregularWorkspace &space, const placement &grid, bool is_copied) {
        const grid_area own =
            find_left_over(&space.surface.cache, &grid, lane_in_warp(), is_copied);
        if (lane_in_warp() < LEFT_OVER_PARTS)
            space.left_over[lane_in_warp()] = own;
        total = warp_sum(count_vertices(own));
    }

    __device__ void fill(const patch_setting &setting, const IrregularWorkspace &space,
                         const placement &grid, const tile_area &tile, vec3 *vertices) {
        if (!total)
            return;
        if (is_kept)
            return put(tile, vertices);
        is_kept = total <= WARP;
        const grid_area own = space.left_over[lane_in_warp() % LEFT_OVER_PARTS],
                        in_tile = {lines_in_tile(own.columns, tile.x, tile.width),
                                   lines_in_tile(own.rows, tile.y, tile.height)},
                        area = is_kept ? own : in_tile;
        const uint32_t count = count_vertices(area), sum = running_sum<LEFT_OVER_PARTS>(count),
                       items = from_lane(sum, LEFT_OVER_PARTS - 1);
        for (uint32_t first = 0; first < items; first += WARP) {
            const uint32_t item = min_u32(first + lane_in_warp(), items - 1),
                           owner = lane_of_item<LEFT_OVER_PARTS>(sum, item);
            const uint32_t number = item - from_lane(sum - count, owner),
                           columns = from_lane(count_lines(area.columns), owner),
                           row = small_quotient(number, columns);
            const grid_vertex vertex = {from_lane(area.columns.first, owner) + number -
                                            row * columns,
                                        from_lane(area.rows.first, owner) + row};
            place = UINT32_MAX;
            if (first + lane_in_warp() < items) {
                place = vertex.x | vertex.y << 16;
                position = evaluate_left_over(&setting, &space.surface, &grid, vertex);
            }
            put(tile, vertices);
        }
    }

  private:
    __device__ void put(const tile_area &tile, vec3 *vertices) const {
        const uint32_t x = (place & 0xffff) - tile.x, y = (place >> 16) - tile.y;
        if (x <= tile.width && y <= tile.height)
            vertices[y * (tile.width + 1) + x] = position;
    }

    uint32_t total = 0;
    bool is_kept = false;
    uint32_t place = UINT32_MAX; // in the grid: x, and y above it
    vec3 position = {};
};

static __device__ __forceinline__ void fill_irregular_job(const frame &work, const job &task,
                                                          IrregularWorkspace &space) {
    const placement grid = quad_grid(work.placements[task.slot]);
    const patch_setting setting =
        make_setting(REACH_IRREGULAR, &work.tessellations[task.tessellation].tables, &grid);
    const tessellation_record &tessellation = work.tessellations[task.tessellation];
    const uint32_t index = task.slot - tessellation.first_slot, side = lane_in_warp() % 4;
    const uint32_t link = tessellation.tables.links[index].sides[side];
    cache_irregular_job(&work, &task, &setting, space.controls, &space.surface, whole_warp());
    const surface_cache *cache = &space.surface.cache;
    const leaf_slots slots = slots_with_areas(cache);
    const uint32_t lane = lane_in_warp();
    const leaf_area own =
        lane < slots.end ? find_leaf_area(cache, &grid, find_slot(slots, lane)) : leaf_area{};
    LeftOver left_over(space, grid, is_side_copied(link, index, side));
    for (tile_cursor at = first_tile_of_job(&grid, task.first_tile); at.left;
         next_tile(&grid, &at)) {
        vec3 *vertices = space.staged.vertices(at.tile, work.vertices);
        fill_areas(space.surface, own, grid, at.tile, vertices);
        __syncwarp();
        put_corners(&space.surface, &grid, &at.tile, vertices, whole_warp());
        left_over.fill(setting, space, grid, at.tile, vertices);
        space.staged.store(at.tile, work.vertices);
    }
}

} // namespace clustess

#endif
