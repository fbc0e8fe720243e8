/* The rates that one instance asks of one patch, before any budget. */
#ifndef CLUSTESS_MEASURE_H
#define CLUSTESS_MEASURE_H

#include "lengths.h"
#include "rates_pass.h"
#include "visibility.h"

/* The largest second derivative, across its chord, of the cubic through four probes. */
SHARED float bend_of(vec3 a, vec3 b, vec3 c, vec3 d) {
    const vec3 chord = minus(d, a);
    const vec3 early = minus(minus(c, b), minus(b, a)), late = minus(minus(d, c), minus(c, b));
    const float across = larger(norm(cross(minus(times(2, early), late), chord)),
                                norm(cross(minus(times(2, late), early), chord)));
    return 9 * across / norm(chord);
}

/* Lowers `demand` to the rates at which chords stay within the flatness tolerance. n steps leave
 * bend / 8n² along each direction and twist / 4n² across a quad; each gets a third. */
SHARED void limit_by_flatness(const dicing_settings *settings, const view_settings *view,
                              const patch_probes *probes, bool is_plain, patch_demand *demand) {
    float bend_u = 0, bend_v = 0, twist = 0;
    box bound = box_of_point(probes->at[0][0]);
    KEEP_ROLLED
    for (int k = 0; k < 4; k++) {
        const vec3(*at)[4] = probes->at;
        bend_u = larger(bend_of(at[k][0], at[k][1], at[k][2], at[k][3]), bend_u);
        bend_v = larger(bend_of(at[0][k], at[1][k], at[2][k], at[3][k]), bend_v);
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++)
            bound = box_with(bound, at[k][i]);
    }
    KEEP_ROLLED
    for (int cell = 0; cell < 9; cell++) {
        const int i = cell % 3, j = cell / 3;
        const vec3 du = minus(probes->at[j][i + 1], probes->at[j][i]);
        const vec3 normal = cross(du, minus(probes->at[j + 1][i], probes->at[j][i]));
        const vec3 mixed = minus(minus(probes->at[j + 1][i + 1], probes->at[j + 1][i]), du);
        twist = larger(9 * fabsf(dot(mixed, normal)) / norm(normal), twist);
    }
    float density = larger(view->density.x, view->density.y);
    if (view->density_falls) {
        const vec3 nearest =
            make_vec3(clamped(0, bound.low.x, bound.high.x), clamped(0, bound.low.y, bound.high.y),
                      clamped(0, bound.low.z, bound.high.z));
        density *= ELEMENT(newton_inverse_root(squared_depth(view, same3(nearest))), 0);
    }
    /* Creases and irregular corners bend more sharply than the probes show. */
    const float strictness = (is_plain ? 3.0f : 12.0f) * density / settings->flatness;
    const float enough_u = sqrtf(strictness * larger(bend_u / 8, twist / 4));
    const float enough_v = sqrtf(strictness * larger(bend_v / 8, twist / 4));
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++)
        demand->at[i] =
            smaller((i % 2 ? enough_v : enough_u) + settings->rounding_slack, demand->at[i]);
}

SHARED matrix3 linear_part(const float to_world[12]) {
    const matrix3 linear = {{to_world[0], to_world[1], to_world[2]},
                            {to_world[4], to_world[5], to_world[6]},
                            {to_world[8], to_world[9], to_world[10]}};
    return linear;
}

typedef struct camera_map {
    matrix3 linear;
    vec3 offset;
} camera_map;

/* The map to camera space of object-space points that are given relative to `origin`. */
SHARED camera_map map_to_camera(const float to_world[12], const view_settings *view, vec3 origin) {
    const matrix3 linear = linear_part(to_world);
    const vec3 from_eye = minus(make_vec3(to_world[3], to_world[7], to_world[11]), view->eye);
    const vec3 offset =
        transformed(&view->world_to_camera, plus(transformed(&linear, origin), from_eye));
    const camera_map map = {{transformed_by_transpose(&linear, view->world_to_camera.x),
                             transformed_by_transpose(&linear, view->world_to_camera.y),
                             transformed_by_transpose(&linear, view->world_to_camera.z)},
                            offset};
    return map;
}

SHARED vec3 slack_in_camera(const camera_map *map, vec3 slack, float max_offset) {
    const matrix3 *linear = &map->linear;
    const matrix3 spread = {absolute(linear->x), absolute(linear->y), absolute(linear->z)};
    return add_scaled(transformed(&spread, slack), max_offset,
                      make_vec3(norm(linear->x), norm(linear->y), norm(linear->z)));
}

/* -1 under a mirroring transform, 1 under any other, and 0 if displacement makes the normals
 * unknown. */
SHARED float handedness_of(const float to_world[12], float max_offset) {
    const matrix3 linear = linear_part(to_world);
    if (max_offset > 0)
        return 0;
    return dot(linear.x, cross(linear.y, linear.z)) < 0 ? -1.0f : 1.0f;
}

/* The farthest that displacement moves a vertex. */
SHARED float max_offset_of_patch(const rates_pass *pass, const tessellation_record *tessellation,
                                 const patch_record *patch) {
    const displacement_record *displacement = find_displacement(&pass->scene, patch->material);
    return tessellation->displacement_bound + (displacement ? displacement->bound : 0);
}

SHARED float length_scale_of(const instance_record *instance, const patch_record *patch) {
    return (patch->flags & CLUSTESS_TILE_SUBFACE ? 2.0f : 1.0f) * instance->rate_scale;
}

SHARED void probe_in_view(const tessellation_record *tessellation, const patch_record *patch,
                          float max_offset, const float to_world[12], const view_settings *view,
                          patch_probes *probes) {
    probe_sums in_object = probe_patch(tessellation, patch);
    const camera_map map = map_to_camera(to_world, view, in_object.origin);
    map_probes(&in_object, &map.linear, map.offset, probes);
    probes->slack = slack_in_camera(&map, in_object.slack, max_offset);
}

SHARED patch_demand even_demand(float rate) {
    const patch_demand demand = {{rate, rate, rate, rate, rate, rate}};
    return demand;
}

SHARED void scale_demand(patch_demand *demand, float scale) {
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++)
        demand->at[i] *= scale;
}

/* Raises `highest` to one view's demand, which falls to the hidden rate as the patch's visible
 * `weight` falls to 0. */
SHARED void raise_demand(const dicing_settings *settings, const patch_demand *demand, float weight,
                         patch_demand *highest) {
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++) {
        const float seen = clamped(demand->at[i], 0, settings->max_rate);
        const float hidden = smaller(seen, settings->hidden_rate);
        highest->at[i] =
            larger(weight < 1 ? fmaf(weight, seen - hidden, hidden) : seen, highest->at[i]);
    }
}

SHARED patch_demand demand_of_views(const rates_pass *pass, const tessellation_record *tessellation,
                                    const instance_record *instance, const patch_record *patch,
                                    const float to_world[12], float uniform, patch_probes *probes) {
    const dicing_settings *settings = pass->settings;
    const bool is_plain = patch->kind == KIND_PLAIN;
    const float max_offset = max_offset_of_patch(pass, tessellation, patch);
    const float length_scale = length_scale_of(instance, patch);
    patch_demand highest = {{0, 0, 0, 0, 0, 0}};
    for (uint32_t number = 0; number < settings->view_count; number++) {
        const view_settings *view = &settings->views[number];
        probe_in_view(tessellation, patch, max_offset, to_world, view, probes);
        const float handedness = handedness_of(to_world, max_offset);
        /* What is not finite must not ask for the maximum rate, and so starve all others. */
        if (may_be_infinite(probes->at[1][1]))
            continue;
        patch_demand demand = even_demand(uniform);
        if (settings->uniform_rate == 0) {
            demand = demand_from_lengths(view, probes);
            if (settings->flatness > 0 && max_offset == 0)
                limit_by_flatness(settings, view, probes, is_plain, &demand);
            scale_demand(&demand, length_scale);
        }
        const float weight = needs_visibility_test(settings, view, probes->at[1][1])
                                 ? visible_weight(settings, view, probes, patch, handedness)
                                 : 1;
        raise_demand(settings, &demand, weight, &highest);
    }
    return highest;
}

/* False for a uniform rate with nothing hidden, which is so cheap that CUDA has a lighter kernel
 * for it. */
SHARED bool needs_probes(const dicing_settings *settings) {
    return settings->uniform_rate == 0 || settings->visibility;
}

/* Only a live transform can fail this: the others were checked when they were set. */
SHARED bool has_finite_transform(const instance_record *instance) {
    const float *live = instance->live_object_to_world;
    float zero_if_finite = 0;
    CLUSTESS_UNROLL
    for (int i = 0; i < 12; i++)
        zero_if_finite = live ? fmaf(live[i], 0, zero_if_finite) : 0;
    return zero_if_finite == 0;
}

SHARED const float *transform_of(const instance_record *instance) {
    return instance->live_object_to_world ? instance->live_object_to_world
                                          : instance->object_to_world;
}

SHARED float uniform_rate_of(const dicing_settings *settings, const instance_record *instance) {
    return clamped(settings->uniform_rate * instance->rate_scale, 0, settings->max_rate);
}

/* `probes` is scratch memory. */
SHARED patch_demand measure_patch(const rates_pass *pass, const tessellation_record *tessellation,
                                  const instance_record *instance, const patch_record *patch,
                                  bool is_probed, patch_probes *probes) {
    const float uniform = uniform_rate_of(pass->settings, instance);
    return is_probed ? demand_of_views(pass, tessellation, instance, patch, transform_of(instance),
                                       uniform, probes)
                     : even_demand(uniform);
}

/* A triangle's fourth side is no edge. */
SHARED bool has_demand(const patch_record *patch, uint32_t which) {
    return which != 3 || !(patch->flags & CLUSTESS_TILE_LOOP);
}

/* These give indices in rates_pass.demands. */
SHARED uint32_t interior_demands(const tessellation_record *tessellation, uint32_t patch_index) {
    return tessellation->first_demand + tessellation->tables.edge_count + 2 * patch_index;
}

SHARED uint32_t demand_index(const tessellation_record *tessellation, const patch_record *patch,
                             uint32_t patch_index, uint32_t which) {
    return which < DEMAND_INTERIOR_U
               ? tessellation->first_demand + (patch->edges[which] >> EDGE_INDEX_SHIFT)
               : interior_demands(tessellation, patch_index) + which - DEMAND_INTERIOR_U;
}

#endif
