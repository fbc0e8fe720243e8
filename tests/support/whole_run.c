#include "whole_run.h"

#include <stdlib.h>

enum {
    DEPTH_SIDE = 8
};

typedef struct run_objects {
    clustess_context *context;
    clustess_scene *scene;
    clustess_tessellation tessellation;
    clustess_displacement displacement;
    clustess_depth_pyramid *pyramid;
    void *points, *depths;
    clustess_output output;
} run_objects;

static bool was_refused(whole_run *self, clustess_status status, clustess_status *last) {
    *last = status;
    const bool is_refusal =
        status == CLUSTESS_OUT_OF_MEMORY && strstr(self->error.message, "out of memory");
    self->refusals += is_refusal;
    return is_refusal;
}

/* These expect `self` and `last`. */
#define SUCCEEDS(call)                                                                             \
    (was_refused(self, call, &last) ? (call) == CLUSTESS_OK : last == CLUSTESS_OK)

static bool make_objects(whole_run *self, run_objects *made) {
    clustess_status last = CLUSTESS_OK;
    clustess_error *error = &self->error;
    const clustess_cage cage = describe_cage(self->cage);
    const size_t bytes = self->cage->points.count * sizeof(point);
    const uint8_t texels[] = {0, 90, 200, 40};
    const float depths[DEPTH_SIDE * DEPTH_SIDE] = {0};
    const clustess_image image = {sizeof image, texels, 0, 2, 2, CLUSTESS_TEXEL_UNORM8, 1, 0, 0};
    return SUCCEEDS(clustess_context_create(&self->options, &made->context, error)) &&
           SUCCEEDS(clustess_mesh_create(made->context, &cage, &made->tessellation.mesh, error)) &&
           SUCCEEDS(
               clustess_map_create(made->context, &image, 1, &made->displacement.map, error)) &&
           SUCCEEDS(clustess_depth_pyramid_create(made->context, DEPTH_SIDE, DEPTH_SIDE,
                                                  &made->pyramid, error)) &&
           SUCCEEDS(clustess_buffer_create(made->context, bytes, &made->points, error)) &&
           SUCCEEDS(clustess_buffer_create(made->context, sizeof depths, &made->depths, error)) &&
           SUCCEEDS(clustess_buffer_upload(made->context, made->points, cage.rest_points, bytes,
                                           self->stream, error)) &&
           SUCCEEDS(clustess_buffer_upload(made->context, made->depths, depths, sizeof depths,
                                           self->stream, error)) &&
           SUCCEEDS(clustess_scene_create(made->context, &made->scene, error));
}

/* The second commit has to grow the scene's memory. */
static bool fill_scene(whole_run *self, run_objects *made) {
    clustess_status last = CLUSTESS_OK;
    clustess_error *error = &self->error;
    clustess_scene *scene = made->scene;
    clustess_instance instance = clustess_instance_defaults();
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 1000 * (uint64_t)self->frames;
    budget.flags = CLUSTESS_BUDGET_INDICES | CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS |
                   CLUSTESS_BUDGET_PREVIOUS_VERTICES | (self->is_kept ? CLUSTESS_BUDGET_KEPT : 0u);
    made->tessellation.points = made->points;
    bool ok = SUCCEEDS(clustess_scene_set_budget(scene, &budget, error)) &&
              SUCCEEDS(clustess_scene_set_timing(scene, true, error));
    for (int i = 0; ok && i < 2; i++)
        ok = SUCCEEDS(clustess_scene_add_tessellation(scene, &made->tessellation,
                                                      &instance.tessellation, error)) &&
             SUCCEEDS(clustess_scene_add_instance(scene, &instance, NULL, error)) &&
             SUCCEEDS(
                 clustess_scene_set_displacement(scene, (uint32_t)i, &made->displacement, error)) &&
             SUCCEEDS(clustess_scene_commit(scene, self->stream, error));
    return ok && SUCCEEDS(clustess_output_create(scene, &made->output, error));
}

static bool run_one_frame(whole_run *self, const run_objects *made, uint32_t number) {
    clustess_error *error = &self->error;
    clustess_camera camera = clustess_camera_defaults();
    camera.eye[2] = 4 + (float)number;
    clustess_view view = clustess_view_defaults();
    view.reversed_z = true;
    view.occluders = made->pyramid;
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.mode = CLUSTESS_RATE_SCREEN;
    dicing.views = &view;
    dicing.view_count = 1;
    dicing.flags = CLUSTESS_DICING_DETERMINISTIC | (self->is_kept ? CLUSTESS_DICING_NESTED : 0u);
    clustess_counts counts = {0};
    uint32_t *words = allocate_zeroed(made->output.vertices.bytes, 1);
    const bool failed =
        clustess_view_look_at(&view, &camera, error) ||
        clustess_depth_pyramid_build(made->pyramid, made->depths, DEPTH_SIDE * sizeof(float), &view,
                                     self->stream, error) ||
        clustess_scene_set_dicing(made->scene, &dicing, self->stream, error) ||
        clustess_scene_tessellate(made->scene, &made->output, self->stream, error) ||
        clustess_buffer_download(made->context, &counts, made->output.counts.data, sizeof counts,
                                 self->stream, error) ||
        clustess_buffer_download(made->context, words, made->output.vertices.data,
                                 counts.used.vertices * sizeof(point), self->stream, error);
    for (size_t i = 0; i < 3 * counts.used.vertices; i++)
        self->digest = self->digest * 1000003 + words[i];
    free(words);
    return !failed;
}

bool run_whole(whole_run *self) {
    run_objects made = {.tessellation = clustess_tessellation_defaults(),
                        .displacement = clustess_displacement_defaults(),
                        .output = clustess_output_defaults()};
    self->digest = self->refusals = 0;
    bool ok = make_objects(self, &made) && fill_scene(self, &made);
    for (uint32_t frame = 0; ok && frame < self->frames; frame++)
        ok = run_one_frame(self, &made, frame);
    clustess_output_destroy(made.context, &made.output);
    clustess_scene_destroy(made.scene);
    clustess_buffer_destroy(made.context, made.points);
    clustess_buffer_destroy(made.context, made.depths);
    clustess_depth_pyramid_destroy(made.pyramid);
    clustess_map_destroy(made.displacement.map);
    clustess_mesh_destroy(made.tessellation.mesh);
    clustess_context_destroy(made.context);
    return ok;
}
