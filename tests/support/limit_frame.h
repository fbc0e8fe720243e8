/* The oracle's values with their derivatives, in double precision. */
#ifndef CLUSTESS_TESTS_LIMIT_FRAME_H
#define CLUSTESS_TESTS_LIMIT_FRAME_H

#include "rig.h"

typedef struct exact {
    double x, y, z;
} exact;

typedef struct exact_jet {
    exact value, du, dv;
} exact_jet;

enum {
    POSITIONS = -1
};

/* Of the positions or of a UV set. The differences are taken towards the inside of the patch. */
exact_jet limit_jet(const rig_object *object, int uv_set, face_position at);
exact limit_normal(const rig_object *object, face_position at);

static inline exact exact_of(point a) {
    return (exact){a.x, a.y, a.z};
}

static inline exact exact_sum(exact a, double scale, exact b) {
    return (exact){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline double exact_dot(exact a, exact b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline exact exact_cross(exact a, exact b) {
    return (exact){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline exact exact_unit(exact a) {
    return exact_sum((exact){0, 0, 0}, 1 / sqrt(exact_dot(a, a)), a);
}

static inline double exact_distance(exact a, exact b) {
    const exact difference = exact_sum(a, -1, b);
    return sqrt(exact_dot(difference, difference));
}

/* Whether a sample is on none of its patch's sides. */
bool is_inside_patch(const clustess_tile *tile, clustess_sample at);

#endif
