// Turns sizes into offsets, and writes each tessellation's range. It scans the tessellations, or
// the groups if they keep their order; a group's place is always the sum of the two offsets.
#include "kernel/layout/tiling_passes.h"
#include "kernels.cuh"

#include <cub/block/block_scan.cuh>

namespace clustess {

constexpr uint32_t SCAN_THREADS = 1024;

struct AddAllocations {
    __device__ allocation operator()(const allocation &a, const allocation &b) const {
        return allocation_sum(a, b);
    }
};

static __global__ void __launch_bounds__(SCAN_THREADS)
    scan(const __grid_constant__ allocate_pass pass) {
    using BlockScan = cub::BlockScan<allocation, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ BlockScan::TempStorage storage;
    follow_earlier_kernels();
    const bool by_group = is_in_order(&pass);
    allocation *items = by_group ? pass.group_offsets : pass.tessellation_offsets;
    const uint32_t count =
        by_group ? pass.inputs.scene.group_count : pass.inputs.scene.tessellation_count;
    allocation before = {};
    // One item more than there are sizes: the end of the last.
    for (uint32_t first = 0; first <= count; first += SCAN_THREADS) {
        const uint32_t i = first + threadIdx.x;
        allocation offset = {}, total = {};
        BlockScan(storage).ExclusiveScan(i < count ? items[i] : allocation{}, offset, before,
                                         AddAllocations{}, total);
        if (i <= count)
            items[i] = offset;
        before = allocation_sum(before, total);
        __syncthreads();
    }
    for (uint32_t i = threadIdx.x; i < pass.inputs.scene.tessellation_count; i += SCAN_THREADS)
        write_range(&pass, i, items[by_group ? pass.inputs.scene.first_groups[i] : i],
                    items[by_group ? pass.inputs.scene.first_groups[i + 1] : i + 1]);
}

ct_kernel scan_kernel() {
    return kernel_of(scan, SCAN_THREADS);
}

} // namespace clustess
