// The CUDA back end: device memory, and the order of a frame's launches.
#include "kernels.cuh"
#include "runtime.cuh"
#include "shared/budget_search.h"

#include <cstdio>
#include <initializer_list>

namespace clustess {
namespace {

struct Launch {
    Kernel kernel;
    uint32_t blocks;
};

struct CudaState {
    int device;
    Launch begin, measure, count, allocate, scan, emit, records, fills[QUEUE_COUNT], stitch,
        indices;
    Launch close_borders, renew_normals, store_settings, store_pyramid_header, reduce_depth;
};

const CudaState &state_of(const clustess_context *context) {
    return *static_cast<const CudaState *>(context->backend_state);
}

template <class... Arguments>
clustess_status run(const Launch &launch, void *stream, clustess_error *error,
                    Arguments... arguments) {
    void *addresses[] = {&arguments...};
    return checked(cudaLaunchKernel(launch.kernel.function, launch.blocks,
                                    launch.kernel.block_threads, addresses, 0,
                                    static_cast<cudaStream_t>(stream)),
                   "launch a kernel", error);
}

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
    const CudaState &cuda = state_of(context);
    const DeviceScope scope(cuda.device);
    for (uint32_t level = 0; level < header->level_count; level++)
        TRY(run(cuda.reduce_depth, stream, error, steps[level]));
    return run(cuda.store_pyramid_header, stream, error, to, *header);
}

clustess_status fill_and_stitch(const CudaState &cuda, const frame &work, void *stream,
                                clustess_error *error) {
    for (const Launch &fill : cuda.fills)
        TRY(run(fill, stream, error, work));
    return run(cuda.stitch, stream, error, work);
}

clustess_status run_frame(clustess_context *context, const frame *work, void *stream,
                          clustess_error *error) {
    const CudaState &cuda = state_of(context);
    const DeviceScope scope(cuda.device);
    TRY(run(cuda.begin, stream, error, *work));
    TRY(run(cuda.measure, stream, error, *work));
    for (uint32_t round = 0; round < SEARCH_ROUNDS; round++) {
        TRY(run(cuda.count, stream, error, *work, round));
        if (!work->counts)
            return CLUSTESS_OK;
    }
    for (const Launch &launch : {cuda.allocate, cuda.scan, cuda.emit, cuda.records})
        TRY(run(launch, stream, error, *work));
    TRY(fill_and_stitch(cuda, *work, stream, error));
    if (work->previous_vertices)
        TRY(fill_and_stitch(cuda, previous_pose(work), stream, error));
    return work->indices ? run(cuda.indices, stream, error, *work) : CLUSTESS_OK;
}

clustess_status close_borders(clustess_context *context, const frame *work, bool renews_normals,
                              void *stream, clustess_error *error) {
    const CudaState &cuda = state_of(context);
    const DeviceScope scope(cuda.device);
    TRY(run(cuda.close_borders, stream, error, *work));
    if (work->previous_vertices)
        TRY(run(cuda.close_borders, stream, error, previous_pose(work)));
    return renews_normals ? run(cuda.renew_normals, stream, error, *work) : CLUSTESS_OK;
}

// Asking about a kernel also loads it, which CUDA would otherwise put off until the first frame.
cudaError_t plan_launches(CudaState &cuda, int multiprocessors) {
    cudaError_t result = cudaSuccess;
    const auto filling_the_gpu = [&](Kernel kernel) {
        int resident = 0;
        if (result == cudaSuccess)
            result = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                &resident, kernel.function, static_cast<int>(kernel.block_threads), 0);
        return Launch{kernel,
                      max_u32(static_cast<uint32_t>(resident * multiprocessors), RUNGS_PER_ROUND)};
    };
    const auto one_block = [&](Kernel kernel) { return Launch{filling_the_gpu(kernel).kernel, 1}; };
    cuda.begin = filling_the_gpu(begin_kernel());
    cuda.measure = filling_the_gpu(measure_kernel());
    cuda.count = filling_the_gpu(count_kernel());
    cuda.allocate = filling_the_gpu(allocate_kernel());
    cuda.scan = one_block(scan_kernel());
    cuda.emit = filling_the_gpu(emit_kernel());
    cuda.records = filling_the_gpu(records_kernel());
    cuda.fills[QUEUE_PLAIN] = filling_the_gpu(fill_plain_kernel());
    cuda.fills[QUEUE_CREASED] = filling_the_gpu(fill_creased_kernel());
    cuda.fills[QUEUE_IRREGULAR] = filling_the_gpu(fill_irregular_kernel());
    cuda.fills[QUEUE_GENERAL] = filling_the_gpu(fill_general_kernel());
    cuda.stitch = filling_the_gpu(stitch_kernel());
    cuda.indices = filling_the_gpu(indices_kernel());
    cuda.close_borders = filling_the_gpu(close_borders_kernel());
    cuda.renew_normals = filling_the_gpu(renew_normals_kernel());
    cuda.store_settings = one_block(store_settings_kernel());
    cuda.store_pyramid_header = one_block(store_pyramid_header_kernel());
    cuda.reduce_depth = filling_the_gpu(reduce_depth_kernel());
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

cudaError_t open_device(const uint8_t *uuid, CudaState &cuda, cudaDeviceProp &properties) {
    cudaError_t result = uuid              ? find_device(uuid, cuda.device)
                         : cuda.device < 0 ? cudaGetDevice(&cuda.device)
                                           : cudaSuccess;
    if (result == cudaSuccess)
        result = cudaGetDeviceProperties(&properties, cuda.device);
    if (result != cudaSuccess)
        return result;
    const DeviceScope scope(cuda.device);
    return plan_launches(cuda, properties.multiProcessorCount);
}

constexpr backend cuda_backend = {stop,           allocate,      release,   copy,
                                  write_settings, build_pyramid, run_frame, close_borders};

} // namespace
} // namespace clustess

clustess_status ct_start_cuda(clustess_context *context, clustess_error *error) {
    clustess::CudaState cuda = {};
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
    context->sharing = &clustess::cuda_sharing;
    context->options.cuda_device = cuda.device;
    memcpy(context->device_uuid, properties.uuid.bytes, sizeof context->device_uuid);
    context->backend_state = memcpy(state, &cuda, sizeof cuda);
    (void)snprintf(context->device_name, sizeof context->device_name, "%s", properties.name);
    return CLUSTESS_OK;
}
