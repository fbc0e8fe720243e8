/* The polynomials of basis.h, over `varying` and with two orders of derivatives. That header cannot
 * have either, since it must also compile as GLSL. The compiler drops what a fill does not use, and
 * the rest has the same bits in every fill. */
#ifndef CLUSTESS_POLYNOMIALS_H
#define CLUSTESS_POLYNOMIALS_H

#include "kernel/core/varying_memory.h"

#include <clustess/basis.h>

typedef struct jet {
    varying3 value, du, dv, duu, duv, dvv;
} jet;

SHARED jet zero_jet(void) {
    const jet zero = {zero3(), zero3(), zero3(), zero3(), zero3(), zero3()};
    return zero;
}

SHARED jet choose_jet(varying_bool holds, const jet *then, const jet *otherwise) {
    const jet chosen = {
        choose3(holds, then->value, otherwise->value), choose3(holds, then->du, otherwise->du),
        choose3(holds, then->dv, otherwise->dv),       choose3(holds, then->duu, otherwise->duu),
        choose3(holds, then->duv, otherwise->duv),     choose3(holds, then->dvv, otherwise->dvv)};
    return chosen;
}

/* Sixteen coefficients for each of 2 or 3 axes: four rows, each with a quad for every axis. */
typedef struct coefficients {
    varying_index first;
    const float_quad *quads;
    uint32_t axes;
} coefficients;

SHARED varying_quad row_of_axis(coefficients from, uint32_t row, uint32_t axis) {
    return gather_quad(from.quads + (size_t)row * from.axes + axis, from.first);
}

typedef struct axis_jet {
    varying value, du, dv, duu, duv, dvv;
} axis_jet;

SHARED jet join_axes(const axis_jet axes[3]) {
    const axis_jet x = axes[0], y = axes[1], z = axes[2];
    const jet joined = {{x.value, y.value, z.value}, {x.du, y.du, z.du},    {x.dv, y.dv, z.dv},
                        {x.duu, y.duu, z.duu},       {x.duv, y.duv, z.duv}, {x.dvv, y.dvv, z.dvv}};
    return joined;
}

/* The weight of the term that bends one end of a spline, with its two derivatives. See
 * clustess_bend. */
typedef struct bend {
    varying value, slope, curvature;
} bend;

SHARED bend smooth_bend(varying nearness) {
    const varying square = nearness * nearness;
    const bend cubic = {square * nearness, -3.0f * square, 6.0f * nearness};
    return cubic;
}

SHARED bend creased_bend(bend smooth, varying distance, varying sharpness) {
    const varying_bool is_creased = sharpness > 0.0f;
    if (!elements_where(is_creased))
        return smooth;
    const varying_int levels = truncated(sharpness);
    const varying fraction = sharpness - as_float(levels), growth = power_of_two(levels);
    const varying size =
        choose(sharpness < CLUSTESS_INFINITELY_SHARP, power_of_two(-levels), same(0));
    const varying coarse_size = (1.0f - fraction) * size, fine_size = 0.5f * fraction * size;
    const varying coarse = at_least(mad(-growth, distance, same(1)), same(0)),
                  fine = at_least(mad(same(2), coarse, same(-1)), same(0));
    const varying coarse_part = coarse_size * (coarse * coarse),
                  fine_part = fine_size * (fine * fine);
    const bend found = {
        choose(is_creased, mad(coarse_part, coarse, fine_part * fine), smooth.value),
        choose(is_creased, -3.0f * growth * mad(same(2), fine_part, coarse_part), smooth.slope),
        choose(is_creased,
               6.0f * growth * growth * mad(4.0f * fine_size, fine, coarse_size * coarse),
               smooth.curvature)};
    return found;
}

typedef struct curve_basis {
    varying t;
    bend low, high; /* each by the distance from its own end */
} curve_basis;

SHARED curve_basis smooth_basis(varying t) {
    const curve_basis basis = {t, smooth_bend(1.0f - t), smooth_bend(t)};
    return basis;
}

SHARED varying curve_value(const curve_basis *basis, varying_quad terms) {
    return mad(basis->high.value, terms.at[3],
               mad(basis->low.value, terms.at[2], mad(basis->t, terms.at[1], terms.at[0])));
}

SHARED varying curve_slope(const curve_basis *basis, varying_quad terms) {
    return mad(-basis->high.slope, terms.at[3], mad(basis->low.slope, terms.at[2], terms.at[1]));
}

SHARED varying curve_curvature(const curve_basis *basis, varying_quad terms) {
    return mad(basis->high.curvature, terms.at[3], basis->low.curvature * terms.at[2]);
}

SHARED axis_jet spline_axis(coefficients from, uint32_t axis, const curve_basis *along_u,
                            const curve_basis *along_v) {
    const varying_quad rows[4] = {row_of_axis(from, 0, axis), row_of_axis(from, 1, axis),
                                  row_of_axis(from, 2, axis), row_of_axis(from, 3, axis)};
    varying_quad curve, rise, turn;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++) {
        const varying_quad column = {{rows[0].at[i], rows[1].at[i], rows[2].at[i], rows[3].at[i]}};
        curve.at[i] = curve_value(along_v, column);
        rise.at[i] = curve_slope(along_v, column);
        turn.at[i] = curve_curvature(along_v, column);
    }
    const axis_jet found = {curve_value(along_u, curve), curve_slope(along_u, curve),
                            curve_value(along_u, rise),  curve_curvature(along_u, curve),
                            curve_slope(along_u, rise),  curve_value(along_u, turn)};
    return found;
}

/* `sides` has the sharpness of each side of the patch. */
SHARED jet evaluate_spline(coefficients from, varying u, varying v, varying_quad sides) {
    curve_basis along_u = smooth_basis(u), along_v = smooth_basis(v);
    /* One branch for all four, since most have no crease. */
    if (elements_where((bits_of(sides.at[0]) | bits_of(sides.at[1]) | bits_of(sides.at[2]) |
                        bits_of(sides.at[3])) != 0)) {
        along_v.low = creased_bend(along_v.low, v, sides.at[0]);
        along_u.high = creased_bend(along_u.high, 1.0f - u, sides.at[1]);
        along_v.high = creased_bend(along_v.high, 1.0f - v, sides.at[2]);
        along_u.low = creased_bend(along_u.low, u, sides.at[3]);
    }
    axis_jet axes[3];
    CLUSTESS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++)
        axes[axis] = axis < from.axes ? spline_axis(from, axis, &along_u, &along_v) : axes[0];
    return join_axes(axes);
}

/* A bilinear patch is a spline whose bend terms are zero. */
SHARED jet evaluate_bilinear(coefficients from, varying u, varying v) {
    axis_jet axes[3];
    CLUSTESS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const varying_quad low = row_of_axis(from, 0, axis % from.axes),
                           rise = row_of_axis(from, 1, axis % from.axes);
        const varying du = mad(v, rise.at[1], low.at[1]);
        const axis_jet found = {mad(u, du, mad(v, rise.at[0], low.at[0])),
                                du,
                                mad(u, rise.at[1], rise.at[0]),
                                same(0),
                                rise.at[1],
                                same(0)};
        axes[axis] = found;
    }
    return join_axes(axes);
}

/* Bernstein's polynomials, in the order of a Bézier triangle's points. */
typedef struct triangle_basis {
    varying u, v, quadratic[6], cubic[10];
} triangle_basis;

SHARED triangle_basis make_triangle_basis(varying u, varying v) {
    const varying w = 1.0f - u - v, uu = u * u, vv = v * v, ww = w * w;
    const varying u3 = 3.0f * u, v3 = 3.0f * v, w3 = 3.0f * w, uw = 2.0f * u * w, v2 = 2.0f * v;
    const triangle_basis basis = {
        u,
        v,
        {ww, uw, uu, v2 * w, v2 * u, vv},
        {ww * w, ww * u3, uu * w3, uu * u, ww * v3, uw * v3, uu * v3, vv * w3, vv * u3, vv * v}};
    return basis;
}

/* One step of de Casteljau's scheme at once: weighs the sub-triangle of `degree`, among a quartic
 * triangle's points, that starts `i` points along u and `j` along v. */
SHARED varying weigh_part(const varying_quad points[4], const varying *weights, int degree, int i,
                          int j) {
    varying sum = same(0);
    CLUSTESS_UNROLL
    for (int y = 0; y <= degree; y++) {
        CLUSTESS_UNROLL
        for (int x = 0; x <= degree - y; x++) {
            const int index = (j + y) * (11 - j - y) / 2 + i + x;
            sum = mad(*weights++, points[index / 4].at[index % 4], sum);
        }
    }
    return sum;
}

SHARED axis_jet triangle_axis(coefficients from, uint32_t axis, const triangle_basis *basis) {
    const varying_quad points[4] = {row_of_axis(from, 0, axis), row_of_axis(from, 1, axis),
                                    row_of_axis(from, 2, axis), row_of_axis(from, 3, axis)};
    const varying base = weigh_part(points, basis->cubic, 3, 0, 0),
                  to_u = weigh_part(points, basis->cubic, 3, 1, 0) - base,
                  to_v = weigh_part(points, basis->cubic, 3, 0, 1) - base;
    const varying *weights = basis->quadratic;
    const varying near_u = weigh_part(points, weights, 2, 1, 0),
                  near_v = weigh_part(points, weights, 2, 0, 1),
                  near = weigh_part(points, weights, 2, 0, 0);
    const axis_jet found = {
        mad(basis->v, to_v, mad(basis->u, to_u, base)),
        4.0f * to_u,
        4.0f * to_v,
        12.0f * ((weigh_part(points, weights, 2, 2, 0) - near_u) - (near_u - near)),
        12.0f * ((weigh_part(points, weights, 2, 1, 1) - near_v) - (near_u - near)),
        12.0f * ((weigh_part(points, weights, 2, 0, 2) - near_v) - (near_v - near))};
    return found;
}

SHARED jet evaluate_triangle(coefficients from, varying u, varying v) {
    const triangle_basis basis = make_triangle_basis(u, v);
    axis_jet axes[3];
    CLUSTESS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++)
        axes[axis] = axis < from.axes ? triangle_axis(from, axis, &basis) : axes[0];
    return join_axes(axes);
}

#endif
