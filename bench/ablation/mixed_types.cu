// One kernel fills patches of all types, in the order of the mesh.
#define clustess mixed_types

#include "coarse_batch.cuh"
#include "irregular_job.cuh"
#include "spline_batch.cuh"
#include "swap.cuh"

namespace clustess {

struct AnyWorkspace {
    job task;
    union {
        SplineWorkspace<PlainTiles> plain;
        SplineWorkspace<CreasedTiles> creased;
        IrregularWorkspace irregular;
        coarse_patch coarse[MAX_BATCH];
    };
};

static __global__ void __launch_bounds__(FILL_WARPS *WARP, 5)
    fill_any(const __grid_constant__ frame work, Fill /*fill*/) {
    __shared__ AnyWorkspace spaces[FILL_WARPS];
    AnyWorkspace &space = spaces[warp_in_block()];
    follow_earlier_kernels();
    for (uint32_t i = blockIdx.x * FILL_WARPS + warp_in_block();
         i < work.group_count * GROUP_PATCHES; i += threads_in_grid() / WARP) {
        const uint32_t owner =
            owner_of_group(work.tessellation_groups, work.tessellation_count, i / GROUP_PATCHES);
        const tessellation_record &tessellation = work.tessellations[owner];
        const uint32_t index = i - work.tessellation_groups[owner] * GROUP_PATCHES,
                       slot = tessellation.first_slot + index;
        if (index >= tessellation.tables.patch_count)
            continue;
        const patch piece = tessellation.tables.patches[index];
        const uint32_t queue = queue_in_frame(&work, &tessellation, index, &piece,
                                              &work.placements[slot]),
                       tiles = tile_count(&work.placements[slot]);
        for (uint32_t tile = 0; tile < tiles; tile += JOB_TILES) {
            const job task = {owner, slot, piece.surface, tile};
            __syncwarp();
            if (lane_in_warp() == 0)
                space.task = task;
            __syncwarp();
            if (queue == QUEUE_PLAIN)
                fill_spline_batch(work, &space.task, 1, space.plain);
            else if (queue == QUEUE_CREASED)
                fill_spline_batch(work, &space.task, 1, space.creased);
            else if (queue == QUEUE_COARSE)
                fill_coarse_batch(work, &space.task, 1, space.coarse);
            else if (queue == QUEUE_EVALUATED + FOR_PLANS)
                fill_irregular_job(work, task, space.irregular);
            __syncwarp();
        }
    }
}

static __global__ void fill_nothing(const __grid_constant__ frame /*work*/, Fill /*fill*/) {
    follow_earlier_kernels();
}

} // namespace clustess

void mix_patch_types(clustess_context *context) {
    using namespace clustess;
    swap_fill(context, FILL_PLAIN, kernel_of(fill_any, FILL_WARPS * WARP));
    swap_fill(context, FILL_CREASED, kernel_of(fill_nothing, 1024));
    swap_fill(context, FILL_IRREGULAR, kernel_of(fill_nothing, 1024));
    swap_fill(context, FILL_COARSE, kernel_of(fill_nothing, 1024));
}
