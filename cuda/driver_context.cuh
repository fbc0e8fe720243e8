// The driver context that a back end runs in. The runtime's own way to pick a device cannot be
// undone: going back would create a context on GPU 0, or replace one that the renderer made itself.
#ifndef CLUSTESS_DRIVER_CONTEXT_CUH
#define CLUSTESS_DRIVER_CONTEXT_CUH

#include <cuda.h>

struct ct_driver_context {
    CUcontext handle;
    decltype(&cuCtxPushCurrent) push;
    decltype(&cuCtxPopCurrent) pop;
};

// The calling thread's current context if that is on the device, and else the device's primary one.
// The runtime has loaded the driver.
cudaError_t ct_find_driver_context(int device, ct_driver_context &found);

// Makes the context current, and then gives the caller's back, or none if it had none. A failure
// shows in the calls that follow.
class ct_context_scope {
  public:
    explicit ct_context_scope(const ct_driver_context &context)
        : context(context), is_pushed(context.push(context.handle) == CUDA_SUCCESS) {}
    ~ct_context_scope() {
        CUcontext own = nullptr;
        if (is_pushed)
            context.pop(&own);
    }
    ct_context_scope(const ct_context_scope &) = delete;
    ct_context_scope &operator=(const ct_context_scope &) = delete;

  private:
    const ct_driver_context &context;
    const bool is_pushed;
};

#endif
