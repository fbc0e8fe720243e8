// Calling the CUDA runtime as a guest.
#ifndef CLUSTESS_RUNTIME_CUH
#define CLUSTESS_RUNTIME_CUH

#include "backend/backend.h"
#include "launches.cuh"

namespace clustess {

inline clustess_status checked(cudaError_t result, const char *action, clustess_error *error) {
    if (result == cudaSuccess)
        return CLUSTESS_OK;
    return FAIL(error, CLUSTESS_DEVICE_ERROR, "CUDA could not %s: %s", action,
                cudaGetErrorString(result));
}

inline const ct_cuda_state &state_of(const backend_device *device) {
    return *static_cast<const ct_cuda_state *>(device->state);
}

// Every call to the runtime is made inside one of these.
inline ct_context_scope enter_context(const backend_device *device) {
    return ct_context_scope(state_of(device).driver_context);
}

inline bool is_capturing(void *stream) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture);
    return capture == cudaStreamCaptureStatusActive;
}

// Close it after a failure too.
clustess_status open_asset_memory(backend_device *device, clustess_error *error);
void close_asset_memory(const backend_device *device);

extern const pass_calls cuda_passes;
extern const memory_calls cuda_memory;
extern const clock_calls cuda_clock;
extern const sharing_calls cuda_sharing;

} // namespace clustess

#endif
