// A thread for each patch of each instance raises the demands on the patch's edges and interior.
#include "kernels.cuh"
#include "shared/measure.h"

namespace clustess {

// Settings may change between a graph's replays, so both forms are launched, and one has work.
template <bool is_probed>
static __global__ void __launch_bounds__(GROUP_PATCHES, is_probed ? 6 : 16)
    measure(const __grid_constant__ frame work) {
    __shared__ patch_probes probes[is_probed ? GROUP_PATCHES : 1];
    follow_earlier_kernels();
    if (needs_probes(work.settings) != is_probed)
        return;
    for (uint32_t group = blockIdx.x; group < work.instance_group_count; group += gridDim.x) {
        const uint32_t number = owner_of_group(work.instance_groups, work.instance_count, group);
        const instance_record *instance = &work.instances[number];
        const tessellation_record *tessellation = &work.tessellations[instance->tessellation];
        const uint32_t index = (group - work.instance_groups[number]) * GROUP_PATCHES + threadIdx.x;
        if (index >= tessellation->tables.patch_count)
            continue;
        const patch piece = tessellation->tables.patches[index];
        const patch_demand demand = measure_patch(&work, tessellation, instance, &piece, is_probed,
                                                  &probes[is_probed ? threadIdx.x : 0]);
#pragma unroll
        for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++) {
            uint32_t &highest = work.demands[demand_index(tessellation, &piece, index, which)];
            if (which >= DEMAND_INTERIOR_U &&
                tessellation->instance != CLUSTESS_SHARED_TESSELLATION)
                highest = bits_of_float(demand.at[which]);
            else if (has_demand(&piece, which))
                atomicMax(&highest, bits_of_float(demand.at[which]));
        }
    }
}

ct_kernel measure_kernel() {
    return kernel_of(measure<true>, GROUP_PATCHES);
}

ct_kernel measure_uniform_kernel() {
    return kernel_of(measure<false>, GROUP_PATCHES);
}

} // namespace clustess
