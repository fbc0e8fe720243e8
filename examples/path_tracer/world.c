#include "world.h"

#include "ground.h"

#include <stdlib.h>

enum {
    MAP_SIDE = 256
};

static float diagonal_of(const host_cage *cage) {
    return point_length(size_of_bounds(cage_bounds(cage)));
}

static uint32_t add_object(world *self, const clustess_tessellation *tessellation, point offset) {
    clustess_instance instance = clustess_instance_defaults();
    instance.object_to_world[3] = offset.x;
    instance.object_to_world[7] = offset.y;
    instance.object_to_world[11] = offset.z;
    CLUSTESS(clustess_scene_add_tessellation, self->scene, tessellation, &instance.tessellation);
    CLUSTESS(clustess_scene_add_instance, self->scene, &instance, NULL);
    APPEND(self->instances, instance);
    return instance.tessellation;
}

/* A cage with UVs spreads one map over all its faces, so it gets more studs. */
static void add_studs(const world *self, float height) {
    const float waves = (self->cage->uv_sets.count ? 32.0f : 3.0f) * acosf(-1) / (float)MAP_SIDE;
    float *texels = allocate_zeroed((size_t)MAP_SIDE * MAP_SIDE, sizeof *texels);
    for (int y = 0; y < MAP_SIDE; y++)
        for (int x = 0; x < MAP_SIDE; x++)
            texels[y * MAP_SIDE + x] = fminf(
                powf(sinf(waves * ((float)x + 0.5f)) * sinf(waves * ((float)y + 0.5f)), 2), 0.6f);
    const clustess_image image = {sizeof image,         texels, 0, MAP_SIDE, MAP_SIDE,
                                  CLUSTESS_TEXEL_FLOAT, 1,      0, 0};
    clustess_displacement studs = clustess_displacement_defaults();
    studs.scale = height;
    CLUSTESS(clustess_map_create, self->context, &image, 1, &studs.map);
    for (size_t face = 0; face < self->cage->materials.count; face++)
        CLUSTESS(clustess_scene_set_displacement, self->scene, self->cage->materials.items[face],
                 &studs);
    clustess_map_destroy(studs.map);
    free(texels);
}

/* A real renderer would skin the cage in a kernel, and keep the last frame's points. */
static void upload_pose(const world *self, float time, void *buffer) {
    const size_t count = self->cage->points.count;
    const point centre = centre_of_bounds(self->box);
    const float height = diagonal_of(self->cage);
    point *posed = allocate_zeroed(count, sizeof *posed);
    for (size_t i = 0; i < count; i++) {
        const point at = point_difference(self->cage->points.items[i], centre);
        const float angle = 0.3f * time + 2 * sinf(time) * at.y / height;
        posed[i] = (point){at.x * cosf(angle) + at.z * sinf(angle), at.y + centre.y,
                           at.z * cosf(angle) - at.x * sinf(angle)};
    }
    CLUSTESS(clustess_buffer_upload, self->context, buffer, posed, count * sizeof *posed, NULL);
    free(posed);
}

world create_world(clustess_context *context, const host_cage *cage, uint32_t side,
                   uint32_t moving_percent) {
    world self = {.context = context, .cage = cage, .box = cage_bounds(cage)};
    const float size = diagonal_of(cage);
    CLUSTESS(clustess_scene_create, context, &self.scene);
    void **const poses[] = {&self.still_points, &self.points, &self.previous_points};
    for (size_t i = 0; i < COUNT_OF(poses); i++)
        CLUSTESS(clustess_buffer_create, context, cage->points.count * sizeof(point), poses[i]);
    upload_pose(&self, 0, self.still_points);
    const clustess_tessellation ground =
        create_ground(context, self.scene, 4 * size * (float)side, 0.1f * size);
    add_object(&self, &ground, (point){0, self.box.low.y - 0.015f * size, 0});
    self.ground_points = (void *)ground.points;
    clustess_mesh_destroy(ground.mesh);

    add_studs(&self, 0.008f * size);
    const clustess_cage topology = describe_cage(cage);
    clustess_tessellation copy = clustess_tessellation_defaults();
    CLUSTESS(clustess_mesh_create, context, &topology, &copy.mesh);
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t row = i / side, column = i % side;
        const bool moves = i * moving_percent % 100 < moving_percent;
        copy.points = moves ? self.points : self.still_points;
        copy.previous_points = moves ? self.previous_points : NULL;
        const uint32_t id = add_object(
            &self, &copy, (point){-0.7f * size * (float)column, 0, -0.7f * size * (float)row});
        if (moves)
            APPEND(self.moving, id);
    }
    clustess_mesh_destroy(copy.mesh);
    return self;
}

void destroy_world(const world *self) {
    clustess_scene_destroy(self->scene);
    void *const buffers[] = {self->ground_points, self->still_points, self->points,
                             self->previous_points};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        clustess_buffer_destroy(self->context, buffers[i]);
    free(self->instances.items);
    free(self->moving.items);
}

clustess_camera animate_world(const world *self, uint32_t frame) {
    const float step = self->moving.count ? 0.05f : 0, time = step * (float)frame,
                size = diagonal_of(self->cage);
    if (self->moving.count) {
        upload_pose(self, time, self->points);
        upload_pose(self, frame ? time - step : time, self->previous_points);
        CLUSTESS(clustess_scene_mark_moved, self->scene, self->moving.items, self->moving.count,
                 NULL);
    }
    const float middle = centre_of_bounds(self->box).y;
    clustess_camera camera = clustess_camera_defaults();
    store_point(camera.eye,
                (point){(0.45f + 0.02f * time) * size, middle + 0.5f * size, 0.95f * size});
    store_point(camera.target, (point){-0.35f * size, middle - 0.12f * size, -0.35f * size});
    camera.near_distance = 0.01f * size;
    return camera;
}
