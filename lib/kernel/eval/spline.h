/* Bicubic B-splines with creases along their sides. */
#ifndef CLUSTESS_SPLINE_H
#define CLUSTESS_SPLINE_H

#include "curve.h"
#include "kernel/core/scene_records.h"

SHARED float_quad quad_of(const float values[4]) {
    const float_quad quad = {{values[0], values[1], values[2], values[3]}};
    return quad;
}

SHARED float_quad side_sharpnesses(const uint32_t *surface, bool is_creased) {
    float_quad sharpness = {{0, 0, 0, 0}};
    if (is_creased) {
        CLUSTESS_UNROLL
        for (int side = 0; side < 4; side++)
            sharpness.at[side] = clustess_float_of_bits(surface[SURFACE_SHARPNESS + side]);
    }
    return sharpness;
}

/* Turns four B-spline points into the terms that clustess_term_weights weighs: a start, a slope,
 * and a bend at each end. */
SHARED float_quad terms_of_spline(float a, float b, float c, float d) {
    const float step = c - b;
    const float_quad terms = {
        {b, step, ((a - b) + step) * (1.0f / 6), ((d - c) - step) * (1.0f / 6)}};
    return terms;
}

SHARED point_block terms_of_row(const vec3 points[4]) {
    const point_block terms = {terms_of_spline(points[0].x, points[1].x, points[2].x, points[3].x),
                               terms_of_spline(points[0].y, points[1].y, points[2].y, points[3].y),
                               terms_of_spline(points[0].z, points[1].z, points[2].z, points[3].z)};
    return terms;
}

/* Turns one coordinate of four rows of terms into the terms of the patch. The constant term moves
 * to `origin`, to be added last, so that rounding does not grow with it. */
SHARED void take_terms_along_v(float_quad *rows, size_t axes, uint32_t axis, vec3 *origin) {
    float_quad *quads = rows + axis;
    const float_quad before[4] = {quads[0], quads[axes], quads[2 * axes], quads[3 * axes]};
    float_quad after[4];
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++) {
        const float_quad terms =
            terms_of_spline(before[0].at[i], before[1].at[i], before[2].at[i], before[3].at[i]);
        CLUSTESS_UNROLL
        for (int j = 0; j < 4; j++)
            after[j].at[i] = terms.at[j];
    }
    ((float *)origin)[axis] = after[0].at[0];
    after[0].at[0] = 0;
    CLUSTESS_UNROLL
    for (size_t j = 0; j < 4; j++)
        quads[axes * j] = after[j];
}

SHARED float_quad term_weights(float t, float sharpness_low, float sharpness_high) {
    const clustess_curve_weights weights = clustess_term_weights(t, sharpness_low, sharpness_high);
    return quad_of(weights.value);
}

/* Weighs four rows of terms into one, for one coordinate. The first weight is always 1. */
SHARED float_quad blend_rows(float_quad weights, const float_quad *first) {
    float_quad blend = *first;
    CLUSTESS_UNROLL
    for (size_t row = 1; row < 4; row++)
        blend = add_scaled_quad(blend, weights.at[row], first[3 * row]);
    return blend;
}

/* The terms of the curve along u, at one v. Every fill goes by way of it, so equal parameters give
 * equal bits within a patch. */
SHARED row_curve curve_at(const point_block rows[4], float_quad along_v) {
    const float_quad *quads = (const float_quad *)rows;
    return make_row_curve(blend_rows(along_v, quads), blend_rows(along_v, quads + 1),
                          blend_rows(along_v, quads + 2));
}

SHARED vec3 point_in_block(const point_block *block, uint32_t index) {
    return make_vec3(block->x.at[index], block->y.at[index], block->z.at[index]);
}

#endif
