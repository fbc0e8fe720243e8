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

#if defined(__CUDACC__)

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

#else

/* A processor measures all cells, and all thirds of sides, side by side in vector registers. */
enum {
    LENGTH_LANES = 12
};

typedef struct lane_points {
    float x[LENGTH_LANES], y[LENGTH_LANES], z[LENGTH_LANES];
} lane_points;

SHARED vec3 point_in_lane(const lane_points *points, int lane) {
    return make_vec3(points->x[lane], points->y[lane], points->z[lane]);
}

SHARED void put_in_lane(lane_points *points, int lane, vec3 point) {
    points->x[lane] = point.x;
    points->y[lane] = point.y;
    points->z[lane] = point.z;
}

typedef struct lane_segments {
    float thirds[LENGTH_LANES], along_u[LENGTH_LANES], along_v[LENGTH_LANES];
} lane_segments;

/* The loop is vectorised only if `density_falls` is a constant. */
SHARED void measure_lanes(const view_settings *view, bool density_falls, const lane_points ends[2],
                          const lane_points corners[4], lane_segments *found) {
    const view_settings known = {.density = view->density,
                                 .density_falls = density_falls,
                                 .cone_cosine = view->cone_cosine,
                                 .near_distance = view->near_distance};
    for (int lane = 0; lane < LENGTH_LANES; lane++) {
        found->thirds[lane] =
            segments_between(&known, point_in_lane(&ends[0], lane), point_in_lane(&ends[1], lane));
        const float_pair segments = squared_segments_in_cell(
            &known, point_in_lane(&corners[0], lane), point_in_lane(&corners[1], lane),
            point_in_lane(&corners[2], lane), point_in_lane(&corners[3], lane));
        found->along_u[lane] = segments.x;
        found->along_v[lane] = segments.y;
    }
}

SHARED patch_demand demand_from_lengths(const view_settings *view, const patch_probes *probes) {
    const vec3 *at = (const vec3 *)probes->at;
    lane_points ends[2], corners[4];
    CLUSTESS_UNROLL
    for (int lane = 0; lane < LENGTH_LANES; lane++) {
        const int cell = lane % 9 + lane % 9 / 3, step = probe_step_of_side(lane % 4);
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++)
            put_in_lane(&corners[i], lane, at[cell + i % 2 + i / 2 * 4]);
        CLUSTESS_UNROLL
        for (int i = 0; i < 2; i++)
            put_in_lane(&ends[i], lane, at[first_probe_of_side(lane % 4) + (lane / 4 + i) * step]);
    }
    lane_segments found;
    if (view->density_falls)
        measure_lanes(view, true, ends, corners, &found);
    else
        measure_lanes(view, false, ends, corners, &found);
    patch_demand demand = {{0, 0, 0, 0, 0, 0}};
    for (int side = 0; side < 4; side++)
        demand.at[side] =
            side_demand(found.thirds[side], found.thirds[4 + side], found.thirds[8 + side]);
    float_pair squares = {0, 0};
    for (int cell = 0; cell < 9; cell++)
        raise_squares(&squares, found.along_u[cell], found.along_v[cell]);
    set_interior(&demand, squares);
    return demand;
}

#endif

#endif
