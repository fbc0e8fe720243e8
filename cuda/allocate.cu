// Gives each group its place within its tessellation's range, with one atomic for each block and
// tessellation. If groups keep their order, it only records the group's size, for the scan.
#include "group.cuh"

namespace clustess {

// Clusters and triangles move in one atomic, so that a search by triangle can find a cluster.
static __device__ allocation claim(allocation &end, allocation size) {
    auto *pairs = reinterpret_cast<unsigned long long *>(&end);
    const uint64_t first = atomicAdd(&pairs[0], size.clusters | uint64_t{size.triangles} << 32);
    const uint64_t second = atomicAdd(&pairs[1], size.tiles | uint64_t{size.vertices} << 32);
    return {static_cast<uint32_t>(first), static_cast<uint32_t>(first >> 32),
            static_cast<uint32_t>(second), static_cast<uint32_t>(second >> 32)};
}

static __global__ void __launch_bounds__(GROUP_BLOCK_THREADS)
    allocate(const __grid_constant__ allocate_pass pass) {
    __shared__ allocation sizes[GROUPS_PER_BLOCK];
    __shared__ uint32_t owners[GROUPS_PER_BLOCK];
    follow_earlier_kernels();
    const allocation *counted = sizes_from_first_round(&pass);
    const bool keeps_order = is_in_order(&pass);
    const uint32_t warp = threadIdx.x / WARP, rung = pass.search->rung;
    for (uint32_t first = blockIdx.x * GROUPS_PER_BLOCK; first < pass.inputs.scene.group_count;
         first += gridDim.x * GROUPS_PER_BLOCK) {
        const uint32_t number = min_u32(first + warp, pass.inputs.scene.group_count - 1);
        const allocation size =
            counted ? counted[number] : dice_group(pass.inputs, number, rung).size();
        if (lane_in_warp() == 0) {
            sizes[warp] = allocation_sum(size, size_of_cells_in_group(&pass.inputs, number));
            owners[warp] = tessellation_of_group(&pass.inputs.scene, number);
        }
        __syncthreads();
        const uint32_t count = min_u32(GROUPS_PER_BLOCK, pass.inputs.scene.group_count - first),
                       start = threadIdx.x;
        if (start < count && keeps_order) {
            pass.group_offsets[first + start] = sizes[start];
        } else if (start < count && (start == 0 || owners[start - 1] != owners[start])) {
            allocation run_size = {};
            uint32_t end = start;
            for (; end < count && owners[end] == owners[start]; end++)
                run_size = allocation_sum(run_size, sizes[end]);
            allocation next = claim(pass.tessellation_offsets[owners[start]], run_size);
            for (uint32_t i = start; i < end; i++) {
                pass.group_offsets[first + i] = next;
                next = allocation_sum(next, sizes[i]);
            }
        }
        __syncthreads();
    }
}

ct_kernel allocate_kernel() {
    return kernel_of(allocate, GROUP_BLOCK_THREADS);
}

} // namespace clustess
