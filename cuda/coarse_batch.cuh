// Fills a batch of coarse jobs. Four lanes fetch each job's control points, and the warp then
// shares the vertices of all of them.
#ifndef CLUSTESS_COARSE_BATCH_CUH
#define CLUSTESS_COARSE_BATCH_CUH

#include "fill.cuh"
#include "kernel/fill/coarse.h"
#include "scatter.cuh"
#include "warp_items.cuh"

namespace clustess {

static __device__ __forceinline__ void fill_coarse_batch(const fill_pass &pass,
                                                         const job_record *jobs, uint32_t count,
                                                         coarse_patch (&forms)[MAX_BATCH]) {
    const uint32_t lane = lane_in_warp(), own = lane / LANES_PER_BATCHED_JOB;
    __syncwarp();
    if (own < count) {
        const job_record job = jobs[own];
        load_coarse_patch(&pass, &job, &forms[own],
                          {lane % LANES_PER_BATCHED_JOB, LANES_PER_BATCHED_JOB});
    }
    __syncwarp();
    const uint32_t size =
        lane < count ? clustess_tile_vertices(forms[lane].grid.width, forms[lane].grid.height) : 0;
    const uint32_t sum = running_sum(size), total = from_lane(sum, WARP - 1);
    for (uint32_t first = 0; first < total; first += WARP) {
        const uint32_t item = min_u32(first + lane, total - 1), owner = lane_of_item(sum, item);
        const uint32_t index = item - from_lane(sum - size, owner);
        Scatter(forms[owner].grid.first.vertices + index, total - first)
            .store(pass.vertices, coarse_vertex(&forms[owner], index));
    }
}

} // namespace clustess

#endif
