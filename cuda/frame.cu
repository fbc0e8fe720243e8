// The order of a frame's launches.
#include "kernels.cuh"
#include "runtime.cuh"
#include "shared/budget_search.h"

#include <algorithm>
#include <nvtx3/nvToolsExt.h>

namespace clustess {
namespace {

// After a failure it launches nothing more, and keeps the status.
class FrameLauncher {
  public:
    FrameLauncher(const ct_cuda_state &cuda, stage_clock *clock, void *stream,
                  clustess_error *error)
        : cuda(cuda), clock(clock), stream(static_cast<cudaStream_t>(stream)), error(error) {}

    clustess_status launch_frame(const frame &work) {
        nvtxRangePushA("clustess");
        dice(work);
        if (work.counts)
            fill(work);
        enter(STAGE_COUNT);
        nvtxRangePop();
        return status;
    }

  private:
    // A small scene gets a small grid: idle blocks cost a microsecond or two in every launch.
    template <class... Arguments>
    void launch(ct_launch kernel, uint64_t useful_threads, Arguments... arguments) {
        const uint64_t useful_blocks =
            useful_threads / kernel.kernel.block_threads + RUNGS_PER_ROUND;
        kernel.blocks = static_cast<uint32_t>(std::min<uint64_t>(kernel.blocks, useful_blocks));
        if (status == CLUSTESS_OK)
            status = run(kernel, stream, error, arguments...);
    }

    static uint64_t warps_for(uint64_t items) {
        return items * WARP;
    }

    void record(void *event) {
        // Only an external event can be read after a captured frame has run.
        cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
        cudaStreamIsCapturing(stream, &capture);
        const uint32_t flags =
            capture == cudaStreamCaptureStatusActive ? cudaEventRecordExternal : 0;
        status = checked(cudaEventRecordWithFlags(static_cast<cudaEvent_t>(event), stream, flags),
                         "record a timer", error);
    }

    // STAGE_COUNT only leaves the last stage.
    void enter(uint32_t stage) {
        if (stage != CLUSTESS_STAGE_RATES)
            nvtxRangePop();
        if (stage != STAGE_COUNT)
            nvtxRangePushA(clustess_stage_name(stage));
        if (clock && status == CLUSTESS_OK)
            record(clock->events[stage]);
    }

    void dice(const frame &work) {
        enter(CLUSTESS_STAGE_RATES);
        launch(cuda.begin, work.demand_count / 4, work);
        const uint64_t patches = uint64_t{work.instance_group_count} * GROUP_PATCHES;
        launch(cuda.measure, patches, work);
        launch(cuda.measure_uniform, patches, work);
        enter(CLUSTESS_STAGE_BUDGET);
        for (uint32_t round = 0; round < (work.counts ? SEARCH_ROUNDS : 1); round++)
            launch(cuda.count, warps_for(work.group_count) * (round ? RUNGS_PER_ROUND : 2), work,
                   round);
    }

    void fill_and_stitch(const frame &work) {
        const fill_list list = list_fills(&work);
        const fill_order *next = list.items;
        for (uint32_t stage = CLUSTESS_STAGE_FILL_REGULAR; stage <= CLUSTESS_STAGE_STITCH;
             stage++) {
            if (!work.is_previous_pose)
                enter(stage);
            for (; next < list.items + list.count && next->stage == stage; next++)
                launch(cuda.fills[next->kind], warps_for(work.limits.tiles), work,
                       Fill{*next, fills++});
        }
        if (work.needs_stitch)
            launch(cuda.stitch, warps_for(work.limits.tiles), work, fills++);
        if (stitches_normals(&work))
            launch(cuda.stitch, warps_for(work.limits.tiles), normals_as_vertices(&work), fills++);
    }

    void fill(const frame &work) {
        enter(CLUSTESS_STAGE_TILING);
        launch(cuda.allocate, warps_for(work.group_count), work);
        launch(cuda.scan, 1, work);
        launch(cuda.emit, warps_for(work.group_count), work);
        enter(CLUSTESS_STAGE_RECORDS);
        launch(cuda.records, work.limits.tiles, work);
        fill_and_stitch(work);
        enter(CLUSTESS_STAGE_MOTION);
        if (work.previous_vertices)
            fill_and_stitch(previous_pose(&work));
        enter(CLUSTESS_STAGE_FINISH);
        if (work.indices)
            launch(cuda.indices, warps_for(work.limits.clusters), work);
        launch(cuda.deactivate, work.limits.tiles, work);
    }

    const ct_cuda_state &cuda;
    stage_clock *clock;
    cudaStream_t stream;
    clustess_error *error;
    clustess_status status = CLUSTESS_OK;
    uint32_t fills = 0;
};

} // namespace

clustess_status run_frame(clustess_context *context, const frame *work, stage_clock *clock,
                          void *stream, clustess_error *error) {
    const DeviceScope scope(state_of(context).device);
    return FrameLauncher(state_of(context), clock, stream, error).launch_frame(*work);
}

} // namespace clustess
