// The CUDA back end: its device, its memory and its kernels.
#include "kernels.cuh"
#include "runtime.cuh"

#include <cstdio>

namespace clustess {
namespace {

void stop(clustess_context *context) {
    ct_release(host_allocator(context), context->backend_state);
}

void *allocate(clustess_context *context, size_t bytes) {
    const DeviceScope scope(state_of(context).device);
    const clustess_allocator &callers = context->options.device_allocator;
    if (callers.allocate)
        return callers.allocate(callers.user, bytes);
    void *memory = nullptr;
    if (cudaMalloc(&memory, bytes) == cudaSuccess)
        return memory;
    cudaGetLastError(); // a renderer that shares the runtime must not find our failure there
    return nullptr;
}

void release(clustess_context *context, void *memory) {
    const DeviceScope scope(state_of(context).device);
    const clustess_allocator &callers = context->options.device_allocator;
    if (callers.release)
        callers.release(callers.user, memory);
    else
        cudaFree(memory);
}

clustess_status copy(clustess_context *context, void *to, const void *from, size_t bytes,
                     void *stream, clustess_error *error) {
    const DeviceScope scope(state_of(context).device);
    const auto queue = static_cast<cudaStream_t>(stream);
    TRY(checked(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue), "copy a buffer",
                error));
    return checked(cudaStreamSynchronize(queue), "finish the stream's work", error);
}

clustess_status write_settings(clustess_context *context, dicing_settings *to,
                               const dicing_settings *from, void *stream, clustess_error *error) {
    const DeviceScope scope(state_of(context).device);
    return run(state_of(context).store_settings, stream, error, to, *from);
}

clustess_status build_pyramid(clustess_context *context, pyramid_header *to,
                              const pyramid_header *header, const pyramid_step *steps, void *stream,
                              clustess_error *error) {
    const ct_cuda_state &cuda = state_of(context);
    const DeviceScope scope(cuda.device);
    for (uint32_t level = 0; level < header->level_count; level++)
        TRY(run(cuda.reduce_depth, stream, error, steps[level]));
    return run(cuda.store_pyramid_header, stream, error, to, *header);
}

clustess_status close_borders(clustess_context *context, const frame *work, bool renews_normals,
                              void *stream, clustess_error *error) {
    const ct_cuda_state &cuda = state_of(context);
    const DeviceScope scope(cuda.device);
    TRY(run(cuda.close_borders, stream, error, *work, 0u));
    if (work->previous_vertices)
        TRY(run(cuda.close_borders, stream, error, previous_pose(work), 0u));
    if (!renews_normals)
        return CLUSTESS_OK;
    TRY(run(cuda.renew_normals, stream, error, *work));
    return run(cuda.close_borders, stream, error, normals_as_vertices(work), 0u);
}

cudaError_t plan_launches(ct_cuda_state &cuda) {
    const struct {
        ct_launch &launch;
        ct_kernel kernel;
    } kernels[] = {{cuda.begin, begin_kernel()},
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
                   {cuda.stitch, stitch_kernel()},
                   {cuda.indices, indices_kernel()},
                   {cuda.deactivate, deactivate_kernel()},
                   {cuda.close_borders, close_borders_kernel()},
                   {cuda.renew_normals, renew_normals_kernel()},
                   {cuda.store_settings, store_settings_kernel()},
                   {cuda.store_pyramid_header, store_pyramid_header_kernel()},
                   {cuda.reduce_depth, reduce_depth_kernel()}};
    cudaError_t result = cudaSuccess;
    for (const auto &entry : kernels)
        result = result == cudaSuccess ? ct_plan_launch(cuda, entry.kernel, entry.launch) : result;
    for (uint32_t kind = FILL_WIDE; result == cudaSuccess && kind < FILL_KINDS; kind++)
        result = ct_plan_launch(cuda, fill_evaluated_kernel(kind), cuda.fills[kind]);
    cuda.scan.blocks = cuda.store_settings.blocks = cuda.store_pyramid_header.blocks = 1;
    // These take no frame, and do not wait by themselves.
    cuda.store_settings.may_start_early = cuda.store_pyramid_header.may_start_early =
        cuda.reduce_depth.may_start_early = false;
    // Started early, it keeps the fills' split of shared memory and cache, and takes far longer.
    cuda.stitch.may_start_early = false;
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

cudaError_t open_device(const uint8_t *uuid, ct_cuda_state &cuda, cudaDeviceProp &properties) {
    cudaError_t result = uuid              ? find_device(uuid, cuda.device)
                         : cuda.device < 0 ? cudaGetDevice(&cuda.device)
                                           : cudaSuccess;
    if (result == cudaSuccess)
        result = cudaGetDeviceProperties(&properties, cuda.device);
    if (result != cudaSuccess)
        return result;
    const DeviceScope scope(cuda.device);
    cuda.multiprocessors = properties.multiProcessorCount;
    return plan_launches(cuda);
}

constexpr backend cuda_backend = {stop,           allocate,      release,   copy,
                                  write_settings, build_pyramid, run_frame, close_borders};

} // namespace
} // namespace clustess

clustess_status ct_start_cuda(clustess_context *context, clustess_error *error) {
    ct_cuda_state cuda = {};
    cuda.device = context->options.cuda_device;
    cudaDeviceProp properties = {};
    const cudaError_t result =
        clustess::open_device(context->options.cuda_device_uuid, cuda, properties);
    if (result != cudaSuccess) {
        cudaGetLastError();
        return FAIL(error, CLUSTESS_UNSUPPORTED, "no CUDA device%s can be used: %s",
                    context->options.cuda_device_uuid ? " with that UUID" : "",
                    cudaGetErrorString(result));
    }
    void *state = ct_allocate(host_allocator(context), 1, sizeof cuda);
    if (!state)
        return NO_MEMORY(error, "a context");
    context->backend = &clustess::cuda_backend;
    context->clock = &clustess::cuda_clock;
    context->sharing = &clustess::cuda_sharing;
    context->options.cuda_device = cuda.device;
    memcpy(context->device_uuid, properties.uuid.bytes, sizeof context->device_uuid);
    context->backend_state = memcpy(state, &cuda, sizeof cuda);
    (void)snprintf(context->device_name, sizeof context->device_name, "%s", properties.name);
    return CLUSTESS_OK;
}
