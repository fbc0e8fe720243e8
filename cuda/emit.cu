// Writes each patch's patch_grid, and queues its jobs.
#include "claims.cuh"

namespace clustess {

// A lane writes this many of its patch's jobs alone; the warp shares the rest.
constexpr uint32_t JOBS_PER_LANE = 4;

// This lane's offset from `next`, which moves past the whole warp.
static __device__ allocation take_in_order(allocation &next, allocation size) {
    const uint32_t lane = lane_in_warp();
    allocation through = size;
#pragma unroll
    for (uint32_t distance = 1; distance < WARP; distance *= 2) {
        const allocation earlier = from_lane(through, (lane - distance) % WARP);
        through = lane >= distance ? allocation_sum(through, earlier) : through;
    }
    const allocation before = from_lane(through, (lane - 1) % WARP);
    const allocation first = lane ? allocation_sum(next, before) : next;
    next = allocation_sum(next, from_lane(through, WARP - 1));
    return first;
}

static __device__ allocation take_room(const emit_pass &pass, allocation &next,
                                       const DicedGroup &group, uint32_t half) {
    const DicedPatch &diced = group.patches[half];
    const uint32_t grid_index = group.first_grid + lane_in_warp() + half * WARP;
    const allocation first = take_in_order(
        next, diced.has_node ? *size_of_root(&pass.inputs, grid_index) : diced.size());
    if (diced.has_node)
        *size_of_root(&pass.inputs, grid_index) = first;
    return first;
}

static __device__ void place_group(const emit_pass &pass, uint32_t number, DicedGroup &group) {
    allocation next =
        allocation_sum(pass.group_offsets[number], pass.tessellation_offsets[group.tessellation]);
    const allocation low = take_room(pass, next, group, 0), high = take_room(pass, next, group, 1);
#pragma unroll
    for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
        DicedPatch &diced = group.patches[half];
        const allocation from_low = from_lane(low, diced.leader % WARP);
        const allocation from_high = from_lane(high, diced.leader % WARP);
        place_patch(&diced.grid, diced.leader < WARP ? from_low : from_high);
        if (diced.exists)
            pass.grids[group.first_grid + lane_in_warp() + half * WARP] = diced.grid;
    }
}

static __device__ void queue_jobs(const emit_pass &pass, job_record first, uint32_t queue,
                                  uint32_t position, uint32_t count) {
    for (uint32_t i = 0; i < min_u32(count, JOBS_PER_LANE); i++)
        pass.queues[queue][position + i] = {first.tessellation, first.grid_index, first.surface,
                                            i * JOB_TILES};
    for (uint32_t big = __ballot_sync(ALL_LANES, count > JOBS_PER_LANE); big; big &= big - 1) {
        const int lane = __ffs(static_cast<int>(big)) - 1;
        job_record *jobs = pass.queues[__shfl_sync(ALL_LANES, queue, lane)] +
                           __shfl_sync(ALL_LANES, position, lane);
        const uint32_t grid_index = __shfl_sync(ALL_LANES, first.grid_index, lane);
        const uint32_t surface = __shfl_sync(ALL_LANES, first.surface, lane);
        const uint32_t end = __shfl_sync(ALL_LANES, count, lane);
        for (uint32_t i = JOBS_PER_LANE + lane_in_warp(); i < end; i += WARP)
            jobs[i] = {first.tessellation, grid_index, surface, i * JOB_TILES};
    }
}

static __global__ void __launch_bounds__(GROUP_BLOCK_THREADS, IS_DATA_CENTRE_GPU ? 7 : 6)
    emit(const __grid_constant__ emit_pass pass) {
    __shared__ JobClaims claims;
    __shared__ uint32_t block_collapsed, block_max_rate_edges;
    if (threadIdx.x == 0)
        block_collapsed = block_max_rate_edges = 0;
    claims.start();
    follow_earlier_kernels();
    const uint32_t rung = pass.search->rung;
    uint32_t collapsed = 0, max_rate_edges = 0;
    for (uint32_t first = blockIdx.x * GROUPS_PER_BLOCK; first < pass.inputs.scene.group_count;
         first += gridDim.x * GROUPS_PER_BLOCK) {
        const uint32_t number = first + threadIdx.x / WARP;
        DicedGroup group = dice_group(pass.inputs, number, rung, pass.writes_uvs);
        if (number < pass.inputs.scene.group_count)
            place_group(pass, number, group);
        uint32_t positions[PATCHES_PER_LANE];
        claims.claim(*pass.counters, group, positions);
#pragma unroll
        for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
            const DicedPatch &diced = group.patches[half];
            const job_record job = {group.tessellation,
                                    group.first_grid + lane_in_warp() + half * WARP, diced.surface,
                                    0};
            queue_jobs(pass, job, diced.queue, positions[half],
                       diced.exists ? job_count(&diced.grid) : 0);
            collapsed += collapsed_triangles(&diced.grid);
            max_rate_edges += diced.max_rate_edges;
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
        atomicAdd(&pass.counters->collapsed_triangles, block_collapsed);
    if (threadIdx.x == 0 && block_max_rate_edges)
        atomicAdd(&pass.counters->max_rate_edges, block_max_rate_edges);
}

ct_kernel emit_kernel() {
    return kernel_of(emit, GROUP_BLOCK_THREADS);
}

} // namespace clustess
