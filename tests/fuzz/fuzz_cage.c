/* Any bytes as the arrays of a cage. Most values are plausible, so that many cages get past the
 * checks; the highest bytes stand for the ones that must not. Arrays of chance seldom have a whole
 * fan, so every other input edits a part of a tidy cage instead. */
#include "dice_anything.h"
#include "shapes.h"
#include "tangles.h"

typedef struct byte_source {
    const uint8_t *next, *end;
} byte_source;

static uint8_t take(byte_source *bytes) {
    return bytes->next < bytes->end ? *bytes->next++ : 0;
}

static int32_t take_below(byte_source *bytes, size_t limit) {
    const int32_t wild[] = {-1, INT32_MIN, INT32_MAX, (int32_t)limit};
    const uint8_t byte = take(bytes);
    return byte >= 252 ? wild[byte - 252] : byte % (int32_t)limit;
}

static float take_sharpness(byte_source *bytes) {
    static const float wild[] = {-1, NAN, INFINITY, 1e-40f, -0.0f, 10, 11, 6.5f};
    const uint8_t byte = take(bytes);
    return byte >= 248 ? wild[byte - 248] : byte >= 200 ? 10 : (float)(byte % 16) / 4;
}

static void take_faces(byte_source *bytes, host_cage *cage) {
    for (int faces = take(bytes) % 10; faces; faces--) {
        const int32_t extra = take_below(bytes, cage->scheme == CLUSTESS_SCHEME_LOOP ? 1 : 3);
        const bool is_wild = extra < 0 || extra > 3;
        const int32_t size = extra == -1 ? take(bytes) % 3 : is_wild ? 3 : 3 + extra;
        APPEND(cage->face_sizes, is_wild && extra != -1 ? extra : size);
        for (int32_t i = 0; i < size; i++)
            APPEND(cage->face_vertices, take_below(bytes, cage->points.count));
    }
}

static void take_tags(byte_source *bytes, host_cage *cage) {
    for (int tags = take(bytes) % 8; tags && cage->face_vertices.count > 1; tags--) {
        const uint8_t kind = take(bytes) % 5;
        const size_t at = take(bytes) % (cage->face_vertices.count - 1);
        const float sharpness = take_sharpness(bytes);
        if (kind < 3) {
            add_crease(cage, cage->face_vertices.items[at],
                       kind ? cage->face_vertices.items[at + 1]
                            : take_below(bytes, cage->points.count),
                       sharpness);
        } else if (kind == 3) {
            APPEND(cage->corners, take_below(bytes, cage->points.count));
            APPEND(cage->corner_sharpnesses, sharpness);
        } else {
            APPEND(cage->holes, take_below(bytes, cage->face_sizes.count));
        }
    }
}

static void take_uvs(byte_source *bytes, host_cage *cage) {
    host_uv_set set = {0};
    for (size_t i = 0; i < 4 * cage->points.count; i++)
        APPEND(set.values, (float)(i * i % 7));
    for (size_t i = 0; i < cage->face_vertices.count; i++)
        APPEND(set.indices, take(bytes) < 200 ? cage->face_vertices.items[i]
                                              : take_below(bytes, 2 * cage->points.count));
    add_uv_set(cage, set);
}

static host_cage take_arrays(byte_source bytes, bool has_uvs) {
    host_cage cage = {0};
    cage.scheme = (clustess_scheme)take_below(&bytes, 4);
    cage.boundary = (clustess_boundary)take_below(&bytes, 3);
    cage.flags = (uint32_t)take_below(&bytes, 64);
    cage.uv_interpolation = (clustess_uv_interpolation)take_below(&bytes, 6);
    for (int i = 0, count = 1 + take(&bytes) % 10; i < count; i++)
        APPEND(cage.points, (point){(float)(i % 3), (float)(i * i % 5), 0.3f * (float)i});
    take_faces(&bytes, &cage);
    take_tags(&bytes, &cage);
    if (has_uvs)
        take_uvs(&bytes, &cage);
    return cage;
}

static uint32_t take_choice(void *bytes, size_t count) {
    return (uint32_t)(take(bytes) % count);
}

static host_cage take_tangle(byte_source bytes) {
    host_cage tidy = take(&bytes) % 2 ? make_torus(4) : make_spindle(5);
    const host_cage cage = make_tangle(&tidy, (chooser){take_choice, &bytes});
    release_cage(&tidy);
    return cage;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_source bytes = {data, data + size};
    const uint8_t choice = take(&bytes);
    host_cage cage = choice < 128 ? take_arrays(bytes, choice % 3 == 0) : take_tangle(bytes);
    dice_anything(&cage, choice);
    release_cage(&cage);
    return 0;
}
