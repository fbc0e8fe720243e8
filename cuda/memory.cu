// Device memory.
#include "runtime.cuh"

namespace clustess {
namespace {

void *allocate_memory(const backend_device *device, size_t bytes) {
    const auto scope = enter_context(device);
    const clustess_allocator &callers = state_of(device).device_allocator;
    if (callers.allocate)
        return callers.allocate(callers.user, bytes);
    void *memory = nullptr;
    if (cudaMalloc(&memory, bytes) == cudaSuccess)
        return memory;
    cudaGetLastError(); // a renderer that shares the runtime must not find our failure there
    return nullptr;
}

void release_memory(const backend_device *device, void *memory) {
    const auto scope = enter_context(device);
    const clustess_allocator &callers = state_of(device).device_allocator;
    if (callers.release)
        callers.release(callers.user, memory);
    else
        cudaFree(memory);
}

clustess_status copy(const backend_device *device, void *to, const void *from, size_t bytes,
                     void *stream, clustess_error *error) {
    const auto scope = enter_context(device);
    const auto queue = static_cast<cudaStream_t>(stream);
    TRY(checked(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue), "copy a buffer",
                error));
    return checked(cudaStreamSynchronize(queue), "finish the stream's work", error);
}

// During a capture, memory that the graph itself will allocate is not yet known to the runtime.
bool may_reach(const backend_device *device, const void *memory, void *stream) {
    const auto scope = enter_context(device);
    cudaPointerAttributes attributes = {};
    return state_of(device).reaches_any_host_memory ||
           cudaPointerGetAttributes(&attributes, memory) != cudaSuccess ||
           attributes.type != cudaMemoryTypeUnregistered || (stream && is_capturing(stream));
}

} // namespace

const memory_calls cuda_memory = {allocate_memory, release_memory, copy, may_reach};

} // namespace clustess
