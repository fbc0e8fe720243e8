// One kernel fills patches of all types, in the order of the mesh.
#define clustess mixed_types

#include "cuda/coarse_batch.cuh"
#include "cuda/irregular_job.cuh"
#include "cuda/spline_batch.cuh"
#include "swap.cuh"

namespace clustess {

struct AnyWorkspace {
    job_record job;
    union {
        SplineWorkspace<PlainTiles> plain;
        SplineWorkspace<CreasedTiles> creased;
        IrregularWorkspace irregular;
        coarse_patch coarse[MAX_BATCH];
    };
};

static __global__ void __launch_bounds__(FILL_WARPS *WARP, 5)
    fill_any(const __grid_constant__ fill_pass pass) {
    __shared__ AnyWorkspace spaces[FILL_WARPS];
    AnyWorkspace &space = spaces[warp_in_block()];
    follow_earlier_kernels();
    for (uint32_t i = blockIdx.x * FILL_WARPS + warp_in_block();
         i < pass.scene.group_count * GROUP_PATCHES; i += threads_in_grid() / WARP) {
        const uint32_t owner = tessellation_of_group(&pass.scene, i / GROUP_PATCHES);
        const tessellation_record &tessellation = pass.scene.tessellations[owner];
        const uint32_t index = i - pass.scene.first_groups[owner] * GROUP_PATCHES,
                       grid_index = tessellation.first_grid + index;
        if (index >= tessellation.tables.patch_count)
            continue;
        const patch_record patch = tessellation.tables.patches[index];
        const uint32_t queue = queue_in_scene(&pass.scene, pass.uv_sets, &tessellation, index,
                                              &patch, &pass.jobs.grids[grid_index], false),
                       tiles = tile_count(&pass.jobs.grids[grid_index]);
        for (uint32_t tile = 0; tile < tiles; tile += JOB_TILES) {
            const job_record job = {owner, grid_index, patch.surface, tile};
            __syncwarp();
            if (lane_in_warp() == 0)
                space.job = job;
            __syncwarp();
            if (queue == QUEUE_PLAIN)
                fill_spline_batch(pass, &space.job, 1, space.plain);
            else if (queue == QUEUE_CREASED)
                fill_spline_batch(pass, &space.job, 1, space.creased);
            else if (queue == QUEUE_COARSE)
                fill_coarse_batch(pass, &space.job, 1, space.coarse);
            else if (queue == QUEUE_EVALUATED + FOR_PLANS)
                fill_irregular_job(pass, job, space.irregular);
            __syncwarp();
        }
    }
}

static __global__ void fill_nothing(const __grid_constant__ fill_pass /*work*/) {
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
