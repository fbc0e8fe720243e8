/* Plain patches as polynomials, with parameters from -1 to 1.
 *
 * A side is computed from the twelve points that both of its patches have, and a corner from nine,
 * by sums that do not change when those points are turned or mirrored. So plain neighbours get
 * equal bits on their own, and need no stitch. */
#ifndef CLUSTESS_PLAIN_H
#define CLUSTESS_PLAIN_H

#include "spline.h"

/* One coordinate. A cubic is its coefficients, by rising power. */
typedef struct plain_axis {
    float_quad rows[4];  /* cubics in u, by the power of v */
    float_quad sides[4]; /* along the grid's x or y */
    float_quad corners;  /* row after row */
} plain_axis;

typedef struct plain_patch {
    plain_axis axes[3];
    float inverse_rates[4], inverse_sizes[2];
} plain_patch;

SHARED float_quad cubic_of_spline(float a, float b, float c, float d) {
    const float inner = b + c, bend = (a + d) - inner, near = c - b, far = d - a;
    const float_quad cubic = {{fmaf(bend, 1.0f / 48, 0.5f * inner),
                               fmaf(5, near, far) * (1.0f / 16), bend * (1.0f / 16),
                               fmaf(-3, near, far) * (1.0f / 48)}};
    return cubic;
}

SHARED float cubic_at(float_quad cubic, float t) {
    return fmaf(fmaf(fmaf(cubic.at[3], t, cubic.at[2]), t, cubic.at[1]), t, cubic.at[0]);
}

/* The limit, by the mask (1, 4, 1) / 6, of the point at `middle` and those one `across` to either
 * side of it. */
SHARED float limit_across(const float points[16], int middle, int across) {
    return fmaf(fmaf(-2, points[middle], points[middle - across] + points[middle + across]),
                1.0f / 6, points[middle]);
}

SHARED float_quad cubic_of_side(const float points[16], int first, int along, int across) {
    return cubic_of_spline(limit_across(points, first, across),
                           limit_across(points, first + along, across),
                           limit_across(points, first + 2 * along, across),
                           limit_across(points, first + 3 * along, across));
}

SHARED float limit_at_corner(const float points[16], int centre) {
    const float edges =
        (points[centre - 1] + points[centre + 1]) + (points[centre - 4] + points[centre + 4]);
    const float diagonals =
        (points[centre - 5] + points[centre + 5]) + (points[centre - 3] + points[centre + 3]);
    const float own = points[centre];
    return fmaf(fmaf(4, fmaf(-4, own, edges), fmaf(-4, own, diagonals)), 1.0f / 36, own);
}

SHARED plain_axis make_plain_axis(const float points[16]) {
    float_quad along_u[4], rows[4];

    CLUSTESS_UNROLL
    for (size_t j = 0; j < 4; j++)
        along_u[j] =
            cubic_of_spline(points[4 * j], points[4 * j + 1], points[4 * j + 2], points[4 * j + 3]);
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++) {
        const float_quad along_v =
            cubic_of_spline(along_u[0].at[i], along_u[1].at[i], along_u[2].at[i], along_u[3].at[i]);
        CLUSTESS_UNROLL
        for (int j = 0; j < 4; j++)
            rows[j].at[i] = along_v.at[j];
    }
    const plain_axis made = {{rows[0], rows[1], rows[2], rows[3]},
                             {cubic_of_side(points, 4, 1, 4), cubic_of_side(points, 2, 4, 1),
                              cubic_of_side(points, 8, 1, 4), cubic_of_side(points, 1, 4, 1)},
                             {{limit_at_corner(points, 5), limit_at_corner(points, 6),
                               limit_at_corner(points, 9), limit_at_corner(points, 10)}}};
    return made;
}

SHARED float_quad cubic_of_row(const plain_axis *axis, float v) {
    float_quad cubic = axis->rows[3];
    CLUSTESS_UNROLL
    for (int power = 2; power >= 0; power--)
        cubic = add_scaled_quad(axis->rows[power], v, cubic);
    return cubic;
}

SHARED row_curve plain_curve(const plain_patch *form, float v) {
    return make_row_curve(cubic_of_row(&form->axes[0], v), cubic_of_row(&form->axes[1], v),
                          cubic_of_row(&form->axes[2], v));
}

/* Adding 0, here and on the sides, turns a negative zero into a positive one, so that neighbours
 * cannot disagree on the sign. */
SHARED vec3 plain_corner(const plain_patch *form, uint32_t corner) {
    return make_vec3(form->axes[0].corners.at[corner] + 0, form->axes[1].corners.at[corner] + 0,
                     form->axes[2].corners.at[corner] + 0);
}

SHARED vec3 point_on_plain_side(const plain_patch *form, uint32_t side, uint32_t sample,
                                uint32_t rate) {
    if (sample == 0 || sample == rate)
        return plain_corner(form,
                            side % 2 ? (side == 1) + 2u * (sample != 0) : side + (sample != 0));
    const float t = (float)(2 * (int32_t)sample - (int32_t)rate) * form->inverse_rates[side];
    return make_vec3(cubic_at(form->axes[0].sides[side], t) + 0,
                     cubic_at(form->axes[1].sides[side], t) + 0,
                     cubic_at(form->axes[2].sides[side], t) + 0);
}

#endif
