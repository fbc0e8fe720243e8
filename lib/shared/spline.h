/* Bicubic B-splines with creases along their sides. */
#ifndef CLUSTESS_SPLINE_H
#define CLUSTESS_SPLINE_H

#include "frame.h"

SHARED float_quad quad_of(const float values[4]) {
    const float_quad quad = {{values[0], values[1], values[2], values[3]}};
    return quad;
}

/* The sharpnesses are those of the creases at t = 0 and t = 1. */
SHARED float_quad spline_basis(float t, float sharpness_low, float sharpness_high) {
    const clustess_curve_weights weights =
        clustess_spline_weights(t, sharpness_low, sharpness_high);
    return quad_of(weights.value);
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

SHARED float fraction_of(uint32_t step, uint32_t steps) {
    return (float)step / (float)steps;
}

SHARED float_quad basis_along_u(float_quad sides, uint32_t step, uint32_t steps) {
    return spline_basis(fraction_of(step, steps), sides.at[3], sides.at[1]);
}

SHARED float_quad basis_along_v(float_quad sides, uint32_t step, uint32_t steps) {
    return spline_basis(fraction_of(step, steps), sides.at[0], sides.at[2]);
}

SHARED float weighted_sum(float_quad weights, float a, float b, float c, float d) {
    return fmaf(weights.at[3], d,
                fmaf(weights.at[2], c, fmaf(weights.at[1], b, weights.at[0] * a)));
}

SHARED float quad_dot(float_quad weights, float_quad values) {
    return weighted_sum(weights, values.at[0], values.at[1], values.at[2], values.at[3]);
}

SHARED float_quad blend_quads(float_quad weights, float_quad a, float_quad b, float_quad c,
                              float_quad d) {
    float_quad blend;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        blend.at[i] = weighted_sum(weights, a.at[i], b.at[i], c.at[i], d.at[i]);
    return blend;
}

/* The four control points of the curve along u, at one v. */
SHARED point_block curve_at(const point_block rows[4], float_quad basis_v) {
    const point_block curve = {blend_quads(basis_v, rows[0].x, rows[1].x, rows[2].x, rows[3].x),
                               blend_quads(basis_v, rows[0].y, rows[1].y, rows[2].y, rows[3].y),
                               blend_quads(basis_v, rows[0].z, rows[1].z, rows[2].z, rows[3].z)};
    return curve;
}

SHARED vec3 point_on_curve(const point_block *curve, float_quad basis_u) {
    return make_vec3(quad_dot(basis_u, curve->x), quad_dot(basis_u, curve->y),
                     quad_dot(basis_u, curve->z));
}

/* Every fill evaluates in this order, so equal parameters give equal bits within a patch. */
SHARED vec3 point_on_spline(const point_block rows[4], float_quad basis_u, float_quad basis_v) {
    const point_block curve = curve_at(rows, basis_v);
    return point_on_curve(&curve, basis_u);
}

SHARED vec3 point_of_blocks(const point_block *blocks, uint32_t index) {
    const point_block *block = &blocks[index / 4];
    return make_vec3(block->x.at[index % 4], block->y.at[index % 4], block->z.at[index % 4]);
}

SHARED void store_in_blocks(point_block *blocks, uint32_t index, vec3 point) {
    point_block *block = &blocks[index / 4];
    block->x.at[index % 4] = point.x;
    block->y.at[index % 4] = point.y;
    block->z.at[index % 4] = point.z;
}

#endif
