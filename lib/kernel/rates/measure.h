/* The rates that one instance asks of one patch, before any budget. */
#ifndef CLUSTESS_MEASURE_H
#define CLUSTESS_MEASURE_H

#include "judge.h"
#include "kernel/core/team.h"
#include "rates_pass.h"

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

/* The most that a matrix lengthens any vector: exact for a rotation with one scale. */
SHARED float most_scale(const matrix3 *linear) {
    const vec3 x = linear->x, y = linear->y, z = linear->z;
    const float xy = fabsf(dot(x, y)), xz = fabsf(dot(x, z)), yz = fabsf(dot(y, z));
    return sqrtf(larger(larger(dot(x, x) + xy + xz, dot(y, y) + xy + yz), dot(z, z) + xz + yz));
}

/* The farthest that displacement moves a vertex. `displacement` may be NULL. */
SHARED float max_offset_of(const tessellation_record *tessellation,
                           const displacement_record *displacement) {
    return tessellation->displacement_bound + (displacement ? displacement->bound : 0);
}

/* In object space, from the bounds alone. */
SHARED relief guess_relief(const tessellation_record *tessellation,
                           const displacement_record *displacement) {
    const bool is_displaced = displacement && displacement->bound > 0;
    const relief guess = {max_offset_of(tessellation, displacement),
                          2 * tessellation->displacement_bound +
                              (displacement ? displacement->range : 0),
                          is_displaced,
                          is_displaced,
                          tessellation->displacement_bound == 0,
                          {0, 0},
                          {0, 0}};
    return guess;
}

/* Returns the map to camera space that it used. */
SHARED matrix3 probe_in_view(probe_sums *in_object, float max_offset, const float to_world[12],
                             const view_settings *view, patch_probes *probes) {
    const camera_map map = map_to_camera(to_world, view, in_object->origin);
    map_probes(in_object, &map.linear, map.offset, probes);
    probes->slack = slack_in_camera(&map, in_object->slack, max_offset);
    return map.linear;
}

SHARED relief relief_in_camera(relief rough, const matrix3 *linear) {
    if (rough.stray > 0 || rough.is_displaced) {
        const float scale = most_scale(linear);
        rough.stray *= scale;
        rough.range *= scale;
        rough.beside_cliffs.x *= scale;
        rough.beside_cliffs.y *= scale;
    }
    return rough;
}

/* Whether a patch was so far from here in the previous pose that it needed another rate. */
SHARED bool has_come_far(const rates_pass *pass, const instance_record *instance,
                         const patch_record *patch, const float to_world[12],
                         const view_settings *view) {
    const tessellation_record *now = tessellation_in_pose(pass, instance->tessellation, 0);
    const uint32_t point =
        now->tables.surfaces[patch->surface + (patch->kind <= KIND_CREASED ? 5 : SURFACE_POINTS)];
    const vec3 here = control_point(now, point),
               motion = minus(
                   control_point(tessellation_in_pose(pass, instance->tessellation, 1), point),
                   here);
    const camera_map map = map_to_camera(to_world, view, here);
    return view->density_falls &&
           norm(transformed(&map.linear, motion)) * inverse_depth_at(view, map.offset) > 0.05f;
}

SHARED uint32_t growth_in_cell(const rates_pass *pass, cell_name name) {
    if (!pass->cells.nodes || !(pass->settings->flags & CLUSTESS_DICING_SPLIT_POLES))
        return 0;
    const uint32_t traits = pass->scene.tessellations[name.tessellation].tables.traits[name.patch];
    uint32_t most = 0;
    CLUSTESS_UNROLL
    for (uint32_t corner = 0; corner < 4; corner++)
        most = max_u32(most, !name.depth || has_patch_corner(name, corner)
                                 ? growth_at_corner(traits, corner)
                                 : 0);
    return most;
}

SHARED verdict verdict_of_views(const rates_pass *pass, const instance_record *instance,
                                uint32_t growth, const patch_record *patch,
                                const float to_world[12], patch_probes *probes) {
    const dicing_settings *settings = pass->settings;
    verdict highest = {{{0, 0, 0, 0, 0, 0}}, 0, 0, false, false, false};
    for (uint32_t number = 0, pose = 0; number < settings->view_count; number += !pose) {
        const view_settings *view = &settings->views[number];
        probe_sums in_object =
            probe_patch(tessellation_in_pose(pass, instance->tessellation, pose), patch);
        const tessellation_record *now = &pass->scene.tessellations[instance->tessellation];
        const relief rough =
            guess_relief(now, find_displacement(&pass->scene, now, patch->material));
        const matrix3 linear = probe_in_view(&in_object, rough.stray, to_world, view, probes);
        if (pass->cells.nodes && is_vast(view, probes)) {
            highest.needs_warp = true;
            break;
        }
        const judged_cell cell = {relief_in_camera(rough, &linear),
                                  instance->rate_scale,
                                  handedness_of(to_world, rough.stray),
                                  patch->flags & CLUSTESS_TILE_SUBFACE ? 1u : 0u,
                                  0,
                                  growth,
                                  pass->cells.nodes != NULL,
                                  patch->kind == KIND_PLAIN,
                                  (patch->flags & CLUSTESS_TILE_LOOP) != 0,
                                  {0, 1}};
        const float weight = judge_probes(settings, view, probes, &cell, &highest);
        pose = !pose && pass->previous_tessellations &&
               (weight < 1 || has_come_far(pass, instance, patch, to_world, view));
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

SHARED uint32_t *root_word(const scene_records *scene, const cell_tree *cells,
                           uint32_t tessellation, uint32_t patch) {
    return &cells->roots[scene->tessellations[tessellation].first_grid + patch];
}

/* It asks for nothing if it leaves the patch to cell_growth.h. `probes` is scratch memory. */
SHARED patch_demand measure_patch(const rates_pass *pass, const instance_record *instance,
                                  uint32_t patch_index, const patch_record *patch, bool is_probed,
                                  patch_probes *probes) {
    float even = uniform_rate_of(pass->settings, instance);
    if (is_probed) {
        const cell_name whole = {instance->tessellation, patch_index, 0, 0, 0, 0};
        const verdict found = verdict_of_views(pass, instance, growth_in_cell(pass, whole), patch,
                                               transform_of(instance), probes);
        if (!found.needs_warp && !(found.splitting_rate > 0))
            return found.demand;
        const cell_tree *cells = &pass->cells;
        const uint32_t id = instance->tessellation;
        if (!(set_in_word(root_word(&pass->scene, cells, id, patch_index), ROOT_IS_QUEUED) &
              ROOT_IS_QUEUED)) {
            const queued_patch queued = {id, patch_index};
            cells->queue[add_to_word(&cells->counters->queued, 1)] = queued;
        }
        even = 0;
    }
    const patch_demand demand = {{even, even, even, even, even, even}};
    return demand;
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

SHARED patch_demand load_demand(const uint32_t *demands, const tessellation_record *tessellation,
                                const patch_record *patch, uint32_t patch_index) {
    patch_demand demand;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < DEMANDS_PER_PATCH; i++)
        demand.at[i] =
            clustess_float_of_bits(demands[demand_index(tessellation, patch, patch_index, i)]);
    return demand;
}

#endif
