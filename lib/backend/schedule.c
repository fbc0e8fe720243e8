#include "schedule.h"

#define RUN(to, name, ...) (to)->device->passes->name(to, __VA_ARGS__)

static dicing_inputs dicing_inputs_of(const frame_memory *frame) {
    return (dicing_inputs){frame->input.scene, frame->input.settings, frame->scratch.demands,
                           frame->input.min_rate};
}

static job_list jobs_of(const frame_memory *frame) {
    const frame_state *state = frame->scratch.state;
    job_list jobs = {.grids = frame->scratch.grids,
                     .counts = state->counters.job_counts,
                     .used = &state->search.used,
                     .most_tiles = (uint32_t)frame->input.limits.tiles};
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        jobs.queues[queue] = frame->scratch.queues[queue];
    return jobs;
}

static void find_rates(submission *to, const frame_memory *frame) {
    const frame_scratch *scratch = &frame->scratch;
    const begin_pass begin = {.scene = frame->input.scene,
                              .settings = frame->input.settings,
                              .cleared_words =
                                  (uint32_t)(scratch->active_groups - scratch->demands) +
                                  frame->input.scene.group_count,
                              .search = &scratch->state->search,
                              .counters = &scratch->state->counters,
                              .demands = scratch->demands,
                              .tessellation_offsets = scratch->tessellation_offsets,
                              .group_bounds = scratch->group_bounds};
    const rates_pass rates = rates_pass_of(frame);
    RUN(to, enter_stage, CLUSTESS_STAGE_RATES);
    RUN(to, begin, &begin);
    RUN(to, find_rates, &rates);
}

static void search_budget(submission *to, const frame_memory *frame, uint32_t rounds) {
    count_pass count = {.inputs = dicing_inputs_of(frame),
                        .topologies = frame->input.topologies,
                        .minimum = frame->input.minimum,
                        .limits = frame->input.limits,
                        .search = &frame->scratch.state->search,
                        .counted_sizes = frame->scratch.counted_sizes};
    RUN(to, enter_stage, CLUSTESS_STAGE_BUDGET);
    for (; count.round < rounds; count.round++)
        RUN(to, count, &count);
}

static void tile_patches(submission *to, const frame_memory *frame) {
    const frame_scratch *scratch = &frame->scratch;
    const allocate_pass allocate = {.inputs = dicing_inputs_of(frame),
                                    .search = &scratch->state->search,
                                    .counted_sizes = scratch->counted_sizes,
                                    .group_offsets = scratch->group_offsets,
                                    .tessellation_offsets = scratch->tessellation_offsets,
                                    .ranges = frame->output.ranges,
                                    .instance_ids = frame->output.instance_ids};
    emit_pass emit = {.inputs = allocate.inputs,
                      .search = allocate.search,
                      .group_offsets = scratch->group_offsets,
                      .tessellation_offsets = scratch->tessellation_offsets,
                      .writes_uvs = frame->input.uv_sets != 0,
                      .grids = scratch->grids,
                      .counters = &scratch->state->counters};
    memcpy(emit.queues, scratch->queues, sizeof emit.queues);
    RUN(to, enter_stage, CLUSTESS_STAGE_TILING);
    RUN(to, allocate, &allocate);
    RUN(to, emit, &emit);
}

static void write_records(submission *to, const frame_memory *frame) {
    const records_pass records = {.tessellations = frame->input.scene.tessellations,
                                  .jobs = jobs_of(frame),
                                  .topologies = frame->input.topologies,
                                  .search = &frame->scratch.state->search,
                                  .counters = &frame->scratch.state->counters,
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

static void stitch(submission *to, fill_pass *pose, bool is_for_normals) {
    const stitch_pass pass = {.tessellations = pose->scene.tessellations,
                              .jobs = pose->jobs,
                              .is_for_normals = is_for_normals,
                              .vertices = is_for_normals ? pose->normals : pose->vertices,
                              .taken_batches = pose->taken_batches++};
    RUN(to, stitch, &pass);
}

/* The previous pose is timed as one stage. */
static void enter_fill_stage(submission *to, const fill_pass *pose, uint32_t stage) {
    if (!pose->is_previous_pose)
        RUN(to, enter_stage, stage);
}

/* A `shape` is FOR_PLANS, FOR_TRIANGLES, both or neither. Undisplaced quads keep their quick fills,
 * and so their positions, when a frame has attributes: the last fills add only those. */
static void fill_pose(submission *to, fill_pass *pose, bool needs_stitch) {
    const uint32_t first_order = FILL_EVALUATED + FOR_EACH_ORDER,
                   displacing = first_order + (pose->normals ? FOR_EACH_ORDER : 0);
    const bool has_attributes = pose->normals || pose->faces || pose->uv_sets;
    pose->has_positions = true;
    enter_fill_stage(to, pose, CLUSTESS_STAGE_FILL_REGULAR);
    for (uint32_t queue = QUEUE_PLAIN; queue < QUEUE_COARSE; queue++)
        fill(to, pose, FILL_PLAIN + queue % 2, queue);

    enter_fill_stage(to, pose, CLUSTESS_STAGE_FILL_IRREGULAR);
    for (uint32_t shape = FOR_EACH_ORDER; !has_attributes && shape--;)
        fill(to, pose, FILL_EVALUATED + shape, QUEUE_EVALUATED + shape);
    fill(to, pose, FILL_COARSE, QUEUE_COARSE);

    enter_fill_stage(to, pose, CLUSTESS_STAGE_FILL_SHADED);
    fill(to, pose, FILL_WIDE, QUEUE_WIDE_DISPLACED);
    fill(to, pose, FILL_WIDE, QUEUE_WIDE);
    for (uint32_t shape = FOR_EACH_ORDER; shape--;) {
        fill(to, pose, displacing + shape, QUEUE_DISPLACED + shape);
        if (has_attributes)
            fill(to, pose, first_order + shape, QUEUE_EVALUATED + shape);
    }
    pose->has_positions = false;
    for (uint32_t queue = QUEUE_COARSE + 1; has_attributes && queue--;)
        fill(to, pose, first_order + (queue > QUEUE_CREASED ? FOR_PLANS : 0), queue);

    enter_fill_stage(to, pose, CLUSTESS_STAGE_STITCH);
    if (needs_stitch)
        stitch(to, pose, false);
    if (pose->normals && pose->scene.displacement_count)
        stitch(to, pose, true);
}

static void fill_both_poses(submission *to, const frame_memory *frame) {
    const frame_output *output = &frame->output;
    fill_pass now = pose_of(frame, output->vertices, frame->scratch.state->counters.taken_batches);
    now.normals = output->normals;
    now.previous_vertices = output->previous_vertices;
    now.faces = output->faces;
    now.uv_sets = frame->input.uv_sets;
    memcpy(now.uvs, output->uvs, sizeof now.uvs);
    fill_pose(to, &now, frame->input.needs_stitch);

    fill_pass previous = pose_of(frame, output->previous_vertices, now.taken_batches);
    previous.scene.tessellations = frame->input.previous_tessellations;
    previous.is_previous_pose = true;
    RUN(to, enter_stage, CLUSTESS_STAGE_MOTION);
    if (previous.vertices)
        fill_pose(to, &previous, frame->input.needs_stitch);
}

static void finish(submission *to, const frame_memory *frame) {
    const frame_state *state = frame->scratch.state;
    const indices_pass indices = {.clusters = frame->output.clusters,
                                  .used = &state->search.used,
                                  .most_clusters = (uint32_t)frame->input.limits.clusters,
                                  .triangles = frame->output.triangles};
    const deactivate_pass deactivate = {.scene = frame->input.scene,
                                        .jobs = jobs_of(frame),
                                        .active_groups = frame->scratch.active_groups,
                                        .may_be_inactive = &state->counters.may_be_inactive,
                                        .vertices = frame->output.vertices,
                                        .inactive_triangles =
                                            &frame->output.counts->inactive_triangles};
    RUN(to, enter_stage, CLUSTESS_STAGE_FINISH);
    if (indices.triangles)
        RUN(to, write_indices, &indices);
    RUN(to, deactivate, &deactivate);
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

clustess_status ct_measure_frame(submission to, const frame_memory *frame) {
    find_rates(&to, frame);
    search_budget(&to, frame, 1);
    RUN(&to, enter_stage, STAGE_COUNT);
    return to.status;
}

static void stitch_moved(submission *to, const frame_memory *frame, vec3 *vertices,
                         bool is_for_normals) {
    const stitch_pass pass = {.tessellations = frame->input.scene.tessellations,
                              .jobs = jobs_of(frame),
                              .is_for_normals = is_for_normals,
                              .is_moved = true,
                              .vertices = vertices};
    RUN(to, stitch, &pass);
}

clustess_status ct_close_borders(submission to, const frame_memory *frame, bool renews_normals) {
    const frame_output *output = &frame->output;
    stitch_moved(&to, frame, output->vertices, false);
    if (output->previous_vertices)
        stitch_moved(&to, frame, output->previous_vertices, false);
    if (renews_normals) {
        const normals_pass normals = {jobs_of(frame), output->vertices, output->normals};
        RUN(&to, renew_normals, &normals);
        stitch_moved(&to, frame, output->normals, true);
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
