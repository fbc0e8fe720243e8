/* The polynomials that make up every surface, and the way down a patch's quadtree to them. The
 * library and decode.h share this; renderers need not read it. */
#ifndef CLUSTESS_BASIS_H
#define CLUSTESS_BASIS_H

#include "dialect.h"

#define CLUSTESS_INFINITELY_SHARP 10.0f

CLUSTESS_TYPEDEF(clustess_curve_weights)
struct clustess_curve_weights {
    float value[4], slope[4];
};

CLUSTESS_TYPEDEF(clustess_weight)
struct clustess_weight {
    float value, slope;
};

CLUSTESS_INLINE float clustess_at_least(float value, float least) {
    return value > least ? value : least;
}

/* How a bend fades with the distance from a crease. Each level of sharpness halves both its size
 * and its reach; a fraction blends two levels. */
CLUSTESS_TYPEDEF(clustess_crease)
struct clustess_crease {
    float growth, coarse, fine;
};

CLUSTESS_INLINE clustess_crease clustess_make_crease(float sharpness) {
    const uint32_t levels = CLUSTESS_UINT(sharpness);
    const float fraction = sharpness - CLUSTESS_FLOAT(levels);
    const float size = sharpness < CLUSTESS_INFINITELY_SHARP
                           ? clustess_float_of_bits((127u - levels) << 23)
                           : 0.0f;
    const clustess_crease crease = {clustess_float_of_bits((127u + levels) << 23),
                                    (1.0f - fraction) * size, 0.5f * fraction * size};
    return crease;
}

CLUSTESS_INLINE clustess_weight clustess_creased_bend(float distance, clustess_crease crease) {
    const float coarse = clustess_at_least(CLUSTESS_FMA(-crease.growth, distance, 1.0f), 0.0f);
    const float fine = clustess_at_least(CLUSTESS_FMA(2.0f, coarse, -1.0f), 0.0f);
    const float coarse_part = crease.coarse * (coarse * coarse),
                fine_part = crease.fine * (fine * fine);
    const clustess_weight bend = {CLUSTESS_FMA(coarse_part, coarse, fine_part * fine),
                                  -3.0f * crease.growth *
                                      CLUSTESS_FMA(2.0f, fine_part, coarse_part)};
    return bend;
}

/* `nearness` is 1 - distance. */
CLUSTESS_INLINE clustess_weight clustess_bend(float distance, float nearness, float sharpness) {
    if (sharpness > 0.0f)
        return clustess_creased_bend(distance, clustess_make_crease(sharpness));
    const clustess_weight cubic = {nearness * nearness * nearness, -3.0f * (nearness * nearness)};
    return cubic;
}

/* A cubic B-spline over the points a, b, c and d is a line plus a bend at each end. These weigh its
 * terms b, c - b, (a - 2b + c) / 6 and (b - 2c + d) / 6, with creases at t = 0 and t = 1. */
CLUSTESS_INLINE clustess_curve_weights clustess_term_weights(float t, float sharpness_low,
                                                             float sharpness_high) {
    const clustess_weight low = clustess_bend(t, 1.0f - t, sharpness_low),
                          high = clustess_bend(1.0f - t, t, sharpness_high);
    const clustess_curve_weights weights = {{1.0f, t, low.value, high.value},
                                            {0.0f, 1.0f, low.slope, -high.slope}};
    return weights;
}

/* The same curve, as weights of its points. */
CLUSTESS_INLINE clustess_curve_weights clustess_spline_weights(float t, float sharpness_low,
                                                               float sharpness_high) {
    const clustess_curve_weights terms = clustess_term_weights(t, sharpness_low, sharpness_high);
    const float a = terms.value[2] * (1.0f / 6.0f), d = terms.value[3] * (1.0f / 6.0f);
    const float a_slope = terms.slope[2] * (1.0f / 6.0f), d_slope = terms.slope[3] * (1.0f / 6.0f);
    const clustess_curve_weights weights = {
        {a, (1.0f - t) + CLUSTESS_FMA(-2.0f, a, d), t + CLUSTESS_FMA(-2.0f, d, a), d},
        {a_slope, CLUSTESS_FMA(-2.0f, a_slope, d_slope) - 1.0f,
         CLUSTESS_FMA(-2.0f, d_slope, a_slope) + 1.0f, d_slope}};
    return weights;
}

/* Of sixteen points: [0] for the value, and [1] and [2] for its derivatives along u and v. */
CLUSTESS_TYPEDEF(clustess_surface_weights)
struct clustess_surface_weights {
    float of[3][16];
};

CLUSTESS_INLINE clustess_surface_weights clustess_quad_weights(clustess_curve_weights along_u,
                                                               clustess_curve_weights along_v) {
    clustess_surface_weights weights;
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++) {
        weights.of[0][i] = along_u.value[i % 4] * along_v.value[i / 4];
        weights.of[1][i] = along_u.slope[i % 4] * along_v.value[i / 4];
        weights.of[2][i] = along_u.value[i % 4] * along_v.slope[i / 4];
    }
    return weights;
}

/* A quartic Bézier triangle: rows of 5, 4, 3, 2 and 1 points along u, and one point to spare. */
CLUSTESS_INLINE clustess_surface_weights clustess_triangle_weights(float u, float v) {
    const float w = 1.0f - u - v;
    /* Each power over its factorial, after a 0: then an entry's derivative is the one before it. */
    const float us[6] = {
        0.0f, 1.0f, u, u * u * 0.5f, u * u * u * (1.0f / 6.0f), u * u * (u * u) * (1.0f / 24.0f)};
    const float vs[6] = {0.0f, 24.0f, 24.0f * v, v * v * 12.0f, v * v * v * 4.0f, v * v * (v * v)};
    const float ws[6] = {
        0.0f, 1.0f, w, w * w * 0.5f, w * w * w * (1.0f / 6.0f), w * w * (w * w) * (1.0f / 24.0f)};
    clustess_surface_weights weights;
    CLUSTESS_UNROLL
    for (int index = 0; index < 15; index++) {
        const int j = index < 5 ? 0 : index < 9 ? 1 : index < 12 ? 2 : index < 14 ? 3 : 4;
        const int i = index - j * (11 - j) / 2, k = 4 - i - j;
        const float against_w = us[i + 1] * vs[j + 1] * ws[k];
        weights.of[0][index] = us[i + 1] * vs[j + 1] * ws[k + 1];
        weights.of[1][index] = CLUSTESS_FMA(us[i] * vs[j + 1], ws[k + 1], -against_w);
        weights.of[2][index] = CLUSTESS_FMA(us[i + 1] * vs[j], ws[k + 1], -against_w);
    }
    weights.of[0][15] = weights.of[1][15] = weights.of[2][15] = 0.0f;
    return weights;
}

/* A position in a node of a patch's quadtree. */
CLUSTESS_TYPEDEF(clustess_place)
struct clustess_place {
    uint32_t child; /* of the node above */
    float u, v;
    float u_by[2], v_by[2]; /* how u and v change with the patch's own */
};

CLUSTESS_INLINE clustess_place clustess_place_in_patch(float u, float v) {
    const clustess_place place = {0u, u, v, {1.0f, 0.0f}, {0.0f, 1.0f}};
    return place;
}

/* A quarter is mirrored so that its corner 0 is its parent's corner of its number. `u` and `v` are
 * twice the distances to the nearest sides. */
CLUSTESS_INLINE clustess_place clustess_enter_quarter(clustess_place parent, bool is_right,
                                                      bool is_top, float u, float v) {
    const clustess_place place = {is_top ? (is_right ? 2u : 3u) : (is_right ? 1u : 0u),
                                  u,
                                  v,
                                  {(is_right ? -2.0f : 2.0f) * parent.u_by[0], 0.0f},
                                  {0.0f, (is_top ? -2.0f : 2.0f) * parent.v_by[1]}};
    return place;
}

/* A triangle's children are turned instead, and child 3 is its middle. `w`, `u` and `v` are twice
 * the weights of its corners. */
CLUSTESS_INLINE clustess_place clustess_enter_triangle(clustess_place parent, float w, float u,
                                                       float v) {
    const uint32_t child = w > 1.0f ? 0u : u >= 1.0f ? 1u : v >= 1.0f ? 2u : 3u;
    clustess_place place = {child,
                            child < 2u ? (child == 0u ? u : v) : (child == 2u ? w : 1.0f - w),
                            child < 2u ? (child == 0u ? v : w) : (child == 2u ? u : 1.0f - u),
                            {0.0f, 0.0f},
                            {0.0f, 0.0f}};
    CLUSTESS_UNROLL
    for (int i = 0; i < 2; i++) {
        const float a = 2.0f * parent.u_by[i], b = 2.0f * parent.v_by[i];
        place.u_by[i] = child < 2u ? (child == 0u ? a : b) : (child == 2u ? -a - b : a + b);
        place.v_by[i] = child < 2u ? (child == 0u ? b : -a - b) : (child == 2u ? a : -a);
    }
    return place;
}

/* A tie goes to a child that is farther from corner 0, which is the coarser leaf. */
CLUSTESS_INLINE clustess_place clustess_descend(clustess_place place, bool is_triangle) {
    const float u = 2.0f * place.u, v = 2.0f * place.v;
    if (is_triangle)
        return clustess_enter_triangle(place, 2.0f - (u + v), u, v);
    return clustess_enter_quarter(place, u >= 1.0f, v >= 1.0f, u >= 1.0f ? 2.0f - u : u,
                                  v >= 1.0f ? 2.0f - v : v);
}

/* Of a triangle's points, or of a quad's terms. A leaf's only creases lie along u = 0 and v = 0. */
CLUSTESS_INLINE clustess_surface_weights clustess_leaf_weights(clustess_place place,
                                                               bool is_triangle, float sharpness_u,
                                                               float sharpness_v) {
    if (is_triangle)
        return clustess_triangle_weights(place.u, place.v);
    return clustess_quad_weights(clustess_term_weights(place.u, sharpness_u, 0.0f),
                                 clustess_term_weights(place.v, sharpness_v, 0.0f));
}

#endif
