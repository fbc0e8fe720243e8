// The events that time a frame's stages.
#include "runtime.cuh"

namespace clustess {
namespace {

clustess_status start(const backend_device *device, stage_clock *clock, clustess_error *error) {
    const auto scope = enter_context(device);
    for (void *&grid_index : clock->events) {
        auto *event = static_cast<cudaEvent_t>(grid_index);
        if (!event)
            TRY(checked(cudaEventCreate(&event), "create an event", error));
        grid_index = event;
    }
    return CLUSTESS_OK;
}

clustess_status read(const backend_device *device, stage_clock *clock, clustess_error *error) {
    const auto scope = enter_context(device);
    const auto event = [&](int mark) { return static_cast<cudaEvent_t>(clock->events[mark]); };
    TRY(checked(cudaEventSynchronize(event(STAGE_COUNT)), "wait for a timed frame", error));
    for (int mark = 1; mark <= STAGE_COUNT; mark++) {
        float elapsed = 0;
        TRY(checked(cudaEventElapsedTime(&elapsed, event(0), event(mark)), "read a timer", error));
        clock->marks_ms[mark] = elapsed;
    }
    return CLUSTESS_OK;
}

void release(const backend_device *device, stage_clock *clock) {
    const auto scope = enter_context(device);
    for (void *event : clock->events)
        if (event)
            cudaEventDestroy(static_cast<cudaEvent_t>(event));
}

} // namespace

const clock_calls cuda_clock = {start, read, release};

} // namespace clustess
