#include "shapes.h"

void add_face(host_cage *cage, const int32_t *vertices, int32_t size) {
    APPEND(cage->face_sizes, size);
    for (int32_t i = 0; i < size; i++)
        APPEND(cage->face_vertices, vertices[i]);
}

static float angle_of(int32_t step, int32_t steps) {
    return 2 * acosf(-1) * (float)step / (float)steps;
}

/* Points are `stride` to a row. A stride of `side` wraps both ways. */
static void add_grid_faces(host_cage *cage, int32_t side, int32_t stride) {
    for (int32_t y = 0; y < side; y++) {
        for (int32_t x = 0; x < side; x++) {
            const int32_t right = (x + 1) % stride, above = (y + 1) % stride * stride;
            add_face(cage,
                     (int32_t[]){y * stride + x, y * stride + right, above + right, above + x}, 4);
        }
    }
}

host_cage make_plane(int32_t side, float radius) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_AND_CORNER};
    for (int32_t y = 0; y <= side; y++)
        for (int32_t x = 0; x <= side; x++)
            APPEND(cage.points, (point){radius * (float)(2 * x - side) / (float)side,
                                        radius * (float)(2 * y - side) / (float)side, 0});
    add_grid_faces(&cage, side, side + 1);
    return cage;
}

host_cage make_torus(int32_t side) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    for (int32_t y = 0; y < side; y++) {
        const float radius = 2 + cosf(angle_of(y, side));
        for (int32_t x = 0; x < side; x++)
            APPEND(cage.points, (point){radius * cosf(angle_of(x, side)), sinf(angle_of(y, side)),
                                        -radius * sinf(angle_of(x, side))});
    }
    add_grid_faces(&cage, side, side);
    return cage;
}

host_cage make_cube(float sharpness) {
    static const int32_t faces[][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                       {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    for (int32_t i = 0; i < 8; i++) {
        APPEND(cage.points, (point){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1});
        for (int32_t axis = 1; axis < 8 && sharpness > 0; axis *= 2)
            if (!(i & axis))
                add_crease(&cage, i, i | axis, sharpness);
    }
    for (size_t i = 0; i < COUNT_OF(faces); i++)
        add_face(&cage, faces[i], 4);
    return cage;
}

host_cage make_spindle(int32_t valence) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    for (int32_t i = 0; i < valence; i++) {
        const int32_t upper = 2 * i, next = 2 * ((i + 1) % valence);
        const float x = cosf(angle_of(i, valence)), z = -sinf(angle_of(i, valence));
        APPEND(cage.points, (point){x, 0.3f, z});
        APPEND(cage.points, (point){x, -0.3f, z});
        add_face(&cage, (int32_t[]){2 * valence, upper, next}, 3);
        add_face(&cage, (int32_t[]){upper, upper + 1, next + 1, next}, 4);
        add_face(&cage, (int32_t[]){upper + 1, 2 * valence + 1, next + 1}, 3);
    }
    APPEND(cage.points, (point){0, 1, 0});
    APPEND(cage.points, (point){0, -1, 0});
    return cage;
}

host_cage make_star(int32_t valence) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    for (int32_t sector = 0; sector < valence; sector++) {
        const float from = angle_of(sector, valence), to = angle_of(sector + 1, valence);
        int32_t grid[3][3]; /* [y][x]; the column x = 0 is the next sector's first row */
        for (int32_t y = 0; y < 3; y++) {
            grid[y][0] = y ? (sector + 1) % valence * 6 + y - 1 : 6 * valence;
            for (int32_t x = 1; x < 3; x++) {
                grid[y][x] = (int32_t)cage.points.count;
                APPEND(cage.points, (point){(float)x * cosf(from) + (float)y * cosf(to),
                                            -0.2f * (float)(x * x + y * y),
                                            -(float)x * sinf(from) - (float)y * sinf(to)});
            }
        }
        for (int32_t quad = 0; quad < 4; quad++) {
            const int32_t x = quad % 2, y = quad / 2;
            add_face(&cage,
                     (int32_t[]){grid[y][x], grid[y][x + 1], grid[y + 1][x + 1], grid[y + 1][x]},
                     4);
            if (quad)
                APPEND(cage.holes, 4 * sector + quad);
        }
    }
    APPEND(cage.points, (point){0, 0, 0});
    return cage;
}

static void append_indices(index_list *to, const index_list *from, size_t offset) {
    for (size_t i = 0; i < from->count; i++)
        APPEND(*to, from->items[i] + (int32_t)offset);
}

static void append_floats(float_list *to, const float_list *from) {
    for (size_t i = 0; i < from->count; i++)
        APPEND(*to, from->items[i]);
}

host_cage repeat_cage(const host_cage *cage, int32_t copies) {
    host_cage all = {.scheme = cage->scheme,
                     .boundary = cage->boundary,
                     .flags = cage->flags,
                     .uv_interpolation = cage->uv_interpolation};
    host_uv_set uvs = {0};
    const point size = size_of_bounds(cage_bounds(cage));
    const int32_t side = (int32_t)ceil(sqrt(copies));
    for (int32_t copy = 0; copy < copies; copy++) {
        const int32_t column = copy % side, row = copy / side;
        append_indices(&all.holes, &cage->holes, all.face_sizes.count);
        append_indices(&all.face_sizes, &cage->face_sizes, 0);
        append_indices(&all.face_vertices, &cage->face_vertices, all.points.count);
        append_indices(&all.crease_lengths, &cage->crease_lengths, 0);
        append_indices(&all.crease_vertices, &cage->crease_vertices, all.points.count);
        append_indices(&all.corners, &cage->corners, all.points.count);
        if (cage->uv_sets.count) {
            append_indices(&uvs.indices, &cage->uv_sets.items[0].indices, uvs.values.count / 2);
            append_floats(&uvs.values, &cage->uv_sets.items[0].values);
        }
        append_floats(&all.crease_sharpnesses, &cage->crease_sharpnesses);
        append_floats(&all.corner_sharpnesses, &cage->corner_sharpnesses);
        for (size_t i = 0; i < cage->points.count; i++)
            APPEND(all.points, point_sum(cage->points.items[i], 1.1f,
                                         (point){size.x * (float)column, 0, size.z * (float)row}));
    }
    if (uvs.values.count)
        add_uv_set(&all, uvs);
    return all;
}

void project_uvs(host_cage *cage, float scale, float offset) {
    host_uv_set set = {0};
    for (size_t i = 0; i < cage->points.count; i++) {
        APPEND(set.values, scale * cage->points.items[i].x + offset);
        APPEND(set.values, scale * cage->points.items[i].y + offset);
    }
    append_indices(&set.indices, &cage->face_vertices, 0);
    add_uv_set(cage, set);
}

static void fan_indices(const index_list *face_sizes, const index_list *from, index_list *to) {
    const int32_t *face = from->items;
    to->count = 0;
    for (size_t number = 0; number < face_sizes->count; face += face_sizes->items[number++]) {
        for (int32_t i = 2; i < face_sizes->items[number]; i++) {
            APPEND(*to, face[0]);
            APPEND(*to, face[i - 1]);
            APPEND(*to, face[i]);
        }
    }
}

host_cage triangulate_cage(const host_cage *cage) {
    host_cage made = repeat_cage(cage, 1);
    made.scheme = CLUSTESS_SCHEME_LOOP;
    fan_indices(&cage->face_sizes, &cage->face_vertices, &made.face_vertices);
    if (made.uv_sets.count)
        fan_indices(&cage->face_sizes, &cage->uv_sets.items[0].indices,
                    &made.uv_sets.items[0].indices);
    for (made.face_sizes.count = 0; 3 * made.face_sizes.count < made.face_vertices.count;)
        APPEND(made.face_sizes, 3);
    return made;
}

void fan_into_triangles(host_cage *cage, clustess_scheme scheme) {
    const host_cage triangles = triangulate_cage(cage);
    release_cage(cage);
    *cage = triangles;
    cage->scheme = scheme;
}

void move_cage(host_cage *cage, float scale, point offset) {
    for (size_t i = 0; i < cage->points.count; i++)
        cage->points.items[i] = point_sum(offset, scale, cage->points.items[i]);
}

float next_random(uint32_t *state) {
    *state = *state * 747796405u + 2891336453u;
    return (float)((*state ^ *state >> 15) * 2246822519u >> 8) * 0x1p-24f;
}

void jiggle_cage(host_cage *cage, float amount, uint32_t seed) {
    for (size_t i = 0; i < cage->points.count; i++) {
        float shift[3];
        for (int axis = 0; axis < 3; axis++)
            shift[axis] = 2 * next_random(&seed) - 1;
        cage->points.items[i] = point_sum(cage->points.items[i], amount, point_from(shift));
    }
}
