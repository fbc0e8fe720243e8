/* Evaluates any kind of patch from its cache, with derivatives and normals. */
#ifndef CLUSTESS_EVALUATE_H
#define CLUSTESS_EVALUATE_H

#include "surface_cache.h"

/* What a fill can do. It is a constant in each, so the compiler leaves the rest out. */
typedef enum fill_reach {
    REACH_IRREGULAR,  /* positions of irregular quads */
    REACH_ATTRIBUTES, /* undisplaced quads that are not wide */
    REACH_DISPLACED,  /* such quads, displaced along the normal, with any output but normals */
    REACH_GENERAL
} fill_reach;

enum {
    NO_CORNER = 4
};

typedef struct jet {
    vec3 value, du, dv;
    uint32_t corner; /* at a corner of a plan, the derivatives are those of a sample close by */
} jet;

/* What stays the same for all of a patch's samples, of positions and UVs alike. */
typedef struct patch_setting {
    fill_reach reach;
    const mesh_tables *tables;
    uint32_t steps;      /* of the grid's longer side */
    float beside_corner; /* in a quadrant: the closest that is sure to be in a cached leaf */
    bool is_triangle;
} patch_setting;

SHARED patch_setting make_setting(fill_reach reach, const mesh_tables *tables,
                                  const placement *grid) {
    const uint32_t steps = max_u32(grid->width, grid->height);
    const patch_setting setting = {reach, tables, steps,
                                   fraction_of(2, min_u32(max_u32(steps, 4), 256)),
                                   reach == REACH_GENERAL && grid->rates[3] == 0};
    return setting;
}

/* It is a constant, which decides where speed is worth a GPU's registers. */
typedef enum evaluator_use {
    FOR_POSITIONS,
    FOR_UVS,
    FOR_RARE_VERTICES
} evaluator_use;

typedef struct evaluator {
    uint32_t kind;
    const surface_cache *cache;
    const point_block *arena;
    evaluator_use use;
} evaluator;

typedef struct quad_basis {
    float_quad u, v, u_slope, v_slope;
} quad_basis;

SHARED quad_basis basis_with_sides(const clustess_place *place, float_quad sides) {
    const clustess_curve_weights u = clustess_term_weights(place->u, sides.at[3], sides.at[1]);
    const clustess_curve_weights v = clustess_term_weights(place->v, sides.at[0], sides.at[2]);
    const quad_basis basis = {quad_of(u.value), quad_of(v.value), quad_of(u.slope),
                              quad_of(v.slope)};
    return basis;
}

/* One branch for all four sides, since most have no crease. */
SHARED quad_basis make_quad_basis(const clustess_place *place, float_quad sides) {
    const float_quad smooth = {{0, 0, 0, 0}};
    quad_basis basis = basis_with_sides(place, smooth);
    if (bits_of_float(sides.at[0]) | bits_of_float(sides.at[1]) | bits_of_float(sides.at[2]) |
        bits_of_float(sides.at[3]))
        basis = basis_with_sides(place, sides);
    return basis;
}

SHARED float_quad slope_of_quads(float_quad slopes, float_quad b, float_quad c, float_quad d) {
    float_quad rise;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        rise.at[i] = slope_of_curve(slopes, b.at[i], c.at[i], d.at[i]);
    return rise;
}

/* The value, du and dv of one coordinate, from its curve along u and that curve's dv. */
SHARED vec3 weigh_curve(float_quad along_u, float_quad u_slope, float_quad curve, float_quad rise) {
    return make_vec3(value_of_curve(along_u, curve),
                     slope_of_curve(u_slope, curve.at[1], curve.at[2], curve.at[3]),
                     value_of_curve(along_u, rise));
}

/* The same, from its four rows. */
SHARED vec3 weigh_rows(const quad_basis *basis, float_quad a, float_quad b, float_quad c,
                       float_quad d) {
    return weigh_curve(basis->u, basis->u_slope, blend_quads(basis->v, a, b, c, d),
                       slope_of_quads(basis->v_slope, b, c, d));
}

SHARED vec3 weigh_axis(const quad_basis *basis, const float_quad *first) {
    return weigh_rows(basis, first[0], first[3], first[6], first[9]);
}

SHARED void add_to_jet(jet *sum, vec3 weights, vec3 point) {
    sum->value = add_scaled(sum->value, weights.x, point);
    sum->du = add_scaled(sum->du, weights.y, point);
    sum->dv = add_scaled(sum->dv, weights.z, point);
}

SHARED vec3 source_of_quadrant(const evaluator *self, const quadrant *part, uint32_t block,
                               uint32_t index) {
    return self->kind == KIND_WIDE
               ? minus(value_of_source(&self->cache->source, SURFACE_POINTS + 4 * block + index),
                       self->cache->origin)
               : point_in_block(self->arena + part->source_block + block, index);
}

/* For a leaf that is not cached, its quadrant's sources are weighed instead. */
typedef struct leaf_points {
    uint32_t first_quad; /* in the arena */
    uint32_t quadrant, index;
    bool is_cached;
} leaf_points;

SHARED const point_block *rows_of_leaf(const evaluator *self, const leaf_points *leaf) {
    return (const point_block *)((const float_quad *)self->arena + leaf->first_quad);
}

SHARED jet evaluate_quad_leaf(const patch_setting *setting, const evaluator *self,
                              const leaf_points *leaf, const quad_basis *basis) {
    if (leaf->is_cached) {
        const float_quad *rows = (const float_quad *)rows_of_leaf(self, leaf);
        vec3 x = {0, 0, 0}, y = x, z = x;
        if (self->use == FOR_RARE_VERTICES) {
            KEEP_ROLLED
            for (int axis = 0; axis < 3; axis++) {
                x = y;
                y = z;
                z = weigh_axis(basis, rows + axis);
            }
        } else {
            x = weigh_axis(basis, rows);
            y = weigh_axis(basis, rows + 1);
            z = weigh_axis(basis, rows + 2);
        }
        const jet found = {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}, NO_CORNER};
        return found;
    }
    jet sum = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER};
    const quadrant part = self->cache->recipe.quadrants[leaf->quadrant];
    const float_quad *rows = leaf_weights(setting->tables, &part, leaf->index, part.source_blocks);
    const uint32_t at_once = self->use == FOR_POSITIONS ? 2 : 1;
    KEEP_ROLLED
    for (uint32_t first = 0; first < 4u * part.source_blocks; first += at_once) {
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < at_once; i++, rows += LEAF_SOURCE_STRIDE)
            add_to_jet(&sum,
                       weigh_rows(basis, table_quad(rows), table_quad(rows + 1),
                                  table_quad(rows + 2), table_quad(rows + 3)),
                       source_of_quadrant(self, &part, first / 4, first % 4 + i));
    }
    return sum;
}

SHARED jet evaluate_triangle_leaf(const patch_setting *setting, const evaluator *self,
                                  const leaf_points *leaf, const clustess_place *place) {
    const clustess_surface_weights basis = clustess_triangle_weights(place->u, place->v);
    jet sum = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER};
    if (leaf->is_cached) {
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 15; i++)
            add_to_jet(&sum, make_vec3(basis.of[0][i], basis.of[1][i], basis.of[2][i]),
                       point_of_blocks(rows_of_leaf(self, leaf), i));
        return sum;
    }
    const quadrant *part = &self->cache->recipe.quadrants[leaf->quadrant];
    const float_quad *weights =
        leaf_weights(setting->tables, part, leaf->index, part->source_blocks);
    for (uint32_t i = 0; i < 4u * part->source_blocks; i++, weights += LEAF_SOURCE_STRIDE) {
        const float_quad rows[4] = {weights[0], weights[1], weights[2], weights[3]};
        add_to_jet(&sum,
                   make_vec3(source_weight(rows, basis.of[0]), source_weight(rows, basis.of[1]),
                             source_weight(rows, basis.of[2])),
                   source_of_quadrant(self, part, i / 4, i % 4));
    }
    return sum;
}

/* A position, resolved down to the polynomial that holds it. */
typedef struct leaf_sample {
    leaf_points leaf;
    clustess_place place;
    float_quad sides;
    uint32_t corner;
} leaf_sample;

SHARED leaf_sample find_sample(const patch_setting *setting, const evaluator *self,
                               patch_point at) {
    if (self->kind <= KIND_CREASED) {
        const leaf_sample on_spline = {
            {0, 0, 0, true}, clustess_place_in_patch(at.u, at.v), self->cache->sides, NO_CORNER};
        return on_spline;
    }
    clustess_place place = place_in_quadrant(at, setting->is_triangle);
    const uint32_t number = place.child,
                   corner = is_at_corner(place) ? number : (uint32_t)NO_CORNER;
    if (corner != NO_CORNER)
        place.u = place.v = setting->beside_corner;
    const cached_quadrant part = self->cache->quadrants[number];
    const found_leaf leaf =
        part.chain && !setting->is_triangle
            ? leaf_of_chain(part.chain / 2u, part.chain % 2, place)
            : walk_to_leaf(setting->tables, &self->cache->recipe.quadrants[number], place,
                           setting->is_triangle);
    const bool is_cached = leaf.index < part.cached_leaves;
    const tree_leaf creases =
        is_cached
            ? self->cache->creases[part.first_slot + leaf.index]
            : table_leaf(&setting->tables->leaves[self->cache->recipe.quadrants[number].first_leaf +
                                                  leaf.index]);
    const leaf_sample on_plan = {
        {part.first_quad + LEAF_STRIDE * leaf.index, number, leaf.index, is_cached},
        leaf.place,
        {{creases.sharpness_v, 0, 0, creases.sharpness_u}},
        corner};
    return on_plan;
}

/* The derivatives are along the leaf's own axes, which are the patch's scaled, and mirrored or
 * turned. */
SHARED jet evaluate_sample(const patch_setting *setting, const evaluator *self,
                           const leaf_sample *sample) {
    jet found;
    if (setting->is_triangle) {
        found = evaluate_triangle_leaf(setting, self, &sample->leaf, &sample->place);
    } else {
        const quad_basis basis = make_quad_basis(&sample->place, sample->sides);
        found = evaluate_quad_leaf(setting, self, &sample->leaf, &basis);
    }
    found.corner = sample->corner;
    if (found.corner != NO_CORNER)
        found.value = point_in_block(self->arena, found.corner);
    found.value = plus(found.value, self->cache->origin);
    return found;
}

SHARED jet along_patch_axes(jet in_leaf, const clustess_place *place, bool is_triangle) {
    if (!is_triangle) {
        const jet mirrored = {in_leaf.value, times(place->u_by[0], in_leaf.du),
                              times(place->v_by[1], in_leaf.dv), in_leaf.corner};
        return mirrored;
    }
    const jet in_patch = {
        in_leaf.value, add_scaled(times(place->u_by[0], in_leaf.du), place->v_by[0], in_leaf.dv),
        add_scaled(times(place->u_by[1], in_leaf.du), place->v_by[1], in_leaf.dv), in_leaf.corner};
    return in_patch;
}

SHARED jet evaluate(const patch_setting *setting, const evaluator *self, patch_point at) {
    const leaf_sample sample = find_sample(setting, self, at);
    return along_patch_axes(evaluate_sample(setting, self, &sample), &sample.place,
                            setting->is_triangle);
}

#define LEAST_TRUSTED_SINE 2e-5f

SHARED float size_of_tangents(vec3 du, vec3 dv) {
    const vec3 sizes = plus(absolute(du), absolute(dv));
    return sizes.x + sizes.y + sizes.z;
}

/* False unless its length is above `least`, and can be squared. */
SHARED bool normalise(vec3 across, float least, vec3 *normal) {
    const float square = dot(across, across);
    if (!(square > fmaf(least, least, 1e-30f) && square < 1e30f))
        return false;
    /* Refined, so that an axis comes out exact. Adding 0 leaves no negative zero. */
    const float length = root_in_range(square), inverse = inverse_in_range(length);
    const vec3 rough = add_scaled(make_vec3(0, 0, 0), inverse, across);
    *normal = add_scaled(rough, inverse, add_scaled(across, -length, rough));
    return true;
}

/* As find_normal, but also false for patches of extreme size. */
SHARED bool find_usual_normal(vec3 du, vec3 dv, vec3 *normal) {
    const float size = size_of_tangents(du, dv);
    const vec3 across = {fmaf(du.y, dv.z, -du.z * dv.y), fmaf(du.z, dv.x, -du.x * dv.z),
                         fmaf(du.x, dv.y, -du.y * dv.x)};
    return normalise(across, LEAST_TRUSTED_SINE * size * size, normal);
}

/* False where the tangents are so nearly parallel, or one so short, that rounding would decide. */
SHARED bool find_normal(vec3 du, vec3 dv, float least_sine, vec3 *normal) {
    if (__builtin_expect(find_usual_normal(du, dv, normal), 1))
        return true;
    const float size = size_of_tangents(du, dv);
    /* A power of two near 1 / size, so that the squares neither overflow nor vanish. */
    const float scale = clustess_float_of_bits(0x7f000000 - (bits_of_float(size) & 0x7f800000));
    return normalise(cross(times(scale, du), times(scale, dv)),
                     least_sine * (scale * size) * (scale * size), normal);
}

typedef struct surface_point {
    jet position;
    vec3 normal;
} surface_point;

/* Where the surface is pinched, the normal and tangents come from ever farther inside the patch. */
SHARED surface_point evaluate_with_normal(const patch_setting *setting, const evaluator *self,
                                          patch_point at) {
    surface_point found = {{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, NO_CORNER}, {0, 0, 1}};
    const float centre = setting->is_triangle ? 1.0f / 3 : 0.5f;
    patch_point where = at;
    for (uint32_t parts = 64;; parts /= 8) {
        const leaf_sample sample = find_sample(setting, self, where);
        const jet near = along_patch_axes(evaluate_sample(setting, self, &sample), &sample.place,
                                          setting->is_triangle);
        found.position.du = near.du;
        found.position.dv = near.dv;
        if (parts == 64)
            found.position = near;
        vec3 first = near.du, second = near.dv;
        if (near.corner != NO_CORNER) {
            first = point_in_block(&self->cache->corner_tangents[0], near.corner);
            second = point_in_block(&self->cache->corner_tangents[1], near.corner);
        }
        if (find_normal(first, second, parts ? LEAST_TRUSTED_SINE : 0, &found.normal) || !parts)
            return found;
        const float inward = fraction_of(1, parts);
        where = moved_point(at, inward * (centre - at.u), inward * (centre - at.v),
                            setting->is_triangle);
    }
}

#endif
