#include "subjects.h"

#include "costly_cages.h"
#include "io/obj_reader.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum {
    TORUS_SIDE = 40
};

static host_cage read_cage(const char *folder, const char *name) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    host_cage cage;
    obj_report unread;
    require(read_obj_file(path, &cage, &unread) ||
            COMPLAIN(&failure, "%.120s: %.120s", path, unread.cause.message));
    return cage;
}

/* Every other ring of edges is sharp, so each patch has one crease.  */
static host_cage make_ringed_torus(float sharpness) {
    host_cage cage = make_torus(TORUS_SIDE);
    for (int32_t y = 0; y < TORUS_SIDE; y += 2)
        for (int32_t x = 0; x < TORUS_SIDE; x++)
            add_crease(&cage, y * TORUS_SIDE + x, y * TORUS_SIDE + (x + 1) % TORUS_SIDE, sharpness);
    return cage;
}

/* Two rings of quads, open on both sides. */
static host_cage make_band(void) {
    host_cage cage = make_torus(TORUS_SIDE);
    cage.face_sizes.count = (size_t)2 * TORUS_SIDE;
    cage.face_vertices.count = 4 * cage.face_sizes.count;
    cage.points.count = (size_t)3 * TORUS_SIDE;
    return cage;
}

static host_cage make_loop_torus(void) {
    host_cage cage = make_torus(TORUS_SIDE);
    fan_into_triangles(&cage, CLUSTESS_SCHEME_LOOP);
    return cage;
}

host_cage make_named_cage(cage_name name, const char *folder) {
    switch (name) {
    case CAGE_TORUS:
        return make_torus(TORUS_SIDE);
    case CAGE_CAR:
        return read_cage(folder, "osd_car.obj");
    case CAGE_CHARACTER:
        return read_cage(folder, "mh_base.obj");
    case CAGE_SPOT:
        return read_cage(folder, "spot.obj");
    case CAGE_BORDER:
        return make_band();
    case CAGE_CREASE:
        return make_ringed_torus(2.5f);
    case CAGE_VALENCE_3:
        return make_star(3);
    case CAGE_VALENCE_5:
        return make_star(5);
    case CAGE_VALENCE_6:
        return make_star(6);
    case CAGE_VALENCE_12:
        return make_star(12);
    case CAGE_SEMI_SHARP:
        return make_cube(2.5f);
    default:
        return make_loop_torus();
    }
}

static int is_obj(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return extension && strcmp(extension, ".obj") == 0;
}

void add_real_cages(subject *what, const char *folder, clustess_scheme scheme) {
    struct dirent **entries = NULL;
    const int found = scandir(folder, &entries, is_obj, alphasort);
    require(found > 0 ||
            COMPLAIN(&failure, "%.120s: %s", folder, found ? strerror(errno) : "no OBJ files"));
    for (int i = 0; i < found; i++) {
        host_cage cage = read_cage(folder, entries[i]->d_name);
        if (scheme != CLUSTESS_SCHEME_CATMULL_CLARK)
            fan_into_triangles(&cage, scheme);
        for (size_t face = 0; face < cage.materials.count; face++)
            cage.materials.items[face] = 0; /* the one that is displaced */
        const float scale = 1 / cage_diagonal(&cage);
        move_cage(&cage, scale,
                  point_sum((point){0, 0, 0}, -scale, centre_of_bounds(cage_bounds(&cage))));
        APPEND(what->cages, cage);
        free(entries[i]);
    }
    free(entries);
}
