#include "triangle_mesh.h"

#include "progress.h"

#include <stdlib.h>

static uint32_t add_value(triangle_mesh *mesh, vertex_attribute attribute, point value) {
    id_key bits = {{0}};
    memcpy(bits.words, &value, sizeof value);
    const uint32_t fresh = (uint32_t)mesh->values[attribute].count,
                   id = mesh->welds ? id_of_key(&mesh->value_ids[attribute], bits) : fresh;
    if (id == fresh)
        APPEND(mesh->values[attribute], value);
    return id;
}

static uint32_t add_vertex(triangle_mesh *mesh, const clustess_plain_mesh *from, size_t index) {
    const float *uvs = from->uvs[0];
    const id_key vertex = {
        {add_value(mesh, POSITIONS, point_from(from->vertices + 3 * index)),
         uvs ? add_value(mesh, UVS, (point){uvs[2 * index], uvs[2 * index + 1], 0}) : 0,
         from->normals ? add_value(mesh, NORMALS, point_from(from->normals + 3 * index)) : 0}};
    const uint32_t id = mesh->welds && (uvs || from->normals) ? id_of_key(&mesh->vertex_ids, vertex)
                                                              : vertex.words[POSITIONS];
    if (id == mesh->vertices.count)
        APPEND(mesh->vertices, vertex);
    return id;
}

/* Returns the mesh's index for each of the vertices that is not NaN. */
static uint32_t *add_vertices(triangle_mesh *mesh, const clustess_plain_mesh *from) {
    uint32_t *renumbered = allocate_zeroed(from->vertex_count, sizeof *renumbered);
    for (size_t i = 0; i < from->vertex_count; i++) {
        show_progress("Collecting vertices", i, from->vertex_count);
        if (!isnan(from->vertices[3 * i]))
            renumbered[i] = add_vertex(mesh, from, i);
    }
    return renumbered;
}

static void add_triangle(triangle_mesh *mesh, const point *points, const uint32_t *renumbered,
                         const uint32_t at[3], uint32_t material) {
    const point a = points[at[0]], b = points[at[1]], c = points[at[2]];
    if (!same_bits(a, b) && !same_bits(b, c) && !same_bits(c, a) && !isnan(a.x) && !isnan(b.x) &&
        !isnan(c.x))
        APPEND(mesh->triangles,
               (triangle){{renumbered[at[0]], renumbered[at[1]], renumbered[at[2]]}, material});
}

void add_plain_mesh(triangle_mesh *mesh, const clustess_plain_mesh *added) {
    uint32_t *renumbered = add_vertices(mesh, added);
    for (size_t i = 0; i < added->triangle_count; i++)
        add_triangle(mesh, (const point *)added->vertices, renumbered, added->indices + 3 * i,
                     added->materials[i]);
    free(renumbered);
}

void add_frame(triangle_mesh *mesh, const host_frame *frame) {
    const clustess_plain_mesh vertices = {.vertex_count = (uint32_t)frame->counts.used.vertices,
                                          .vertices = (float *)frame->vertices,
                                          .normals = (float *)frame->normals,
                                          .uvs = {frame->uvs[0]}};
    uint32_t *renumbered = add_vertices(mesh, &vertices);
    for (size_t index = 0; index < frame->counts.used.clusters; index++) {
        const clustess_cluster *cluster = &frame->clusters[index];
        for (uint32_t i = 0; i < cluster->triangle_count; i++) {
            uint32_t at[3];
            clustess_triangle_corners(cluster->tile_width, cluster->tile_height, i, at);
            add_triangle(mesh, frame->vertices + cluster->first_vertex,
                         renumbered + cluster->first_vertex, at, cluster->material);
        }
    }
    free(renumbered);
}

void release_triangle_mesh(triangle_mesh *mesh) {
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        free(mesh->values[i].items);
        release_key_ids(&mesh->value_ids[i]);
    }
    release_key_ids(&mesh->vertex_ids);
    free(mesh->vertices.items);
    free(mesh->triangles.items);
}
