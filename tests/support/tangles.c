#include "tangles.h"

#include "shapes.h"

#include <assert.h>
#include <stdlib.h>

static uint32_t random_below(void *seed, size_t count) {
    return (uint32_t)((double)next_random(seed) * (double)count);
}

chooser random_choices(uint32_t *seed) {
    return (chooser){random_below, seed};
}

enum {
    USUAL_FACES = 4,
    MOST_EDITS = 4
};

static uint32_t below(chooser choices, size_t count) {
    return choices.below(choices.source, count);
}

static size_t start_of_face(const host_cage *cage, size_t face) {
    size_t start = 0;
    for (size_t i = 0; i < face; i++)
        start += (size_t)cage->face_sizes.items[i];
    return start;
}

/* `numbers` has each of the tidy cage's vertices in the cut, plus one. */
static void take_face(const host_cage *tidy, const int32_t *vertices, int32_t size,
                      int32_t *numbers, host_cage *cut) {
    assert(size >= 3);
    APPEND(cut->face_sizes, size);
    for (int32_t i = 0; i < size; i++) {
        if (!numbers[vertices[i]]) {
            APPEND(cut->points, tidy->points.items[vertices[i]]);
            numbers[vertices[i]] = (int32_t)cut->points.count;
        }
        APPEND(cut->face_vertices, numbers[vertices[i]] - 1);
    }
}

/* Takes one face, and the whole fans of its vertices and their neighbours in turn. */
static void take_fans(const host_cage *tidy, chooser choices, host_cage *cut) {
    int32_t *numbers = allocate_zeroed(tidy->points.count, sizeof *numbers);
    bool *is_taken = allocate_zeroed(tidy->face_sizes.count, sizeof *is_taken);
    const size_t first = below(choices, tidy->face_sizes.count),
                 wanted = cut->face_sizes.count + 3 + below(choices, USUAL_FACES);
    int32_t centre = (int32_t)cut->points.count + 1;
    take_face(tidy, tidy->face_vertices.items + start_of_face(tidy, first),
              tidy->face_sizes.items[first], numbers, cut);
    is_taken[first] = true;
    for (; cut->face_sizes.count < wanted && centre <= (int32_t)cut->points.count; centre++) {
        const int32_t *at = tidy->face_vertices.items;
        for (size_t face = 0; face < tidy->face_sizes.count; at += tidy->face_sizes.items[face++]) {
            for (int32_t i = 0; !is_taken[face] && i < tidy->face_sizes.items[face]; i++) {
                is_taken[face] = numbers[at[i]] == centre;
                if (is_taken[face])
                    take_face(tidy, at, tidy->face_sizes.items[face], numbers, cut);
            }
        }
    }
    free(numbers);
    free(is_taken);
}

/* Faults matter most where several meet, so most edits are made at vertex 0, whose fan is whole. */
static size_t pick_corner(const host_cage *cage, chooser choices) {
    const size_t count = cage->face_vertices.count, start = below(choices, count);
    for (size_t i = below(choices, 4) ? 0 : count; i < count; i++)
        if (cage->face_vertices.items[(start + i) % count] == 0)
            return (start + i) % count;
    return start;
}

static size_t face_of_corner(const host_cage *cage, size_t corner) {
    size_t face = 0;
    while (corner >= (size_t)cage->face_sizes.items[face])
        corner -= (size_t)cage->face_sizes.items[face++];
    return face;
}

static void weld(host_cage *cage, int32_t kept, int32_t lost) {
    for (size_t i = 0; i < cage->face_vertices.count; i++)
        if (cage->face_vertices.items[i] == lost)
            cage->face_vertices.items[i] = kept;
}

static void double_face(host_cage *cage, size_t face) {
    const int32_t size = cage->face_sizes.items[face];
    const size_t start = start_of_face(cage, face);
    APPEND(cage->face_sizes, size);
    for (size_t i = start; i < start + (size_t)size; i++)
        APPEND(cage->face_vertices, cage->face_vertices.items[i]);
}

static void flip_face(host_cage *cage, size_t face) {
    int32_t *first = cage->face_vertices.items + start_of_face(cage, face);
    for (int32_t *last = first + cage->face_sizes.items[face] - 1; first < last; first++, last--) {
        const int32_t moved = *first;
        *first = *last;
        *last = moved;
    }
}

static void edit_faces(host_cage *cage, chooser choices) {
    for (uint32_t edits = 1 + below(choices, MOST_EDITS); edits; edits--) {
        const size_t corner = pick_corner(cage, choices), face = face_of_corner(cage, corner);
        const uint32_t kind = below(choices, 5);
        if (kind < 2)
            weld(cage, cage->face_vertices.items[corner],
                 (int32_t)below(choices, cage->points.count));
        else if (kind < 4)
            double_face(cage, face);
        else
            flip_face(cage, face);
    }
}

static void add_tags(host_cage *cage, chooser choices) {
    static const float sharpnesses[] = {0.3f, 0.5f, 1, 1.7f, 2, 3.2f, CLUSTESS_INFINITELY_SHARP};
    for (uint32_t tags = below(choices, 8); tags; tags--) {
        const size_t corner = pick_corner(cage, choices), face = face_of_corner(cage, corner),
                     size = (size_t)cage->face_sizes.items[face],
                     side = corner - start_of_face(cage, face);
        const int32_t *at = cage->face_vertices.items + start_of_face(cage, face);
        const float sharpness = sharpnesses[below(choices, COUNT_OF(sharpnesses))];
        if (below(choices, 8) && at[side] != at[(side + 1) % size]) {
            add_crease(cage, at[side], at[(side + 1) % size], sharpness);
        } else {
            APPEND(cage->corners, at[side]);
            APPEND(cage->corner_sharpnesses, sharpness);
        }
    }
}

host_cage make_tangle(const host_cage *tidy, chooser choices) {
    host_cage cage = {0};
    take_fans(tidy, choices, &cage);
    if (below(choices, 2)) {
        const int32_t second_tip = (int32_t)cage.points.count;
        take_fans(tidy, choices, &cage);
        weld(&cage, 0, second_tip);
    }
    const uint32_t scheme = below(choices, 8);
    if (scheme < 2) {
        host_cage polygons = cage;
        cage = triangulate_cage(&polygons);
        release_cage(&polygons);
    }
    cage.scheme = scheme < 2    ? CLUSTESS_SCHEME_LOOP
                  : scheme == 2 ? CLUSTESS_SCHEME_BILINEAR
                                : CLUSTESS_SCHEME_CATMULL_CLARK;
    cage.boundary = (clustess_boundary)(below(choices, 8) ? 1 + below(choices, 2) : 0);
    cage.flags = below(choices, 8);
    cage.uv_interpolation = (clustess_uv_interpolation)below(choices, 6);
    edit_faces(&cage, choices);
    add_tags(&cage, choices);
    if (below(choices, 2)) {
        project_uvs(&cage, 1, 0);
        for (uint32_t seams = below(choices, 4); seams; seams--)
            cage.uv_sets.items[0].indices.items[below(choices, cage.face_vertices.count)] =
                (int32_t)below(choices, cage.points.count);
    }
    return cage;
}
