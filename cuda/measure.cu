// A thread for each patch of each instance raises the demands on the patch's edges and interior.
#include "kernel/rates/group_bounds.h"
#include "kernels.cuh"

namespace clustess {

static __device__ __forceinline__ void measure_own_patch(const rates_pass &pass,
                                                         instance_group group, bool is_probed,
                                                         patch_probes *probes) {
    const instance_record *instance = &pass.instances.records[group.instance];
    const tessellation_record *tessellation = &pass.scene.tessellations[instance->tessellation];
    const uint32_t index = group.first_patch + threadIdx.x;
    if (index >= tessellation->tables.patch_count)
        return;
    const patch_record patch = tessellation->tables.patches[index];
    const patch_demand demand = measure_patch(&pass, instance, index, &patch, is_probed, probes);
#pragma unroll
    for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++) {
        uint32_t &highest = pass.demands[demand_index(tessellation, &patch, index, which)];
        if (which >= DEMAND_INTERIOR_U && tessellation->instance != CLUSTESS_SHARED_TESSELLATION)
            highest = bits_of_float(demand.at[which]);
        else if (has_demand(&patch, which))
            atomicMax(&highest, bits_of_float(demand.at[which]));
    }
}

// Settings may change between a graph's replays, so both forms are launched, and one has work.
// Each lane opens a group, and the block then goes through those that are left.
template <bool is_probed>
static __global__ void __launch_bounds__(GROUP_PATCHES, !is_probed           ? 16
                                                        : IS_DATA_CENTRE_GPU ? 6
                                                                             : 4)
    measure(const __grid_constant__ rates_pass pass) {
    __shared__ patch_probes probes[is_probed ? GROUP_PATCHES : 1];
    follow_earlier_kernels();
    if (needs_probes(pass.settings) != is_probed)
        return;
    for (uint32_t first = blockIdx.x; first < pass.instances.group_count;
         first += WARP * gridDim.x) {
        const uint32_t number = first + lane_in_warp() * gridDim.x;
        instance_group own = {};
        const bool is_open = number < pass.instances.group_count &&
                             open_instance_group(&pass, number, is_probed, &own);
        for (uint32_t left = __ballot_sync(ALL_LANES, is_open); left; left &= left - 1)
            measure_own_patch(pass, from_lane(own, first_lane_in(left)), is_probed,
                              &probes[is_probed ? threadIdx.x : 0]);
    }
}

ct_kernel measure_kernel() {
    return kernel_of(measure<true>, GROUP_PATCHES);
}

ct_kernel measure_uniform_kernel() {
    return kernel_of(measure<false>, GROUP_PATCHES);
}

} // namespace clustess
