// What the fill kernels share. A warp takes a batch of jobs at a time, so that it waits for memory
// once for all of them.
#ifndef CLUSTESS_FILL_CUH
#define CLUSTESS_FILL_CUH

#include "kernels.cuh"
#include "shared/team.h"

namespace clustess {

constexpr uint32_t LANES_PER_BATCHED_JOB = 4, MAX_BATCH = WARP / LANES_PER_BATCHED_JOB;
constexpr uint32_t QUICK_BATCH_TILES = 16, SLOW_BATCH_TILES = 4;

static __device__ __forceinline__ team whole_warp() {
    return {lane_in_warp(), WARP};
}

static __device__ __forceinline__ void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Calls visit(jobs, count) for this warp's batches. Batches of about `batch_tiles` spread the wait
// for memory, and yet let the warps end at about the same time.
//
// Fills write different vertices, so they overlap: they all follow the records kernel, which has
// waited for the tiling. One thread waits at the end, so that what follows the last follows all.
template <class Visitor>
static __device__ __forceinline__ void for_each_batch(const frame &work, Fill fill,
                                                      uint32_t batch_tiles, Visitor visit) {
    let_next_kernel_start();
    __threadfence();
    const uint32_t count = work.state->job_counts[fill.order.queue], warps = threads_in_grid() / WARP;
    const auto tiles = static_cast<uint32_t>(work.state->search.used.tiles);
    const uint32_t tiles_per_job = max_u32(tiles / max_u32(count_all_jobs(work), 1), 1);
    const uint32_t size =
        max_u32(min_u32(min_u32(batch_tiles / tiles_per_job, count / (4 * warps)), MAX_BATCH), 1);
    for (uint32_t batch = blockIdx.x * blockDim.x / WARP + warp_in_block(); batch * size < count;) {
        // Never wraps. The compiler would wait for an atomicAdd at once, to share it among lanes.
        uint32_t taken = 0;
        if (lane_in_warp() == 0 && warps * size < count)
            taken = atomicInc(&work.state->taken_batches[fill.number], count);
        const uint32_t first = batch * size;
        if (batch_tiles < QUICK_BATCH_TILES) // for whichever warp will take it
            prefetch(work.queues[fill.order.queue] + min_u32(first + 2 * warps * size, count - 1));
        visit(work.queues[fill.order.queue] + first, min_u32(size, count - first));
        batch = warps + __shfl_sync(ALL_LANES, taken, 0);
    }
    if (thread_in_grid() == 0)
        wait_for_earlier_kernels();
}

// Calls visit(job) for this warp's jobs, after asking for the tables of a whole batch.
template <class Visitor>
static __device__ __forceinline__ void for_each_own_job(const frame &work, Fill fill,
                                                        uint32_t batch_tiles, Visitor visit) {
    for_each_batch(work, fill, batch_tiles, [&](const job *jobs, uint32_t count) {
        if (count > 1 && lane_in_warp() / LANES_PER_BATCHED_JOB < count) {
            const job task = jobs[lane_in_warp() / LANES_PER_BATCHED_JOB];
            const uint32_t *surface =
                work.tessellations[task.tessellation].tables.surfaces + task.surface;
            prefetch(&work.placements[task.slot]);
            prefetch(surface + (size_t)5 * (lane_in_warp() % LANES_PER_BATCHED_JOB));
        }
        for (uint32_t i = 0; i < count; i++)
            visit(jobs + i);
    });
}

} // namespace clustess

#endif
