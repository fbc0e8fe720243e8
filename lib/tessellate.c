/* The calls that run a frame, or finish one. */
#include "output.h"

clustess_status clustess_scene_tessellate(clustess_scene *scene, const clustess_output *output,
                                          void *stream, clustess_error *error) {
    frame work;
    TRY(ct_frame_with_output(scene, output, &work, error));
    TRY(scene->context->backend->run_frame(scene->context, &work,
                                           scene->is_timing ? &scene->clock : NULL, stream, error));
    scene->has_timed_frame |= scene->is_timing;
    return CLUSTESS_OK;
}

static clustess_status frame_to_close(const clustess_scene *scene, const clustess_output *output,
                                      uint32_t flags, frame *work, clustess_error *error) {
    TRY(ct_frame_with_output(scene, output, work, error));
    if (flags > CLUSTESS_CLOSE_WITH_NEW_NORMALS)
        return INVALID(error, "the closing flags have unknown bits: %#x", flags);
    if (flags && !(scene->budget.flags & CLUSTESS_BUDGET_NORMALS))
        return INVALID(error, "new normals need CLUSTESS_BUDGET_NORMALS");
    return CLUSTESS_OK;
}

clustess_status clustess_scene_close_borders(clustess_scene *scene, const clustess_output *output,
                                             uint32_t flags, void *stream, clustess_error *error) {
    frame work;
    TRY(frame_to_close(scene, output, flags, &work, error));
    return scene->context->backend->close_borders(scene->context, &work, flags, stream, error);
}

clustess_status clustess_scene_move_vertices(clustess_scene *scene, const clustess_output *output,
                                             clustess_vertex_mover *move, void *user,
                                             uint32_t closing_flags, clustess_error *error) {
    frame work;
    TRY(frame_to_close(scene, output, closing_flags, &work, error));
    REQUIRE(move, error);
    if (scene->context->options.backend != CLUSTESS_BACKEND_CPU)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "on CUDA, move the vertices in a kernel and then close the borders");
    ct_move_vertices(scene->context, &work, move, user);
    return scene->context->backend->close_borders(scene->context, &work, closing_flags, NULL,
                                                  error);
}

clustess_status clustess_scene_measure(clustess_scene *scene, clustess_amounts *demand,
                                       void *stream, clustess_error *error) {
    TRY(require_commit(scene, error));
    REQUIRE(demand, error);
    frame work = scene->committed;
    work.state = &scene->fixtures->measuring_state;
    TRY(scene->context->backend->run_frame(scene->context, &work, NULL, stream, error));
    TRY(clustess_buffer_download(scene->context, demand, &work.state->search.demand, sizeof *demand,
                                 stream, error));
    /* Higher rates can pack into fewer clusters than the minimum rate does. */
    if (demand->clusters < work.minimum.clusters)
        demand->clusters = work.minimum.clusters;
    if (demand->bytes < work.minimum.bytes)
        demand->bytes = work.minimum.bytes;
    return CLUSTESS_OK;
}
