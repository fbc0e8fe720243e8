// The kernels of a frame. Each runs on a grid that at most fills the GPU, and strides over work
// whose amount it may read from device memory, so the number of launches never depends on the
// scene's size.
#ifndef CLUSTESS_KERNELS_CUH
#define CLUSTESS_KERNELS_CUH

#include "launches.cuh"

namespace clustess {

constexpr uint32_t WARP = 32;
constexpr uint32_t ALL_LANES = 0xffffffff;

template <class... Parameters>
ct_kernel kernel_of(void (*function)(Parameters...), uint32_t threads, uint32_t most_blocks = 0) {
    return {reinterpret_cast<const void *>(function), threads, most_blocks};
}

// Each of these takes its pass. The scan follows `allocate` with the same one, in one block.
ct_kernel begin_kernel();
ct_kernel subdivide_fans_kernel();
ct_kernel probe_rings_kernel();
ct_kernel measure_kernel();
ct_kernel measure_uniform_kernel();
ct_kernel count_kernel();
ct_kernel allocate_kernel();
ct_kernel scan_kernel();
ct_kernel emit_kernel();
ct_kernel records_kernel();
ct_kernel fill_plain_kernel();
ct_kernel fill_creased_kernel();
ct_kernel fill_coarse_kernel();
ct_kernel fill_irregular_kernel();
ct_kernel fill_unplanned_kernel();
ct_kernel fill_general_kernel();
ct_kernel fill_evaluated_kernel(uint32_t kind); // FILL_EVALUATED or any later one
ct_kernel stitch_kernel();
ct_kernel general_stitch_kernel();
ct_kernel renew_normals_kernel();
ct_kernel indices_kernel();
ct_kernel deactivate_kernel();
ct_kernel grow_cells_kernel();
ct_kernel count_cells_kernel();
ct_kernel size_cells_kernel();
ct_kernel emit_cells_kernel();
ct_kernel stitch_cells_kernel();
ct_kernel keep_kernel(uint32_t step);
ct_kernel mark_moved_kernel();
ct_kernel primvars_kernel();
ct_kernel reduce_depth_kernel();
ct_kernel map_level_kernel();

// These take a destination and a value. One block each.
ct_kernel store_settings_kernel();
ct_kernel store_pyramid_header_kernel();

// From sm_90 on, a kernel of a frame may start before the one ahead of it has ended.
static __device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

static __device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Every kernel of a frame but the fills starts with this.
static __device__ __forceinline__ void follow_earlier_kernels() {
    wait_for_earlier_kernels();
    let_next_kernel_start();
}

static __device__ __forceinline__ uint32_t thread_in_grid() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ uint32_t threads_in_grid() {
    return gridDim.x * blockDim.x;
}

static __device__ __forceinline__ uint32_t lane_in_warp() {
    return threadIdx.x % WARP;
}

// The shuffle tells the compiler that all lanes have the same value, so that it can use uniform
// registers.
static __device__ __forceinline__ uint32_t warp_in_block() {
    return __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
}

static __device__ __forceinline__ uint32_t first_lane_in(uint32_t lanes) {
    return static_cast<uint32_t>(__ffs(static_cast<int>(lanes)) - 1);
}

static __device__ __forceinline__ uint32_t from_lane(uint32_t own, uint32_t lane) {
    return __shfl_sync(ALL_LANES, own, static_cast<int>(lane));
}

template <class Value>
static __device__ __forceinline__ Value from_lane(const Value &own, uint32_t lane) {
    constexpr size_t WORDS = sizeof(Value) / 4;
    uint32_t words[WORDS];
    memcpy(words, &own, sizeof own);
#pragma unroll
    for (size_t i = 0; i < WORDS; i++)
        words[i] = from_lane(words[i], lane);
    Value theirs;
    memcpy(&theirs, words, sizeof theirs);
    return theirs;
}

template <class Value> static __device__ __forceinline__ Value warp_sum(Value value) {
#pragma unroll
    for (int distance = WARP / 2; distance; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

#if __CUDA_ARCH__ >= 800
static __device__ __forceinline__ uint32_t warp_sum(uint32_t value) {
    return __reduce_add_sync(ALL_LANES, value);
}
#endif

// Lane i gets the number of jobs in queue i, or 0 past the last queue.
static __device__ __forceinline__ uint32_t count_queued_jobs(const job_list &jobs) {
    return lane_in_warp() < QUEUE_COUNT ? jobs.counts[lane_in_warp()] : 0;
}

static __device__ __forceinline__ uint32_t count_all_jobs(const job_list &jobs) {
    return warp_sum(count_queued_jobs(jobs));
}

// Calls `visit` on every job, with `threads_per_job` threads for each.
template <class Visitor>
static __device__ __forceinline__ void for_each_job(const job_list &jobs, uint32_t threads_per_job,
                                                    Visitor visit) {
    const uint32_t queued = count_queued_jobs(jobs);
    uint32_t index = thread_in_grid() / threads_per_job;
    for (uint32_t left = __ballot_sync(ALL_LANES, queued != 0); left; left &= left - 1) {
        const uint32_t queue = first_lane_in(left);
        const uint32_t count = from_lane(queued, queue);
        for (; index < count; index += threads_in_grid() / threads_per_job)
            visit(job_record(jobs.queues[queue][index]));
        index -= count;
    }
}

} // namespace clustess

#endif
