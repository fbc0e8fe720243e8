// The events that time a frame's stages.
#include "runtime.cuh"

namespace clustess {
namespace {

clustess_status start(clustess_context *context, stage_clock *clock, clustess_error *error) {
    const DeviceScope scope(context->options.cuda_device);
    for (void *&slot : clock->events) {
        auto *event = static_cast<cudaEvent_t>(slot);
        if (!event)
            TRY(checked(cudaEventCreate(&event), "create an event", error));
        slot = event;
    }
    return CLUSTESS_OK;
}

clustess_status read(clustess_context *context, stage_clock *clock, clustess_error *error) {
    const DeviceScope scope(context->options.cuda_device);
    const auto event = [&](int mark) { return static_cast<cudaEvent_t>(clock->events[mark]); };
    TRY(checked(cudaEventSynchronize(event(STAGE_COUNT)), "wait for a timed frame", error));
    for (int mark = 1; mark <= STAGE_COUNT; mark++) {
        float elapsed = 0;
        TRY(checked(cudaEventElapsedTime(&elapsed, event(0), event(mark)), "read a timer", error));
        clock->marks_ms[mark] = elapsed;
    }
    return CLUSTESS_OK;
}

void release(clustess_context *context, stage_clock *clock) {
    const DeviceScope scope(context->options.cuda_device);
    for (void *event : clock->events)
        if (event)
            cudaEventDestroy(static_cast<cudaEvent_t>(event));
}

} // namespace

const clock_calls cuda_clock = {start, read, release};

} // namespace clustess
