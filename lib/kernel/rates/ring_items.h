/* One item of a rings_pass: a fan to subdivide, a polygon mesh's point, or a patch to probe. */
#ifndef CLUSTESS_RING_ITEMS_H
#define CLUSTESS_RING_ITEMS_H

#include "kernel/eval/descent.h"
#include "kernel/eval/smooth_normals.h"
#include "kernel/eval/subdivide_fan.h"
#include "rings_pass.h"

/* Makes `item` count within the tessellation. */
SHARED const tessellation_record *find_ring_owner(const rings_pass *pass, uint32_t *item) {
    const uint32_t owner = owner_of_group(pass->first_items, pass->tessellation_count, *item);
    *item -= pass->first_items[owner];
    return &pass->tessellations[owner];
}

SHARED void subdivide_item(const rings_pass *pass, uint32_t item, thread_team team) {
    const tessellation_record *owner = find_ring_owner(pass, &item);
    const ring_tables *tables = &owner->tables.rings;
    if (owner->tables.normal_corners) {
        if (team.lane == 0 && pass->has_tangents)
            owner->rings[item] = smooth_point_normal(owner, item);
        return;
    }
    const uint32_t first = pass->stage == RINGS_IN_FACES ? tables->counts[RINGS_OF_VERTICES] : 0;
    const posed_fan posed = {
        tables->fans[first + item], tables->rules, tables->sources,        owner->points,
        owner->point_stride,        owner->rings,  pass->has_tangents != 0};
    subdivide_fan(&posed, pass->stage, team);
}

/* See ct_add_probes. */
SHARED patch_point place_of_probe(varying_int number, bool is_triangle) {
    const varying x = as_float(number & 3), y = as_float(number >> 2),
                  steps = same(is_triangle ? 9.0f : 3.0f);
    const varying u = is_triangle ? x * (3.0f - y) : x, v = is_triangle ? x * y : y;
    const patch_point at = {ratio_of(u, steps), ratio_of(v, steps),
                            ratio_of(is_triangle ? steps - u - v : steps - u, steps),
                            ratio_of(steps - v, steps)};
    return at;
}

SHARED void probe_item(const rings_pass *pass, uint32_t item, thread_team team) {
    const tessellation_record *owner = find_ring_owner(pass, &item);
    const unplanned_surface *surface = &owner->tables.rings.surfaces[item];
    const surface_source source = {(const uint32_t *)surface, owner->points,       owner->rings,
                                   owner->tables.rings.rules, owner->point_stride, KIND_UNPLANNED};
    const bool is_triangle = surface->flags & UNPLANNED_TRIANGLE;
    for (uint32_t i = ELEMENTS * team.lane; i < PROBE_COUNT; i += ELEMENTS * team.lanes) {
        tree_place start = place_by_corner(
            place_of_probe((int32_t)i + element_numbers(), is_triangle), is_triangle);
        const corner_head head = head_of_corner(&source, start.child);
        const varying_bool is_limit = start.u + start.v == 0.0f;
        start.u = choose(is_limit, same(0.5f), start.u);
        const cell_jet inner = evaluate_by_descent(&source, &start, 3, is_triangle);
        const varying3 limit = {limit_of_corner(&source, &head, same_int(0)),
                                limit_of_corner(&source, &head, same_int(1)),
                                limit_of_corner(&source, &head, same_int(2))};
        store_elements(owner->rings + (surface->first_probe + i), ELEMENTS,
                       choose3(is_limit, limit, inner.at.value));
    }
}

#endif
