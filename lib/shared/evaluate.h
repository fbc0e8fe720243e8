/* The general evaluator: any kind of patch, with derivatives and normals. */
#ifndef CLUSTESS_EVALUATE_H
#define CLUSTESS_EVALUATE_H

#include "irregular.h"

enum {
    NO_CORNER = 4
};

typedef struct jet {
    vec3 value, du, dv;
    uint32_t corner; /* at a corner of a plan, the derivatives are those of a sample close by */
} jet;

/* What stays the same for all of a patch's samples, of positions and UVs alike. */
typedef struct patch_setting {
    const mesh_tables *tables;
    uint32_t steps; /* of the grid's longer side */
    bool is_triangle;
} patch_setting;

typedef struct evaluator {
    surface_source source;
    vec3 origin;
    const surface_cache *cache;
} evaluator;

SHARED evaluator prepare_evaluator(const patch_setting *setting, surface_source source,
                                   point_block *controls, surface_cache *cache, team crew) {
    const evaluator made = {source, origin_of_source(&source), cache};
    sync_team(); /* the cache may still be in use */
    if (source.kind > KIND_CREASED) {
        cache_plan(setting->tables, &source, setting->steps, controls, cache, crew);
        return made;
    }
    for (uint32_t i = crew.lane; i < 16; i += crew.lanes)
        store_in_blocks(cache->arena, i, minus(value_of_source(&source, i), made.origin));
    sync_team();
    return made;
}

SHARED vec3 relative_control(const evaluator *self, uint32_t index) {
    return minus(value_of_source(&self->source, SURFACE_POINTS + index), self->origin);
}

/* `which` is 0 for the limit point, relative to the origin, or 1 or 2 for a tangent. */
SHARED vec3 weigh_corner(const patch_setting *setting, const evaluator *self, uint32_t corner,
                         uint32_t which) {
    const uint32_t *surface = self->source.surface;
    const float_quad *weights = setting->tables->weights +
                                setting->tables->plans[surface[SURFACE_PLAN]].corner_weights +
                                which;
    vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < 4 * surface[SURFACE_BLOCK_COUNT]; i++, weights += 3)
        sum = add_scaled(sum, weights->at[corner], relative_control(self, i));
    return sum;
}

SHARED void add_to_jet(jet *sum, float weight, float du, float dv, vec3 point) {
    sum->value = add_scaled(sum->value, weight, point);
    sum->du = add_scaled(sum->du, du, point);
    sum->dv = add_scaled(sum->dv, dv, point);
}

SHARED void weigh_leaf(const point_block rows[4], const clustess_surface_weights *basis, jet *sum) {
    CLUSTESS_UNROLL
    for (int row = 0; row < 4; row++) {
        const point_block points = rows[row];
        CLUSTESS_UNROLL
        for (int i = 4 * row; i < 4 * row + 4; i++)
            add_to_jet(sum, basis->of[0][i], basis->of[1][i], basis->of[2][i],
                       make_vec3(points.x.at[i % 4], points.y.at[i % 4], points.z.at[i % 4]));
    }
}

/* For a leaf that is not cached. */
SHARED void weigh_sources(const patch_setting *setting, const evaluator *self, const quadrant *part,
                          uint32_t leaf, const clustess_surface_weights *basis, jet *sum) {
    const float_quad *weights = leaf_weights(setting->tables, part, leaf, part->source_blocks);
    for (uint32_t i = 0; i < 4u * part->source_blocks; i++, weights += 4) {
        const float_quad rows[4] = {weights[0], weights[1], weights[2], weights[3]};
        add_to_jet(sum, source_weight(rows, basis->of[0]), source_weight(rows, basis->of[1]),
                   source_weight(rows, basis->of[2]),
                   self->source.kind == KIND_WIDE
                       ? relative_control(self, i)
                       : point_of_blocks(self->cache->arena + part->source_block, i));
    }
}

SHARED jet evaluate(const patch_setting *setting, const evaluator *self, clustess_sample at) {
    jet sum = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER};
    const bool is_spline = self->source.kind <= KIND_CREASED;
    const quadrant *part = self->cache->quadrants;
    found_leaf leaf = {0, clustess_place_in_patch(0, 0), {0, 0}};
    float_quad sides = side_sharpnesses(self->source.surface, self->source.kind == KIND_CREASED);
    if (is_spline) {
        leaf.place.u = fraction_of(at.u, at.u_steps);
        leaf.place.v = fraction_of(at.v, at.v_steps);
    } else {
        clustess_place place = place_in_quadrant(at, setting->is_triangle);
        if (is_at_corner(place)) {
            sum.corner = place.child;
            place.u = place.v = fraction_of(2, min_u32(max_u32(setting->steps, 4), 256));
        }
        part += place.child;
        leaf = find_leaf(setting->tables, part, place, setting->is_triangle);
        sides.at[3] = leaf.creases.sharpness_u;
        sides.at[0] = leaf.creases.sharpness_v;
    }
    const clustess_place *place = &leaf.place;
    const clustess_surface_weights basis =
        setting->is_triangle
            ? clustess_triangle_weights(place->u, place->v)
            : clustess_quad_weights(clustess_spline_weights(place->u, sides.at[3], sides.at[1]),
                                    clustess_spline_weights(place->v, sides.at[0], sides.at[2]));
    if (is_spline || leaf.index < part->cached_leaves)
        weigh_leaf(self->cache->arena + (is_spline ? 0 : part->cache_block + 4 * leaf.index),
                   &basis, &sum);
    else
        weigh_sources(setting, self, part, leaf.index, &basis, &sum);
    if (sum.corner != NO_CORNER)
        sum.value = self->source.kind == KIND_WIDE
                        ? weigh_corner(setting, self, sum.corner, 0)
                        : point_of_blocks(self->cache->arena, sum.corner);
    const jet in_patch = {plus(sum.value, self->origin),
                          add_scaled(times(place->u_by[0], sum.du), place->v_by[0], sum.dv),
                          add_scaled(times(place->u_by[1], sum.du), place->v_by[1], sum.dv),
                          sum.corner};
    return in_patch;
}

/* False where the tangents are so nearly parallel, or one so short, that rounding would decide. */
SHARED bool find_normal(vec3 du, vec3 dv, float least_sine, vec3 *normal) {
    const vec3 size = plus(absolute(du), absolute(dv));
    const float scale = 1 / (size.x + size.y + size.z);
    const vec3 across = cross(times(scale, du), times(scale, dv));
    return dot(across, across) > least_sine * least_sine && find_direction(across, normal);
}

/* One part in `parts` of the way to the patch's centre. */
SHARED clustess_sample toward_centre(clustess_sample at, bool is_triangle, uint32_t parts) {
    const uint32_t centre = is_triangle ? 3 : 2;
    const clustess_sample moved = {
        at.u * (parts - 1) * centre + at.u_steps, at.u_steps * parts * centre,
        at.v * (parts - 1) * centre + at.v_steps, at.v_steps * parts * centre};
    return moved;
}

typedef struct surface_point {
    jet position;
    vec3 normal;
} surface_point;

/* Where the surface is pinched, the normal and tangents come from ever farther inside the patch. */
SHARED surface_point evaluate_with_normal(const patch_setting *setting, const evaluator *self,
                                          clustess_sample at) {
    surface_point found = {{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER}, {0, 0, 1}};
    for (uint32_t attempt = 0; attempt < 4; attempt++) {
        const jet near =
            evaluate(setting, self,
                     attempt ? toward_centre(at, setting->is_triangle, 512u >> 3 * attempt) : at);
        found.position.du = near.du;
        found.position.dv = near.dv;
        if (!attempt)
            found.position = near;
        vec3 first = near.du, second = near.dv;
        if (near.corner != NO_CORNER) {
            first = weigh_corner(setting, self, near.corner, 1);
            second = weigh_corner(setting, self, near.corner, 2);
        }
        if (find_normal(first, second, attempt < 3 ? 2e-5f : 0, &found.normal))
            break;
    }
    return found;
}

#endif
