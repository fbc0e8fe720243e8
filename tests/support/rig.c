#include "rig.h"

rig open_rig_with(const clustess_context_options *options) {
    rig self = {.output = clustess_output_defaults()};
    ASSERT_OK(clustess_context_create(options, &self.context, &last_error));
    ASSERT_OK(clustess_scene_create(self.context, &self.scene, &last_error));
    return self;
}

rig open_rig_on(clustess_backend backend) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend;
    options.plan_bytes = getenv("CLUSTESS_NO_PLANS") ? 0 : options.plan_bytes;
    return open_rig_with(&options);
}

rig open_rig(void) {
    return open_rig_on(backend_under_test);
}

void close_rig(rig *self) {
    release_frame(&self->frame);
    clustess_output_destroy(self->context, &self->output);
    clustess_scene_destroy(self->scene);
    for (size_t i = 0; i < self->objects.count; i++) {
        destroy_oracle(self->objects.items[i].reference);
        clustess_mesh_destroy(self->objects.items[i].mesh);
        clustess_buffer_destroy(self->context, self->objects.items[i].points);
        clustess_buffer_destroy(self->context, self->objects.items[i].normals);
    }
    free(self->objects.items);
    free(self->instances.items);
    clustess_context_destroy(self->context);
}

void *upload(const rig *self, const void *host, size_t bytes) {
    void *buffer = NULL;
    ASSERT_OK(clustess_buffer_create(self->context, bytes, &buffer, &last_error));
    ASSERT_OK(clustess_buffer_upload(self->context, buffer, host, bytes, NULL, &last_error));
    return buffer;
}

clustess_tessellation tessellation_of(const rig *self, uint32_t id) {
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    tessellation.mesh = self->objects.items[id].mesh;
    tessellation.points = self->objects.items[id].points;
    tessellation.normals = self->objects.items[id].normals;
    return tessellation;
}

uint32_t add_cage(rig *self, const host_cage *cage) {
    const clustess_cage topology = describe_cage(cage);
    rig_object object = {cage, NULL, NULL,
                         upload(self, cage->points.items, cage->points.count * sizeof(point)),
                         topology.normal_count ? upload(self, cage->normals.items,
                                                        topology.normal_count * sizeof(point))
                                               : NULL};
    ASSERT_OK(clustess_mesh_create(self->context, &topology, &object.mesh, &last_error));
    object.reference = cage->flags & CLUSTESS_CAGE_SKIP_BAD_PARTS ? NULL : create_oracle(&topology);
    APPEND(self->objects, object);
    const clustess_tessellation tessellation =
        tessellation_of(self, (uint32_t)self->objects.count - 1);
    uint32_t id = 0;
    ASSERT_OK(clustess_scene_add_tessellation(self->scene, &tessellation, &id, &last_error));
    assert_int_equal(id, self->objects.count - 1);
    return id;
}

clustess_instance instance_at(uint32_t tessellation, float scale, point offset) {
    clustess_instance instance = clustess_instance_defaults();
    const float rows[12] = {scale, 0, 0, offset.x, 0, scale, 0, offset.y, 0, 0, scale, offset.z};
    memcpy(instance.object_to_world, rows, sizeof rows);
    instance.tessellation = tessellation;
    return instance;
}

uint32_t add_instance(rig *self, clustess_instance instance) {
    uint32_t id = 0;
    ASSERT_OK(clustess_scene_add_instance(self->scene, &instance, &id, &last_error));
    APPEND(self->instances, instance);
    return id;
}

uint32_t place_cage(rig *self, const host_cage *cage) {
    const uint32_t id = add_cage(self, cage);
    add_instance(self, instance_at(id, 1, (point){0}));
    return id;
}

void update_points(rig *self, uint32_t id) {
    rig_object *object = &self->objects.items[id];
    ASSERT_OK(clustess_buffer_upload(self->context, object->points, object->cage->points.items,
                                     object->cage->points.count * sizeof(point), NULL,
                                     &last_error));
    const clustess_cage topology = describe_cage(object->cage);
    destroy_oracle(object->reference);
    object->reference = create_oracle(&topology);
}

void displace(rig *self, uint32_t material, const clustess_image *images, size_t count,
              clustess_displacement how) {
    ASSERT_OK(clustess_map_create(self->context, images, count, &how.map, &last_error));
    ASSERT_OK(clustess_scene_set_displacement(self->scene, material, &how, &last_error));
    clustess_map_destroy(how.map);
}

clustess_displacement scalar_displacement(float scale) {
    clustess_displacement how = clustess_displacement_defaults();
    how.scale = scale;
    return how;
}

clustess_image float_image(const float *texels, uint32_t width, uint32_t height,
                           uint32_t channels) {
    return (clustess_image){sizeof(clustess_image), texels,   0, width, height,
                            CLUSTESS_TEXEL_FLOAT,   channels, 0, 0};
}

clustess_dicing uniform_dicing(uint32_t rate) {
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.rate = rate;
    return dicing;
}

clustess_dicing world_dicing(float length) {
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.mode = CLUSTESS_RATE_WORLD;
    dicing.segment_length = length;
    return dicing;
}

clustess_dicing screen_dicing(const clustess_view *view, float pixels) {
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.mode = CLUSTESS_RATE_SCREEN;
    dicing.segment_length = pixels;
    dicing.views = view;
    dicing.view_count = 1;
    return dicing;
}

clustess_dicing nested(clustess_dicing dicing) {
    dicing.flags |= CLUSTESS_DICING_NESTED;
    return dicing;
}

clustess_dicing close_up_dicing(const rig *self, clustess_view *view, float pixels) {
    const rig_object *object = self->objects.items;
    uint32_t face = 0;
    while (face + 1 < object->cage->face_sizes.count && !face_has_surface(object->reference, face))
        face++;
    double at[3] = {0, 0, 0};
    if (face_has_surface(object->reference, face))
        evaluate_limit(object->reference, (face_position){face, 0, 0.03, 0.06}, at);
    const point target = {(float)at[0], (float)at[1], (float)at[2]};
    *view = view_from(
        point_sum(target, 1e-3f * cage_diagonal(object->cage), (point){0.48f, 0.36f, 0.8f}), target,
        320, 200);
    clustess_dicing dicing = nested(screen_dicing(view, pixels));
    dicing.visibility = 0;
    return dicing;
}

clustess_camera camera_at(point eye, point target) {
    clustess_camera camera = clustess_camera_defaults();
    store_point(camera.eye, eye);
    store_point(camera.target, target);
    return camera;
}

clustess_view view_of(const clustess_camera *camera, uint32_t width, uint32_t height) {
    clustess_view view = clustess_view_defaults();
    view.width = width;
    view.height = height;
    ASSERT_OK(clustess_view_look_at(&view, camera, &last_error));
    return view;
}

clustess_view view_from(point eye, point target, uint32_t width, uint32_t height) {
    const clustess_camera camera = camera_at(eye, target);
    return view_of(&camera, width, height);
}

void use_budget(rig *self, const clustess_budget *budget) {
    ASSERT_OK(clustess_scene_set_budget(self->scene, budget, &last_error));
    ASSERT_OK(clustess_scene_commit(self->scene, NULL, &last_error));
    clustess_output_destroy(self->context, &self->output);
    ASSERT_OK(clustess_output_create(self->scene, &self->output, &last_error));
}

clustess_scene_info info_of(const rig *self) {
    clustess_scene_info info = clustess_scene_info_defaults();
    ASSERT_OK(clustess_scene_get_info(self->scene, &info, &last_error));
    return info;
}

clustess_amounts measure(rig *self, const clustess_dicing *dicing) {
    clustess_amounts demand = {0};
    ASSERT_OK(clustess_scene_commit(self->scene, NULL, &last_error));
    ASSERT_OK(clustess_scene_set_dicing(self->scene, dicing, NULL, &last_error));
    ASSERT_OK(clustess_scene_measure(self->scene, &demand, NULL, &last_error));
    return demand;
}

const host_frame *fetch_frame(rig *self) {
    ASSERT_CHECK(download_frame(self->context, &self->output, &self->frame, &last_error));
    ASSERT_CHECK(check_records(&self->frame, &last_error));
    return &self->frame;
}

const host_frame *run_frame(rig *self, const clustess_dicing *dicing) {
    ASSERT_OK(clustess_scene_set_dicing(self->scene, dicing, NULL, &last_error));
    ASSERT_OK(clustess_scene_tessellate(self->scene, &self->output, NULL, &last_error));
    return fetch_frame(self);
}

const host_frame *run_full_frame(rig *self, const clustess_dicing *dicing) {
    clustess_budget budget = clustess_budget_defaults();
    budget.flags = CLUSTESS_BUDGET_INDICES | self->extra_outputs;
    ASSERT_OK(clustess_scene_set_budget(self->scene, &budget, &last_error));
    budget.limits = measure(self, dicing);
    use_budget(self, &budget);
    ASSERT_BETWEEN(run_frame(self, dicing)->counts.rate_scale, 1, 1);
    return &self->frame;
}

diced_cage diced_object(const rig *self, uint32_t id) {
    return (diced_cage){&self->frame, id, self->objects.items[id].cage,
                        self->objects.items[id].reference};
}

void assert_watertight(const rig *self) {
    for (uint32_t id = 0; id < self->objects.count; id++)
        if (self->objects.items[id].cage)
            ASSERT_CHECK(check_watertight(diced_object(self, id), &last_error));
}

void assert_on_limit_surface(const rig *self) {
    for (uint32_t id = 0; id < self->objects.count; id++)
        if (self->objects.items[id].cage)
            ASSERT_CHECK(check_on_limit_surface(diced_object(self, id), 1,
                                                1e-5 * cage_diagonal(self->objects.items[id].cage),
                                                &last_error));
}

uint32_t count_cell_sizes(const host_frame *frame) {
    uint32_t rates = 0;
    for (size_t i = 0; i < frame->counts.used.tiles; i++)
        rates |= frame->tiles[i].flags & CLUSTESS_TILE_CELL ? finest_rate(&frame->tiles[i]) : 0;
    return (uint32_t)__builtin_popcount(rates);
}

uint32_t triangles_of(const rig *self, uint32_t id) {
    return self->frame.ranges[id].triangle_count;
}

static uint32_t extreme_rate(const rig *self, uint32_t id, bool is_highest) {
    const clustess_range *range = &self->frame.ranges[id];
    uint32_t extreme = is_highest ? 0 : UINT32_MAX;
    for (uint32_t i = 0; i < range->tile_count; i++) {
        const uint32_t rate = finest_rate(&self->frame.tiles[range->first_tile + i]);
        extreme = (rate > extreme) == is_highest ? rate : extreme;
    }
    return extreme;
}

uint32_t lowest_rate(const rig *self, uint32_t id) {
    return extreme_rate(self, id, false);
}

uint32_t highest_rate(const rig *self, uint32_t id) {
    return extreme_rate(self, id, true);
}
