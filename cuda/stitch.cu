// Copies border vertices from their owners. Each lane finds the copies of one side of one job, and
// the warp then shares all of them evenly.
#include "kernel/finish/close_borders.h"
#include "warp_items.cuh"

namespace clustess {

constexpr uint32_t STITCH_THREADS = 128, STITCH_BLOCKS = 8, MAX_STITCHED_JOBS = WARP / 4;

// Three lanes take each vertex, so that its floats travel in one request. Many copies are equal
// already, and leaving those alone spares writing their sectors back.
// If it `tells`, it returns whether this lane's copy changed a vertex.
template <bool tells>
static __device__ __forceinline__ bool copy_vertices(vec3 *vertices, vertex_copy own) {
    uint32_t *destinations[3], values[3], present[3];
#pragma unroll
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t number = i * WARP + lane_in_warp();
        const vertex_copy copy = from_lane(own, number / 3);
        const bool is_needed = copy.from != copy.to;
        destinations[i] = reinterpret_cast<uint32_t *>(vertices + copy.to) + number % 3;
        values[i] = is_needed ? reinterpret_cast<uint32_t *>(vertices + copy.from)[number % 3] : 0;
        present[i] = is_needed ? *destinations[i] : 0;
    }
    bool has_changed = false;
#pragma unroll
    for (uint32_t i = 0; i < 3; i++) {
        if (values[i] != present[i])
            *destinations[i] = values[i];
        const uint32_t changed = tells ? __ballot_sync(ALL_LANES, values[i] != present[i]) : 0,
                       shift = 3 * lane_in_warp() + 2 - i * WARP;
        has_changed |= shift < WARP + 2 && (uint64_t{changed} << 2 >> shift & 7);
    }
    return has_changed;
}

struct SideInTile {
    job_side border;
    tile_area tile;
    step_run run;
    uint32_t first_item, cluster;
    uint32_t spacing[3];
};

static_assert(sizeof(SideInTile) % 32 != 0, "neighbours would share banks");

template <bool may_mark>
static __device__ __forceinline__ void stitch_tiles(const stitch_pass &pass, SideInTile *sides,
                                                    uint32_t first_tile, uint32_t tile_count) {
    SideInTile &own = sides[lane_in_warp()];
    for (uint32_t i = 0; __any_sync(ALL_LANES, i < tile_count); i++) {
        uint32_t count = 0;
        __syncwarp();
        if (i < tile_count) {
            const job_side border = own.border;
            const tile_area tile = tile_at(&border.grid, first_tile + i);
            const step_run run = copies_in_tile(&border, &tile);
            own.tile = tile;
            own.run = run;
            if (may_mark)
                own.cluster = border.grid.first.clusters + first_tile + i;
            count = run.count;
        }
        const uint32_t sum = running_sum(count), total = from_lane(sum, WARP - 1);
        own.first_item = sum - count;
        __syncwarp();
        for (uint32_t first = 0; first < total; first += WARP) {
            const uint32_t item = first + lane_in_warp();
            const SideInTile side = sides[lane_of_item(sum, item)];
            if (copy_vertices<may_mark>(pass.vertices,
                                        item < total ? find_copy(&side.border, &side.tile, side.run,
                                                                 item - side.first_item)
                                                     : vertex_copy{}) &&
                pass.marks.words)
                mark_mended(&pass.marks, side.cluster);
        }
    }
}

// The general form also serves kept frames, and vertices that the renderer has moved.
template <bool is_general>
static __global__ void __launch_bounds__(STITCH_THREADS, STITCH_BLOCKS - is_general)
    stitch(const __grid_constant__ stitch_pass pass) {
    __shared__ SideInTile all_sides[STITCH_THREADS];
    follow_earlier_kernels();
    const bool is_moved = is_general && pass.is_moved;
    SideInTile *sides = all_sides + size_t{warp_in_block()} * WARP;
    const uint32_t lane = lane_in_warp(), warps = threads_in_grid() / WARP, own = lane / 4;
    const uint32_t queued = count_queued_jobs(pass.jobs), total = warp_sum(queued);
    const uint32_t size = min_u32(divide_up(total + QUEUE_COUNT, warps), MAX_STITCHED_JOBS);
    // Each round of the grid takes the same part of every queue, so that neighbours meet in the
    // cache.
    const uint32_t rounds = divide_up(total, max_u32(warps * size - QUEUE_COUNT, 1)),
                   share = divide_up(queued, max_u32(rounds, 1));
    for (uint32_t batch = thread_in_grid() / WARP; batch < rounds * warps;) {
        uint32_t taken = batch;
        if (!is_moved && lane == 0 && rounds > 1)
            taken = atomicInc(pass.taken_batches, UINT32_MAX - 1);
        const uint32_t round = rounds - 1 - batch / warps, turn = batch % warps;
        const uint32_t first = min_u32(round * share, queued),
                       count = min_u32(share, queued - first);
        const uint32_t sum = running_sum(count), item = turn * size + own;
        const uint32_t queue = lane_of_item(sum, item),
                       index = item + from_lane(first + count - sum, queue);
        uint32_t first_tile = 0, tile_count = 0;
        __syncwarp();
        if (own < size && queue < QUEUE_COUNT) {
            const job_record job = pass.jobs.queues[queue][index];
            const job_side border =
                load_job_side(&pass, &job, lane_in_warp() % 4, is_moved, is_general);
            sides[lane_in_warp()].border = border;
            first_tile = job.first_tile;
            tile_count = has_copies(&border) ? job_end(&job, &border.grid) - first_tile : 0;
        }
        stitch_tiles<is_general>(pass, sides, first_tile, tile_count);
        batch = warps + from_lane(taken, 0);
    }
    if (is_moved)
        for_each_job(pass.jobs, WARP, [&](const job_record &job) {
            join_job_tiles(&pass, &job, {lane_in_warp(), WARP});
        });
}

static __global__ void renew_normals(const __grid_constant__ normals_pass pass) {
    follow_earlier_kernels();
    for_each_job(pass.jobs, WARP, [&](const job_record &job) {
        renew_job_normals(&pass, &job, {lane_in_warp(), WARP});
    });
}

ct_kernel stitch_kernel() {
    return kernel_of(stitch<false>, STITCH_THREADS, STITCH_BLOCKS);
}

ct_kernel general_stitch_kernel() {
    return kernel_of(stitch<true>, STITCH_THREADS, STITCH_BLOCKS - 1);
}

ct_kernel renew_normals_kernel() {
    return kernel_of(renew_normals, 256);
}

} // namespace clustess
