// Device memory. cudaFree waits for the whole GPU, so assets have a pool and a stream of their own.
#include "runtime.cuh"

namespace clustess {
namespace {

cudaStream_t asset_stream_of(const backend_device *device) {
    return static_cast<cudaStream_t>(device->asset_stream);
}

// While any thread captures a graph, CUDA by default refuses all others to allocate or wait.
class capture_exemption {
  public:
    explicit capture_exemption(bool applies) : applies(applies) {
        exchange_mode();
    }
    ~capture_exemption() {
        exchange_mode();
    }
    capture_exemption(const capture_exemption &) = delete;
    capture_exemption &operator=(const capture_exemption &) = delete;

  private:
    void exchange_mode() {
        if (applies)
            cudaThreadExchangeStreamCaptureMode(&mode);
    }
    const bool applies;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

void *allocate_memory(const backend_device *device, size_t bytes, memory_use use) {
    const auto scope = enter_context(device);
    const capture_exemption exemption(use == FOR_ASSETS);
    const ct_cuda_state &cuda = state_of(device);
    if (cuda.device_allocator.allocate)
        return cuda.device_allocator.allocate(cuda.device_allocator.user, bytes);
    void *memory = nullptr;
    const cudaError_t result =
        use == FOR_ASSETS && cuda.asset_pool
            ? cudaMallocFromPoolAsync(&memory, bytes, cuda.asset_pool, asset_stream_of(device))
            : cudaMalloc(&memory, bytes);
    if (result == cudaSuccess)
        return memory;
    cudaGetLastError(); // a renderer that shares the runtime must not find our failure there
    return nullptr;
}

void release_memory(const backend_device *device, void *memory, memory_use use) {
    const auto scope = enter_context(device);
    const capture_exemption exemption(use == FOR_ASSETS);
    const ct_cuda_state &cuda = state_of(device);
    if (cuda.device_allocator.release) {
        cuda.device_allocator.release(cuda.device_allocator.user, memory);
    } else if (use == FOR_ASSETS && cuda.asset_pool) {
        cudaFreeAsync(memory, asset_stream_of(device));
        cudaStreamSynchronize(asset_stream_of(device)); // which is when a pool shrinks
    } else {
        cudaFree(memory);
    }
}

clustess_status copy(const backend_device *device, void *to, const void *from, size_t bytes,
                     void *stream, clustess_error *error) {
    const auto scope = enter_context(device);
    const capture_exemption exemption(stream == device->asset_stream);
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

// The caller's allocator may hand out memory that is free only in the default stream's order, as
// caching ones do. So then assets use that stream.
clustess_status open_asset_memory(backend_device *device, clustess_error *error) {
    ct_cuda_state &cuda = *static_cast<ct_cuda_state *>(device->state);
    if (cuda.device_allocator.allocate)
        return CLUSTESS_OK;
    const auto scope = enter_context(device);
    cudaStream_t stream = nullptr;
    TRY(checked(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream",
                error));
    device->asset_stream = stream;
    cudaMemPoolProps pool = {};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location.type = cudaMemLocationTypeDevice;
    int has_pools = 0;
    TRY(checked(cudaGetDevice(&pool.location.id), "name its device", error));
    TRY(checked(
        cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, pool.location.id),
        "describe its device", error));
    return has_pools
               ? checked(cudaMemPoolCreate(&cuda.asset_pool, &pool), "create a memory pool", error)
               : CLUSTESS_OK;
}

void close_asset_memory(const backend_device *device) {
    const auto scope = enter_context(device);
    if (state_of(device).asset_pool)
        cudaMemPoolDestroy(state_of(device).asset_pool);
    if (device->asset_stream)
        cudaStreamDestroy(asset_stream_of(device));
}

const memory_calls cuda_memory = {allocate_memory, release_memory, copy, may_reach};

} // namespace clustess
