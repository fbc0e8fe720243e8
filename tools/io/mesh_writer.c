#include "mesh_writer.h"

#include "progress.h"

static void write_obj_values(FILE *file, const triangle_mesh *mesh, vertex_attribute attribute) {
    const size_t count = mesh->values[attribute].count;
    for (size_t i = 0; i < count && !ferror(file); i++) {
        show_progress("Writing vertices", i, count);
        const point at = mesh->values[attribute].items[i];
        /* Nine digits round-trip any float. */
        if (attribute == UVS)
            (void)fprintf(file, "vt %.9g %.9g\n", (double)at.x, (double)at.y);
        else
            (void)fprintf(file, "%s %.9g %.9g %.9g\n", attribute == NORMALS ? "vn" : "v",
                          (double)at.x, (double)at.y, (double)at.z);
    }
}

static void write_obj_face(FILE *file, const triangle_mesh *mesh, const triangle *face) {
    const bool has_uvs = mesh->values[UVS].count, has_normals = mesh->values[NORMALS].count;
    (void)putc_unlocked('f', file);
    for (int k = 0; k < 3; k++) {
        const uint32_t *ids = mesh->vertices.items[face->corners[k]].words;
        (void)fprintf(file, " %u", ids[POSITIONS] + 1);
        if (has_uvs)
            (void)fprintf(file, "/%u", ids[UVS] + 1);
        if (has_normals)
            (void)fprintf(file, has_uvs ? "/%u" : "//%u", ids[NORMALS] + 1);
    }
    (void)putc_unlocked('\n', file);
}

static void write_obj_faces(FILE *file, const triangle_mesh *mesh, const name_list *names,
                            bool are_named) {
    const char *current = NULL;
    for (size_t i = 0; i < mesh->triangles.count && !ferror(file); i++) {
        show_progress("Writing triangles", i, mesh->triangles.count);
        const triangle *face = &mesh->triangles.items[i];
        const char *name = face->material < names->count ? names->items[face->material] : NULL;
        if ((name != NULL) != are_named)
            continue;
        /* Some readers continue a line that ends in a backslash, so an empty one follows. */
        if (name && name != current)
            (void)fprintf(file, "usemtl %s\n\n", name);
        current = name;
        write_obj_face(file, mesh, face);
    }
}

void write_obj(FILE *file, const triangle_mesh *mesh, const name_list *material_names) {
    for (vertex_attribute i = POSITIONS; i < ATTRIBUTE_COUNT; i++)
        write_obj_values(file, mesh, i);
    /* No statement takes a material off again. */
    write_obj_faces(file, mesh, material_names, false);
    if (material_names->count)
        write_obj_faces(file, mesh, material_names, true);
}

void write_ply(FILE *file, const triangle_mesh *mesh) {
    static const struct {
        vertex_attribute attribute;
        size_t floats;
        const char *names[3];
    } properties[] = {
        {POSITIONS, 3, {"x", "y", "z"}}, {NORMALS, 3, {"nx", "ny", "nz"}}, {UVS, 2, {"s", "t"}}};
    (void)fprintf(file, "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n",
                  __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big" : "little", mesh->vertices.count);
    for (size_t k = 0; k < COUNT_OF(properties); k++)
        for (size_t i = 0; i < properties[k].floats; i++)
            if (k == 0 || mesh->values[properties[k].attribute].count)
                (void)fprintf(file, "property float %s\n", properties[k].names[i]);
    (void)fprintf(file, "element face %zu\nproperty list uchar uint vertex_indices\nend_header\n",
                  mesh->triangles.count);
    for (size_t i = 0; i < mesh->vertices.count && !ferror(file); i++)
        for (size_t k = 0; k < COUNT_OF(properties); k++) {
            const vertex_attribute own = properties[k].attribute;
            if (mesh->values[own].count)
                (void)fwrite(&mesh->values[own].items[mesh->vertices.items[i].words[own]],
                             sizeof(float), properties[k].floats, file);
        }
    for (size_t i = 0; i < mesh->triangles.count && !ferror(file); i++) {
        show_progress("Writing triangles", i, mesh->triangles.count);
        (void)putc_unlocked(3, file);
        (void)fwrite(mesh->triangles.items[i].corners, sizeof(uint32_t), 3, file);
    }
}
