// Calling the CUDA runtime as a guest.
#ifndef CLUSTESS_RUNTIME_CUH
#define CLUSTESS_RUNTIME_CUH

#include "context.h"
#include "launches.cuh"

namespace clustess {

inline clustess_status checked(cudaError_t result, const char *action, clustess_error *error) {
    if (result == cudaSuccess)
        return CLUSTESS_OK;
    return FAIL(error, CLUSTESS_DEVICE_ERROR, "CUDA could not %s: %s", action,
                cudaGetErrorString(result));
}

// Makes a device current, and gives the caller's back. A failure shows in the calls that follow.
class DeviceScope {
  public:
    explicit DeviceScope(int device) : device(device), callers_device(device) {
        if (cudaGetDevice(&callers_device) == cudaSuccess && callers_device != device)
            cudaSetDevice(device);
    }
    ~DeviceScope() {
        if (callers_device != device)
            cudaSetDevice(callers_device);
    }
    DeviceScope(const DeviceScope &) = delete;
    DeviceScope &operator=(const DeviceScope &) = delete;

  private:
    int device, callers_device;
};

inline const ct_cuda_state &state_of(const clustess_context *context) {
    return *static_cast<const ct_cuda_state *>(context->backend_state);
}

template <class... Arguments>
clustess_status run(const ct_launch &launch, void *stream, clustess_error *error,
                    Arguments... arguments) {
    void *addresses[] = {&arguments...};
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {
        launch.blocks, launch.kernel.block_threads, 0, static_cast<cudaStream_t>(stream),
        &early,        launch.may_start_early};
    return checked(cudaLaunchKernelExC(&config, launch.kernel.function, addresses),
                   "launch a kernel", error);
}

clustess_status run_frame(clustess_context *context, const frame *work, stage_clock *clock,
                          void *stream, clustess_error *error);

extern const sharing cuda_sharing;
extern const clock_calls cuda_clock;

} // namespace clustess

#endif
