// What the fill kernels share. A warp takes a batch of jobs at a time, so that it waits for memory
// once for all of them.
#ifndef CLUSTESS_FILL_CUH
#define CLUSTESS_FILL_CUH

#include "kernel/fill/fill_pass.h"
#include "kernels.cuh"

namespace clustess {

constexpr uint32_t FILL_WARPS = 4; // in a block; tools/check_registers reads this line
constexpr uint32_t LANES_PER_BATCHED_JOB = 4, MAX_BATCH = WARP / LANES_PER_BATCHED_JOB;
constexpr uint32_t QUICK_BATCH_VERTICES = 2400, EVALUATED_BATCH_VERTICES = 600,
                   PLANNED_BATCH_VERTICES = 300, NEARLY_FULL_JOB_VERTICES = 900;

static __device__ __forceinline__ thread_team whole_warp() {
    return {lane_in_warp(), WARP};
}

static __device__ __forceinline__ void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// `count` jobs of a queue, `stride` apart.
struct Batch {
    uint32_t first, count, stride;
};

// Batches of about `batch_vertices` spread the wait for memory, and yet let the warps end at about
// the same time. At a uniform rate, or if most are full, no job is much larger than the mean, so
// all but the last can be larger. Elsewhere large jobs come in runs, and a batch of those would
// hold up the end. So if it `may_stride`, each late batch is an even sample of all the late jobs.
template <bool may_stride> class Batches {
  public:
    __device__ __forceinline__ Batches(const fill_pass &pass, uint32_t batch_vertices)
        : jobs(from_lane(pass.jobs.counts[pass.queue], 0)) {
        const auto vertices = static_cast<uint32_t>(pass.jobs.used->vertices);
        const uint32_t per_job = max_u32(vertices / max_u32(count_all_jobs(pass.jobs), 1), 1),
                       most = min_u32(jobs / (4 * threads_in_grid() / WARP), MAX_BATCH);
        const auto size_for = [&](uint32_t wanted) {
            return from_lane(max_u32(min_u32(wanted / per_job, most), 1), 0);
        };
        early = late = size_for(batch_vertices);
        if (batch_vertices < QUICK_BATCH_VERTICES && pass.settings->uniform_rate > 0)
            early = size_for(4 * batch_vertices);
        if (batch_vertices == EVALUATED_BATCH_VERTICES && per_job > NEARLY_FULL_JOB_VERTICES)
            early = size_for(4 * per_job);
        const bool strides = may_stride && pass.settings->uniform_rate == 0 && late > 1;
        early_batches = from_lane((jobs - jobs / 4) / early, 0);
        late_stride = from_lane(strides ? divide_up(jobs - early_batches * early, late) : 0, 0);
    }

    // Past the last, it is empty.
    __device__ Batch operator[](uint32_t number) const {
        const bool is_early = number < early_batches;
        if (may_stride && late_stride && !is_early) {
            const uint32_t first = early_batches * early + (number - early_batches);
            return {first,
                    number - early_batches < late_stride ? divide_up(jobs - first, late_stride) : 0,
                    late_stride};
        }
        const uint32_t first = number * late + min_u32(number, early_batches) * (early - late);
        return {first, first < jobs ? min_u32(is_early ? early : late, jobs - first) : 0, 1};
    }

    const uint32_t jobs;

  private:
    uint32_t early, late, early_batches, late_stride;
};

// Calls visit(jobs, count) for this warp's batches, or visit(jobs, count, stride) if it
// `may_stride`.
//
// Fills write different vertices, so they overlap: they all follow the records kernel, which has
// waited for the tiling. One thread waits at the end, so that what follows the last follows all.
template <bool may_stride = false, class Visitor>
static __device__ __forceinline__ void for_each_batch(const fill_pass &pass,
                                                      uint32_t batch_vertices, Visitor visit) {
    let_next_kernel_start();
    __threadfence();
    const Batches<may_stride> batches(pass, batch_vertices);
    const uint32_t count = batches.jobs, warps = threads_in_grid() / WARP;
    for (uint32_t number = blockIdx.x * blockDim.x / WARP + warp_in_block();;) {
        const Batch batch = batches[number];
        if (!batch.count)
            break;
        // This increment never wraps. With atomicAdd the compiler would wait for the result at
        // once, and not after the batch.
        uint32_t taken = 0;
        if (lane_in_warp() == 0 && warps < count)
            taken = atomicInc(pass.taken_batches, count);
        if (batch_vertices <
            QUICK_BATCH_VERTICES) // fetches a later batch, for whichever warp will take it
            prefetch(pass.jobs.queues[pass.queue] +
                     min_u32(batch.first + 2 * warps * batch.count, count - 1));
        if constexpr (may_stride)
            visit(pass.jobs.queues[pass.queue] + batch.first, batch.count, batch.stride);
        else
            visit(pass.jobs.queues[pass.queue] + batch.first, batch.count);
        number = warps + __shfl_sync(ALL_LANES, taken, 0);
    }
    if (thread_in_grid() == 0)
        wait_for_earlier_kernels();
}

// Calls visit(job) for this warp's jobs, in a kernel that has no registers to spare for batches.
template <class Visitor>
static __device__ __forceinline__ void for_each_lone_job(const fill_pass &pass, Visitor visit) {
    let_next_kernel_start();
    __threadfence();
    for (;;) {
        uint32_t taken = 0;
        if (lane_in_warp() == 0)
            taken = atomicAdd(pass.taken_batches, 1);
        taken = from_lane(taken, 0);
        if (taken >= pass.jobs.counts[pass.queue])
            break;
        visit(pass.jobs.queues[pass.queue] + taken);
    }
    if (thread_in_grid() == 0)
        wait_for_earlier_kernels();
}

// Calls visit(job) for this warp's jobs, after asking for the tables of a whole batch.
template <class Visitor>
static __device__ __forceinline__ void for_each_own_job(const fill_pass &pass, Visitor visit) {
    for_each_batch(pass, PLANNED_BATCH_VERTICES, [&](const job_record *jobs, uint32_t count) {
        if (count > 1 && lane_in_warp() / LANES_PER_BATCHED_JOB < count) {
            const job_record job = jobs[lane_in_warp() / LANES_PER_BATCHED_JOB];
            const uint32_t *surface =
                pass.scene.tessellations[job.tessellation].tables.surfaces + job.surface;
            prefetch(&pass.jobs.grids[job.grid_index]);
            prefetch(surface + (size_t)5 * (lane_in_warp() % LANES_PER_BATCHED_JOB));
        }
        for (; count; count--)
            visit(jobs++);
    });
}

} // namespace clustess

#endif
