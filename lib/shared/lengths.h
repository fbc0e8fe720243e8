/* The rates that make a patch's segments as long as a view asks. */
#ifndef CLUSTESS_LENGTHS_H
#define CLUSTESS_LENGTHS_H

#include "probes.h"

/* Rates before rounding: the four sides, then the interior along u and along v. A sub-quad's are
 * doubled, to be in the unit of the whole edges that it shares. */
enum {
    DEMAND_INTERIOR_U = 4,
    DEMAND_INTERIOR_V = 5,
    DEMANDS_PER_PATCH = 6
};

typedef struct patch_demand {
    float at[DEMANDS_PER_PATCH];
} patch_demand;

/* Steps are even in parameter space, so their lengths vary. The longest may be this much over. */
#define LONGEST_SEGMENT 1.2f

/* Outside the frustum's cone, distance stands in for depth: rates stay finite beside and behind
 * the camera, where only secondary rays go. */
SHARED float squared_depth(const view_settings *view, vec3 position) {
    const float ahead = larger(position.z, 0),
                off_axis = view->cone_cosine * view->cone_cosine * dot(position, position);
    return smaller(
        larger(larger(ahead * ahead, off_axis), view->near_distance * view->near_distance), 1e38f);
}

/* The square of how many segments `step` needs if it is taken at `position`. */
SHARED float squared_segments(const view_settings *view, vec3 position, vec3 step) {
    vec3 density = view->density;
    if (view->density_falls) {
        const float square = squared_depth(view, position),
                    inverse_depth = even_inverse_root(square);
        const bool is_in_cone = square == position.z * fabsf(position.z);
        step = add_scaled(step, is_in_cone ? -step.z * inverse_depth : 0, position);
        density.z = is_in_cone ? density.z : density.x;
        density = times(inverse_depth, density);
    }
    const vec3 segments = {density.x * step.x, density.y * step.y, density.z * step.z};
    return dot(segments, segments);
}

/* The multiple of `step`, within a half, that brings `centre` closest to the eye. */
SHARED float closest_along(vec3 centre, vec3 step) {
    return clamped(-dot(centre, step) * even_inverse(dot(step, step)), -0.5f, 0.5f);
}

SHARED float segments_between(const view_settings *view, vec3 from, vec3 to) {
    const vec3 step = minus(to, from), centre = add_scaled(from, 0.5f, step);
    return sqrtf(
        squared_segments(view, add_scaled(centre, closest_along(centre, step), step), step));
}

/* From the segments of its thirds. */
SHARED float side_demand(float first, float second, float third) {
    return larger(first + second + third,
                  larger(larger(first, second), third) * (3 / LONGEST_SEGMENT));
}

/* The first probe of a side, and the step to its next, with the probes in one row. */
SHARED int first_probe_of_side(int side) {
    return side == 1 ? 3 : side == 2 ? 12 : 0;
}

SHARED int probe_step_of_side(int side) {
    return side % 2 ? 4 : 1;
}

/* Along u and v, where the cell comes closest to the eye, which may be far from all its sides. The
 * corners go row by row. */
SHARED float_pair squared_segments_in_cell(const view_settings *view, vec3 a, vec3 b, vec3 c,
                                           vec3 d) {
    const vec3 rising = minus(d, a), falling = minus(b, c);
    const vec3 du = times(0.5f, plus(rising, falling)), dv = times(0.5f, minus(rising, falling));
    vec3 position = add_scaled(a, 0.5f, rising);
    if (view->density_falls) {
        const vec3 across_u = cross(cross(du, dv), du);
        const float v =
            clamped(-dot(position, across_u) * even_inverse(dot(dv, across_u)), -0.5f, 0.5f);
        position = add_scaled(position, closest_along(add_scaled(position, v, dv), du), du);
        position = add_scaled(position, closest_along(position, dv), dv);
    }
    const float_pair segments = {squared_segments(view, position, du),
                                 squared_segments(view, position, dv)};
    return segments;
}

SHARED void raise_squares(float_pair *highest, float along_u, float along_v) {
    highest->x = larger(along_u, highest->x);
    highest->y = larger(along_v, highest->y);
}

SHARED void set_interior(patch_demand *demand, float_pair squares) {
    demand->at[DEMAND_INTERIOR_U] = sqrtf(squares.x) * (3 / LONGEST_SEGMENT);
    demand->at[DEMAND_INTERIOR_V] = sqrtf(squares.y) * (3 / LONGEST_SEGMENT);
}

SHARED patch_demand demand_from_lengths(const view_settings *view, const patch_probes *probes) {
    patch_demand demand = {{0, 0, 0, 0, 0, 0}};
    KEEP_ROLLED
    for (int side = 0; side < 4; side++) {
        const vec3 *at = (const vec3 *)probes->at + first_probe_of_side(side);
        const ptrdiff_t step = probe_step_of_side(side);
        const float found = side_demand(segments_between(view, at[0], at[step]),
                                        segments_between(view, at[step], at[2 * step]),
                                        segments_between(view, at[2 * step], at[3 * step]));
        CLUSTESS_UNROLL
        for (int which = 0; which < 4; which++)
            demand.at[which] = which == side ? found : demand.at[which];
    }
    float_pair squares = {0, 0};
    KEEP_ROLLED
    for (int cell = 0; cell < 9; cell++) {
        const vec3 *at = (const vec3 *)probes->at + cell + cell / 3;
        const float_pair segments = squared_segments_in_cell(view, at[0], at[1], at[4], at[5]);
        raise_squares(&squares, segments.x, segments.y);
    }
    set_interior(&demand, squares);
    return demand;
}

#endif
