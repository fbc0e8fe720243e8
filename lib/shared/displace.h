/* One displaced vertex and its normal. */
#ifndef CLUSTESS_DISPLACE_H
#define CLUSTESS_DISPLACE_H

#include "map_sampling.h"
#include "spline_lines.h"
#include "tiles.h"

/* What a job keeps beside its caches. */
typedef struct shading_constants {
    float_quad bilinear_uvs[2]; /* of s and t: the terms 1, u, v and uv */
    float inverse_rates[4], inverse_sizes[2];
    const displacement_record *copied; /* to the sampler, which stays for the next job */
    map_sampler sampler;
} shading_constants;

typedef struct patch_shader {
    patch_setting setting;
    evaluator positions, uvs;
    const shading_constants *constants;
    uint32_t map_traits;
    bool has_bilinear_uvs; /* and then `uvs` is not prepared */
    bool is_displaced, wants_normals;
} patch_shader;

SHARED jet evaluate_uv(const patch_shader *self, patch_point at) {
    if (!self->has_bilinear_uvs)
        return evaluate(&self->setting, &self->uvs, at);
    const float_quad s = self->constants->bilinear_uvs[0], t = self->constants->bilinear_uvs[1];
    const vec3 du = make_vec3(fmaf(s.at[3], at.v, s.at[1]), fmaf(t.at[3], at.v, t.at[1]), 0);
    const jet uv = {{fmaf(du.x, at.u, fmaf(s.at[2], at.v, s.at[0])),
                     fmaf(du.y, at.u, fmaf(t.at[2], at.v, t.at[0])), 0},
                    du,
                    {fmaf(s.at[3], at.u, s.at[2]), fmaf(t.at[3], at.u, t.at[2]), 0},
                    NO_CORNER};
    return uv;
}

SHARED float length_in_texels(const map_tile *tile, vec3 step) {
    const map_level finest = tile->levels[0];
    const float across = step.x * finest.width, down = step.y * finest.height;
    return root_in_range(smaller(fmaf(across, across, fmaf(down, down, 1e-30f)), 1e30f));
}

/* The texels between samples. On a side it is the spacing along that side, which the neighbour
 * agrees on; over the outer quarter of the patch it blends into the grid's own. */
SHARED float sample_spacing(const patch_shader *self, const map_tile *tile, const jet *uv,
                            patch_point at) {
    const bool is_triangle = self->setting.is_triangle;
    const float *per_side = self->constants->inverse_rates,
                *per_grid = self->constants->inverse_sizes;
    const float along_u = length_in_texels(tile, uv->du), along_v = length_in_texels(tile, uv->dv);
    const float across = is_triangle ? length_in_texels(tile, minus(uv->dv, uv->du)) : along_v;
    const float inner = larger(along_u * per_grid[0], larger(along_v, across) * per_grid[1]);
    /* All three sides of a triangle, or the nearest two of a quad. */
    const bool is_top = !is_triangle && at.v > at.rest_v,
               is_right = !is_triangle && at.u > at.rest_u;
    const vec3 spacings = {along_u * per_side[is_top ? 2 : 0],
                           along_v * per_side[is_right      ? 1
                                              : is_triangle ? 2
                                                            : 3],
                           across * per_side[1]};
    const vec3 distances = {(is_top ? at.rest_v : at.v) + 1e-6f,
                            (is_right ? at.rest_u : at.u) + 1e-6f,
                            is_triangle ? at.rest_u + 1e-6f : 1};
    const vec3 near = {larger(fmaf(-4, distances.x, 1), 0), larger(fmaf(-4, distances.y, 1), 0),
                       larger(fmaf(-4, distances.z, 1), 0)};
    /* Each is nearness over distance, times all three distances. */
    const float first = near.x * distances.y * distances.z,
                second = near.y * distances.x * distances.z;
    float weights = first + second, sum = fmaf(first, spacings.x, second * spacings.y),
          closeness = larger(near.x, near.y);
    if (is_triangle) {
        const float third = near.z * distances.x * distances.y;
        weights += third;
        sum = fmaf(third, spacings.z, sum);
        closeness = larger(near.z, closeness);
    }
    return closeness > 0 ? fmaf(closeness, fmaf(sum, inverse_in_range(weights), -inner), inner)
                         : inner;
}

/* The displacement in its own axes, and how it changes with the patch's u and v. */
SHARED jet read_displacement(const patch_shader *self, const jet *uv, patch_point at) {
    const map_sampler *sampler = &self->constants->sampler;
    const displacement_record *displacement = &sampler->displacement;
    const map_header *header = &sampler->header;
    const map_tile *tile = &sampler->first_tile;
    const float scale = displacement->scale, bias = displacement->bias;
    vec3 in_tile = uv->value;
    if (self->map_traits & MAP_IS_UDIM) {
        const float centre = self->setting.is_triangle ? 1.0f / 3 : 0.5f;
        const vec3 inward = add_scaled(times(centre - at.u, uv->du), centre - at.v, uv->dv);
        tile = find_udim_tile(tiles_of_map(displacement->map), header->tile_count,
                              add_scaled(uv->value, 1.0f / 128, inward), &in_tile);
    }
    texel_jet texel = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    if (tile)
        texel =
            sample_map(sampler, self->map_traits, tile, in_tile, sample_spacing(self, tile, uv, at),
                       self->setting.reach == REACH_GENERAL && header->channels == 3);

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

#define PROBES_PER_PATCH 256.0f

typedef struct probe_step {
    float u, v;
} probe_step;

/* Two directions that stay inside the patch, in counter-clockwise order. */
SHARED probe_step inward_step(patch_point at, bool is_triangle, bool is_second) {
    if (is_triangle && at.u > at.v && at.u > at.rest_u) {
        const probe_step from_second_corner = {-1, (float)!is_second};
        return from_second_corner;
    }
    if (is_triangle) {
        const bool is_by_third = at.v > at.rest_u;
        const probe_step step = {(float)(is_second == is_by_third),
                                 is_by_third ? -1 : (float)is_second};
        return step;
    }
    const bool is_right = at.u > at.rest_u, is_top = at.v > at.rest_v;
    const bool is_along_v = is_second == (is_right == is_top);
    const probe_step step = {is_along_v ? 0
                             : is_right ? -1.0f
                                        : 1.0f,
                             is_along_v ? (is_top ? -1.0f : 1.0f) : 0};
    return step;
}

typedef struct shaded_vertex {
    vec3 position, normal;
} shaded_vertex;

/* Leaves the normal undisplaced. `tables` may be NULL. */
SHARED shaded_vertex shade_along_normal(const patch_shader *self, patch_point at,
                                        const spline_lines *tables, line_pair lines,
                                        const jet *uv) {
    /* The texels come first, so that they arrive while the surface is evaluated. */
    const float height = self->is_displaced ? read_displacement(self, uv, at).value.x : 0;
    surface_point base = {{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER}, {0, 0, 1}};
    bool is_done = false;
    if (tables) {
        base.position = evaluate_on_lines(tables, lines, at.u, self->positions.cache->origin);
        is_done = find_usual_normal(base.position.du, base.position.dv, &base.normal);
    }
    if (!is_done)
        base = evaluate_with_normal(&self->setting, &self->positions, at);
    const shaded_vertex made = {self->is_displaced
                                    ? plus(base.position.value, times(height, base.normal))
                                    : base.position.value,
                                base.normal};
    return made;
}

/* The displaced surface's tangents are exact but for the turning of the axes, which two more
 * evaluations close by give. One loop makes all three, so that the evaluator is compiled once. */
SHARED shaded_vertex shade_vertex(const patch_shader *self, patch_point at, jet uv) {
    const bool is_triangle = self->setting.is_triangle;
    const uint32_t kind = self->is_displaced ? self->constants->sampler.displacement.kind : 0;
    shaded_vertex made = {{0, 0, 0}, {0, 0, 1}};
    jet amount = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER};
    vec3 offset = {0, 0, 0}, first = offset, second = offset;
    for (uint32_t probe = 0; probe < 3; probe++) {
        const probe_step step = inward_step(at, is_triangle, probe == 2);
        const patch_point where = probe ? moved_point(at, step.u / PROBES_PER_PATCH,
                                                      step.v / PROBES_PER_PATCH, is_triangle)
                                        : at;
        const surface_point base = evaluate_with_normal(&self->setting, &self->positions, where);
        if (!probe) {
            made.position = base.position.value;
            made.normal = base.normal;
        }
        if (!self->is_displaced)
            return made;
        if (probe && kind == CLUSTESS_DISPLACE_TANGENT_SPACE)
            uv = evaluate_uv(self, where);
        const matrix3 axes = displacement_axes(kind, &base, &uv);
        if (probe) {
            const vec3 turned = minus(transformed_by_transpose(&axes, amount.value), offset);
            first = add_scaled(first, probe == 1 ? PROBES_PER_PATCH : 0, turned);
            second = add_scaled(second, probe == 2 ? PROBES_PER_PATCH : 0, turned);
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
        const probe_step other = inward_step(at, is_triangle, true);
        first = add_scaled(times(step.u, du), step.v, dv);
        second = add_scaled(times(other.u, du), other.v, dv);
        if (base.position.corner != NO_CORNER || kind == CLUSTESS_DISPLACE_OBJECT_SPACE)
            break;
    }
    find_normal(first, second, LEAST_TRUSTED_SINE, &made.normal);
    return made;
}

#endif
