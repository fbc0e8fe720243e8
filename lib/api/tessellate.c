/* The calls that run a frame, or finish one. */
#include "backend/schedule.h"
#include "move_vertices.h"
#include "output.h"

clustess_status clustess_scene_tessellate(clustess_scene *scene, const clustess_output *output,
                                          void *stream, clustess_error *error) {
    frame_memory frame;
    TRY(ct_frame_with_output(scene, output, stream, &frame, error));
    if (frame.output.changes && !frame.input.is_nested)
        return INVALID(error, "CLUSTESS_BUDGET_KEPT needs CLUSTESS_DICING_NESTED");
    submission to = submit_to(scene->context, stream, error);
    to.clock = scene->is_timing ? &scene->clock : NULL;
    TRY(ct_run_frame(to, &frame));
    scene->has_timed_frame |= scene->is_timing;
    scene->last_vertex_limit = frame.input.limits.vertices;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_fill_step(clustess_scene *scene, const clustess_output *output,
                                         uint32_t step, void *stream, clustess_error *error) {
    frame_memory frame;
    TRY(ct_frame_with_output(scene, output, stream, &frame, error));
    if (frame.output.changes)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "time steps do not go with CLUSTESS_BUDGET_KEPT");
    if (step >= frame.input.step_count)
        return INVALID(error, "step is %u, but no tessellation has more than %u steps", step,
                       frame.input.step_count);
    if (frame.input.limits.vertices < scene->last_vertex_limit)
        return INVALID(error, "the output has room for %llu vertices, but the frame's had %llu",
                       (unsigned long long)frame.input.limits.vertices,
                       (unsigned long long)scene->last_vertex_limit);
    return ct_fill_step(submit_to(scene->context, stream, error), &frame, step);
}

static clustess_status frame_to_close(const clustess_scene *scene, const clustess_output *output,
                                      uint32_t flags, void *stream, frame_memory *frame,
                                      clustess_error *error) {
    TRY(ct_frame_with_output(scene, output, stream, frame, error));
    /* The dicing may have changed since the last frame. If that had no cells, this finds none. */
    frame->input.is_nested = true;
    if (flags > CLUSTESS_CLOSE_WITH_NEW_NORMALS)
        return INVALID(error, "the closing flags have unknown bits: %#x", flags);
    if (flags && !(scene->committed_flags & CLUSTESS_BUDGET_NORMALS))
        return INVALID(error, "new normals need CLUSTESS_BUDGET_NORMALS");
    return CLUSTESS_OK;
}

clustess_status clustess_scene_close_borders(clustess_scene *scene, const clustess_output *output,
                                             uint32_t flags, void *stream, clustess_error *error) {
    frame_memory frame;
    TRY(frame_to_close(scene, output, flags, stream, &frame, error));
    return ct_close_borders(submit_to(scene->context, stream, error), &frame, flags);
}

clustess_status clustess_scene_move_vertices(clustess_scene *scene, const clustess_output *output,
                                             clustess_vertex_mover *move, void *user,
                                             uint32_t closing_flags, clustess_error *error) {
    frame_memory frame;
    TRY(frame_to_close(scene, output, closing_flags, NULL, &frame, error));
    REQUIRE(move, error);
    if (scene->context->options.backend != CLUSTESS_BACKEND_CPU)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "on CUDA, move the vertices in a kernel and then close the borders");
    ct_move_vertices(scene->context->device.threads, &frame, move, user);
    return ct_close_borders(submit_to(scene->context, NULL, error), &frame, closing_flags);
}

clustess_status clustess_scene_measure(clustess_scene *scene, clustess_amounts *demand,
                                       void *stream, clustess_error *error) {
    TRY(require_no_edits(scene, error));
    REQUIRE(demand, error);
    frame_memory frame = scene->committed;
    frame.scratch.state = &scene->fixtures->measuring_state;
    TRY(ct_measure_frame(submit_to(scene->context, stream, error), &frame));
    TRY(clustess_buffer_download(scene->context, demand, &frame.scratch.state->search.demand,
                                 sizeof *demand, stream, error));
    /* Higher rates can pack into fewer clusters than the minimum rate does. */
    if (demand->clusters < frame.input.minimum.clusters)
        demand->clusters = frame.input.minimum.clusters;
    if (demand->bytes < frame.input.minimum.bytes)
        demand->bytes = frame.input.minimum.bytes;
    return CLUSTESS_OK;
}
