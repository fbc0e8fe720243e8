#include "world.h"

#include <stdlib.h>

enum {
    MAP_SIDE = 256
};

static float diagonal_of(const host_cage *cage) {
    return point_length(size_of_bounds(cage_bounds(cage)));
}

static void add_object(world *self, const clustess_tessellation *tessellation, point offset) {
    clustess_instance instance = clustess_instance_defaults();
    instance.object_to_world[3] = offset.x;
    instance.object_to_world[7] = offset.y;
    instance.object_to_world[11] = offset.z;
    CLUSTESS(clustess_scene_add_tessellation, self->scene, tessellation, &instance.tessellation);
    CLUSTESS(clustess_scene_add_instance, self->scene, &instance, NULL);
    APPEND(self->instances, instance);
}

static void add_floor(world *self, float reach) {
    const float points[] = {-reach, 0, -reach, -reach, 0, reach, reach, 0, reach, reach, 0, -reach};
    clustess_cage quad = clustess_cage_defaults();
    quad.point_count = 4;
    quad.face_vertex_counts = (int32_t[]){4}, quad.face_count = 1;
    quad.face_vertex_indices = (int32_t[]){0, 1, 2, 3}, quad.face_vertex_index_count = 4;
    quad.face_materials = (uint32_t[]){UINT32_MAX};
    CLUSTESS(clustess_buffer_create, self->context, sizeof points, &self->floor_points);
    CLUSTESS(clustess_buffer_upload, self->context, self->floor_points, points, sizeof points,
             NULL);
    clustess_tessellation ground = clustess_tessellation_defaults();
    ground.points = self->floor_points;
    CLUSTESS(clustess_mesh_create, self->context, &quad, &ground.mesh);
    add_object(self, &ground, (point){0, self->box.low.y, 0});
    clustess_mesh_destroy(ground.mesh);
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

world create_world(clustess_context *context, const host_cage *cage, uint32_t side) {
    world self = {.context = context, .cage = cage, .box = cage_bounds(cage)};
    const float size = diagonal_of(cage);
    CLUSTESS(clustess_scene_create, context, &self.scene);
    CLUSTESS(clustess_buffer_create, context, cage->points.count * sizeof(point), &self.points);
    CLUSTESS(clustess_buffer_create, context, cage->points.count * sizeof(point),
             &self.previous_points);
    add_floor(&self, 4 * size * (float)side);
    add_studs(&self, 0.008f * size);
    const clustess_cage topology = describe_cage(cage);
    clustess_tessellation copy = clustess_tessellation_defaults();
    copy.points = self.points;
    copy.previous_points = self.previous_points;
    CLUSTESS(clustess_mesh_create, context, &topology, &copy.mesh);
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++)
            add_object(&self, &copy,
                       (point){-0.7f * size * (float)column, 0, -0.7f * size * (float)row});
    clustess_mesh_destroy(copy.mesh);
    return self;
}

void destroy_world(const world *self) {
    clustess_scene_destroy(self->scene);
    clustess_buffer_destroy(self->context, self->floor_points);
    clustess_buffer_destroy(self->context, self->points);
    clustess_buffer_destroy(self->context, self->previous_points);
    free(self->instances.items);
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

clustess_camera animate_world(const world *self, uint32_t frame) {
    const float step = 0.05f, time = step * (float)frame, size = diagonal_of(self->cage);
    upload_pose(self, time, self->points);
    upload_pose(self, frame ? time - step : time, self->previous_points);
    const float middle = centre_of_bounds(self->box).y;
    clustess_camera camera = clustess_camera_defaults();
    store_point(camera.eye,
                (point){(0.45f + 0.02f * time) * size, middle + 0.5f * size, 0.95f * size});
    store_point(camera.target, (point){-0.35f * size, middle - 0.12f * size, -0.35f * size});
    camera.near_distance = 0.01f * size;
    return camera;
}
