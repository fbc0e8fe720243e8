/* The rates that make a patch's segments as long as a view asks. */
#ifndef CLUSTESS_LENGTHS_H
#define CLUSTESS_LENGTHS_H

#include "kernel/core/cells.h"
#include "kernel/core/settings.h"
#include "kernel/core/team.h"
#include "probes.h"

/* Steps are even in parameter space, so their lengths vary. The longest may be this much over. */
#define LONGEST_SEGMENT 1.2f

/* Outside the frustum's cone, distance stands in for depth: rates stay finite beside and behind
 * the camera, where only secondary rays go. */
SHARED varying squared_depth(const view_settings *view, varying3 position) {
    const varying ahead = larger_of(position.z, same(0)),
                  off_axis = view->cone_cosine * view->cone_cosine * dot3(position, position);
    return smaller_of(larger_of(larger_of(ahead * ahead, off_axis),
                                same(view->near_distance * view->near_distance)),
                      same(1e38f));
}

/* The square of how many segments `step` needs if it is taken at `position`. Relief can stand a
 * foreshortened step upright: as `upright` rises to 1, so does the step to its full length. */
SHARED varying squared_segments(const view_settings *view, float upright, varying3 position,
                                varying3 step) {
    varying3 density = same3(view->density);
    varying standing = upright * upright * dot3(step, step);
    if (view->density_falls) {
        const varying square = squared_depth(view, position),
                      inverse_depth = newton_inverse_root(square);
        const varying_bool is_in_cone = square == position.z * size_of(position.z);
        /* A wide lens stretches what stands at the side of its image. */
        standing *= choose(
            is_in_cone,
            larger_of(0.6f * dot3(position, position) * (inverse_depth * inverse_depth), same(1)),
            same(1));
        step = add_scaled3(step, choose(is_in_cone, -step.z * inverse_depth, same(0)), position);
        density.z = choose(is_in_cone, density.z, density.x);
        density = times3(inverse_depth, density);
    }
    const varying3 segments = {density.x * step.x, density.y * step.y, density.z * step.z};
    return larger_of(standing * density.y * density.y, dot3(segments, segments));
}

/* The multiple of `step`, within a half, that leaves `centre` with no part along `direction`. If
 * that is the step itself, it brings the centre closest to the eye. */
SHARED varying steps_to_plane(varying3 centre, varying3 step, varying3 direction) {
    const varying steps = -dot3(centre, direction) * newton_inverse(dot3(step, direction));
    return smaller_of(larger_of(steps, same(-0.5f)), same(0.5f));
}

SHARED varying segments_between(const view_settings *view, float upright, varying3 from,
                                varying3 to) {
    const varying3 step = minus3(to, from), centre = add_scaled3(from, same(0.5f), step);
    return any_root_of(squared_segments(
        view, upright, add_scaled3(centre, steps_to_plane(centre, step, step), step), step));
}

SHARED varying demand_of_side(const view_settings *view, float upright, const vec3 *probes,
                              varying_int side) {
    const varying_int start = int_where(side == 1, 3) | int_where(side == 2, 12),
                      step = 1 + 3 * (side & 1);
    const varying3 early = gather_vectors(probes, start + step),
                   late = gather_vectors(probes, start + 2 * step);
    const varying first = segments_between(view, upright, gather_vectors(probes, start), early),
                  second = segments_between(view, upright, early, late),
                  third = segments_between(view, upright, late,
                                           gather_vectors(probes, start + 3 * step));
    return larger_of(first + second + third,
                     larger_of(larger_of(first, second), third) * (3 / LONGEST_SEGMENT));
}

/* As cross, which rounds each product. */
SHARED varying3 unfused_cross(varying3 a, varying3 b) {
    return make3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

typedef struct cell_squares {
    varying along_u, along_v;
} cell_squares;

/* Of one of the nine cells between the probes, where it comes closest to the eye, which may be far
 * from all its sides. */
SHARED cell_squares squared_segments_in_cell(const view_settings *view, float upright,
                                             const vec3 *probes, varying_int cell) {
    const varying_int first = cell + (11 * cell >> 5); /* plus its row */
    const varying3 corner = gather_vectors(probes, first),
                   rising = minus3(gather_vectors(probes + 5, first), corner),
                   falling =
                       minus3(gather_vectors(probes + 1, first), gather_vectors(probes + 4, first));
    const varying3 du = times3(same(0.5f), plus3(rising, falling)),
                   dv = times3(same(0.5f), minus3(rising, falling));
    varying3 position = add_scaled3(corner, same(0.5f), rising);
    if (view->density_falls) {
        const varying v = steps_to_plane(position, dv, unfused_cross(unfused_cross(du, dv), du));
        position = add_scaled3(position, steps_to_plane(add_scaled3(position, v, dv), du, du), du);
        position = add_scaled3(position, steps_to_plane(position, dv, dv), dv);
    }
    const cell_squares squares = {squared_segments(view, upright, position, du),
                                  squared_segments(view, upright, position, dv)};
    return squares;
}

SHARED float demand_of_cells(varying squares) {
    float highest = ELEMENT(squares, 0);
    for (int i = 1; i < ELEMENTS; i++)
        highest = larger(ELEMENT(squares, i), highest);
    return sqrtf(highest) * (3 / LONGEST_SEGMENT);
}

/* Each lane finds a part, and the highest of them is the whole. So does the next. */
SHARED patch_demand demand_from_lengths(const view_settings *view, float upright,
                                        const patch_probes *probes, thread_team team) {
    const int own = ELEMENTS * (int)team.lane, stride = ELEMENTS * (int)team.lanes;
    const vec3 *in_a_row = (const vec3 *)probes->at;
    patch_demand demand = {{0, 0, 0, 0, 0, 0}};
    KEEP_ROLLED
    for (int first = own; first < 4; first += stride) {
        const varying found =
            demand_of_side(view, upright, in_a_row, (first + element_numbers()) & 3);
        CLUSTESS_UNROLL
        for (int side = 0; side < 4; side++)
            demand.at[side] = side / ELEMENTS == first ? ELEMENT(found, side) : demand.at[side];
    }
    cell_squares highest = {same(0), same(0)};
    KEEP_ROLLED
    for (int first = own; first < 9; first += stride) {
        const cell_squares squares = squared_segments_in_cell(
            view, upright, in_a_row, min_int(first + element_numbers(), same_int(8)));
        highest.along_u = larger_of(squares.along_u, highest.along_u);
        highest.along_v = larger_of(squares.along_v, highest.along_v);
    }
    demand.at[DEMAND_INTERIOR_U] = demand_of_cells(highest.along_u);
    demand.at[DEMAND_INTERIOR_V] = demand_of_cells(highest.along_v);
    return demand;
}

/* Where depth varies much, a wide lens stretches a step most at an end, or where it leaves the
 * image. */
SHARED void raise_demand_at_probes(const view_settings *view, float upright,
                                   const patch_probes *probes, thread_team team,
                                   patch_demand *demand) {
    const vec3 *at = (const vec3 *)probes->at;
    const float cone = view->cone_cosine * view->cone_cosine;
    uint32_t inside = 0;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 16; i++)
        inside |= (uint32_t)(at[i].z * fabsf(at[i].z) >= cone * dot(at[i], at[i])) << i;
    KEEP_ROLLED
    for (uint32_t turn = team.lane; inside && turn < 32; turn += team.lanes) {
        const uint32_t i = turn / 2, axis = turn % 2, stride = axis ? 4 : 1,
                       line = i / (5 - stride) % 4, from = i / stride % 4 < 2 ? i : i - stride;
        const float square = ELEMENT(squared_segments(view, upright, same3(at[i]),
                                                      same3(minus(at[from + stride], at[from]))),
                                     0),
                    rate = sqrtf(inside >> i & 1 ? square : square / cone) * (3 / LONGEST_SEGMENT);
        CLUSTESS_UNROLL
        for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++)
            if (which % 2 == axis &&
                (which >= DEMAND_INTERIOR_U || line == (which == 1 || which == 2 ? 3 : 0)))
                demand->at[which] = larger(rate, demand->at[which]);
    }
}

#endif
