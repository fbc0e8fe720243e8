/* One row of a patch, kept in registers while its vertices are made. */
#ifndef CLUSTESS_CURVE_H
#define CLUSTESS_CURVE_H

#include "kernel/core/tables.h"

SHARED float_quad add_scaled_quad(float_quad base, float scale, float_quad quad) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        base.at[i] = fmaf(scale, quad.at[i], base.at[i]);
    return base;
}

/* A spline's terms, or a cubic's coefficients. */
typedef struct row_curve {
    vec3 parts[4];
} row_curve;

SHARED row_curve make_row_curve(float_quad x, float_quad y, float_quad z) {
    row_curve curve;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        curve.parts[i] = make_vec3(x.at[i], y.at[i], z.at[i]);
    return curve;
}

/* Weighs a curve's four terms. The first weight is always 1. */
SHARED vec3 point_on_curve(const row_curve *curve, float_quad weights, vec3 origin) {
    vec3 sum = curve->parts[0];
    CLUSTESS_UNROLL
    for (int i = 1; i < 4; i++)
        sum = add_scaled(sum, weights.at[i], curve->parts[i]);
    return plus(sum, origin);
}

SHARED vec3 point_on_cubic(const row_curve *curve, float t) {
    vec3 sum = curve->parts[3];
    CLUSTESS_UNROLL
    for (int i = 2; i >= 0; i--)
        sum = add_scaled(curve->parts[i], t, sum);
    return sum;
}

#endif
