#include "triangle_mesh.h"

#include "key_ids.h"
#include "progress.h"

#include <stdlib.h>

/* Returns the mesh's index for each of the frame's vertices. */
static uint32_t *add_vertices(const host_frame *frame, bool welds, triangle_mesh *mesh) {
    uint32_t *renumbered = allocate_zeroed(frame->counts.used.vertices, sizeof *renumbered);
    key_ids ids = {0};
    for (uint32_t i = 0; i < frame->counts.used.vertices; i++) {
        show_progress("Collecting vertices", i, frame->counts.used.vertices);
        id_key bits = {{0}};
        memcpy(bits.words, &frame->vertices[i], sizeof(point));
        if (isnan(frame->vertices[i].x))
            continue;
        renumbered[i] = welds ? id_of_key(&ids, bits) : (uint32_t)mesh->vertices.count;
        if (renumbered[i] == mesh->vertices.count)
            APPEND(mesh->vertices, frame->vertices[i]);
    }
    release_key_ids(&ids);
    return renumbered;
}

triangle_mesh mesh_of_frame(const host_frame *frame, bool welds) {
    triangle_mesh mesh = {0};
    uint32_t *renumbered = add_vertices(frame, welds, &mesh);
    for (size_t index = 0; index < frame->counts.used.clusters; index++) {
        const clustess_cluster *cluster = &frame->clusters[index];
        const point *points = frame->vertices + cluster->first_vertex;
        const uint32_t *numbers = renumbered + cluster->first_vertex;
        for (uint32_t i = 0; i < cluster->triangle_count; i++) {
            uint32_t at[3];
            clustess_triangle_corners(cluster->tile_width, cluster->tile_height, i, at);
            const point a = points[at[0]], b = points[at[1]], c = points[at[2]];
            if (!same_bits(a, b) && !same_bits(b, c) && !same_bits(c, a) && !isnan(a.x) &&
                !isnan(b.x) && !isnan(c.x))
                APPEND(mesh.triangles,
                       (triangle){{numbers[at[0]], numbers[at[1]], numbers[at[2]]}});
        }
    }
    free(renumbered);
    return mesh;
}

void release_triangle_mesh(triangle_mesh *mesh) {
    free(mesh->vertices.items);
    free(mesh->triangles.items);
}

void write_obj(FILE *file, const triangle_mesh *mesh) {
    for (size_t i = 0; i < mesh->vertices.count && !ferror(file); i++) {
        show_progress("Writing vertices", i, mesh->vertices.count);
        const point at = mesh->vertices.items[i];
        /* Nine digits round-trip any float. */
        (void)fprintf(file, "v %.9g %.9g %.9g\n", (double)at.x, (double)at.y, (double)at.z);
    }
    for (size_t i = 0; i < mesh->triangles.count && !ferror(file); i++) {
        show_progress("Writing triangles", i, mesh->triangles.count);
        const uint32_t *corners = mesh->triangles.items[i].corners;
        (void)fprintf(file, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
}

void write_ply(FILE *file, const triangle_mesh *mesh) {
    (void)fprintf(file,
                  "ply\nformat binary_%s_endian 1.0\n"
                  "element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
                  "element face %zu\nproperty list uchar uint vertex_indices\nend_header\n",
                  __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big" : "little", mesh->vertices.count,
                  mesh->triangles.count);
    if (mesh->vertices.count)
        (void)fwrite(mesh->vertices.items, sizeof(point), mesh->vertices.count, file);
    for (size_t i = 0; i < mesh->triangles.count && !ferror(file); i++) {
        show_progress("Writing triangles", i, mesh->triangles.count);
        (void)putc_unlocked(3, file);
        (void)fwrite(&mesh->triangles.items[i], sizeof(triangle), 1, file);
    }
}
