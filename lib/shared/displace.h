/* One displaced vertex and its normal. */
#ifndef CLUSTESS_DISPLACE_H
#define CLUSTESS_DISPLACE_H

#include "evaluate.h"
#include "map_sampling.h"
#include "tiling.h"

typedef struct patch_shader {
    patch_setting setting;
    placement grid;
    evaluator positions, uvs; /* `uvs` has no surface if the mesh lacks the set */
    const displacement_record *displacement;
    bool is_transposed, wants_normals;
} patch_shader;

SHARED jet evaluate_uv(const patch_shader *self, clustess_sample at) {
    if (self->uvs.source.surface)
        return evaluate(&self->setting, &self->uvs, at);
    const vec3 along_u = self->is_transposed ? make_vec3(0, 1, 0) : make_vec3(1, 0, 0);
    const vec3 along_v = make_vec3(along_u.y, along_u.x, 0);
    const jet own = {add_scaled(times(fraction_of(at.u, at.u_steps), along_u),
                                fraction_of(at.v, at.v_steps), along_v),
                     along_u, along_v, NO_CORNER};
    return own;
}

SHARED float length_in_texels(const map_tile *tile, vec3 step) {
    return norm(make_vec3(step.x * (float)tile->width, step.y * (float)tile->height, 0));
}

/* The texels between samples. On a side it is the spacing along that side, which the neighbour
 * agrees on; over the outer quarter of the patch it blends into the grid's own. */
SHARED float sample_spacing(const patch_shader *self, const map_tile *tile, const jet *uv, float u,
                            float v) {
    const bool is_triangle = self->setting.is_triangle;
    const float along_u = length_in_texels(tile, uv->du), along_v = length_in_texels(tile, uv->dv);
    const float along_second =
        is_triangle ? length_in_texels(tile, minus(uv->dv, uv->du)) : along_v;
    const float lengths[4] = {along_u, along_second, is_triangle ? along_v : along_u, along_v};
    const float distances[4] = {v, is_triangle ? 1 - u - v : 1 - u, is_triangle ? u : 1 - v,
                                is_triangle ? 1 : u};
    const float inner = larger(along_u / (float)self->grid.width,
                               larger(along_v, along_second) / (float)self->grid.height);
    float weights = 0, sum = 0, closeness = 0;
    CLUSTESS_UNROLL
    for (int side = 0; side < 4; side++) {
        const float near = larger(fmaf(-4, distances[side], 1), 0);
        const float weight = near / (fabsf(distances[side]) + 1e-6f);
        weights += weight;
        sum = fmaf(weight, lengths[side] / (float)max_u32(self->grid.rates[side], 1), sum);
        closeness = larger(near, closeness);
    }
    return closeness > 0 ? fmaf(closeness, sum / weights - inner, inner) : inner;
}

/* The displacement in its own axes, and how it changes with the patch's u and v. */
SHARED jet read_displacement(const patch_shader *self, const jet *uv, clustess_sample at) {
    const displacement_record *displacement = self->displacement;
    const float u = fraction_of(at.u, at.u_steps), v = fraction_of(at.v, at.v_steps);
    const float centre = self->setting.is_triangle ? 1.0f / 3 : 0.5f;
    const vec3 inward = add_scaled(times(centre - u, uv->du), centre - v, uv->dv);
    vec3 in_tile = uv->value;
    const map_tile *tile =
        find_map_tile(displacement->map, add_scaled(uv->value, 1.0f / 128, inward), &in_tile);
    texel_jet texel = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    if (tile)
        texel = sample_map(displacement, tile, in_tile, sample_spacing(self, tile, uv, u, v));
    const float scale = displacement->scale, bias = displacement->bias;
    const jet amount = {add_scaled(make_vec3(bias, bias, bias), scale, texel.value),
                        times(scale, add_scaled(times(uv->du.x, texel.by_s), uv->du.y, texel.by_t)),
                        times(scale, add_scaled(times(uv->dv.x, texel.by_s), uv->dv.y, texel.by_t)),
                        NO_CORNER};
    return amount;
}

/* By rows: where each channel of the map moves a vertex. */
SHARED matrix3 displacement_axes(uint32_t kind, const surface_point *base, const jet *uv) {
    const vec3 normal = base->normal;
    matrix3 axes = {normal, {0, 0, 0}, {0, 0, 0}};
    if (kind == CLUSTESS_DISPLACE_OBJECT_SPACE) {
        const matrix3 identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        axes = identity;
    } else if (kind == CLUSTESS_DISPLACE_TANGENT_SPACE) {
        const float mirror = uv->du.x * uv->dv.y < uv->du.y * uv->dv.x ? -1.0f : 1.0f;
        const vec3 rising_u = add_scaled(times(mirror * uv->dv.y, base->position.du),
                                         -mirror * uv->du.y, base->position.dv);
        /* With no direction of rising U, only the normal's part is left. */
        axes.x = make_vec3(0, 0, 0);
        find_direction(add_scaled(rising_u, -dot(rising_u, normal), normal), &axes.x);
        axes.y = times(mirror, cross(normal, axes.x));
        axes.z = normal;
    }
    return axes;
}

enum {
    PROBES_PER_PATCH = 256
};

typedef struct probe_step {
    int32_t u, v;
} probe_step;

/* Two directions that stay inside the patch, in counter-clockwise order. */
SHARED probe_step inward_step(clustess_sample at, bool is_triangle, bool is_second) {
    const bool is_right = 2 * at.u > at.u_steps, is_top = 2 * at.v > at.v_steps;
    if (is_triangle && at.u > at.v && 2 * at.u + at.v > at.u_steps) {
        const probe_step from_second_corner = {-1, is_second ? 0 : 1};
        return from_second_corner;
    }
    if (is_triangle) {
        const bool is_by_third = at.u + 2 * at.v > at.u_steps;
        const probe_step step = {is_second == is_by_third, is_by_third ? -1 : is_second};
        return step;
    }
    const bool is_along_v = is_second == (is_right == is_top);
    const probe_step step = {is_along_v ? 0
                             : is_right ? -1
                                        : 1,
                             is_along_v ? (is_top ? -1 : 1) : 0};
    return step;
}

SHARED clustess_sample moved_sample(clustess_sample at, probe_step step) {
    const clustess_sample moved = {
        at.u * PROBES_PER_PATCH + (uint32_t)step.u * at.u_steps, at.u_steps * PROBES_PER_PATCH,
        at.v * PROBES_PER_PATCH + (uint32_t)step.v * at.v_steps, at.v_steps * PROBES_PER_PATCH};
    return moved;
}

typedef struct shaded_vertex {
    vec3 position, normal;
} shaded_vertex;

/* The displaced surface's tangents are exact but for the turning of the axes, which two more
 * evaluations close by give. One loop makes all three, so that the evaluator is compiled once. */
SHARED shaded_vertex shade_vertex(const patch_shader *self, clustess_sample at) {
    const uint32_t kind = self->displacement ? self->displacement->kind : 0;
    shaded_vertex made = {{0, 0, 0}, {0, 0, 1}};
    jet uv = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER}, amount = uv;
    vec3 offset = {0, 0, 0}, first = offset, second = offset;
    for (uint32_t probe = 0; probe < 3; probe++) {
        const clustess_sample where =
            probe ? moved_sample(at, inward_step(at, self->setting.is_triangle, probe == 2)) : at;
        const surface_point base = evaluate_with_normal(&self->setting, &self->positions, where);
        if (!probe) {
            made.position = base.position.value;
            made.normal = base.normal;
        }
        if (!self->displacement)
            return made;
        if (!probe || kind == CLUSTESS_DISPLACE_TANGENT_SPACE)
            uv = evaluate_uv(self, where);
        const matrix3 axes = displacement_axes(kind, &base, &uv);
        if (probe) {
            const vec3 turned = minus(transformed_by_transpose(&axes, amount.value), offset);
            first = add_scaled(first, probe == 1 ? (float)PROBES_PER_PATCH : 0, turned);
            second = add_scaled(second, probe == 2 ? (float)PROBES_PER_PATCH : 0, turned);
            continue;
        }
        amount = read_displacement(self, &uv, at);
        offset = transformed_by_transpose(&axes, amount.value);
        made.position = plus(made.position, offset);
        if (!self->wants_normals)
            return made;
        /* A corner's tangents come from close by, so they are first laid into its own plane. */
        const vec3 du =
            plus(add_scaled(base.position.du, -dot(base.position.du, base.normal), base.normal),
                 transformed_by_transpose(&axes, amount.du));
        const vec3 dv =
            plus(add_scaled(base.position.dv, -dot(base.position.dv, base.normal), base.normal),
                 transformed_by_transpose(&axes, amount.dv));
        const probe_step a = inward_step(at, self->setting.is_triangle, false),
                         b = inward_step(at, self->setting.is_triangle, true);
        first = add_scaled(times((float)a.u, du), (float)a.v, dv);
        second = add_scaled(times((float)b.u, du), (float)b.v, dv);
        if (base.position.corner != NO_CORNER || kind == CLUSTESS_DISPLACE_OBJECT_SPACE)
            break;
    }
    find_normal(first, second, 2e-5f, &made.normal);
    return made;
}

#endif
