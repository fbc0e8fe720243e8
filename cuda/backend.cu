// Starts the CUDA back end: finds its device, and plans its launches.
#include "base/host_memory.h"
#include "kernels.cuh"
#include "runtime.cuh"

#include <cstdio>

namespace clustess {
namespace {

void stop(const backend_device *device) {
    close_asset_memory(device);
    ct_release(&device->host_allocator, device->state);
}

cudaError_t plan_launches(ct_cuda_state &cuda) {
    const struct {
        ct_launch &launch;
        ct_kernel kernel;
    } kernels[] = {{cuda.begin, begin_kernel()},
                   {cuda.subdivide_fans, subdivide_fans_kernel()},
                   {cuda.probe_rings, probe_rings_kernel()},
                   {cuda.measure, measure_kernel()},
                   {cuda.measure_uniform, measure_uniform_kernel()},
                   {cuda.count, count_kernel()},
                   {cuda.allocate, allocate_kernel()},
                   {cuda.scan, scan_kernel()},
                   {cuda.emit, emit_kernel()},
                   {cuda.records, records_kernel()},
                   {cuda.fills[FILL_PLAIN], fill_plain_kernel()},
                   {cuda.fills[FILL_CREASED], fill_creased_kernel()},
                   {cuda.fills[FILL_COARSE], fill_coarse_kernel()},
                   {cuda.fills[FILL_UNPLANNED], fill_unplanned_kernel()},
                   {cuda.fills[FILL_GENERAL], fill_general_kernel()},
                   {cuda.stitch, stitch_kernel()},
                   {cuda.indices, indices_kernel()},
                   {cuda.deactivate, deactivate_kernel()},
                   {cuda.general_stitch, general_stitch_kernel()},
                   {cuda.renew_normals, renew_normals_kernel()},
                   {cuda.grow_cells, grow_cells_kernel()},
                   {cuda.count_cells, count_cells_kernel()},
                   {cuda.size_cells, size_cells_kernel()},
                   {cuda.emit_cells, emit_cells_kernel()},
                   {cuda.stitch_cells, stitch_cells_kernel()},
                   {cuda.mark_moved, mark_moved_kernel()},
                   {cuda.primvars, primvars_kernel()},
                   {cuda.store_settings, store_settings_kernel()},
                   {cuda.store_pyramid_header, store_pyramid_header_kernel()},
                   {cuda.reduce_depth, reduce_depth_kernel()},
                   {cuda.map_level, map_level_kernel()}};
    cudaError_t result = cudaSuccess;
    for (const auto &entry : kernels)
        result = result == cudaSuccess ? ct_plan_launch(cuda, entry.kernel, entry.launch) : result;
    for (uint32_t kind = FILL_EVALUATED; result == cudaSuccess && kind < FILL_KINDS; kind++)
        result = ct_plan_launch(cuda, fill_evaluated_kernel(kind), cuda.fills[kind]);
    for (uint32_t step = 0; result == cudaSuccess && step < KEEP_STEPS; step++)
        result = ct_plan_launch(cuda, keep_kernel(step), cuda.keep[step]);
    cuda.keep[KEEP_PLACE_BUNDLES].blocks = POOL_COUNT;
    cuda.keep[KEEP_LIST].blocks = FATE_COUNT;
    cuda.keep[KEEP_WRITE_RANGES].blocks = cuda.scan.blocks = cuda.store_settings.blocks =
        cuda.store_pyramid_header.blocks = 1;
    // These are no part of a frame, and do not wait for earlier kernels by themselves.
    cuda.store_settings.may_start_early = cuda.store_pyramid_header.may_start_early =
        cuda.reduce_depth.may_start_early = cuda.map_level.may_start_early =
            cuda.mark_moved.may_start_early = false;
    // If the stitch started while fills still ran, it would inherit their split of shared memory
    // and cache, and take far longer.
    cuda.stitch.may_start_early = cuda.general_stitch.may_start_early = false;
    return result;
}

// Past the last device, asking for properties fails.
cudaError_t find_device(const uint8_t *uuid, int &device) {
    for (device = 0;; device++) {
        cudaDeviceProp properties = {};
        const cudaError_t result = cudaGetDeviceProperties(&properties, device);
        if (result != cudaSuccess ||
            memcmp(properties.uuid.bytes, uuid, sizeof properties.uuid) == 0)
            return result;
    }
}

cudaError_t open_device(const clustess_context_options &options, ct_cuda_state &cuda,
                        cudaDeviceProp &properties) {
    int device = options.cuda_device;
    cudaError_t result = options.cuda_device_uuid ? find_device(options.cuda_device_uuid, device)
                         : device < 0             ? cudaGetDevice(&device)
                                                  : cudaSuccess;
    if (result == cudaSuccess)
        result = cudaGetDeviceProperties(&properties, device);
    if (result == cudaSuccess)
        result = ct_find_driver_context(device, cuda.driver_context);
    if (result != cudaSuccess)
        return result;
    const ct_context_scope scope(cuda.driver_context);
    cuda.multiprocessors = properties.multiProcessorCount;
    cuda.shared_bytes = properties.sharedMemPerMultiprocessor;
    cuda.reserved_shared_bytes = properties.reservedSharedMemPerBlock;
    cuda.reaches_any_host_memory = properties.pageableMemoryAccessUsesHostPageTables != 0;
    cuda.device_allocator = options.device_allocator;
    return plan_launches(cuda);
}

} // namespace
} // namespace clustess

clustess_status ct_start_cuda(const clustess_context_options *options, backend_device *device,
                              clustess_error *error) {
    ct_cuda_state cuda = {};
    cudaDeviceProp properties = {};
    const cudaError_t result = clustess::open_device(*options, cuda, properties);
    if (result != cudaSuccess) {
        cudaGetLastError();
        return FAIL(error, CLUSTESS_UNSUPPORTED, "no CUDA device%s can be used: %s",
                    options->cuda_device_uuid ? " with that UUID" : "", cudaGetErrorString(result));
    }
    void *state = ct_allocate(&options->host_allocator, 1, sizeof cuda);
    if (!state)
        return NO_MEMORY(error, "a context");
    device->passes = &clustess::cuda_passes;
    device->memory = &clustess::cuda_memory;
    device->clock = &clustess::cuda_clock;
    device->sharing = &clustess::cuda_sharing;
    device->stop = clustess::stop;
    device->state = memcpy(state, &cuda, sizeof cuda);
    device->host_allocator = options->host_allocator;
    memcpy(device->uuid, properties.uuid.bytes, sizeof device->uuid);
    (void)snprintf(device->name, sizeof device->name, "%s", properties.name);
    const clustess_status status = clustess::open_asset_memory(device, error);
    if (status != CLUSTESS_OK)
        clustess::stop(device);
    return status;
}
