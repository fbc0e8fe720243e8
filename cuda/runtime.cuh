// Calling the CUDA runtime as a guest.
#ifndef CLUSTESS_RUNTIME_CUH
#define CLUSTESS_RUNTIME_CUH

#include "context.h"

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

extern const sharing cuda_sharing;

} // namespace clustess

#endif
