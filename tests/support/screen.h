/* Where things land in a view. */
#ifndef CLUSTESS_TESTS_SCREEN_H
#define CLUSTESS_TESTS_SCREEN_H

#include "io/point.h"

#include <clustess/clustess.h>

static inline float row_times(const float row[4], point at) {
    return point_dot(point_from(row), at) + row[3];
}

static inline point in_world(const clustess_instance *instance, point at) {
    const float *rows = instance->object_to_world;
    return (point){row_times(rows, at), row_times(rows + 4, at), row_times(rows + 8, at)};
}

/* False outside the frustum. */
static inline bool project(const clustess_view *view, point at, point *pixel) {
    const float *rows = view->world_to_clip;
    const float x = row_times(rows, at), y = row_times(rows + 4, at), z = row_times(rows + 8, at);
    const float w = row_times(rows + 12, at);
    *pixel =
        (point){(x / w + 1) * (float)view->width / 2, (y / w + 1) * (float)view->height / 2, 0};
    return fabsf(x) <= w && fabsf(y) <= w && z >= 0 && z <= w;
}

#endif
