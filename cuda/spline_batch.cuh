// Fills a batch of plain or of creased jobs. Four lanes fetch each job's control points into shared
// memory, all at once; then the warp goes through the tiles.
#ifndef CLUSTESS_SPLINE_BATCH_CUH
#define CLUSTESS_SPLINE_BATCH_CUH

#include "fill.cuh"
#include "kernel/fill/spline_tiles.h"
#include "staged_tile.cuh"

namespace clustess {

// A grid whose width and height add up to no more is one tile, and is left to its own four lanes.
// Their stores are scattered, which costs more than it saves if every grid is near the first limit.
constexpr uint32_t SMALL_GRID_STEPS = 12, SMALL_UNIFORM_GRID_STEPS = 7;

// Three of the four lanes take an axis each. False if a point may not be finite.
static __device__ __forceinline__ bool fetch_form(const tessellation_record &tessellation,
                                                  const job_record &job, const patch_grid &grid,
                                                  uint32_t part, plain_patch &form) {
    const uint32_t *surface = tessellation.tables.surfaces + job.surface;
    const char *axis = tessellation.points + sizeof(float) * min_u32(part, 2);
    float points[16], magnitude = 0;
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++) {
        const uint32_t index = reinterpret_cast<const index_quad *>(surface)[i / 4].at[i % 4];
        points[i] =
            *reinterpret_cast<const float *>(axis + size_t{index} * tessellation.point_stride);
        magnitude += fabsf(points[i]);
    }
    const plain_axis made = make_plain_axis(points);
    if (part < 3)
        form.axes[part] = made;
    form.inverse_rates[part] = fraction_of(1, rate_of_side(&grid, part));
    if (part < 2)
        form.inverse_sizes[part] = fraction_of(1, steps_of_side(&grid, part));
    return !may_be_infinite(make_vec3(magnitude, 0, 0));
}

// Each of the four lanes takes a row and a side.
static __device__ __forceinline__ bool fetch_form(const tessellation_record &tessellation,
                                                  const job_record &job, const patch_grid &grid,
                                                  uint32_t part, creased_patch &form) {
    const uint32_t *surface = tessellation.tables.surfaces + job.surface,
                   index = job.grid_index - tessellation.first_grid;
    const uint32_t link = tessellation.tables.links[index].sides[part];
    vec3 points[4];
    load_control_points(&tessellation, surface + size_t{4} * part, points);
    bool is_finite = true;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 4; i++)
        is_finite = is_finite && !may_be_infinite(points[i]);
    form.rows[part] = terms_of_row(points);
    form.sides.at[part] = clustess_float_of_bits(surface[SURFACE_SHARPNESS + part]);
    const uint32_t first_lane = lane_in_warp() - part;
    const uint32_t snapped = __ballot_sync(
        15u << first_lane, needs_snapping(&grid, part, is_side_copied(link, index, part)));
    if (part == 0)
        form.snapped_sides = snapped >> first_lane & 15;
    return is_finite;
}

struct PlainTiles {
    using Form = plain_patch;
    static constexpr uint32_t LINES = 1;

    static __device__ void finish(Form & /*form*/, uint32_t /*axis*/) {}

    static __device__ void fill(const Form &form, const patch_grid &grid, const tile_area &tile,
                                float_quad * /*lines*/, vec3 *vertices, thread_team team) {
        fill_plain_tile(&form, &grid, &tile, vertices, team);
    }
};

struct CreasedTiles {
    using Form = creased_patch;
    static constexpr uint32_t LINES = MAX_TILE_LINES;

    static __device__ void finish(Form &form, uint32_t axis) {
        take_terms_along_v(&form.rows->x, 3, axis, &form.origin);
    }

    static __device__ void fill(const Form &form, const patch_grid &grid, const tile_area &tile,
                                float_quad *lines, vec3 *vertices, thread_team team) {
        fill_creased_tile(&form, &grid, &tile, lines, vertices, team);
    }
};

template <class Tiles> struct SplineWorkspace {
    typename Tiles::Form forms[MAX_BATCH];
    patch_grid grids[MAX_BATCH];
    uint32_t first_tiles[MAX_BATCH];
    union {
        StagedTile staged;
        float_quad small_lines[MAX_BATCH][SMALL_GRID_STEPS + 2];
    };
    float_quad lines[Tiles::LINES];
};

template <class Tiles>
static __device__ __forceinline__ void fill_spline_batch(const fill_pass &pass,
                                                         const job_record *jobs, uint32_t count,
                                                         SplineWorkspace<Tiles> &space) {
    const uint32_t own = lane_in_warp() / LANES_PER_BATCHED_JOB,
                   part = lane_in_warp() % LANES_PER_BATCHED_JOB;
    __syncwarp();
    if (own < count) {
        const job_record job = jobs[own];
        const tessellation_record &tessellation = pass.scene.tessellations[job.tessellation];
        const patch_grid grid = pass.jobs.grids[job.grid_index];
        if (!fetch_form(tessellation, job, grid, part, space.forms[own]))
            suspect_inactive(&pass);
        if (part == 3) {
            space.grids[own] = grid;
            space.first_tiles[own] = job.first_tile;
        }
    }
    __syncwarp();
    if (own < count && part < 3)
        Tiles::finish(space.forms[own], part);
    __syncwarp();
    const uint32_t most_steps =
        pass.settings->uniform_rate > 0 ? SMALL_UNIFORM_GRID_STEPS : SMALL_GRID_STEPS;
    const bool is_small =
        own < count && uint32_t{space.grids[own].width} + space.grids[own].height <= most_steps;
    if (is_small) {
        const patch_grid grid = quad_grid(space.grids[own]);
        const tile_area tile = first_tile_of_job(&grid, 0).tile;
        Tiles::fill(space.forms[own], grid, tile, space.small_lines[own],
                    pass.vertices + tile.first_vertex, {part, LANES_PER_BATCHED_JOB});
    }
    for (uint32_t left = __ballot_sync(ALL_LANES, own < count && !is_small && part == 0); left;
         left &= left - 1) {
        const uint32_t i = first_lane_in(left) / LANES_PER_BATCHED_JOB;
        const patch_grid grid = quad_grid(space.grids[i]);
        for (tile_cursor at = first_tile_of_job(&grid, space.first_tiles[i]); at.left;
             next_tile(&grid, &at)) {
            Tiles::fill(space.forms[i], grid, at.tile, space.lines,
                        space.staged.vertices(at.tile, pass.vertices), whole_warp());
            space.staged.store(at.tile, pass.vertices);
        }
    }
}

} // namespace clustess

#endif
