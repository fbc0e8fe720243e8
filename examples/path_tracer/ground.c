#include "ground.h"

#include "io/list.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAP_SIDE = 1024,
    ROCKS_ACROSS = 32,
    MATERIAL = 1 << 30 /* which no cage has */
};

/* From 0 to 1, and it repeats with the map. */
static float hash_of_cell(int x, int y, int cells, uint32_t salt) {
    uint32_t bits =
        ((uint32_t)((x + cells) % cells) * 0x9e3779b9u ^ (uint32_t)((y + cells) % cells) ^ salt) *
        0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (float)((bits ^ bits >> 13) >> 8) / (1 << 24);
}

/* The highest of the mounds that stand, one to a cell, around a place in the unit square. */
static float mounds_at(float u, float v, int cells) {
    const float x = u * (float)cells, y = v * (float)cells;
    float height = 0;
    for (int row = (int)y - 1; row <= (int)y + 1; row++) {
        for (int column = (int)x - 1; column <= (int)x + 1; column++) {
            const float radius = 0.2f + 0.7f * hash_of_cell(column, row, cells, 1 << 16),
                        distance =
                            hypotf((float)column + hash_of_cell(column, row, cells, 2 << 16) - x,
                                   (float)row + hash_of_cell(column, row, cells, 3 << 16) - y);
            height = fmaxf(height, radius * radius - distance * distance);
        }
    }
    return height * (float)ROCKS_ACROSS / (float)cells;
}

static void add_rocks(clustess_context *context, clustess_scene *scene, float height) {
    float *texels = allocate_zeroed((size_t)MAP_SIDE * MAP_SIDE, sizeof *texels);
    for (int y = 0; y < MAP_SIDE; y++)
        for (int x = 0; x < MAP_SIDE; x++)
            for (int cells = ROCKS_ACROSS; cells <= MAP_SIDE / 8; cells *= 4)
                texels[y * MAP_SIDE + x] +=
                    mounds_at((float)x / (float)MAP_SIDE, (float)y / (float)MAP_SIDE, cells);
    const clustess_image image = {sizeof image,         texels, 0, MAP_SIDE, MAP_SIDE,
                                  CLUSTESS_TEXEL_FLOAT, 1,      0, 0};
    clustess_displacement rocks = clustess_displacement_defaults();
    rocks.scale = height;
    CLUSTESS(clustess_map_create, context, &image, 1, &rocks.map);
    CLUSTESS(clustess_scene_set_displacement, scene, MATERIAL, &rocks);
    clustess_map_destroy(rocks.map);
    free(texels);
}

clustess_tessellation create_ground(clustess_context *context, clustess_scene *scene, float reach,
                                    float rock_size) {
    float points[9][3] = {{0}}, uvs[9][2];
    for (int i = 0; i < 9; i++) {
        const int place[] = {i % 3 - 1, i / 3 - 1};
        for (size_t axis = 0; axis < 2; axis++) {
            points[i][2 * axis] = reach * (float)place[axis];
            uvs[i][axis] = points[i][2 * axis] / (rock_size * (float)ROCKS_ACROSS);
        }
    }
    const int32_t corners[] = {0, 3, 4, 1, 1, 4, 5, 2, 3, 6, 7, 4, 4, 7, 8, 5};
    clustess_uv_set set = clustess_uv_set_defaults();
    set.values = uvs[0], set.value_count = 9;
    set.indices = corners;
    clustess_cage cage = clustess_cage_defaults();
    cage.point_count = 9;
    cage.face_vertex_counts = (int32_t[]){4, 4, 4, 4}, cage.face_count = 4;
    cage.face_vertex_indices = corners, cage.face_vertex_index_count = COUNT_OF(corners);
    cage.face_materials = (uint32_t[]){MATERIAL, MATERIAL, MATERIAL, MATERIAL};
    cage.uv_sets = &set, cage.uv_set_count = 1;

    clustess_tessellation ground = clustess_tessellation_defaults();
    void *buffer = NULL;
    CLUSTESS(clustess_buffer_create, context, sizeof points, &buffer);
    CLUSTESS(clustess_buffer_upload, context, buffer, points, sizeof points, NULL);
    ground.points = buffer;
    CLUSTESS(clustess_mesh_create, context, &cage, &ground.mesh);
    add_rocks(context, scene, 0.4f * rock_size);
    return ground;
}
