// A warp dices and packs one group: each lane has patch `lane`, and patch `lane + 32`.
#ifndef CLUSTESS_GROUP_CUH
#define CLUSTESS_GROUP_CUH

#include "kernel/layout/tiling_passes.h"
#include "kernels.cuh"

namespace clustess {

constexpr uint32_t GROUPS_PER_BLOCK = 4;
constexpr uint32_t GROUP_BLOCK_THREADS = GROUPS_PER_BLOCK * WARP;
constexpr uint32_t PATCHES_PER_LANE = GROUP_PATCHES / WARP;

static __device__ __forceinline__ clustess_amounts warp_sum(const clustess_amounts &own) {
    return {warp_sum(own.triangles), warp_sum(own.vertices), warp_sum(own.clusters),
            warp_sum(own.tiles), warp_sum(own.bytes)};
}

struct DicedPatch {
    bool exists, has_node; // never both
    patch_grid grid;
    uint32_t leader, surface, queue, max_rate_edges;

    __device__ allocation size() const {
        return exists ? patch_allocation(&grid) : allocation{};
    }
};

struct DicedGroup {
    uint32_t tessellation, first_grid;
    DicedPatch patches[PATCHES_PER_LANE];

    __device__ allocation size() const {
        const allocation own = allocation_sum(patches[0].size(), patches[1].size());
        return {warp_sum(own.clusters), warp_sum(own.triangles), warp_sum(own.tiles),
                warp_sum(own.vertices)};
    }
};

static __device__ __forceinline__ uint64_t group_ballot(bool low, bool high) {
    return __ballot_sync(ALL_LANES, low) | uint64_t{__ballot_sync(ALL_LANES, high)} << WARP;
}

static __device__ __forceinline__ void pack_group(DicedGroup &group,
                                                  const uint64_t (&keys)[PATCHES_PER_LANE]) {
    uint64_t alike[PATCHES_PER_LANE] = {0, 0};
    for (uint64_t unmatched = group_ballot(keys[0] != 0, keys[1] != 0); unmatched;) {
        const int first = __ffsll(static_cast<long long>(unmatched)) - 1;
        const uint64_t key = __shfl_sync(ALL_LANES, first < int{WARP} ? keys[0] : keys[1], first);
        const uint64_t matched = group_ballot(keys[0] == key, keys[1] == key);
        alike[0] = keys[0] == key ? matched : alike[0];
        alike[1] = keys[1] == key ? matched : alike[1];
        unmatched &= ~matched;
    }
#pragma unroll
    for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
        DicedPatch &diced = group.patches[half];
        const uint32_t index = lane_in_warp() + half * WARP;
        diced.leader = keys[half] ? pack_patch(&diced.grid, alike[half], index) : index;
    }
}

// A number past the last group gives one with no patches. Only the queues depend on `writes_uvs`.
static __device__ __forceinline__ DicedGroup dice_group(const dicing_inputs &inputs,
                                                        uint32_t number, uint32_t rung,
                                                        bool writes_uvs = false) {
    DicedGroup group = {};
    if (number >= inputs.scene.group_count)
        return group;
    group.tessellation = tessellation_of_group(&inputs.scene, number);
    const tessellation_record *tessellation = &inputs.scene.tessellations[group.tessellation];
    const uint32_t first = (number - inputs.scene.first_groups[group.tessellation]) * GROUP_PATCHES;
    group.first_grid = tessellation->first_grid + first;
    const rate_rule rule = rule_at_scale(&inputs, scale_of_rung(rung));
    uint64_t keys[PATCHES_PER_LANE] = {0, 0};
#pragma unroll
    for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
        const uint32_t index = first + lane_in_warp() + half * WARP;
        if (index >= tessellation->tables.patch_count)
            continue;
        group.patches[half].has_node = has_node(&inputs, &rule, tessellation->first_grid + index);
        if (group.patches[half].has_node)
            continue;
        const patch_record patch = tessellation->tables.patches[index];
        const patch_demand demand = load_demand(inputs.demands, tessellation, &patch, index);
        const patch_grid grid = dice_patch(&rule, &patch, &demand);
        group.patches[half] = {
            true,
            false,
            grid,
            0,
            patch.surface,
            queue_in_scene(&inputs.scene, writes_uvs, tessellation, index, &patch, &grid, false),
            count_max_rate_edges(&rule, &patch, &demand)};
        keys[half] = packing_key(&group.patches[half].grid, &patch);
    }
    pack_group(group, keys);
    return group;
}

} // namespace clustess

#endif
