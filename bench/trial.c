#include "trial.h"

#include "timer.h"
#include "workloads.h"

#include <stdlib.h>

clustess_error failure;

void require(bool holds) {
    if (!holds) {
        (void)fprintf(stderr, "clustess-bench: %s\n", failure.message);
        exit(EXIT_FAILURE);
    }
}

void require_ok(clustess_status status) {
    require(status == CLUSTESS_OK);
}

host_cage posed_cage(const subject *what, uint32_t object, bool is_previous) {
    const host_cage *rest = &what->cages.items[object % what->cages.count];
    const uint32_t columns = (uint32_t)ceil(sqrt(what->object_count)), row = object / columns;
    host_cage posed = *rest;
    posed.points.items = allocate_zeroed(rest->points.count, sizeof(point));
    for (size_t i = 0; i < rest->points.count; i++) {
        const point at = rest->points.items[i];
        const float sway = is_previous ? 0.03f * sinf(6 * at.y + (float)object) : 0;
        posed.points.items[i] =
            point_sum(at, 1, (point){(float)(object % columns) + sway, 0, (float)row});
    }
    return posed;
}

static void displace_by_waves(const trial *self) {
    const uint32_t side = self->what->map == MAP_SMALL ? 2048 : 4096,
                   channels = self->what->map == MAP_VECTORS ? 3 : 1;
    uint16_t *texels = allocate_zeroed((size_t)side * side * channels, sizeof *texels);
    const double turn = 2 * acos(-1);
#pragma omp parallel for
    for (size_t i = 0; i < (size_t)side * side * channels; i++) {
        const size_t x = i / channels % side + 16 * (i % channels), y = i / channels / side;
        texels[i] = (uint16_t)lrint(32768 + 30000 * sin(turn * (double)x / 64) *
                                                cos(turn * (double)y / 128));
    }
    const clustess_image image = {sizeof image,           texels,   0, side, side,
                                  CLUSTESS_TEXEL_UNORM16, channels, 0, 0};
    clustess_displacement displacement = clustess_displacement_defaults();
    displacement.scale = self->what->amplitude;
    if (self->what->map == MAP_VECTORS)
        displacement.kind = CLUSTESS_DISPLACE_TANGENT_SPACE;
    require_ok(clustess_map_create(self->context, &image, 1, &displacement.map, &failure));
    require_ok(clustess_scene_set_displacement(self->scene, 0, &displacement, &failure));
    clustess_map_destroy(displacement.map);
    free(texels);
}

static clustess_mesh *build_mesh(trial *self, const host_cage *cage) {
    clustess_cage topology = describe_cage(cage);
    if (self->what->map == MAP_NONE && !(self->what->outputs & CLUSTESS_BUDGET_UVS))
        topology.uv_set_count = 0;
    clustess_mesh *mesh = NULL;
    const double start = now_ms();
    require_ok(clustess_mesh_create(self->context, &topology, &mesh, &failure));
    self->build_ms += now_ms() - start;
    clustess_mesh_info info = clustess_mesh_info_defaults();
    require_ok(clustess_mesh_get_info(mesh, &info, &failure));
    self->resident_bytes += info.table_bytes;
    return mesh;
}

static const float *upload_points(trial *self, uint32_t object, bool is_previous) {
    const host_cage cage = posed_cage(self->what, object, is_previous);
    const size_t bytes = cage.points.count * sizeof(point);
    void *points = NULL;
    require_ok(clustess_buffer_create(self->context, bytes, &points, &failure));
    require_ok(
        clustess_buffer_upload(self->context, points, cage.points.items, bytes, NULL, &failure));
    APPEND(self->points, points);
    free(cage.points.items);
    return points;
}

static void add_objects(trial *self) {
    const subject *what = self->what;
    LIST(clustess_mesh *) meshes = {0};
    for (size_t i = 0; i < what->cages.count; i++)
        APPEND(meshes, build_mesh(self, &what->cages.items[i]));
    for (uint32_t object = 0; meshes.count && object < what->object_count; object++) {
        clustess_tessellation tessellation = clustess_tessellation_defaults();
        tessellation.mesh = meshes.items[object % meshes.count];
        tessellation.points = upload_points(self, object, false);
        if (what->outputs & CLUSTESS_BUDGET_PREVIOUS_VERTICES)
            tessellation.previous_points = upload_points(self, object, true);
        clustess_instance instance = clustess_instance_defaults();
        require_ok(clustess_scene_add_tessellation(self->scene, &tessellation,
                                                   &instance.tessellation, &failure));
        require_ok(clustess_scene_add_instance(self->scene, &instance, NULL, &failure));
    }
    for (size_t i = 0; i < meshes.count; i++)
        clustess_mesh_destroy(meshes.items[i]);
    free(meshes.items);
}

static bounds bounds_of_subject(const subject *what) {
    bounds all = {0};
    for (uint32_t object = 0; object < what->object_count; object++) {
        const host_cage cage = posed_cage(what, object, false);
        const bounds more = cage_bounds(&cage);
        all = object ? bounds_of((point[]){all.low, all.high, more.low, more.high}, 4) : more;
        free(cage.points.items);
    }
    return all;
}

static void settle_dicing(const trial *self) {
    subject *what = self->what;
    what->dicing = clustess_dicing_defaults();
    what->dicing.rate = what->rate;
    what->dicing.flags = what->is_nested ? CLUSTESS_DICING_NESTED : 0;
    if (what->rate)
        return;
    what->view = clustess_view_defaults();
    what->view.width *= what->is_culled ? 2 : 1;
    what->view.height *= what->is_culled ? 2 : 1;
    what->dicing.visibility = what->is_culled ? what->dicing.visibility : 0;
    clustess_budget budget = clustess_budget_defaults();
    budget.flags = what->outputs; /* nested rates also serve the previous points */
    require_ok(clustess_scene_set_budget(self->scene, &budget, &failure));
    require_ok(clustess_scene_commit(self->scene, NULL, &failure));
    what->camera = what->is_walked_on ? walker() : camera_above(bounds_of_subject(what));
    require_ok(
        tune_adaptive_dicing(self->scene, &what->camera, &what->view, &what->dicing, &failure));
}

static void fit_budget(trial *self) {
    clustess_budget budget = clustess_budget_defaults();
    budget.flags = self->what->outputs;
    require_ok(clustess_scene_set_dicing(self->scene, &self->what->dicing, NULL, &failure));
    require_ok(clustess_scene_commit(self->scene, NULL, &failure));
    clustess_amounts demand;
    require_ok(clustess_scene_measure(self->scene, &demand, NULL, &failure));
    budget.limits.triangles = demand.triangles * 4 / 3; /* a renderer leaves room */
    require_ok(clustess_scene_set_budget(self->scene, &budget, &failure));
    const double start = now_ms();
    require_ok(clustess_scene_commit(self->scene, NULL, &failure));
    self->build_ms += now_ms() - start;
    require_ok(clustess_output_create(self->scene, &self->output, &failure));
    clustess_scene_info info = clustess_scene_info_defaults();
    require_ok(clustess_scene_get_info(self->scene, &info, &failure));
    self->resident_bytes += info.scratch_bytes;
}

trial start_trial(subject *what, clustess_backend backend, uint32_t threads) {
    trial self = {.what = what, .output = clustess_output_defaults()};
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend;
    options.thread_count = threads;
    require_ok(clustess_context_create(&options, &self.context, &failure));
    require_ok(clustess_scene_create(self.context, &self.scene, &failure));
    add_objects(&self);
    if (what->map != MAP_NONE)
        displace_by_waves(&self);
    if (!what->dicing.struct_size)
        settle_dicing(&self);
    fit_budget(&self);
    return self;
}

void end_trial(trial *self) {
    clustess_output_destroy(self->context, &self->output);
    clustess_scene_destroy(self->scene);
    for (size_t i = 0; i < self->points.count; i++)
        clustess_buffer_destroy(self->context, self->points.items[i]);
    free(self->points.items);
    clustess_context_destroy(self->context);
}

void release_subject(subject *what) {
    for (size_t i = 0; i < what->cages.count; i++)
        release_cage(&what->cages.items[i]);
    free(what->cages.items);
}

static void fly(trial *self, void *stream) {
    clustess_camera camera = self->what->camera;
    const float distance = powf(0.995f, -(float)self->frames_to_fly);
    self->frames_to_fly -= self->frames_to_fly > 0;
    for (int i = 0; i < 3; i++)
        camera.eye[i] += (distance - 1) * (camera.eye[i] - camera.target[i]);
    clustess_view view = self->what->view;
    clustess_dicing dicing = self->what->dicing;
    dicing.views = &view;
    require_ok(clustess_view_look_at(&view, &camera, &failure));
    require_ok(clustess_scene_set_dicing(self->scene, &dicing, stream, &failure));
}

void run_frame(trial *self, void *stream) {
    if (self->what->is_flown)
        fly(self, stream);
    require_ok(clustess_scene_tessellate(self->scene, &self->output, stream, &failure));
}
