/* One displaced vertex and its normal. */
#ifndef CLUSTESS_DISPLACE_H
#define CLUSTESS_DISPLACE_H

#include "evaluate.h"
#include "fitted_filter.h"
#include "map_sampling.h"

/* The distance between samples in parameter space: along each side, and along u and v inside the
 * patch. */
typedef struct grid_steps {
    float_quad sides;
    float_pair inner;
    uint16_t cell_x, cell_y, cell_depth;
    uint16_t is_nested; /* then all rates are powers of two, and the sides' steps are not used */
} grid_steps;

SHARED varying squared_texels(varying_quad tile, varying3 step) {
    const varying across = step.x * tile.at[0], down = step.y * tile.at[1];
    return at_most(mad(across, across, mad(down, down, same(1e-30f))), same(1e30f));
}

SHARED varying length_in_texels(varying_quad tile, varying3 step) {
    return root_of(squared_texels(tile, step));
}

/* The width of the nested filter, in texels. It follows the shorter step, so that it smears no
 * relief, and is the same on a side as inside. */
SHARED varying nested_spacing(const grid_steps *steps, varying_quad tile, const jet *uv) {
    const float_pair per_grid = steps->inner;
    const varying along_u = squared_texels(tile, uv->du) * (per_grid.x * per_grid.x),
                  along_v = squared_texels(tile, uv->dv) * (per_grid.y * per_grid.y);
    const varying square = at_least(at_most(along_u, along_v), 0.25f * at_least(along_u, along_v));
    /* Halving the bits gives the root to 6%, and exactly for a power of four. */
    return with_bits((bits_of(square) >> 1) + 0x1fc00000);
}

/* The texels between samples. On a side it is the spacing along that side, which the neighbour
 * agrees on; over the outer quarter of the patch it blends into the grid's own. */
SHARED varying sample_spacing(const grid_steps *steps, varying_quad tile, const jet *uv,
                              patch_point at, bool is_triangle) {
    const varying_quad per_side = same_quad(steps->sides);
    const float_pair per_grid = steps->inner;
    const varying along_u = length_in_texels(tile, uv->du),
                  along_v = length_in_texels(tile, uv->dv);
    const varying across = is_triangle ? length_in_texels(tile, minus3(uv->dv, uv->du)) : along_v;
    const varying inner = at_least(along_u * per_grid.x, at_least(along_v, across) * per_grid.y);
    /* All three sides of a triangle, or the nearest two of a quad. */
    varying3 spacings = {along_u * per_side.at[0], along_v * per_side.at[2],
                         across * per_side.at[1]},
             distances = {at.v + 1e-6f, at.u + 1e-6f, at.rest_u + 1e-6f};
    if (!is_triangle) {
        spacings.x = along_u * choose(at.v > at.rest_v, per_side.at[2], per_side.at[0]);
        spacings.y = along_v * choose(at.u > at.rest_u, per_side.at[1], per_side.at[3]);
        distances =
            make3(at_most(at.v, at.rest_v) + 1e-6f, at_most(at.u, at.rest_u) + 1e-6f, same(1));
    }
    const varying3 near = {at_least(mad(same(-4), distances.x, same(1)), same(0)),
                           at_least(mad(same(-4), distances.y, same(1)), same(0)),
                           at_least(mad(same(-4), distances.z, same(1)), same(0))};
    /* Each is nearness over distance, times all three distances. */
    const varying first = near.x * distances.y * distances.z,
                  second = near.y * distances.x * distances.z;
    varying weights = first + second, sum = mad(first, spacings.x, second * spacings.y),
            closeness = at_least(near.x, near.y);
    if (is_triangle) {
        const varying third = near.z * distances.x * distances.y;
        weights += third;
        sum = mad(third, spacings.z, sum);
        closeness = at_least(near.z, closeness);
    }
    return mad(closeness, mad(sum, inverse_of(at_least(weights, same(1e-30f))), -inner), inner);
}

/* What a map gives after scale and bias, in the displacement's own axes, and how that changes with
 * the patch's u and v. */
typedef struct map_value {
    varying3 value, du, dv;
} map_value;

/* Where a vertex's taps lie, in UVs, and how wide each is, in texels. */
typedef struct tap_line {
    varying3 span;
    varying spacing;
} tap_line;

/* The span and the taps each take half of the room. */
SHARED tap_line fit_taps(const fitted_filter *filter, bool is_udim, varying_quad tile,
                         const jet *uv, varying3 in_tile, patch_point at, varying spacing) {
    tap_line line = {mix3(same(filter->span.x), uv->du, same(filter->span.y), uv->dv), spacing};
    const varying length = length_in_texels(tile, line.span);
    if (filter->more_taps)
        line.spacing = length * filter->narrowing;
    if (!filter->clearances)
        return line;
    varying room = clearance_at(filter->clearances, at.u, at.v);
    if (is_udim)
        room = at_least(at_most(room, at_most(at_most(in_tile.x, 1.0f - in_tile.x),
                                              at_most(in_tile.y, 1.0f - in_tile.y))),
                        same(0));
    room = at_most(room, same(1e9f)) * at_most(tile.at[0], tile.at[1]);
    line.spacing = at_most(line.spacing, room * ((filter->more_taps ? 0.5f : 1.0f) / FILTER_REACH));
    line.span = times3(at_most(room * inverse_of(length), same(1)), line.span);
    return line;
}

/* `filter` is NULL if it is known to be the plain one. */
SHARED map_value read_displacement(const map_sampler *sampler, const grid_steps *steps,
                                   const fitted_filter *filter, const jet *uv, patch_point at,
                                   bool is_triangle, bool is_nested) {
    varying3 in_tile = uv->value;
    varying_int first_quad = same_int(0);
    if (sampler->traits & MAP_IS_UDIM) {
        const float centre = is_triangle ? 1.0f / 3 : 0.5f;
        const varying3 inward = mix3(centre - at.u, uv->du, centre - at.v, uv->dv);
        first_quad =
            find_udim_tile(sampler, add_scaled3(uv->value, same(1.0f / 128), inward), &in_tile);
    }
    const varying_quad tile = gather_from_map(sampler->map, first_quad); /* a map_tile's first */
    tap_line line = {zero3(), is_nested ? nested_spacing(steps, tile, uv)
                                        : sample_spacing(steps, tile, uv, at, is_triangle)};
    uint32_t more_taps = 0;
    float share = 1;
    if (filter && is_fitted(filter)) {
        line = fit_taps(filter, sampler->traits & MAP_IS_UDIM, tile, uv, in_tile, at, line.spacing);
        more_taps = filter->more_taps;
        share = fraction_of(1, more_taps + 1);
        in_tile = add_scaled3(in_tile, same(0.5f * share - 0.5f), line.span);
    }
    /* Channels come last to first, and each pushes the others along. */
    const bool is_height = sampler->kind == CLUSTESS_DISPLACE_ALONG_NORMAL;
    const varying scale = same(share * sampler->scale), bias = same(sampler->bias);
    map_value mapped = {make3(bias, bias, bias), zero3(), zero3()};
    KEEP_ROLLED
    do {
        const map_taps taps = tap_map(sampler, first_quad, in_tile, line.spacing, tile.at[2]);
        int32_t channel = is_height ? 0 : 2;
        KEEP_ROLLED
        do {
            const texel_jet texel = sample_channel(sampler, &taps, channel * bits_of(tile.at[3]));
            const varying du = scale * mad(uv->du.y, texel.by_t, uv->du.x * texel.by_s),
                          dv = scale * mad(uv->dv.y, texel.by_t, uv->dv.x * texel.by_s);
            mapped.value =
                make3(mad(scale, texel.value, is_height ? mapped.value.x : mapped.value.z),
                      mapped.value.x, mapped.value.y);
            mapped.du = make3(filter ? du + (is_height ? mapped.du.x : mapped.du.z) : du,
                              mapped.du.x, mapped.du.y);
            mapped.dv = make3(filter ? dv + (is_height ? mapped.dv.x : mapped.dv.z) : dv,
                              mapped.dv.x, mapped.dv.y);
        } while (channel--);
        in_tile = add_scaled3(in_tile, same(share), line.span);
    } while (more_taps--);
    if (is_height)
        mapped.value = make3(mapped.value.x, same(0), same(0));
    return mapped;
}

/* How the unit normal turns with u and with v, by Weingarten's equations. */
typedef struct normal_turns {
    varying3 du, dv;
} normal_turns;

SHARED normal_turns find_normal_turns(const surface_point *base) {
    const varying3 normal = base->normal;
    const varying scale = scale_for(size3(base->at.du) + size3(base->at.dv));
    const varying3 du = times3(scale, base->at.du), dv = times3(scale, base->at.dv);
    const varying3 across_v = cross3(dv, normal), across_u = cross3(normal, du);
    const varying by_area = -scale * inverse_of(at_least(dot3(du, across_v), same(1e-20f)));
    const varying uu = by_area * dot3(normal, base->at.duu),
                  uv = by_area * dot3(normal, base->at.duv),
                  vv = by_area * dot3(normal, base->at.dvv);
    const normal_turns turns = {mix3(uu, across_v, uv, across_u), mix3(uv, across_v, vv, across_u)};
    return turns;
}

/* The direction of rising U, and the one square to it on the side of rising V. Where U has no
 * direction both are zero, and only the normal's part of a displacement is left. */
typedef struct tangent_frame {
    varying3 tangent, bitangent;
    varying mirror, inverse_length;
} tangent_frame;

SHARED tangent_frame find_tangent_frame(const surface_point *base, const jet *uv) {
    const varying mirror = choose(uv->du.x * uv->dv.y < uv->du.y * uv->dv.x, same(-1), same(1));
    const varying3 rising = laid_into_plane(
        mix3(mirror * uv->dv.y, base->at.du, -mirror * uv->du.y, base->at.dv), base->normal);
    const varying scale = scale_for(size3(rising));
    const direction along = normalise(times3(scale, rising), same(0));
    const varying3 tangent = choose3(along.is_found, along.unit, zero3());
    const tangent_frame frame_found = {
        tangent, times3(mirror, cross3(base->normal, tangent)), mirror,
        choose(along.is_found, scale * along.inverse_length, same(0))};
    return frame_found;
}

SHARED varying3 in_tangent_frame(const tangent_frame *axes, varying3 normal, varying3 mapped) {
    return add_scaled3(mix3(mapped.x, axes->tangent, mapped.y, axes->bitangent), mapped.z, normal);
}

/* How an offset in tangent space changes along u or v, which the `_by` arguments are derivatives
 * along. Its axes tilt with the normal, and spin about it. */
SHARED varying3 turn_in_tangent_space(const tangent_frame *axes, const surface_point *base,
                                      const jet *uv, varying3 mapped, varying3 normal_by,
                                      varying3 du_by, varying3 dv_by, varying t_du_by,
                                      varying t_dv_by) {
    const varying3 rising_by = plus3(mix3(t_dv_by, base->at.du, -t_du_by, base->at.dv),
                                     mix3(uv->dv.y, du_by, -uv->du.y, dv_by));
    const varying spin = axes->mirror * axes->inverse_length * dot3(axes->bitangent, rising_by);
    const varying tilt = dot3(mix3(mapped.x, axes->tangent, mapped.y, axes->bitangent), normal_by);
    return add_scaled3(
        in_tangent_frame(axes, base->normal, make3(-spin * mapped.y, spin * mapped.x, -tilt)),
        mapped.z, normal_by);
}

/* Moves a point, and finds the displaced surface's tangents. The compiler drops those in a fill
 * without normals. */
SHARED jet displace(uint32_t kind, const surface_point *base, const jet *uv,
                    const map_value *mapped) {
    const varying3 normal = base->normal;
    const normal_turns turns = find_normal_turns(base);
    map_value offset = *mapped;
    if (kind == CLUSTESS_DISPLACE_ALONG_NORMAL) {
        offset.value = times3(mapped->value.x, normal);
        offset.du = mix3(mapped->du.x, normal, mapped->value.x, turns.du);
        offset.dv = mix3(mapped->dv.x, normal, mapped->value.x, turns.dv);
    } else if (kind == CLUSTESS_DISPLACE_TANGENT_SPACE) {
        const tangent_frame axes = find_tangent_frame(base, uv);
        offset.value = in_tangent_frame(&axes, normal, mapped->value);
        offset.du = plus3(in_tangent_frame(&axes, normal, mapped->du),
                          turn_in_tangent_space(&axes, base, uv, mapped->value, turns.du,
                                                base->at.duu, base->at.duv, uv->duu.y, uv->duv.y));
        offset.dv = plus3(in_tangent_frame(&axes, normal, mapped->dv),
                          turn_in_tangent_space(&axes, base, uv, mapped->value, turns.dv,
                                                base->at.duv, base->at.dvv, uv->duv.y, uv->dvv.y));
    }
    jet moved = zero_jet();
    moved.value = plus3(base->at.value, offset.value);
    moved.du = plus3(base->at.du, offset.du);
    moved.dv = plus3(base->at.dv, offset.dv);
    return moved;
}

#endif
