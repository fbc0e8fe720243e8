// A context's kernels, and the grids that they run on.
#ifndef CLUSTESS_LAUNCHES_CUH
#define CLUSTESS_LAUNCHES_CUH

#include "driver_context.cuh"
#include "kernel/fill/fill_pass.h"
#include "kernel/layout/keep_pass.h"

struct ct_kernel {
    const void *function;
    uint32_t block_threads;
    uint32_t most_blocks; // on a multiprocessor, where fewer than fit are faster; or 0
};

struct ct_launch {
    ct_kernel kernel;
    uint32_t blocks;
    bool may_start_early;
};

struct ct_cuda_state {
    int multiprocessors;
    size_t shared_bytes, reserved_shared_bytes; // of a multiprocessor, and for each block
    bool reaches_any_host_memory;
    clustess_allocator device_allocator;
    cudaMemPool_t asset_pool; // null with the caller's allocator, or on a GPU that has no pools
    ct_driver_context driver_context;
    ct_launch begin, subdivide_fans, probe_rings, measure, measure_uniform, count, allocate, scan,
        emit, records;
    ct_launch fills[FILL_KINDS];
    ct_launch stitch, indices, deactivate, general_stitch, renew_normals;
    ct_launch grow_cells, count_cells, size_cells, emit_cells, stitch_cells;
    ct_launch keep[KEEP_STEPS], mark_moved, primvars;
    ct_launch store_settings, store_pyramid_header, reduce_depth, map_level;
};

// For a kernel of a frame, on as many blocks as the current device holds. Asking about a
// kernel also loads it, which CUDA would otherwise put off until the first frame.
inline cudaError_t ct_plan_launch(const ct_cuda_state &cuda, ct_kernel kernel, ct_launch &launch) {
    cudaFuncAttributes attributes = {};
    int resident = 0;
    cudaError_t result = cudaFuncGetAttributes(&attributes, kernel.function);
    if (result == cudaSuccess)
        result = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &resident, kernel.function, static_cast<int>(kernel.block_threads), 0);
    if (result == cudaSuccess && kernel.most_blocks &&
        resident > static_cast<int>(kernel.most_blocks)) {
        resident = static_cast<int>(kernel.most_blocks);
        // Or the driver would set shared memory aside for all that fit, at the cost of the L1
        // cache.
        const size_t shared_bytes =
            kernel.most_blocks * (attributes.sharedSizeBytes + cuda.reserved_shared_bytes);
        if (attributes.sharedSizeBytes)
            result = cudaFuncSetAttribute(kernel.function,
                                          cudaFuncAttributePreferredSharedMemoryCarveout,
                                          static_cast<int>(100 * shared_bytes / cuda.shared_bytes));
    }
    launch = {kernel,
              max_u32(static_cast<uint32_t>(resident * cuda.multiprocessors), RUNGS_PER_ROUND),
              attributes.ptxVersion >= 90};
    return result;
}

#endif
