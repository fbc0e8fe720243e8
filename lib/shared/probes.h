/* Sixteen limit points of a patch, at (i/3, j/3), from which rates and bounds are estimated. */
#ifndef CLUSTESS_PROBES_H
#define CLUSTESS_PROBES_H

#include "spline.h"

typedef struct patch_probes {
    vec3 at[4][4]; /* [j][i] */
    vec3 slack;    /* how far the surface may stray from the bicubic through the probes */
} patch_probes;

SHARED void add_to_probe_row(vec3 row[4], float_quad weights, vec3 point) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        row[i] = add_scaled(row[i], weights.at[i], point);
}

/* These two add the control points, relative to `origin`, to the probes, and return their box. */
SHARED box probe_spline(const tessellation_record *tessellation, const uint32_t *surface,
                        bool is_creased, vec3 origin, patch_probes *probes) {
    const float_quad sides = side_sharpnesses(surface, is_creased);
    float_quad along_u[4], along_v[4];
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const clustess_curve_weights u = clustess_spline_weights((float)i / 3, sides.at[3],
                                                                 sides.at[1]),
                                     v = clustess_spline_weights((float)i / 3, sides.at[0],
                                                                 sides.at[2]);
        along_u[i] = quad_of(u.value);
        along_v[i] = quad_of(v.value);
    }
    box bound = box_of_point(make_vec3(0, 0, 0));
    CLUSTESS_UNROLL
    for (size_t row = 0; row < 4; row++) {
        vec3 points[4], curve[4] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
        load_control_points(tessellation, surface + (size_t)4 * row, points);
        CLUSTESS_UNROLL
        for (int column = 0; column < 4; column++) {
            const vec3 point = minus(points[column], origin);
            const float_quad weights = {{along_u[0].at[column], along_u[1].at[column],
                                         along_u[2].at[column], along_u[3].at[column]}};
            add_to_probe_row(curve, weights, point);
            bound = box_with(bound, point);
        }
        CLUSTESS_UNROLL
        for (int j = 0; j < 4; j++) {
            CLUSTESS_UNROLL
            for (int i = 0; i < 4; i++)
                probes->at[j][i] = add_scaled(probes->at[j][i], along_v[j].at[row], curve[i]);
        }
    }
    return bound;
}

SHARED box probe_plan(const tessellation_record *tessellation, const uint32_t *surface, vec3 origin,
                      patch_probes *probes) {
    const mesh_tables *tables = &tessellation->tables;
    const float_quad *weights =
        tables->weights + tables->plans[surface[SURFACE_PLAN]].probe_weights;
    box bound = box_of_point(make_vec3(0, 0, 0));
    /* Points are read a block ahead, and their indices two, so that a GPU does not wait for them.
     */
    const index_quad *indices = (const index_quad *)(surface + SURFACE_POINTS);
    const uint32_t last = surface[SURFACE_BLOCK_COUNT] - 1;
    index_quad ahead = indices[min_u32(1, last)];
    vec3 next[4];
    load_control_points(tessellation, indices[0].at, next);
    KEEP_ROLLED
    for (uint32_t block = 0; block <= last; block++) {
        const vec3 points[4] = {next[0], next[1], next[2], next[3]};
        load_control_points(tessellation, ahead.at, next);
        ahead = indices[min_u32(block + 2, last)];
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++, weights += 4) {
            const vec3 point = minus(points[i], origin);
            CLUSTESS_UNROLL
            for (int j = 0; j < 4; j++)
                add_to_probe_row(probes->at[j], table_quad(weights + j), point);
            bound = box_with(bound, point);
        }
    }
    return bound;
}

/* Only a plain patch is exactly bicubic. The tests check this margin on real cages. */
SHARED vec3 slack_of_controls(const patch *piece, box controls) {
    return times(piece->kind == KIND_PLAIN ? 0 : 0.125f, minus(controls.high, controls.low));
}

/* Fills `probes` relative to the object-space point that it returns. */
SHARED vec3 probe_patch(const tessellation_record *tessellation, const patch *piece,
                        patch_probes *probes) {
    const uint32_t *surface = tessellation->tables.surfaces + piece->surface;
    const bool is_spline = piece->kind <= KIND_CREASED;
    const vec3 origin = control_point(tessellation, surface[is_spline ? 0 : SURFACE_POINTS]);
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++)
        probes->at[i / 4][i % 4] = make_vec3(0, 0, 0);
    const box controls =
        is_spline ? probe_spline(tessellation, surface, piece->kind == KIND_CREASED, origin, probes)
                  : probe_plan(tessellation, surface, origin, probes);
    probes->slack = slack_of_controls(piece, controls);
    return origin;
}

/* The inner Bézier points of the cubic through four evenly spaced points. */
SHARED void to_bezier(vec3 first, vec3 *second, vec3 *third, vec3 last) {
    const vec3 a = minus(*second, first), b = minus(*third, first), c = minus(last, first);
    *second = add_scaled(add_scaled(add_scaled(first, 3, a), -1.5f, b), 1.0f / 3, c);
    *third = add_scaled(add_scaled(add_scaled(first, -1.5f, a), 3, b), -5.0f / 6, c);
}

/* Turns the probes into a Bézier net, whose hull holds the bicubic. */
SHARED void probes_to_net(patch_probes *probes) {
    CLUSTESS_UNROLL
    for (int j = 0; j < 4; j++)
        to_bezier(probes->at[j][0], &probes->at[j][1], &probes->at[j][2], probes->at[j][3]);
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        to_bezier(probes->at[0][i], &probes->at[1][i], &probes->at[2][i], probes->at[3][i]);
}

SHARED box bound_of_net(const patch_probes *net) {
    box bound = box_of_point(net->at[0][0]);
    CLUSTESS_UNROLL
    for (int i = 1; i < 16; i++)
        bound = box_with(bound, net->at[i / 4][i % 4]);
    bound.low = minus(bound.low, net->slack);
    bound.high = plus(bound.high, net->slack);
    return bound;
}

#endif
