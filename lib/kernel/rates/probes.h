/* Sixteen limit points of a patch, at (i/3, j/3), from which rates and bounds are estimated. */
#ifndef CLUSTESS_PROBES_H
#define CLUSTESS_PROBES_H

#include "kernel/core/team.h"
#include "kernel/core/varying_memory.h"
#include "kernel/eval/weighted_sums.h"

typedef struct patch_probes {
    vec3 at[4][4]; /* [j][i] */
    vec3 slack;    /* how far the surface may stray from the bicubic through the probes */
} patch_probes;

enum {
    PROBE_VECTORS = 16 / ELEMENTS,
    ROW_VECTORS = (4 + ELEMENTS - 1) / ELEMENTS /* a vector of more than four repeats the row */
};

/* The probes in object space, row after row, as they are summed. */
typedef struct probe_sums {
    sum_vectors of[PROBE_VECTORS / MANY_VECTORS];
    vec3 origin, slack;
} probe_sums;

SHARED varying3 *vector_of_sums(probe_sums *sums, int index) {
    return &sums->of[index / MANY_VECTORS].at[index % MANY_VECTORS];
}

/* For each control point of a row or column, its weights in the four probes along it. */
SHARED void weigh_thirds(float sharpness_low, float sharpness_high, float_quad weights[4]) {
    CLUSTESS_UNROLL
    for (int probe = 0; probe < 4; probe++) {
        const clustess_curve_weights found =
            clustess_spline_weights((float)probe / 3, sharpness_low, sharpness_high);
        CLUSTESS_UNROLL
        for (int control = 0; control < 4; control++)
            weights[control].at[probe] = found.value[control];
    }
}

/* These two add the control points, relative to the origin, to the sums, and return their box. */
SHARED box probe_spline(const tessellation_record *tessellation, const uint32_t *surface,
                        bool is_creased, probe_sums *sums) {
    const float_quad sides = side_sharpnesses(surface, is_creased);
    float_quad along_u[4], along_v[4];
    weigh_thirds(sides.at[3], sides.at[1], along_u);
    weigh_thirds(sides.at[0], sides.at[2], along_v);
    box bound = box_of_point(make_vec3(0, 0, 0));
    CLUSTESS_UNROLL
    for (size_t row = 0; row < 4; row++) {
        vec3 points[4];
        varying3 curve[ROW_VECTORS];
        load_control_points(tessellation, surface + (size_t)4 * row, points);
        CLUSTESS_UNROLL
        for (int column = 0; column < 4; column++) {
            const vec3 point = minus(points[column], sums->origin);
            CLUSTESS_UNROLL
            for (int i = 0; i < ROW_VECTORS; i++)
                curve[i] = add_scaled3(column ? curve[i] : zero3(),
                                       pick_in_quad(&along_u[column], (i + element_numbers()) & 3),
                                       same3(point));
            bound = box_with(bound, point);
        }
        CLUSTESS_UNROLL
        for (int i = 0; i < PROBE_VECTORS; i++) {
            varying3 *sum = vector_of_sums(sums, i);
            *sum = add_scaled3(*sum,
                               pick_in_quad(&along_v[row], (ELEMENTS * i + element_numbers()) >> 2),
                               curve[i % ROW_VECTORS]);
        }
    }
    return bound;
}

SHARED box probe_plan(const tessellation_record *tessellation, const uint32_t *surface,
                      probe_sums *sums) {
    const plan_record *plan = &tessellation->tables.plans[surface[SURFACE_PLAN]];
    const float_quad *weights = plan->weights + plan->probe_weights;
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
            const vec3 point = minus(points[i], sums->origin);
            CLUSTESS_UNROLL
            for (size_t j = 0; j < PROBE_VECTORS / MANY_VECTORS; j++) {
                const weight_vectors loaded =
                    load_weights((const float *)weights + MANY_SUMS * j, MANY_VECTORS);
                add_weighted(&sums->of[j], MANY_VECTORS, &loaded, point);
            }
            bound = box_with(bound, point);
        }
    }
    return bound;
}

/* The rings_pass has found these probes. The first windows span two cells where control points span
 * three, so their box is scaled to match. */
SHARED box probe_unplanned(const tessellation_record *tessellation,
                           const unplanned_surface *surface, probe_sums *sums) {
    const vec3 *rings = tessellation->rings, *probes = rings + surface->first_probe;
    CLUSTESS_UNROLL
    for (int i = 0; i < PROBE_VECTORS; i++)
        *vector_of_sums(sums, i) = load_elements(probes + (ptrdiff_t)ELEMENTS * i, ELEMENTS);
    box bound = box_of_point(probes[0]);
    KEEP_ROLLED
    for (uint32_t i = 0; i < 4; i++) {
        const ring_corner *corner = &surface->corners[i];
        const vec3 *ring = rings + corner->first_point;
        vec3 offset = minus(control_point(tessellation, corner->anchor), sums->origin);
        if (surface->flags & UNPLANNED_SUB_QUAD)
            offset = plus(offset, *(ring - corner->ring_points));
        bound = box_with(bound, probes[i % 2 * 3 + i / 2 * 12]);
        CLUSTESS_UNROLL
        for (uint32_t k = 0; k < 8; k++)
            bound = box_with(bound, plus(offset, ring[corner->slots[k / 3][k % 3]]));
    }
    const box scaled = {times(1.5f, bound.low), times(1.5f, bound.high)};
    return scaled;
}

SHARED probe_sums probe_patch(const tessellation_record *tessellation, const patch_record *patch) {
    const uint32_t *surface = tessellation->tables.surfaces + patch->surface;
    const bool is_spline = patch->kind <= KIND_CREASED;
    probe_sums sums;
    sums.origin = control_point(tessellation, surface[is_spline ? 0 : SURFACE_POINTS]);
    CLUSTESS_UNROLL
    for (int i = 0; i < PROBE_VECTORS; i++)
        *vector_of_sums(&sums, i) = zero3();
    /* A CPU gains from a copy of its own for plain patches, whose weights are constants. */
    const box controls =
        BY_PROCESSOR(false, patch->kind == KIND_PLAIN)
            ? probe_spline(tessellation, surface, false, &sums)
        : is_spline ? probe_spline(tessellation, surface, patch->kind == KIND_CREASED, &sums)
        : patch->kind == KIND_IRREGULAR
            ? probe_plan(tessellation, surface, &sums)
            : probe_unplanned(tessellation, (const unplanned_surface *)surface, &sums);
    /* Only a plain patch is exactly bicubic. The tests check this margin on real cages. */
    sums.slack = patch->kind == KIND_PLAIN ? make_vec3(0, 0, 0)
                                           : times(0.125f, minus(controls.high, controls.low));
    return sums;
}

/* Sets all of `probes` but their slack to the sums, mapped by `linear` and moved by `offset`. */
SHARED void map_probes(probe_sums *sums, const matrix3 *linear, vec3 offset, patch_probes *probes) {
    CLUSTESS_UNROLL
    for (int i = 0; i < PROBE_VECTORS; i++) {
        const varying3 point = *vector_of_sums(sums, i),
                       mapped = {dot3(same3(linear->x), point), dot3(same3(linear->y), point),
                                 dot3(same3(linear->z), point)};
        store_elements((vec3 *)probes->at + (ptrdiff_t)ELEMENTS * i, ELEMENTS,
                       plus3(mapped, same3(offset)));
    }
}

/* It may leave either sign on a zero. */
SHARED vec3 highest_of(vec3 point, vec3 high) {
    return BY_PROCESSOR(
        make_vec3(fmaxf(point.x, high.x), fmaxf(point.y, high.y), fmaxf(point.z, high.z)),
        make_vec3(larger(point.x, high.x), larger(point.y, high.y), larger(point.z, high.z)));
}

SHARED vec3 highest_in_team(thread_team team, vec3 own) {
    return make_vec3(largest_in_team(team, own.x), largest_in_team(team, own.y),
                     largest_in_team(team, own.z));
}

/* Of sixteen points, but for their NaNs. */
SHARED box bound_of_probes(const vec3 *points, thread_team team) {
    vec3 high = {-INFINITY, -INFINITY, -INFINITY}, negated_low = high;
    KEEP_ROLLED
    for (uint32_t row = team.lane; row < 4; row += team.lanes) {
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            high = highest_of(points[4 * row + i], high);
            negated_low = highest_of(times(-1, points[4 * row + i]), negated_low);
        }
    }
    const box bound = {times(-1, highest_in_team(team, negated_low)), highest_in_team(team, high)};
    return bound;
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
