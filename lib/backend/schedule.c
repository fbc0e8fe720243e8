#include "schedule.h"

#define RUN(to, name, ...) (to)->device->passes->name(to, __VA_ARGS__)

static dicing_inputs dicing_inputs_of(const frame_memory *frame) {
    return (dicing_inputs){frame->input.scene, frame->input.settings, frame->scratch.demands,
                           frame->input.min_rate, cells_of(frame)};
}

static job_record *queue_of(const frame_memory *frame, int queue) {
    return frame->input.is_nested || frame->input.queues_of_patches >> queue & 1
               ? frame->scratch.queues[queue]
               : NULL;
}

static job_list jobs_of(const frame_memory *frame) {
    const frame_state *state = frame->scratch.state;
    job_list jobs = {.grids = frame->scratch.grids,
                     .counts = state->counters.job_counts,
                     .used = frame->output.changes ? &state->keeping.queued : &state->search.used,
                     .cells = frame->input.is_nested ? frame->scratch.placed_cells : NULL,
                     .first_cell_grid = frame->scratch.first_cell_grid,
                     .most_tiles = (uint32_t)frame->input.limits.tiles};
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        jobs.queues[queue] = queue_of(frame, queue);
    return jobs;
}

static void make_rings(submission *to, const frame_memory *frame, const tessellation_record *pose,
                       uint32_t stages) {
    const frame_input *input = &frame->input;
    const bool has_tangents = frame->output.normals || frame->output.faces || input->uv_sets ||
                              input->scene.displacement_count || input->is_nested;
    for (uint32_t stage = 0; stage < stages; stage++) {
        const rings_pass pass = {pose,
                                 input->first_ring_items[stage],
                                 input->settings,
                                 input->scene.tessellation_count,
                                 input->ring_items[stage],
                                 stage,
                                 has_tangents};
        if (pass.item_count)
            RUN(to, make_rings, &pass);
    }
}

static void find_rates(submission *to, const frame_memory *frame) {
    const frame_scratch *scratch = &frame->scratch;
    const rates_pass rates = rates_pass_of(frame);
    const begin_pass begin = {
        .scene = frame->input.scene,
        .previous_tessellations = rates.previous_tessellations,
        .settings = frame->input.settings,
        .cleared_words =
            (uint32_t)(scratch->active_groups - scratch->demands) + frame->input.scene.group_count,
        .cleared_cell_words = frame->input.is_nested ? scratch->cell_words : 0,
        .search = &scratch->state->search,
        .counters = &scratch->state->counters,
        .demands = scratch->demands,
        .cell_words = (uint32_t *)scratch->cells.group_sizes,
        .tessellation_offsets = scratch->tessellation_offsets,
        .group_bounds = scratch->group_bounds};
    RUN(to, enter_stage, CLUSTESS_STAGE_RATES);
    RUN(to, begin, &begin);
    make_rings(to, frame, frame->input.scene.tessellations, RING_STAGES);
    /* Not later, since fills do not wait for the pass just before them. */
    if (frame->output.previous_vertices || rates.previous_tessellations)
        make_rings(to, frame, frame->input.previous_tessellations,
                   rates.previous_tessellations ? RING_STAGES : RINGS_TO_PROBES);
    RUN(to, find_rates, &rates);
    if (frame->input.is_nested)
        RUN(to, grow_cells, &rates);
}

static void search_budget(submission *to, const frame_memory *frame, uint32_t rounds) {
    count_pass count = {.inputs = dicing_inputs_of(frame),
                        .topologies = frame->input.topologies,
                        .minimum = frame->input.minimum,
                        .limits = frame->input.limits,
                        .search = &frame->scratch.state->search,
                        .counted_sizes = frame->scratch.counted_sizes};
    RUN(to, enter_stage, CLUSTESS_STAGE_BUDGET);
    for (; count.round < rounds; count.round++) {
        if (frame->input.is_nested)
            RUN(to, count_cells, &count);
        RUN(to, count, &count);
    }
}

static emit_pass emit_pass_of(const frame_memory *frame) {
    const frame_scratch *scratch = &frame->scratch;
    emit_pass emit = {.inputs = dicing_inputs_of(frame),
                      .search = &scratch->state->search,
                      .group_offsets = scratch->group_offsets,
                      .tessellation_offsets = scratch->tessellation_offsets,
                      .writes_uvs = frame->input.uv_sets != 0,
                      .grids = scratch->grids,
                      .placed_cells = scratch->placed_cells,
                      .first_cell_grid = scratch->first_cell_grid,
                      .counters = &scratch->state->counters};
    memcpy(emit.queues, scratch->queues, sizeof emit.queues);
    return emit;
}

static cluster_marks marks_of(const frame_memory *frame) {
    const keep_scratch *keeping = &frame->scratch.keeping;
    return (cluster_marks){keeping->mark_words, keeping->row_words, frame->output.clusters,
                           frame->output.changes};
}

/* Runs these steps, if the frame is kept. */
static void keep(submission *to, const frame_memory *frame, keep_step first, keep_step last) {
    const frame_scratch *scratch = &frame->scratch;
    const frame_output *output = &frame->output;
    if (!output->changes)
        return;
    keep_pass pass = {.layout = emit_pass_of(frame),
                      .active_groups = scratch->active_groups,
                      .topologies = frame->input.topologies,
                      .limits = frame->input.limits,
                      .output_signature = output->signature,
                      .scene_number = frame->input.scene_number,
                      .previous_tessellations = rates_pass_of(frame).previous_tessellations,
                      .counts = output->counts,
                      .history = scratch->history,
                      .scratch = scratch->keeping,
                      .counters = &scratch->state->keeping,
                      .may_hold = &scratch->state->may_hold,
                      .demands = scratch->demands,
                      .marks = marks_of(frame),
                      .ranges = output->ranges,
                      .tessellation_changes = output->tessellation_changes,
                      .cluster_ids = output->cluster_ids,
                      .changed_clusters = output->changed_clusters,
                      .gone_clusters = output->gone_clusters};
    for (pass.step = first; pass.step <= last; pass.step++)
        RUN(to, keep, &pass);
}

static void tile_patches(submission *to, const frame_memory *frame) {
    const frame_scratch *scratch = &frame->scratch;
    const emit_pass emit = emit_pass_of(frame);
    const allocate_pass allocate = {.inputs = emit.inputs,
                                    .search = emit.search,
                                    .counted_sizes = scratch->counted_sizes,
                                    .needs_order = frame->input.needs_order,
                                    .group_offsets = scratch->group_offsets,
                                    .tessellation_offsets = scratch->tessellation_offsets,
                                    .ranges = frame->output.changes ? scratch->keeping.wanted_ranges
                                                                    : frame->output.ranges,
                                    .instance_ids = frame->output.instance_ids};
    RUN(to, enter_stage, CLUSTESS_STAGE_TILING);
    if (frame->input.is_nested)
        RUN(to, size_cells, &emit);
    RUN(to, allocate, &allocate);
    RUN(to, emit, &emit);
    if (frame->input.is_nested)
        RUN(to, emit_cells, &emit);
    keep(to, frame, KEEP_OPEN, KEEP_PLACE);
}

static void write_records(submission *to, const frame_memory *frame) {
    const frame_state *state = frame->scratch.state;
    const records_pass records = {.tessellations = frame->input.scene.tessellations,
                                  .jobs = jobs_of(frame),
                                  .topologies = frame->input.topologies,
                                  .search = &state->search,
                                  .used = frame->output.changes ? &state->keeping.used
                                                                : &state->search.used,
                                  .counters = &state->counters,
                                  .clusters = frame->output.clusters,
                                  .tiles = frame->output.tiles,
                                  .counts = frame->output.counts};
    RUN(to, enter_stage, CLUSTESS_STAGE_RECORDS);
    RUN(to, write_records, &records);
}

/* What all fills of one pose share. Each fill and stitch takes the next of the counters. */
static fill_pass pose_of(const frame_memory *frame, vec3 *vertices, uint32_t *counters) {
    return (fill_pass){.scene = frame->input.scene,
                       .jobs = jobs_of(frame),
                       .settings = frame->input.settings,
                       .demands = frame->scratch.demands,
                       .vertices = vertices,
                       .may_be_inactive = &frame->scratch.state->counters.may_be_inactive,
                       .taken_batches = counters};
}

static void fill(submission *to, fill_pass *pose, uint32_t kind, uint32_t queue) {
    if (!pose->jobs.queues[queue])
        return;
    pose->kind = kind;
    pose->queue = queue;
    RUN(to, fill, pose);
    pose->taken_batches++;
}

/* Without a counter, it is for vertices that the renderer has moved. */
static void stitch(submission *to, const frame_memory *frame, vec3 *vertices, bool is_for_normals,
                   uint32_t *counter) {
    const stitch_pass pass = {.tessellations = frame->input.scene.tessellations,
                              .jobs = jobs_of(frame),
                              .is_for_normals = is_for_normals,
                              .is_moved = !counter,
                              .tessellations_with_cells = cells_of(frame).tessellations,
                              .placed_cells = &frame->scratch.state->counters.placed_cells,
                              .vertices = vertices,
                              .marks = counter ? marks_of(frame) : (cluster_marks){0},
                              .taken_batches = counter};
    RUN(to, stitch, &pass);
    if (frame->input.is_nested)
        RUN(to, stitch_cells, &pass);
}

/* The previous pose is timed as one stage, and a time step not at all. */
static void enter_fill_stage(submission *to, const frame_memory *frame, const fill_pass *pose,
                             uint32_t stage) {
    if (pose->scene.tessellations == frame->input.scene.tessellations)
        RUN(to, enter_stage, stage);
}

/* A `shape` is FOR_PLANS, FOR_TRIANGLES, both or neither. Undisplaced quads keep their quick fills,
 * and so their positions, when a frame has attributes: the last fills add only those. */
static void fill_pose(submission *to, const frame_memory *frame, fill_pass *pose) {
    const uint32_t first_order = FILL_EVALUATED + FOR_EACH_ORDER,
                   displacing = first_order + (pose->normals ? FOR_EACH_ORDER : 0);
    const bool has_attributes = pose->normals || pose->faces || pose->uv_sets;
    pose->has_positions = true;
    enter_fill_stage(to, frame, pose, CLUSTESS_STAGE_FILL_REGULAR);
    for (uint32_t queue = QUEUE_PLAIN; queue < QUEUE_COARSE; queue++)
        fill(to, pose, FILL_PLAIN + queue % 2, queue);
    fill(to, pose, FILL_PLAIN, QUEUE_PLAIN_WITH_UNPLANNED_UVS);
    fill(to, pose, FILL_CREASED, QUEUE_CREASED_WITH_UNPLANNED_UVS);

    enter_fill_stage(to, frame, pose, CLUSTESS_STAGE_FILL_IRREGULAR);
    if (!has_attributes)
        fill(to, pose, FILL_UNPLANNED, QUEUE_UNPLANNED);
    for (uint32_t shape = FOR_EACH_ORDER; !has_attributes && shape--;)
        fill(to, pose, FILL_EVALUATED + shape, QUEUE_EVALUATED + shape);
    fill(to, pose, FILL_COARSE, QUEUE_COARSE);
    fill(to, pose, FILL_COARSE, QUEUE_COARSE_WITH_UNPLANNED_UVS);

    enter_fill_stage(to, frame, pose, CLUSTESS_STAGE_FILL_SHADED);
    fill(to, pose, first_order + FOR_PLANS, QUEUE_PLANNED_CELLS);
    fill(to, pose, FILL_GENERAL, QUEUE_DISPLACED_UNPLANNED);
    fill(to, pose, FILL_GENERAL, QUEUE_EVALUATED_WITH_UNPLANNED_UVS);
    if (has_attributes)
        fill(to, pose, FILL_GENERAL, QUEUE_UNPLANNED);
    for (uint32_t shape = FOR_EACH_ORDER; shape--;) {
        fill(to, pose, displacing + shape, QUEUE_DISPLACED + shape);
        if (has_attributes)
            fill(to, pose, first_order + shape, QUEUE_EVALUATED + shape);
    }
    pose->has_positions = false;
    for (uint32_t queue = QUEUE_COARSE_WITH_UNPLANNED_UVS + 1; has_attributes && queue--;)
        fill(to, pose,
             queue > QUEUE_COARSE ? FILL_GENERAL
                                  : first_order + (queue > QUEUE_CREASED ? FOR_PLANS : 0),
             queue);

    enter_fill_stage(to, frame, pose, CLUSTESS_STAGE_STITCH);
    if (frame->input.needs_stitch || frame->input.is_nested)
        stitch(to, frame, pose->vertices, false, pose->taken_batches++);
    if (pose->normals && pose->scene.displacement_count)
        stitch(to, frame, pose->normals, true, pose->taken_batches++);
}

static void fill_both_poses(submission *to, const frame_memory *frame) {
    const frame_output *output = &frame->output;
    fill_pass now = pose_of(frame, output->vertices, frame->scratch.state->counters.taken_batches);
    now.normals = output->normals;
    now.previous_vertices = output->previous_vertices;
    now.faces = output->faces;
    now.uv_sets = frame->input.uv_sets;
    memcpy(now.uvs, output->uvs, sizeof now.uvs);
    fill_pose(to, frame, &now);

    fill_pass previous = pose_of(frame, output->previous_vertices, now.taken_batches);
    previous.scene.tessellations = frame->input.previous_tessellations;
    previous.is_previous_pose = true;
    RUN(to, enter_stage, CLUSTESS_STAGE_MOTION);
    if (previous.vertices)
        fill_pose(to, frame, &previous);
}

static void deactivate(submission *to, const frame_memory *frame, uint32_t *count) {
    const deactivate_pass pass = {.scene = frame->input.scene,
                                  .jobs = jobs_of(frame),
                                  .active_groups = frame->scratch.active_groups,
                                  .may_be_inactive =
                                      &frame->scratch.state->counters.may_be_inactive,
                                  .vertices = frame->output.vertices,
                                  .inactive_triangles = count};
    RUN(to, deactivate, &pass);
}

static void finish(submission *to, const frame_memory *frame) {
    const frame_state *state = frame->scratch.state;
    const indices_pass indices = {.clusters = frame->output.clusters,
                                  .used = &state->search.used,
                                  .changes = frame->output.changes,
                                  .tessellation_changes = frame->output.tessellation_changes,
                                  .most_clusters = (uint32_t)frame->input.limits.clusters,
                                  .triangles = frame->output.triangles};
    RUN(to, enter_stage, CLUSTESS_STAGE_FINISH);
    if (indices.triangles)
        RUN(to, write_indices, &indices);
    deactivate(to, frame, &frame->output.counts->inactive_triangles);
    keep(to, frame, KEEP_LIST, KEEP_LIST);
}

clustess_status ct_run_frame(submission to, const frame_memory *frame) {
    find_rates(&to, frame);
    search_budget(&to, frame, SEARCH_ROUNDS);
    tile_patches(&to, frame);
    write_records(&to, frame);
    fill_both_poses(&to, frame);
    finish(&to, frame);
    RUN(&to, enter_stage, STAGE_COUNT);
    return to.status;
}

clustess_status ct_fill_step(submission to, const frame_memory *frame, uint32_t step) {
    uint32_t *counters = frame->scratch.state->counters.taken_batches;
    fill_pass pose = pose_of(frame, frame->output.vertices, counters);
    pose.scene.tessellations =
        frame->input.step_tessellations + (size_t)step * pose.scene.tessellation_count;
    pose.normals = frame->output.normals;
    make_rings(&to, frame, pose.scene.tessellations, RINGS_TO_PROBES);
    RUN(&to, clear_words, counters, MAX_QUEUE_PASSES);
    fill_pose(&to, frame, &pose);
    deactivate(&to, frame, pose.taken_batches);
    return to.status;
}

clustess_status ct_measure_frame(submission to, const frame_memory *frame) {
    find_rates(&to, frame);
    search_budget(&to, frame, 1);
    RUN(&to, enter_stage, STAGE_COUNT);
    return to.status;
}

clustess_status ct_close_borders(submission to, const frame_memory *frame, bool renews_normals) {
    const frame_output *output = &frame->output;
    stitch(&to, frame, output->vertices, false, NULL);
    if (output->previous_vertices)
        stitch(&to, frame, output->previous_vertices, false, NULL);
    if (renews_normals) {
        const normals_pass normals = {jobs_of(frame), output->vertices, output->normals};
        RUN(&to, renew_normals, &normals);
        stitch(&to, frame, output->normals, true, NULL);
    }
    return to.status;
}

clustess_status ct_build_pyramid(submission to, pyramid_header *pyramid,
                                 const pyramid_header *header, const float *depth,
                                 size_t row_bytes) {
    pyramid_pass pass = {(const char *)depth, row_bytes,      NULL,
                         header->width,       header->height, header->depth_sign};
    for (uint32_t level = 0; level < header->level_count; level++) {
        pass.texels = (float *)(pyramid + 1) + header->level_starts[level];
        RUN(&to, reduce_depth, &pass);
        const uint32_t width = texels_across(header->width, level);
        pass = (pyramid_pass){(const char *)pass.texels,
                              width * sizeof(float),
                              NULL,
                              width,
                              texels_across(header->height, level),
                              1};
    }
    RUN(&to, store_pyramid_header, pyramid, header);
    return to.status;
}

clustess_status ct_update_map(submission to, map_level_pass first_level) {
    do
        RUN(&to, write_map_level, &first_level);
    while (enter_next_level(&first_level));
    return to.status;
}
