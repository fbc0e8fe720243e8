// One round of the budget search: counts the whole output at each candidate scale.
#include "group.cuh"

namespace clustess {

static __global__ void __launch_bounds__(GROUP_BLOCK_THREADS)
    count(const __grid_constant__ count_pass pass) {
    __shared__ clustess_amounts warp_tallies[GROUPS_PER_BLOCK];
    follow_earlier_kernels();
    scale_search &search = *pass.search;
    const uint32_t candidates = search.candidate_count;
    if (!candidates)
        return;
    // Blocks are dealt out among the candidates. Every GPU has more than a round needs.
    const uint32_t candidate = blockIdx.x % candidates;
    const uint32_t stride = divide_up(gridDim.x - candidate, candidates) * GROUPS_PER_BLOCK;
    const uint32_t first = blockIdx.x / candidates * GROUPS_PER_BLOCK, warp = threadIdx.x / WARP;
    const uint32_t rung = search.candidates[candidate];

    clustess_amounts tally = {};
    for (uint32_t number = first + warp; number < pass.inputs.scene.group_count; number += stride) {
        const DicedGroup group = dice_group(pass.inputs, number, rung);
#pragma unroll
        for (const DicedPatch &diced : group.patches)
            if (diced.exists)
                tally_patch(pass.topologies, &diced.grid, &tally);
        const allocation size = group.size();
        if (pass.round == 0 && lane_in_warp() == 0)
            pass.counted_sizes[candidate * pass.inputs.scene.group_count + number] = size;
    }
    tally = warp_sum(tally);
    if (lane_in_warp() == 0)
        warp_tallies[warp] = tally;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    for (uint32_t other = 1; other < GROUPS_PER_BLOCK; other++)
        add_amounts(&tally, &warp_tallies[other]);
    if (tally.triangles)
        add_to_amounts(&search.tallies[candidate], &tally);
    __threadfence();
    // The counter wraps to 0 for the next round.
    if (atomicInc(&search.finished_blocks, gridDim.x - 1) == gridDim.x - 1) {
        __threadfence();
        advance_search(&pass);
    }
}

ct_kernel count_kernel() {
    return kernel_of(count, GROUP_BLOCK_THREADS);
}

} // namespace clustess
