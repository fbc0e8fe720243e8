#include "costly_cages.h"

#include <stdlib.h>

static int32_t side_for(int32_t quads) {
    return (int32_t)fmax(round(sqrt(quads)), 2);
}

void paint_creases(host_cage *cage, float share, float sharpest, uint32_t seed) {
    const int32_t *face = cage->face_vertices.items;
    for (size_t i = 0; i < cage->face_sizes.count; face += cage->face_sizes.items[i++]) {
        for (int32_t k = 0, size = cage->face_sizes.items[i]; k < size; k++)
            if (face[k] < face[(k + 1) % size] && next_random(&seed) < share)
                add_crease(cage, face[k], face[(k + 1) % size], sharpest * next_random(&seed));
    }
}

static host_cage painted(host_cage cage, float share, float sharpest) {
    paint_creases(&cage, share, sharpest, 1);
    return cage;
}

host_cage make_creased(int32_t size) {
    return painted(make_torus(side_for(size)), 1, 3);
}

host_cage make_few_creases(int32_t size) {
    return painted(make_torus(side_for(size)), 0.05f, 3);
}

static host_cage make_triangle_torus(int32_t size) {
    host_cage cage = make_torus(side_for(size / 2));
    fan_into_triangles(&cage, CLUSTESS_SCHEME_LOOP);
    return cage;
}

host_cage make_loop_creased(int32_t size) {
    return painted(make_triangle_torus(size), 1, 9.9f);
}

enum {
    MOST_VALENCE = 14
};

/* The triangles' corners that are at one vertex. */
typedef struct vertex_corners {
    int32_t count, at[MOST_VALENCE];
} vertex_corners;

static int32_t corner_after(int32_t corner) {
    return corner - corner % 3 + (corner + 1) % 3;
}

/* The corner that runs an edge, or -1. */
static int32_t find_edge(const int32_t *vertices, const vertex_corners *from, int32_t to) {
    for (int32_t i = 0; i < from->count; i++)
        if (vertices[corner_after(from->at[i])] == to)
            return from->at[i];
    return -1;
}

static void move_corner(int32_t *vertices, vertex_corners *lists, int32_t corner, int32_t to) {
    vertex_corners *old = &lists[vertices[corner]];
    int32_t i = 0;
    while (old->at[i] != corner)
        i++;
    old->at[i] = old->at[--old->count];
    vertices[corner] = to;
    lists[to].at[lists[to].count++] = corner;
}

host_cage make_loop_decimated(int32_t size) {
    host_cage cage = make_triangle_torus(size);
    int32_t *vertices = cage.face_vertices.items;
    const int32_t corners = (int32_t)cage.face_vertices.count;
    vertex_corners *lists = allocate_zeroed(cage.points.count, sizeof *lists);
    for (int32_t i = 0; i < corners; i++)
        lists[vertices[i]].at[lists[vertices[i]].count++] = i;
    uint32_t seed = 1;
    for (int32_t flip = 0; flip < 2 * corners / 3; flip++) {
        const int32_t own = (int32_t)((double)next_random(&seed) * corners), a = vertices[own],
                      b = vertices[corner_after(own)], twin = find_edge(vertices, &lists[b], a);
        const int32_t c = vertices[corner_after(corner_after(own))],
                      d = vertices[corner_after(corner_after(twin))];
        if (c == d || find_edge(vertices, &lists[c], d) >= 0 || lists[a].count == 3 ||
            lists[b].count == 3 || lists[c].count == MOST_VALENCE || lists[d].count == MOST_VALENCE)
            continue;
        move_corner(vertices, lists, corner_after(own), d);
        move_corner(vertices, lists, corner_after(twin), c);
    }
    free(lists);
    return cage;
}

host_cage make_decimated(int32_t size) {
    host_cage cage = make_loop_decimated(size);
    cage.scheme = CLUSTESS_SCHEME_CATMULL_CLARK;
    return cage;
}

/* `rows` rings of `around` quads up the z axis, and then the two caps. The points are not set. */
static host_cage make_tube(int32_t around, int32_t rows) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    for (int32_t i = 0; i < around * rows; i++) {
        const int32_t next = i - i % around + (i + 1) % around;
        add_face(&cage, (int32_t[]){i, next, next + around, i + around}, 4);
    }
    APPEND(cage.face_sizes, around);
    APPEND(cage.face_sizes, around);
    for (int32_t i = 0; i < 2 * around; i++)
        APPEND(cage.face_vertices, i < around ? around - 1 - i : around * (rows - 1) + i);
    return cage;
}

host_cage make_capped(int32_t size) {
    host_cage cage = make_tube(size, 1);
    for (int32_t i = 0; i < 2 * size; i++) {
        const float angle = 6.2831853f * (float)(i % size) / (float)size;
        APPEND(cage.points, (point){cosf(angle), sinf(angle), i < size ? 0 : 1});
    }
    return cage;
}

host_cage make_fan(int32_t size) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    APPEND(cage.points, (point){0, 0, 0.3f});
    for (int32_t i = 0; i <= size; i++) {
        const float angle = 3 * (float)i / (float)size;
        APPEND(cage.points, (point){cosf(angle), sinf(angle), 0});
        if (i)
            add_face(&cage, (int32_t[]){0, i, i + 1}, 3);
    }
    return cage;
}

host_cage make_ground(int32_t size) {
    host_cage cage = make_plane(side_for(size), 100);
    project_uvs(&cage, 0.25f, 0);
    return cage;
}

enum {
    CRATE_AROUND = 8,
    CRATE_ROWS = 9
};

static void add_crate_uvs(host_cage *cage) {
    host_uv_set set = {0};
    const int32_t points = (int32_t)cage->points.count;
    for (int32_t i = 0; i < 6 * points; i++) {
        const point at = cage->points.items[i % points];
        const int32_t island = i / points;
        APPEND(set.values, 3 * (float)island + (island % 2 && island < 4 ? at.y : at.x));
        APPEND(set.values, island < 4 ? at.z : at.y);
    }
    const int32_t *vertex = cage->face_vertices.items, walls = CRATE_AROUND * CRATE_ROWS;
    for (int32_t face = 0; face < walls + 2; face++)
        for (int32_t k = 0; k < cage->face_sizes.items[face]; k++)
            APPEND(set.indices, *vertex++ + points * (face < walls ? face % CRATE_AROUND / 2
                                                                   : face - walls + 4));
    add_uv_set(cage, set);
}

host_cage make_crate(uint32_t seed) {
    static const float outline[CRATE_AROUND][2] = {{-1, -1}, {0, -1}, {1, -1}, {1, 0},
                                                   {1, 1},   {0, 1},  {-1, 1}, {-1, 0}};
    host_cage cage = make_tube(CRATE_AROUND, CRATE_ROWS);
    uint32_t state = seed * 2654435761u;
    for (int32_t i = 0; i < CRATE_AROUND * (CRATE_ROWS + 1); i++) {
        const int32_t row = i / CRATE_AROUND, column = i % CRATE_AROUND;
        APPEND(cage.points, (point){outline[column][0], outline[column][1], 0.3f * (float)row});
        if (column % 2 == 0 && row < CRATE_ROWS)
            add_crease(&cage, i, i + CRATE_AROUND, seed ? 1 + 3 * next_random(&state) : 2.5f);
        if (row == 0 || row == CRATE_ROWS)
            add_crease(&cage, i, i - column + (column + 1) % CRATE_AROUND,
                       seed ? 1 + 3 * next_random(&state) : 2.5f);
    }
    add_crate_uvs(&cage);
    return cage;
}
