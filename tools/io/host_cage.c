#include "host_cage.h"

#include <stdlib.h>

void add_crease(host_cage *cage, int32_t from, int32_t to, float sharpness) {
    APPEND(cage->crease_lengths, 2);
    APPEND(cage->crease_vertices, from);
    APPEND(cage->crease_vertices, to);
    APPEND(cage->crease_sharpnesses, sharpness);
}

void add_uv_set(host_cage *cage, host_uv_set set) {
    APPEND(cage->uv_sets, set);
    APPEND(cage->described_uv_sets, clustess_uv_set_defaults());
}

clustess_cage describe_cage(const host_cage *cage) {
    clustess_cage described = clustess_cage_defaults();
    described.scheme = cage->scheme;
    described.interpolate_boundary = cage->boundary;
    described.flags = cage->flags;
    described.point_count = (uint32_t)cage->points.count;
    described.face_vertex_counts = cage->face_sizes.items;
    described.face_count = cage->face_sizes.count;
    described.face_vertex_indices = cage->face_vertices.items;
    described.face_vertex_index_count = cage->face_vertices.count;
    described.crease_lengths = cage->crease_lengths.items;
    described.crease_count = cage->crease_lengths.count;
    described.crease_indices = cage->crease_vertices.items;
    described.crease_index_count = cage->crease_vertices.count;
    described.crease_sharpnesses = cage->crease_sharpnesses.items;
    described.crease_sharpness_count = cage->crease_sharpnesses.count;
    described.corner_indices = cage->corners.items;
    described.corner_sharpnesses = cage->corner_sharpnesses.items;
    described.corner_count = cage->corners.count;
    described.hole_indices = cage->holes.items;
    described.hole_count = cage->holes.count;
    described.face_materials = cage->materials.items;
    described.rest_points = (const float *)cage->points.items;
    for (size_t i = 0; i < cage->uv_sets.count; i++) {
        const host_uv_set *set = &cage->uv_sets.items[i];
        cage->described_uv_sets.items[i] =
            (clustess_uv_set){sizeof(clustess_uv_set), set->values.items, set->indices.items,
                              (uint32_t)set->values.count / 2, cage->uv_interpolation};
    }
    described.uv_sets = cage->described_uv_sets.items;
    described.uv_set_count = cage->uv_sets.count;
    if (cage->scheme == CLUSTESS_SCHEME_NONE) {
        described.normal_indices = cage->normal_indices.items;
        described.normal_count = cage->normals.count;
    }
    return described;
}

bounds cage_bounds(const host_cage *cage) {
    point *used = allocate_zeroed(cage->face_vertices.count, sizeof *used);
    for (size_t i = 0; i < cage->face_vertices.count; i++)
        used[i] = cage->points.items[cage->face_vertices.items[i]];
    const bounds box = bounds_of(used, cage->face_vertices.count);
    free(used);
    return box;
}

void release_cage(host_cage *cage) {
    for (size_t i = 0; i < cage->uv_sets.count; i++) {
        free(cage->uv_sets.items[i].values.items);
        free(cage->uv_sets.items[i].indices.items);
    }
    for (size_t i = 0; i < cage->material_names.count; i++)
        free(cage->material_names.items[i]);
    free((void *)cage->material_names.items);
    void *const arrays[] = {
        cage->uv_sets.items,        cage->described_uv_sets.items,  cage->points.items,
        cage->face_sizes.items,     cage->face_vertices.items,      cage->materials.items,
        cage->crease_lengths.items, cage->crease_vertices.items,    cage->corners.items,
        cage->holes.items,          cage->crease_sharpnesses.items, cage->corner_sharpnesses.items,
        cage->normals.items,        cage->normal_indices.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    *cage = (host_cage){0};
}
