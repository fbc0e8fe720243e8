/* One row of a patch, kept in registers while its vertices are made. */
#ifndef CLUSTESS_CURVE_H
#define CLUSTESS_CURVE_H

#include "tables.h"

#if defined(__FMA__) && !defined(__CUDACC__)

#include <immintrin.h>

/* A point in one vector register. */
typedef __m128 held_point;

SHARED held_point hold_point(vec3 point) {
    return _mm_setr_ps(point.x, point.y, point.z, 0);
}

SHARED held_point add_scaled_held(held_point base, float scale, held_point point) {
    return _mm_fmadd_ps(_mm_set1_ps(scale), point, base);
}

SHARED held_point plus_held(held_point a, held_point b) {
    return _mm_add_ps(a, b);
}

SHARED void store_held(vec3 *destination, held_point point) {
    _mm_storeu_si64(destination, _mm_castps_si128(point));
    destination->z = point[2];
}

typedef __m128 held_quad;

SHARED held_quad hold_quad(const float_quad *quad) {
    return _mm_load_ps(quad->at);
}

#define add_scaled_quad add_scaled_held

SHARED void transpose_quads(held_quad x, held_quad y, held_quad z, held_point points[4]) {
    points[0] = x;
    points[1] = y;
    points[2] = points[3] = z;
    _MM_TRANSPOSE4_PS(points[0], points[1], points[2], points[3]);
}

#else

typedef vec3 held_point;

#define hold_point(point) (point)
#define add_scaled_held add_scaled
#define plus_held plus

SHARED void store_held(vec3 *destination, held_point point) {
    *destination = point;
}

typedef float_quad held_quad;

#define hold_quad(quad) (*(quad))

SHARED held_quad add_scaled_quad(held_quad base, float scale, held_quad quad) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        base.at[i] = fmaf(scale, quad.at[i], base.at[i]);
    return base;
}

SHARED void transpose_quads(held_quad x, held_quad y, held_quad z, held_point points[4]) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        points[i] = make_vec3(x.at[i], y.at[i], z.at[i]);
}

#endif

/* A spline's terms, or a cubic's coefficients. */
typedef struct held_curve {
    held_point parts[4];
} held_curve;

SHARED held_curve hold_curve(held_quad x, held_quad y, held_quad z) {
    held_curve curve;
    transpose_quads(x, y, z, curve.parts);
    return curve;
}

/* As weigh_terms does it. */
SHARED held_point point_on_curve(const held_curve *curve, float_quad weights, held_point origin) {
    held_point sum = curve->parts[0];
    CLUSTESS_UNROLL
    for (int i = 1; i < 4; i++)
        sum = add_scaled_held(sum, weights.at[i], curve->parts[i]);
    return plus_held(sum, origin);
}

SHARED held_point point_on_cubic(const held_curve *curve, float t) {
    held_point sum = curve->parts[3];
    CLUSTESS_UNROLL
    for (int i = 2; i >= 0; i--)
        sum = add_scaled_held(curve->parts[i], t, sum);
    return sum;
}

#endif
