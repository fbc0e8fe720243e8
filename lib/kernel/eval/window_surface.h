/* The limit surface over the cell of a window whose creases are even. */
#ifndef CLUSTESS_WINDOW_SURFACE_H
#define CLUSTESS_WINDOW_SURFACE_H

#include "polynomials.h"
#include "window.h"

/* A sample at (x, y) in a cell. */
typedef struct window_sample {
    window axes[3];
    varying sharpnesses[2]; /* of the lines along x and along y */
    varying x, y;
} window_sample;

typedef struct spline_basis {
    varying value[4], slope[4], curvature[4];
} spline_basis;

/* See clustess_spline_weights. */
SHARED void spread_bends(varying low, varying high, varying first, varying second,
                         varying weights[4]) {
    weights[0] = low * (1.0f / 6);
    weights[3] = high * (1.0f / 6);
    weights[1] = first + mad(same(-2), weights[0], weights[3]);
    weights[2] = second + mad(same(-2), weights[3], weights[0]);
}

SHARED spline_basis make_spline_basis(varying t, varying sharpness) {
    const bend low = creased_bend(smooth_bend(1.0f - t), t, sharpness), high = smooth_bend(t);
    spline_basis basis;
    spread_bends(low.value, high.value, 1.0f - t, t, basis.value);
    spread_bends(low.slope, -high.slope, same(-1), same(1), basis.slope);
    spread_bends(low.curvature, high.curvature, same(0), same(0), basis.curvature);
    return basis;
}

SHARED varying weigh_four(const varying weights[4], const varying points[4]) {
    return mad(weights[3], points[3],
               mad(weights[2], points[2], mad(weights[1], points[1], weights[0] * points[0])));
}

SHARED jet evaluate_quad_cell(const window_sample *sample) {
    const spline_basis along_x = make_spline_basis(sample->x, sample->sharpnesses[1]),
                       along_y = make_spline_basis(sample->y, sample->sharpnesses[0]);
    axis_jet axes[3];
    CLUSTESS_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        varying values[4], slopes[4], curvatures[4];
        CLUSTESS_UNROLL
        for (int y = 0; y < 4; y++) {
            values[y] = weigh_four(along_x.value, sample->axes[axis].at[y]);
            slopes[y] = weigh_four(along_x.slope, sample->axes[axis].at[y]);
            curvatures[y] = weigh_four(along_x.curvature, sample->axes[axis].at[y]);
        }
        const axis_jet found = {
            weigh_four(along_y.value, values), weigh_four(along_y.value, slopes),
            weigh_four(along_y.slope, values), weigh_four(along_y.value, curvatures),
            weigh_four(along_y.slope, slopes), weigh_four(along_y.curvature, values)};
        axes[axis] = found;
    }
    return join_axes(axes);
}

/* A linear function of x and y, at the sample. */
typedef struct ramp {
    varying value, dx, dy;
} ramp;

SHARED ramp make_ramp(varying value, varying dx, varying dy) {
    const ramp made = {value, dx, dy};
    return made;
}

SHARED ramp add_ramp(ramp base, varying scale, ramp more) {
    return make_ramp(mad(scale, more.value, base.value), mad(scale, more.dx, base.dx),
                     mad(scale, more.dy, base.dy));
}

SHARED ramp choose_ramp(varying_bool holds, ramp then, ramp otherwise) {
    return make_ramp(choose(holds, then.value, otherwise.value),
                     choose(holds, then.dx, otherwise.dx), choose(holds, then.dy, otherwise.dy));
}

SHARED ramp level_ramp(float value) {
    return make_ramp(same(value), same(0), same(0));
}

/* Adds `point` times p³q / 12. Every weight of a point outside a box spline's triangle is a sum of
 * such terms. */
SHARED void add_cone(jet *sum, varying3 point, ramp p, ramp q) {
    const varying square = p.value * p.value, cube = square * p.value * (1.0f / 12),
                  first = 0.25f * square, steep = first * q.value,
                  second = 0.5f * p.value * q.value;
    sum->value = add_scaled3(sum->value, cube * q.value, point);
    sum->du = add_scaled3(sum->du, mad(steep, p.dx, cube * q.dx), point);
    sum->dv = add_scaled3(sum->dv, mad(steep, p.dy, cube * q.dy), point);
    sum->duu = add_scaled3(sum->duu, p.dx * mad(second, p.dx, 2.0f * first * q.dx), point);
    sum->duv = add_scaled3(sum->duv, mad(second * p.dx, p.dy, first * mad(p.dx, q.dy, p.dy * q.dx)),
                           point);
    sum->dvv = add_scaled3(sum->dvv, p.dy * mad(second, p.dy, 2.0f * first * q.dy), point);
}

SHARED varying3 point_of_cell(const window_sample *sample, int x, int y) {
    return make3(sample->axes[0].at[y][x], sample->axes[1].at[y][x], sample->axes[2].at[y][x]);
}

/* How far `outer` is from completing a parallelogram across the edge from `first` to `second`. */
SHARED varying3 fold_across(varying3 outer, varying3 first, varying3 second, varying3 inner) {
    return minus3(minus3(outer, first), minus3(second, inner));
}

/* The box spline is the flat triangle, plus what the nine points around it stray from its plane.
 * `points` is the window, and may be changed. */
SHARED jet evaluate_box_spline(varying3 points[4][4], varying x, varying y) {
    /* For each corner, as 4y + x: itself, and the three points beyond its edge to the next. */
    const int places[3][4] = {{5, 1, 2, 3}, {6, 7, 10, 13}, {9, 12, 8, 4}};
    const varying_bool is_turned = x + y > 1.0f;
    CLUSTESS_UNROLL
    for (int i = 1; i < 8; i++) {
        const varying3 low = points[i / 4][i % 4], high = points[3 - i / 4][3 - i % 4];
        points[i / 4][i % 4] = choose3(is_turned, high, low);
        points[3 - i / 4][3 - i % 4] = choose3(is_turned, low, high);
    }
    const varying sign = choose(is_turned, same(-1), same(1)), u = choose(is_turned, 1.0f - x, x),
                  v = choose(is_turned, 1.0f - y, y);
    const ramp weights[3] = {make_ramp(1.0f - u - v, -sign, -sign), make_ramp(u, sign, same(0)),
                             make_ramp(v, same(0), sign)};
    const varying3 along_u = minus3(points[1][2], points[1][1]),
                   along_v = minus3(points[2][1], points[1][1]);
    jet sum = zero_jet();
    sum.value = add_scaled3(add_scaled3(points[1][1], u, along_u), v, along_v);
    sum.du = times3(sign, along_u);
    sum.dv = times3(sign, along_v);
    CLUSTESS_UNROLL
    for (int side = 0; side < 3; side++) {
        varying3 corners[3], outer[3];
        CLUSTESS_UNROLL
        for (int i = 0; i < 3; i++) {
            const int corner = places[(side + i) % 3][0], beyond = places[side][1 + i];
            corners[i] = points[corner / 4][corner % 4];
            outer[i] = points[beyond / 4][beyond % 4];
        }
        const ramp p = weights[side], q = weights[(side + 1) % 3];
        const varying3 middle = fold_across(outer[1], corners[0], corners[1], corners[2]);
        add_cone(&sum, middle, add_ramp(p, same(1), q), level_ramp(2));
        add_cone(&sum, minus3(fold_across(outer[0], corners[0], corners[0], corners[2]), middle), p,
                 add_ramp(p, same(2), q));
        add_cone(&sum, minus3(fold_across(outer[2], corners[1], corners[1], corners[2]), middle), q,
                 add_ramp(q, same(2), p));
    }
    return sum;
}

/* Each sharp step halves the folds across a crease, and refines them as a quadratic B-spline. When
 * the crease ends at `level`, they bend only the row of triangles beside it. This adds `share` of
 * that bend. */
SHARED void add_crease_bend(jet *sum, const varying3 folds[3], ramp along, ramp across,
                            varying_int level, varying share) {
    const varying growth = power_of_two(level), width = power_of_two(-level);
    const varying_bool is_bent = both(growth * across.value<1.0f, share> 0.0f);
    if (!elements_where(is_bent))
        return;
    const jet unbent = *sum;
    const varying cell = at_most(floor_of(growth * along.value), growth - 1.0f),
                  t = (cell + 0.5f) * width, size = share * width;
    const varying3 slope = minus3(folds[1], folds[0]),
                   curve = times3(same(0.5f), minus3(minus3(folds[2], folds[1]), slope));
    const varying3 middle = add_scaled3(add_scaled3(folds[0], t + 0.5f, slope),
                                        mad(t, t, -0.25f * width * width), curve);
    const ramp a = add_ramp(make_ramp(-cell, same(0), same(0)), growth, along),
               depth = add_ramp(level_ramp(1), -growth, across), w = add_ramp(depth, same(-1), a);
    const varying_bool is_upright = w.value >= 0.0f;
    const ramp p = choose_ramp(is_upright, a, depth);
    add_cone(sum, times3(size, middle), depth, level_ramp(2));
    add_cone(sum,
             times3(choose(is_upright, -size * width, same(0)),
                    add_scaled3(slope, 2.0f * t - width, curve)),
             w, add_ramp(w, same(2), a));
    add_cone(sum, times3(size * width, add_scaled3(slope, 2.0f * t + width, curve)), p,
             add_ramp(p, choose(is_upright, same(2), same(-2)), w));
    *sum = choose_jet(is_bent, sum, &unbent);
}

/* At most one of the lines is a crease. The surface is that of an infinite one, and its bend. */
SHARED jet evaluate_triangle_cell(const window_sample *sample) {
    varying3 points[4][4], folds[3];
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++)
        points[i / 4][i % 4] = point_of_cell(sample, i % 4, i / 4);
    const varying_bool is_row = sample->sharpnesses[0] > 0.0f,
                       is_column = sample->sharpnesses[1] > 0.0f;
    CLUSTESS_UNROLL
    for (int i = 1; i < 4; i++) {
        const varying3 in_row = fold_across(points[0][i], points[1][i], points[1][i - 1],
                                            points[2][i - 1]),
                       in_column = fold_across(points[i][0], points[i][1], points[i - 1][1],
                                               points[i - 1][2]);
        folds[i - 1] = choose3(is_row, in_row, in_column);
        points[0][i] = choose3(is_row, minus3(points[0][i], in_row), points[0][i]);
        points[i][0] = choose3(is_column, minus3(points[i][0], in_column), points[i][0]);
    }
    jet sum = evaluate_box_spline(points, sample->x, sample->y);
    const varying sharpness = sample->sharpnesses[0] + sample->sharpnesses[1];
    const varying_int level = truncated(sharpness);
    const varying fraction = sharpness - as_float(level);
    const ramp x = make_ramp(sample->x, same(1), same(0)),
               y = make_ramp(sample->y, same(0), same(1));
    KEEP_ROLLED
    for (int32_t i = 0; i < 2; i++)
        add_crease_bend(
            &sum, folds, choose_ramp(is_row, x, y), choose_ramp(is_row, y, x), level + i,
            choose(is_finite_crease(sharpness), i ? fraction : 1.0f - fraction, same(0)));
    return sum;
}

SHARED jet evaluate_cell(const window_sample *sample, bool is_triangle) {
    jet found = is_triangle ? evaluate_triangle_cell(sample) : evaluate_quad_cell(sample);
    found.value = plus3(
        found.value, make3(sample->axes[0].offset, sample->axes[1].offset, sample->axes[2].offset));
    return found;
}

#endif
