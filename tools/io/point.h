/* Points as buffers hold them. */
#ifndef CLUSTESS_TOOLS_POINT_H
#define CLUSTESS_TOOLS_POINT_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct point {
    float x, y, z;
} point;

static inline point point_from(const float values[3]) {
    const point made = {values[0], values[1], values[2]};
    return made;
}

static inline void store_point(float values[3], point from) {
    memcpy(values, &from, sizeof from);
}

static inline point point_sum(point a, float scale, point b) {
    const point sum = {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
    return sum;
}

static inline point point_difference(point a, point b) {
    return point_sum(a, -1, b);
}

static inline float point_dot(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline point point_cross(point a, point b) {
    const point cross = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return cross;
}

static inline float point_length(point a) {
    return hypotf(hypotf(a.x, a.y), a.z);
}

static inline float point_distance(point a, point b) {
    return point_length(point_difference(a, b));
}

static inline point point_normalized(point a) {
    const float length = point_length(a);
    const point unit = {a.x / length, a.y / length, a.z / length};
    return unit;
}

static inline bool same_bits(point a, point b) {
    uint32_t first[3], second[3];
    memcpy(first, &a, sizeof first);
    memcpy(second, &b, sizeof second);
    return first[0] == second[0] && first[1] == second[1] && first[2] == second[2];
}

typedef struct bounds {
    point low, high;
} bounds;

static inline bounds bounds_of(const point *points, size_t count) {
    bounds extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (const point *at = points; at < points + count; at++) {
        const bounds grown = {
            {fminf(extent.low.x, at->x), fminf(extent.low.y, at->y), fminf(extent.low.z, at->z)},
            {fmaxf(extent.high.x, at->x), fmaxf(extent.high.y, at->y),
             fmaxf(extent.high.z, at->z)}};
        extent = grown;
    }
    return extent;
}

static inline point size_of_bounds(bounds extent) {
    return point_difference(extent.high, extent.low);
}

static inline point centre_of_bounds(bounds extent) {
    return point_sum(extent.low, 0.5f, size_of_bounds(extent));
}

#endif
