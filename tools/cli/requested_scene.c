#include "requested_scene.h"

#include "io/progress.h"
#include "stopwatch.h"

#include <stdlib.h>

#define SUCCEEDS(call) ((call) == CLUSTESS_OK)

/* Copies lie on a grid in the x-z plane. */
static bool add_copies(const request *wanted, const host_cage *cage, requested_scene *made,
                       clustess_error *error) {
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    tessellation.mesh = made->mesh;
    tessellation.points = made->points;
    tessellation.normals = made->normals;
    made->box = cage_bounds(cage);
    const point size = size_of_bounds(made->box);
    clustess_instance instance = clustess_instance_defaults();
    for (uint32_t i = 0; i < wanted->copies * wanted->copies; i++) {
        const uint32_t column = i % wanted->copies, row = i / wanted->copies;
        instance.object_to_world[3] = 1.1f * size.x * (float)column;
        instance.object_to_world[11] = 1.1f * size.z * (float)row;
        if ((i == 0 || !wanted->shares_tessellation) &&
            !SUCCEEDS(clustess_scene_add_tessellation(made->scene, &tessellation,
                                                      &instance.tessellation, error)))
            return false;
        if (!SUCCEEDS(clustess_scene_add_instance(made->scene, &instance, NULL, error)))
            return false;
        APPEND(made->instances, instance);
    }
    made->box.high.x += instance.object_to_world[3];
    made->box.high.z += instance.object_to_world[11];
    return true;
}

static bool upload_points(clustess_context *context, const point *points, size_t count,
                          void **buffer, clustess_error *error) {
    const size_t bytes = count * sizeof *points;
    return !bytes ||
           (SUCCEEDS(clustess_buffer_create(context, bytes, buffer, error)) &&
            SUCCEEDS(clustess_buffer_upload(context, *buffer, points, bytes, NULL, error)));
}

static bool build_scene(const request *wanted, const host_cage *cage, requested_scene *made,
                        clustess_error *error) {
    clustess_cage topology = describe_cage(cage);
    if (!needs_uvs(wanted))
        topology.uv_set_count = 0;
    show_progress("Building the tables", 0, 0);
    return SUCCEEDS(clustess_context_create(&wanted->context, &made->context, error)) &&
           SUCCEEDS(clustess_mesh_create(made->context, &topology, &made->mesh, error)) &&
           upload_points(made->context, cage->points.items, cage->points.count, &made->points,
                         error) &&
           upload_points(made->context, cage->normals.items, topology.normal_count, &made->normals,
                         error) &&
           SUCCEEDS(clustess_scene_create(made->context, &made->scene, error)) &&
           add_copies(wanted, cage, made, error);
}

static bool displace_all_materials(const request *wanted, const host_cage *cage,
                                   const image_list *images, requested_scene *made,
                                   clustess_error *error) {
    clustess_displacement displacement = wanted->displacement;
    bool ok = SUCCEEDS(
        clustess_map_create(made->context, images->items, images->count, &displacement.map, error));
    const uint32_t *materials = cage->materials.items;
    for (size_t face = 0; ok && face < cage->materials.count; face++)
        if (face == 0 || materials[face] != materials[face - 1])
            ok = SUCCEEDS(clustess_scene_set_displacement(made->scene, materials[face],
                                                          &displacement, error));
    clustess_map_destroy(displacement.map);
    const float max_offset = fabsf(displacement.scale) + fabsf(displacement.bias);
    made->box = (bounds){point_sum(made->box.low, -max_offset, (point){1, 1, 1}),
                         point_sum(made->box.high, max_offset, (point){1, 1, 1})};
    return ok;
}

/* Even a cage that is one point gets a camera. */
static float radius_of(bounds box) {
    const float radius = point_length(size_of_bounds(box)) / 2;
    return radius > 0 ? radius : fmaxf(1, point_length(box.low));
}

void settle_camera(clustess_camera *camera, bounds box) {
    const point eye = point_from(camera->eye);
    const point sight = point_normalized(point_difference(point_from(camera->target), eye));
    store_point(camera->up, fabsf(sight.y) > 0.9999f ? (point){0, 0, -1} : (point){0, 1, 0});
    camera->near_distance = 1e-4f * radius_of(box);
    camera->far_distance = 2 * (point_distance(eye, centre_of_bounds(box)) + radius_of(box));
}

/* Looks down from the front right, from just far enough to see the box's corners. */
static void frame_box(clustess_camera *camera, const clustess_view *view, bounds box) {
    const point back = point_normalized((point){0.6f, 0.45f, 1}), size = size_of_bounds(box);
    const point right = point_normalized(point_cross((point){0, 1, 0}, back));
    const float rise = tanf(camera->fov_degrees * acosf(-1) / 360);
    const float spread = rise * (float)view->width / (float)view->height;
    float distance = radius_of(box);
    for (int i = 0; i < 8; i++) {
        const point corner = {(i & 1 ? 0.5f : -0.5f) * size.x, (i & 2 ? 0.5f : -0.5f) * size.y,
                              (i & 4 ? 0.5f : -0.5f) * size.z};
        distance =
            fmaxf(distance, point_dot(corner, back) +
                                fmaxf(fabsf(point_dot(corner, right)) / spread,
                                      fabsf(point_dot(corner, point_cross(back, right))) / rise));
    }
    store_point(camera->target, centre_of_bounds(box));
    store_point(camera->eye, point_sum(centre_of_bounds(box), 1.03f * distance, back));
}

/* `progress` is the part of the flight that lies behind. */
static bool aim_camera(const request *wanted, float progress, requested_scene *made,
                       clustess_error *error) {
    made->camera = wanted->camera;
    made->view = wanted->view;
    made->view.reversed_z = true;
    made->view.occluders = made->pyramid;
    if (!wanted->has_camera)
        frame_box(&made->camera, &made->view, made->box);
    const point start = point_from(made->camera.eye), end = point_from(wanted->destination);
    if (wanted->flies)
        store_point(made->camera.eye,
                    progress < 1 ? point_sum(start, progress, point_difference(end, start)) : end);
    settle_camera(&made->camera, made->box);
    return SUCCEEDS(clustess_view_look_at(&made->view, &made->camera, error));
}

static bool set_dicing(const request *wanted, uint32_t frame, requested_scene *made,
                       clustess_error *error) {
    clustess_dicing dicing = wanted->dicing;
    dicing.views = &made->view;
    dicing.view_count = dicing.mode == CLUSTESS_RATE_SCREEN || dicing.visibility;
    const float progress = frame ? (float)frame / (float)(wanted->frames - 1) : 0;
    return (!dicing.view_count || aim_camera(wanted, progress, made, error)) &&
           SUCCEEDS(clustess_scene_set_dicing(made->scene, &dicing, NULL, error));
}

static bool commit_budget(requested_scene *made, const clustess_budget *budget,
                          clustess_error *error) {
    return SUCCEEDS(clustess_scene_set_budget(made->scene, budget, error)) &&
           SUCCEEDS(clustess_scene_commit(made->scene, NULL, error));
}

static uint64_t greater(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* The most that any of the frames asks for. */
static bool measure_frames(const request *wanted, uint32_t count, requested_scene *made,
                           clustess_amounts *most, clustess_error *error) {
    *most = (clustess_amounts){0};
    for (uint32_t frame = 0; frame < (wanted->flies ? count : 1); frame++) {
        show_progress("Measuring", frame, wanted->flies ? count : 0);
        clustess_amounts own;
        if (!set_dicing(wanted, frame, made, error) ||
            !SUCCEEDS(clustess_scene_measure(made->scene, &own, NULL, error)))
            return false;
        *most = (clustess_amounts){
            greater(most->triangles, own.triangles), greater(most->vertices, own.vertices),
            greater(most->clusters, own.clusters), greater(most->tiles, own.tiles),
            greater(most->bytes, own.bytes)};
    }
    /* New clusters do not fit the gaps exactly. */
    if (is_kept(wanted) && wanted->flies) {
        most->vertices += most->vertices / 2;
        most->clusters += most->clusters / 2;
        most->tiles += most->tiles / 2;
        most->bytes += most->bytes / 2;
    }
    return true;
}

/* Sizes the output for these frames alone, and not for all that the budget would allow. */
static bool fit_output(const request *wanted, uint32_t count, requested_scene *made,
                       clustess_error *error) {
    clustess_budget budget = clustess_budget_defaults();
    budget.min_rate = wanted->budget.min_rate;
    budget.flags = wanted->budget.flags;
    clustess_amounts demand;
    if (!commit_budget(made, &budget, error) ||
        !measure_frames(wanted, count, made, &demand, error))
        return false;
    budget.limits = wanted->budget.limits;
    const bool only_triangles = !budget.limits.clusters && !budget.limits.bytes;
    if (demand.triangles < budget.limits.triangles && only_triangles)
        budget.limits = demand;
    else if (demand.triangles < budget.limits.triangles)
        budget.limits.triangles = demand.triangles;
    if (wanted->action == COMMAND_RENDER || (wanted->dicing.visibility & CLUSTESS_HIDE_OCCLUDED)) {
        budget.flags |= CLUSTESS_BUDGET_INDICES;
        budget.limits.bytes = wanted->budget.limits.bytes;
    }
    made->output = clustess_output_defaults();
    return commit_budget(made, &budget, error) &&
           SUCCEEDS(clustess_output_create(made->scene, &made->output, error));
}

/* The first of several frames is left out of the figures, since it finds everything cold. */
static bool time_frames(const request *wanted, uint32_t count, requested_scene *made,
                        clustess_error *error) {
    double *times = allocate_zeroed(count, sizeof *times), rewritten = 0;
    const uint32_t cold = count > 1;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        show_progress("Tessellating", i, count);
        ok = !wanted->flies || set_dicing(wanted, i, made, error);
        clustess_changes changes = {0};
        const double start = now_ms();
        /* The download waits for the frame. */
        ok = ok && SUCCEEDS(clustess_scene_tessellate(made->scene, &made->output, NULL, error)) &&
             SUCCEEDS(clustess_buffer_download(made->context, &changes,
                                               is_kept(wanted) ? made->output.changes.data
                                                               : made->output.counts.data,
                                               sizeof changes, NULL, error));
        times[i] = now_ms() - start;
        rewritten += i >= cold && is_kept(wanted) ? changes.rewritten_triangles : 0;
    }
    made->frame_ms = summarise(times + cold, count - cold).median_ms;
    made->rewritten_triangles = rewritten / (count - cold);
    free(times);
    return ok;
}

/* Copies only what will be read, and then frees the buffers. */
static bool keep_frame(bool needs_triangles, requested_scene *made, clustess_error *error) {
    clustess_output needed = clustess_output_defaults();
    needed.counts = made->output.counts;
    needed.clusters = made->output.clusters;
    needed.ranges = made->output.ranges;
    needed.changes = made->output.changes;
    needed.cluster_ids = made->output.cluster_ids;
    if (needs_triangles) {
        needed.vertices = made->output.vertices;
        needed.indices = made->output.indices;
        needed.tiles = made->output.tiles;
    }
    const bool ok = download_frame(made->context, &needed, &made->frame, error);
    clustess_output_destroy(made->context, &made->output);
    return ok;
}

/* A mesh file has one tessellation. */
static bool export_frame(bool welds, requested_scene *made, clustess_error *error) {
    made->exported.welds = welds;
    if (!welds) {
        const bool ok = download_frame(made->context, &made->output, &made->frame, error);
        clustess_output_destroy(made->context, &made->output);
        if (ok)
            add_frame(&made->exported, &made->frame);
        return ok;
    }
    show_progress("Welding", 0, 0);
    clustess_plain_mesh plain = clustess_plain_mesh_defaults();
    const bool ok =
        SUCCEEDS(clustess_plain_mesh_create(made->scene, &made->output, 0, &plain, NULL, error)) &&
        keep_frame(false, made, error);
    if (ok)
        add_plain_mesh(&made->exported, &plain);
    clustess_plain_mesh_destroy(made->context, &plain);
    return ok;
}

static bool run_frames(const request *wanted, uint32_t frames, requested_scene *made,
                       clustess_error *error) {
    return fit_output(wanted, frames, made, error) && time_frames(wanted, frames, made, error);
}

/* The first frame's depth stands in for a renderer's last frame. */
static bool build_occluders(requested_scene *made, clustess_error *error) {
    if (!keep_frame(true, made, error))
        return false;
    tracer *scene =
        create_tracer(&made->frame, made->instances.items, made->instances.count, error);
    if (!scene)
        return false;
    float *depths = trace_depth(scene, &made->camera, &made->view);
    destroy_tracer(scene);
    release_frame(&made->frame);
    const size_t row_bytes = made->view.width * sizeof *depths,
                 bytes = row_bytes * made->view.height;
    void *buffer = NULL;
    const bool ok =
        SUCCEEDS(clustess_buffer_create(made->context, bytes, &buffer, error)) &&
        SUCCEEDS(clustess_buffer_upload(made->context, buffer, depths, bytes, NULL, error)) &&
        SUCCEEDS(clustess_depth_pyramid_create(made->context, made->view.width, made->view.height,
                                               &made->pyramid, error)) &&
        SUCCEEDS(clustess_depth_pyramid_build(made->pyramid, buffer, row_bytes, &made->view, NULL,
                                              error)) &&
        /* This waits until the pyramid is done with the buffer. */
        SUCCEEDS(
            clustess_buffer_download(made->context, depths, buffer, sizeof *depths, NULL, error));
    clustess_buffer_destroy(made->context, buffer);
    free(depths);
    return ok;
}

bool run_requested_scene(const request *wanted, const host_cage *cage, const image_list *images,
                         requested_scene *made, clustess_error *error) {
    const bool needs_depth = wanted->dicing.visibility & CLUSTESS_HIDE_OCCLUDED;
    if (!build_scene(wanted, cage, made, error) ||
        (images->count && !displace_all_materials(wanted, cage, images, made, error)) ||
        !run_frames(wanted, needs_depth ? 1 : wanted->frames, made, error))
        return false;
    if (needs_depth &&
        !(build_occluders(made, error) && run_frames(wanted, wanted->frames, made, error)))
        return false;
    if (wanted->action == COMMAND_RENDER)
        return keep_frame(true, made, error) && aim_camera(wanted, 1, made, error);
    return wanted->output_path ? export_frame(wanted->welds, made, error)
                               : keep_frame(false, made, error);
}

void release_requested_scene(requested_scene *made) {
    release_frame(&made->frame);
    release_triangle_mesh(&made->exported);
    free(made->instances.items);
    clustess_output_destroy(made->context, &made->output);
    clustess_buffer_destroy(made->context, made->points);
    clustess_buffer_destroy(made->context, made->normals);
    clustess_depth_pyramid_destroy(made->pyramid);
    clustess_scene_destroy(made->scene);
    clustess_mesh_destroy(made->mesh);
    clustess_context_destroy(made->context);
}
