// Launches the kernels of each pass.
#include "kernels.cuh"
#include "runtime.cuh"

#include <algorithm>
#include <nvtx3/nvToolsExt.h>

namespace clustess {
namespace {

constexpr uint64_t ALL_THREADS = UINT32_MAX;

// A small scene gets a small grid: idle blocks cost a microsecond or two in every launch.
template <class... Arguments>
void launch(submission *to, const ct_launch &planned, uint64_t useful_threads,
            Arguments... arguments) {
    if (to->status != CLUSTESS_OK)
        return;
    const auto scope = enter_context(to->device);
    const uint32_t threads = planned.kernel.block_threads;
    const auto blocks = static_cast<uint32_t>(
        std::min<uint64_t>(planned.blocks, useful_threads / threads + RUNGS_PER_ROUND));
    void *addresses[] = {&arguments...};
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {
        blocks, threads, 0, static_cast<cudaStream_t>(to->stream), &early, planned.may_start_early};
    to->status = checked(cudaLaunchKernelExC(&config, planned.kernel.function, addresses),
                         "launch a kernel", to->error);
}

const ct_cuda_state &kernels(const submission *to) {
    return state_of(to->device);
}

uint64_t warps_for(uint64_t items) {
    return items * WARP;
}

void enter_stage(submission *to, uint32_t stage) {
    if (stage == CLUSTESS_STAGE_RATES)
        nvtxRangePushA("clustess");
    else
        nvtxRangePop();
    if (stage == STAGE_COUNT)
        nvtxRangePop();
    else
        nvtxRangePushA(name_of_stage(stage));
    if (!to->clock || to->status != CLUSTESS_OK)
        return;
    const auto scope = enter_context(to->device);
    // Only an external event can be read after a captured frame has run.
    to->status =
        checked(cudaEventRecordWithFlags(static_cast<cudaEvent_t>(to->clock->events[stage]),
                                         static_cast<cudaStream_t>(to->stream),
                                         is_capturing(to->stream) ? cudaEventRecordExternal : 0),
                "record a timer", to->error);
}

void run_begin(submission *to, const begin_pass *pass) {
    launch(to, kernels(to).begin, pass->cleared_words / 4, *pass);
}

void run_rings(submission *to, const rings_pass *pass) {
    if (pass->stage == RINGS_TO_PROBES)
        launch(to, kernels(to).probe_rings, uint64_t{pass->item_count} * PROBE_COUNT, *pass);
    else
        launch(to, kernels(to).subdivide_fans, uint64_t{pass->item_count} * LANES_PER_FAN, *pass);
}

void run_rates(submission *to, const rates_pass *pass) {
    const uint64_t patches = uint64_t{pass->instances.group_count} * GROUP_PATCHES;
    launch(to, kernels(to).measure, patches, *pass);
    launch(to, kernels(to).measure_uniform, patches, *pass);
}

void run_count(submission *to, const count_pass *pass) {
    launch(to, kernels(to).count,
           warps_for(pass->inputs.scene.group_count) * (pass->round ? RUNGS_PER_ROUND : 2), *pass);
}

void run_allocate(submission *to, const allocate_pass *pass) {
    launch(to, kernels(to).allocate, warps_for(pass->inputs.scene.group_count), *pass);
    launch(to, kernels(to).scan, ALL_THREADS, *pass);
}

void run_emit(submission *to, const emit_pass *pass) {
    launch(to, kernels(to).emit, warps_for(pass->inputs.scene.group_count), *pass);
}

void run_records(submission *to, const records_pass *pass) {
    launch(to, kernels(to).records, pass->jobs.most_tiles, *pass);
}

void run_fill(submission *to, const fill_pass *pass) {
    launch(to, kernels(to).fills[pass->kind], warps_for(pass->jobs.most_tiles), *pass);
}

void run_stitch(submission *to, const stitch_pass *pass) {
    launch(to,
           pass->is_moved || pass->marks.words ? kernels(to).general_stitch : kernels(to).stitch,
           warps_for(pass->jobs.most_tiles), *pass);
}

void run_normals(submission *to, const normals_pass *pass) {
    launch(to, kernels(to).renew_normals, warps_for(pass->jobs.most_tiles), *pass);
}

void run_indices(submission *to, const indices_pass *pass) {
    launch(to, kernels(to).indices, warps_for(pass->most_clusters), *pass);
}

void run_deactivate(submission *to, const deactivate_pass *pass) {
    launch(to, kernels(to).deactivate, pass->jobs.most_tiles, *pass);
}

void run_grow_cells(submission *to, const rates_pass *pass) {
    launch(to, kernels(to).grow_cells, ALL_THREADS, *pass);
}

void run_count_cells(submission *to, const count_pass *pass) {
    launch(to, kernels(to).count_cells, ALL_THREADS, *pass);
}

void run_size_cells(submission *to, const emit_pass *pass) {
    launch(to, kernels(to).size_cells, ALL_THREADS, *pass);
}

void run_emit_cells(submission *to, const emit_pass *pass) {
    launch(to, kernels(to).emit_cells, ALL_THREADS, *pass);
}

void run_stitch_cells(submission *to, const stitch_pass *pass) {
    launch(to, kernels(to).stitch_cells, ALL_THREADS, *pass);
}

void run_keep(submission *to, const keep_pass *pass) {
    launch(to, kernels(to).keep[pass->step],
           pass->step == KEEP_DECIDE ? pass->layout.inputs.scene.tessellation_count : ALL_THREADS,
           *pass);
}

void run_mark_moved(submission *to, const mark_pass *pass) {
    launch(to, kernels(to).mark_moved, pass->count, *pass);
}

void run_primvars(submission *to, const primvars_pass *pass) {
    launch(to, kernels(to).primvars, ALL_THREADS, *pass);
}

void clear_words(submission *to, uint32_t *words, uint32_t count) {
    const auto scope = enter_context(to->device);
    if (to->status == CLUSTESS_OK)
        to->status = checked(
            cudaMemsetAsync(words, 0, count * sizeof *words, static_cast<cudaStream_t>(to->stream)),
            "clear counters", to->error);
}

void run_pyramid(submission *to, const pyramid_pass *pass) {
    launch(to, kernels(to).reduce_depth, ALL_THREADS, *pass);
}

void run_map_level(submission *to, const map_level_pass *pass) {
    launch(to, kernels(to).map_level, ALL_THREADS, *pass);
}

void store_pyramid_header(submission *to, pyramid_header *place, const pyramid_header *value) {
    launch(to, kernels(to).store_pyramid_header, ALL_THREADS, place, *value);
}

void store_settings(submission *to, dicing_settings *place, const dicing_settings *value) {
    launch(to, kernels(to).store_settings, ALL_THREADS, place, *value);
}

} // namespace

const pass_calls cuda_passes = {
    enter_stage,    run_begin,      run_rings,        run_rates,      run_count,
    run_allocate,   run_emit,       run_records,      run_fill,       run_stitch,
    run_normals,    run_indices,    run_deactivate,   run_grow_cells, run_count_cells,
    run_size_cells, run_emit_cells, run_stitch_cells, run_keep,       run_mark_moved,
    run_primvars,   clear_words,    run_pyramid,      run_map_level,  store_pyramid_header,
    store_settings};

} // namespace clustess
