// What the fill kernels share. A warp takes a batch of jobs at a time, so that it waits for memory
// once for all of them.
#ifndef CLUSTESS_FILL_CUH
#define CLUSTESS_FILL_CUH

#include "kernels.cuh"
#include "shared/team.h"

namespace clustess {

constexpr uint32_t LANES_PER_BATCHED_JOB = 4, MAX_BATCH = WARP / LANES_PER_BATCHED_JOB;
constexpr uint32_t LEAST_BATCHES_PER_WARP = 8; // so that warps end at about the same time

static __device__ __forceinline__ team whole_warp() {
    return {lane_in_warp(), WARP};
}

// Calls visit(jobs, count) for this warp's batches.
//
// Fills write different vertices, so they overlap: they all follow the records kernel, which has
// waited for the tiling. One thread waits at the end, so that what follows the last follows all.
template <class Visitor>
static __device__ __forceinline__ void for_each_batch(const frame &work, Fill fill, Visitor visit) {
    let_next_kernel_start();
    __threadfence();
    const uint32_t count = work.state->job_counts[fill.queue], warps = threads_in_grid() / WARP;
    const uint32_t size = min_u32(max_u32(count / (warps * LEAST_BATCHES_PER_WARP), 1), MAX_BATCH);
    const uint32_t dealt = warps * size;
    for (uint32_t first = (blockIdx.x * blockDim.x / WARP + warp_in_block()) * size;
         first < count;) {
        uint32_t taken = 0;
        if (lane_in_warp() == 0 && dealt < count)
            taken = atomicAdd(&work.state->taken_jobs[fill.number], size);
        visit(work.queues[fill.queue] + first, min_u32(size, count - first));
        first = dealt + __shfl_sync(ALL_LANES, taken, 0);
    }
    if (thread_in_grid() == 0)
        wait_for_earlier_kernels();
}

static __device__ __forceinline__ void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Calls visit(job) for this warp's jobs, after asking for the tables of a whole batch.
template <class Visitor>
static __device__ __forceinline__ void for_each_own_job(const frame &work, Fill fill,
                                                        Visitor visit) {
    for_each_batch(work, fill, [&](const job *jobs, uint32_t count) {
        if (count > 1 && lane_in_warp() / LANES_PER_BATCHED_JOB < count) {
            const job task = jobs[lane_in_warp() / LANES_PER_BATCHED_JOB];
            const uint32_t *surface =
                work.tessellations[task.tessellation].tables.surfaces + task.surface;
            prefetch(&work.placements[task.slot]);
            prefetch(surface + (size_t)5 * (lane_in_warp() % LANES_PER_BATCHED_JOB));
        }
        for (uint32_t i = 0; i < count; i++)
            visit(job(jobs[i]));
    });
}

} // namespace clustess

#endif
