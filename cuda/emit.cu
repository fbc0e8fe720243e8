// Writes each patch's placement, and queues its jobs.
#include "group.cuh"

namespace clustess {

// A lane writes this many of its patch's jobs alone; the warp shares the rest.
constexpr uint32_t JOBS_PER_LANE = 4;

static __device__ allocation allocation_of_lane(allocation value, uint32_t lane) {
    const int source = static_cast<int>(lane);
    return {__shfl_sync(ALL_LANES, value.clusters, source),
            __shfl_sync(ALL_LANES, value.triangles, source),
            __shfl_sync(ALL_LANES, value.tiles, source),
            __shfl_sync(ALL_LANES, value.vertices, source)};
}

// This lane's offset from `next`, which moves past the whole warp.
static __device__ allocation take_in_order(allocation &next, allocation size) {
    const uint32_t lane = lane_in_warp();
    allocation through = size;
#pragma unroll
    for (uint32_t distance = 1; distance < WARP; distance *= 2) {
        const allocation earlier = allocation_of_lane(through, (lane - distance) % WARP);
        through = lane >= distance ? allocation_sum(through, earlier) : through;
    }
    const allocation before = allocation_of_lane(through, (lane - 1) % WARP);
    const allocation first = lane ? allocation_sum(next, before) : next;
    next = allocation_sum(next, allocation_of_lane(through, WARP - 1));
    return first;
}

static __device__ void place_group(const frame &work, uint32_t number, DicedGroup &group) {
    allocation next =
        allocation_sum(work.group_offsets[number], work.tessellation_offsets[group.tessellation]);
    const allocation low = take_in_order(next, group.patches[0].size());
    const allocation high = take_in_order(next, group.patches[1].size());
#pragma unroll
    for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
        DicedPatch &diced = group.patches[half];
        const allocation from_low = allocation_of_lane(low, diced.leader % WARP);
        const allocation from_high = allocation_of_lane(high, diced.leader % WARP);
        place_patch(&diced.grid, diced.leader < WARP ? from_low : from_high);
        if (diced.exists)
            work.placements[group.first_slot + lane_in_warp() + half * WARP] = diced.grid;
    }
}

static __device__ void queue_jobs(const frame &work, job first, uint32_t queue, uint32_t position,
                                  uint32_t count) {
    for (uint32_t i = 0; i < min_u32(count, JOBS_PER_LANE); i++)
        work.queues[queue][position + i] = {first.tessellation, first.slot, first.surface,
                                            i * JOB_TILES};
    for (uint32_t big = __ballot_sync(ALL_LANES, count > JOBS_PER_LANE); big; big &= big - 1) {
        const int lane = __ffs(static_cast<int>(big)) - 1;
        job *jobs = work.queues[__shfl_sync(ALL_LANES, queue, lane)] +
                    __shfl_sync(ALL_LANES, position, lane);
        const uint32_t slot = __shfl_sync(ALL_LANES, first.slot, lane);
        const uint32_t surface = __shfl_sync(ALL_LANES, first.surface, lane);
        const uint32_t end = __shfl_sync(ALL_LANES, count, lane);
        for (uint32_t i = JOBS_PER_LANE + lane_in_warp(); i < end; i += WARP)
            jobs[i] = {first.tessellation, slot, surface, i * JOB_TILES};
    }
}

static __global__ void __launch_bounds__(GROUP_BLOCK_THREADS)
    emit(const __grid_constant__ frame work) {
    __shared__ uint32_t block_jobs[QUEUE_COUNT], block_starts[QUEUE_COUNT];
    __shared__ uint32_t block_collapsed, block_max_rate_edges;
    if (threadIdx.x < QUEUE_COUNT)
        block_jobs[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        block_collapsed = block_max_rate_edges = 0;
    __syncthreads();
    const uint32_t rung = work.state->search.rung;
    uint32_t collapsed = 0, max_rate_edges = 0;
    for (uint32_t first = blockIdx.x * GROUPS_PER_BLOCK; first < work.group_count;
         first += gridDim.x * GROUPS_PER_BLOCK) {
        const uint32_t number = first + threadIdx.x / WARP;
        DicedGroup group = dice_group(work, number, rung);
        if (number < work.group_count)
            place_group(work, number, group);
        uint32_t counts[PATCHES_PER_LANE] = {0, 0}, positions[PATCHES_PER_LANE] = {0, 0};
#pragma unroll
        for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
            const DicedPatch &diced = group.patches[half];
            if (!diced.exists)
                continue;
            counts[half] = job_count(&diced.grid);
            positions[half] = atomicAdd(&block_jobs[diced.queue], counts[half]);
            collapsed += collapsed_triangles(&diced.grid);
            max_rate_edges += diced.max_rate_edges;
        }
        __syncthreads();
        if (threadIdx.x < QUEUE_COUNT && block_jobs[threadIdx.x]) {
            block_starts[threadIdx.x] =
                atomicAdd(&work.state->job_counts[threadIdx.x], block_jobs[threadIdx.x]);
            block_jobs[threadIdx.x] = 0;
        }
        __syncthreads();
#pragma unroll
        for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
            const DicedPatch &diced = group.patches[half];
            const job task = {group.tessellation, group.first_slot + lane_in_warp() + half * WARP,
                              diced.surface, 0};
            queue_jobs(work, task, diced.queue,
                       diced.exists ? block_starts[diced.queue] + positions[half] : 0,
                       counts[half]);
        }
    }
    collapsed = warp_sum(collapsed);
    max_rate_edges = warp_sum(max_rate_edges);
    if (lane_in_warp() == 0) {
        atomicAdd(&block_collapsed, collapsed);
        atomicAdd(&block_max_rate_edges, max_rate_edges);
    }
    __syncthreads();
    if (threadIdx.x == 0 && block_collapsed)
        atomicAdd(&work.state->collapsed_triangles, block_collapsed);
    if (threadIdx.x == 0 && block_max_rate_edges)
        atomicAdd(&work.state->max_rate_edges, block_max_rate_edges);
}

Kernel emit_kernel() {
    return kernel_of(emit, GROUP_BLOCK_THREADS);
}

} // namespace clustess
