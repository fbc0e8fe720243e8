// The kernels that fill surfaces that have no plan.
#define WITH_WINDOWS
#include "evaluated_batch.cuh"

namespace clustess {

// Preparing a job takes only twelve lanes, so a warp takes two at once if their grids are coarse
// enough for half of the arena.
struct UnplannedSpace {
    static constexpr uint32_t JOBS = 2, TILES = JOBS * JOB_TILES;
    static constexpr uint32_t PAIRED_STEPS = IS_DATA_CENTRE_GPU ? 3 : 2,
                              PAIRED_RATE = 2 << PAIRED_STEPS;
    static constexpr uint32_t ARENA_QUADS = PAIRED_STEPS * (3 * WINDOW_FLOATS + SLOT_HEAD_FLOATS);

    NextSweep next_sweeps[JOBS];
    evaluated_job jobs[JOBS];
    window_cache own_windows[JOBS];
    float_quad arenas[JOBS][ARENA_QUADS];
    tile_walk walks[TILES];

    __device__ job_caches *caches() {
        return nullptr;
    }

    __device__ window_cache *windows(uint32_t job) {
        return &own_windows[job];
    }
};

// 1 for a coarse quad, 2 for a coarse triangle, and 0 for a job that must go alone.
static __device__ __forceinline__ uint32_t pairing_of(const job_list &jobs, const job_record *job) {
    const patch_grid &grid = jobs.grids[job->grid_index];
    return is_of_cell(&jobs, job) || max_u32(grid.width, grid.height) > UnplannedSpace::PAIRED_RATE
               ? 0
           : is_triangle_grid(&grid) ? 2
                                     : 1;
}

static __global__ void __launch_bounds__(FILL_WARPS *WARP, IS_DATA_CENTRE_GPU ? 4 : 3)
    fill_unplanned(const __grid_constant__ fill_pass pass) {
    __shared__ UnplannedSpace spaces[FILL_WARPS];
    UnplannedSpace &space = spaces[warp_in_block()];
    for_each_batch(
        pass, EVALUATED_BATCH_VERTICES,
        [&](const job_record *jobs, uint32_t count) __attribute__((always_inline)) {
            while (count) {
                const uint32_t pairing = pairing_of(pass.jobs, jobs),
                               taken = count > 1 && pairing &&
                                               pairing == pairing_of(pass.jobs, jobs + 1)
                                           ? 2
                                           : 1;
                // With so few registers, quads and triangles each need their own copy of the code.
                if (is_on_loop_patch(&pass.jobs, jobs))
                    EvaluatedBatch<UnplannedSpace>(pass, space, {0, true, false, true})
                        .run(jobs, taken);
                else
                    EvaluatedBatch<UnplannedSpace>(pass, space, {0, false, false, true})
                        .run(jobs, taken);
                jobs += taken;
                count -= taken;
            }
        });
}

static __global__ void __launch_bounds__(FILL_WARPS *WARP, 2)
    fill_general(const __grid_constant__ fill_pass pass) {
    __shared__ GeneralSpace spaces[FILL_WARPS];
    GeneralSpace &space = spaces[warp_in_block()];
    for_each_lone_job(
        pass, [&](const job_record *job) __attribute__((always_inline)) {
            EvaluatedBatch<GeneralSpace>(pass, space, evaluation_of_job(&pass, job, FILL_GENERAL))
                .run(job, 1);
        });
}

ct_kernel fill_unplanned_kernel() {
    return kernel_of(fill_unplanned, FILL_WARPS * WARP);
}

ct_kernel fill_general_kernel() {
    return kernel_of(fill_general, FILL_WARPS * WARP);
}

} // namespace clustess
