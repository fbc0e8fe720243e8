/* Spares measuring a group whose patches could only ask for the minimum rate. The limit surface
 * lies within its control points' box, and a patch is hardly longer than their longest edge. */
#ifndef CLUSTESS_GROUP_BOUNDS_H
#define CLUSTESS_GROUP_BOUNDS_H

#include "kernel/core/team.h"
#include "measure.h"

/* The most by which a third of a patch, beside a pole, outgrows a third of an edge. */
#define MOST_STRETCH 1.25f

SHARED group_bound join_bounds(group_bound a, group_bound b) {
    const box low = {a.low, a.high}, both_boxes = box_with(box_with(low, b.low), b.high);
    const group_bound joined = {both_boxes.low, larger(a.longest_squared, b.longest_squared),
                                both_boxes.high};
    return joined;
}

SHARED group_bound bound_of_edge(const tessellation_record *tessellation, support_edge edge) {
    const vec3 from = control_point(tessellation, edge.from),
               to = control_point(tessellation, edge.to), step = minus(to, from);
    const box ends = box_with(box_of_point(from), to);
    const group_bound bound = {ends.low, smaller(dot(step, step), INFINITY), ends.high};
    return bound;
}

/* Bounds this lane's share of the group's edges, also in the `previous` tessellations unless those
 * are NULL. The team must join the results. */
SHARED group_bound bound_group(const scene_records *scene, const tessellation_record *previous,
                               uint32_t group, thread_team team) {
    const uint32_t owner = tessellation_of_group(scene, group);
    const tessellation_record *tessellation = &scene->tessellations[owner];
    const uint32_t *starts =
        tessellation->tables.support_starts + (group - scene->first_groups[owner]);
    const support_edge *edges = tessellation->tables.supports;
    group_bound bound = bound_of_edge(tessellation, edges[starts[0]]);
    for (uint32_t i = starts[0] + team.lane, end = starts[1]; i < end; i += team.lanes)
        bound = join_bounds(bound, bound_of_edge(tessellation, edges[i]));
    if (previous && previous[owner].points != tessellation->points)
        for (uint32_t i = starts[0] + team.lane, end = starts[1]; i < end; i += team.lanes)
            bound = join_bounds(bound, bound_of_edge(&previous[owner], edges[i]));
    if (starts[1] == starts[0] + 1) /* there were too many to list */
        bound.longest_squared = INFINITY;
    return bound;
}

/* The most segments that a step of unit length can need anywhere in a box in camera space. */
SHARED float most_density(const view_settings *view, box bound) {
    const float density = larger(larger(view->density.x, view->density.y), view->density.z);
    if (!view->density_falls)
        return density;
    const float nearest = norm(make_vec3(clamped(0, bound.low.x, bound.high.x),
                                         clamped(0, bound.low.y, bound.high.y),
                                         clamped(0, bound.low.z, bound.high.z))),
                farthest = norm(make_vec3(larger(-bound.low.x, bound.high.x),
                                          larger(-bound.low.y, bound.high.y), bound.high.z));
    const float ahead = larger(bound.low.z, 0);
    return density /
           larger(ahead * ahead / farthest, view->cone_cosine * view->cone_cosine * nearest);
}

SHARED bool may_exceed_minimum(const rates_pass *pass, const instance_record *instance,
                               group_bound bound) {
    const dicing_settings *settings = pass->settings;
    const tessellation_record *tessellation = &pass->scene.tessellations[instance->tessellation];
    /* Edges at the maximum rate are counted, so they must be measured. */
    const float enough = smaller((float)pass->min_rate, settings->max_rate - 1);
    const vec3 half_size = times(0.5f, minus(bound.high, bound.low));
    const bool is_stretched =
        pass->cells.nodes && tessellation->displacement_bound + tessellation->map_bound > 0;
    bool may_exceed = !(bound.longest_squared < INFINITY);
    for (uint32_t number = 0; !may_exceed && number < settings->view_count; number++) {
        const view_settings *view = &settings->views[number];
        const camera_map map =
            map_to_camera(transform_of(instance), view, plus(bound.low, half_size));
        const vec3 slack = slack_in_camera(
            &map, half_size, tessellation->displacement_bound + tessellation->map_bound);
        const box in_camera = {minus(map.offset, slack), plus(map.offset, slack)};
        const float most = settings->uniform_rate == 0
                               ? (is_stretched ? MOST_RELIEF_STRETCH : 1) * MOST_STRETCH *
                                     instance->rate_scale * most_scale(&map.linear) *
                                     sqrtf(bound.longest_squared) * most_density(view, in_camera)
                               : uniform_rate_of(settings, instance);
        may_exceed = !(most <= enough) && (settings->hidden_rate > enough ||
                                           visible_weight_of_box(settings, view, in_camera) > 0);
    }
    return may_exceed;
}

/* One group of one instance. */
typedef struct instance_group {
    uint32_t instance, first_patch;
} instance_group;

/* False if its patches need not be measured. */
SHARED bool open_instance_group(const rates_pass *pass, uint32_t number, bool is_probed,
                                instance_group *group) {
    group->instance = owner_of_group(pass->instances.first_groups, pass->instances.count, number);
    const instance_record *instance = &pass->instances.records[group->instance];
    const uint32_t within = number - pass->instances.first_groups[group->instance],
                   in_scene = pass->scene.first_groups[instance->tessellation] + within;
    group->first_patch = within * GROUP_PATCHES;
    if (!has_finite_transform(instance)) {
        raise_flag(pass->may_be_inactive);
        return false;
    }
    raise_flag(&pass->active_groups[in_scene]);
    return !is_probed || may_exceed_minimum(pass, instance, pass->group_bounds[in_scene]);
}

#endif
