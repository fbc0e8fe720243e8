#include "driver_context.cuh"

#include <dlfcn.h>

// Linking the driver would keep the library from loading on a machine that has none. cuda.h turns
// some names into those of later versions, so they are expanded before they are quoted.
#define QUOTED(name) #name
#define DRIVER_FUNCTION(driver, name)                                                              \
    reinterpret_cast<decltype(&(name))>(dlsym(driver, QUOTED(name)))

cudaError_t ct_find_driver_context(int device, ct_driver_context &found) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!driver)
        return cudaErrorInsufficientDriver;
    found.push = DRIVER_FUNCTION(driver, cuCtxPushCurrent);
    found.pop = DRIVER_FUNCTION(driver, cuCtxPopCurrent);
    CUdevice wanted = 0, current = 0;
    CUresult result = DRIVER_FUNCTION(driver, cuDeviceGet)(&wanted, device);
    if (result == CUDA_SUCCESS)
        result = DRIVER_FUNCTION(driver, cuCtxGetCurrent)(&found.handle);
    if (result == CUDA_SUCCESS && found.handle)
        result = DRIVER_FUNCTION(driver, cuCtxGetDevice)(&current);
    // As the runtime does, this keeps a primary context for good: the renderer may have memory in
    // it.
    if (result == CUDA_SUCCESS && (!found.handle || current != wanted))
        result = DRIVER_FUNCTION(driver, cuDevicePrimaryCtxRetain)(&found.handle, wanted);
    dlclose(driver);
    return static_cast<cudaError_t>(result); // the two number their errors alike
}
