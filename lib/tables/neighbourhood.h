/* All that shapes the limit surface of one face: the fan of faces around each of its corners.
 *
 * Points are numbered in order of first use, so equal neighbourhoods are equal arrays. Fans stop at
 * infinitely sharp edges, since nothing beyond one has any weight. That makes borders, creases and
 * non-manifold parts all look alike. */
#ifndef CLUSTESS_NEIGHBOURHOOD_H
#define CLUSTESS_NEIGHBOURHOOD_H

#include "osd_adapter.h"

/* An edge from a fan's centre, and the face that follows it counter-clockwise. */
typedef struct spoke {
    uint32_t point; /* NO_INDEX beyond the fan's ends, where only the sharpness matters */
    float sharpness;
    float far_child_sharpness; /* of its far half; under Chaikin's rule that depends on more */
    uint32_t first_inner, inner_count; /* the face's points between this spoke and the next */
} spoke;

/* An open fan has a spoke more than it has faces. Spokes beyond the fan's ends come last. */
typedef struct fan {
    uint32_t point;
    float sharpness;
    uint32_t first_spoke, spoke_count, face_count;
    uint32_t own_face; /* the neighbourhood's face, among the fan's */
    uint32_t is_closed;
} fan;

typedef struct neighbourhood {
    ARRAY(fan) fans;
    ARRAY(spoke) spokes;
    ARRAY(uint32_t) inner_points;
    uint32_t point_count;
    uint32_t flags; /* clustess_cage_flags and RULES_ bits */
} neighbourhood;

/* The index in `spokes` of the one `offset` on from where the own face starts. */
static inline uint32_t spoke_index(const fan *around, int offset) {
    const uint32_t index = (uint32_t)((int)around->own_face + offset);
    return around->first_spoke + (around->is_closed && around->face_count
                                      ? (index + around->face_count) % around->face_count
                                      : index);
}

static inline bool is_infinite(float sharpness) {
    return sharpness >= CLUSTESS_INFINITELY_SHARP;
}

void ct_clear_neighbourhood(neighbourhood *shape);
void ct_release_neighbourhood(const clustess_allocator *allocator, neighbourhood *shape);

/* Writes the sharpness of each of a fan's spokes. */
void ct_fan_sharpnesses(const neighbourhood *shape, const fan *around, float *sharpnesses);

typedef ARRAY(uint32_t) word_array;
typedef ARRAY(uint8_t) byte_array;

/* Replaces `key` with bytes that are equal only for equal neighbourhoods and `tag`s. */
bool ct_neighbourhood_key(const clustess_allocator *allocator, const neighbourhood *shape,
                          uint32_t tag, byte_array *key);

/* Whether any of its sharpnesses is finite. */
bool ct_is_semi_sharp(const neighbourhood *shape);

/* Whether the vertex subdivides as the product of two curves, one along each of its own edges. */
bool ct_is_separable(const neighbourhood *shape, const fan *around);

/* A quad that is a B-spline with a straight crease of one sharpness along each side. */
typedef struct spline_form {
    uint32_t points[16]; /* a point that has no weight repeats a corner */
    float sharpnesses[4];
} spline_form;

bool ct_find_spline_form(const neighbourhood *shape, spline_form *form);

#endif
