/* Evaluation of irregular patches from their plans. Points are relative to the patch's first
 * control point, so that rounding in the weights does not grow with distance from the origin. */
#ifndef CLUSTESS_IRREGULAR_H
#define CLUSTESS_IRREGULAR_H

#include "spline.h"

/* Four weighted sums of the points in `sources`. Successive points' weights are `stride` apart. */
SHARED point_block weigh_blocks(const float_quad *weights, size_t stride,
                                const point_block *sources, uint32_t block_count) {
    point_block sum = {{{0, 0, 0, 0}}, {{0, 0, 0, 0}}, {{0, 0, 0, 0}}};
    for (uint32_t block = 0; block < block_count; block++) {
        const point_block source = sources[block];
        UNROLLED
        for (int point = 0; point < 4; point++, weights += stride) {
            const float_quad weight = *weights;
            UNROLLED
            for (int i = 0; i < 4; i++) {
                sum.x.at[i] = fmaf(weight.at[i], source.x.at[point], sum.x.at[i]);
                sum.y.at[i] = fmaf(weight.at[i], source.y.at[point], sum.y.at[i]);
                sum.z.at[i] = fmaf(weight.at[i], source.z.at[point], sum.z.at[i]);
            }
        }
    }
    return sum;
}

SHARED point_block first_stage_block(const mesh_tables *tables, const plan *recipe,
                                     const point_block *controls, uint32_t control_blocks,
                                     uint32_t block) {
    return weigh_blocks(tables->weights + recipe->first_stage_weights + block,
                        recipe->first_stage_blocks, controls, control_blocks);
}

/* How many of a quadrant's cached leaves a grid of this many steps a side can sample. */
SHARED uint32_t leaves_to_cache(const quadrant *part, uint32_t steps) {
    if (!part->source_blocks)
        return 0;
    const uint32_t in_chain = 3 * (max_u32(bit_width(steps - 1), 2) - 1);
    /* A chain that ends, as where a sharpness runs out, has a fourth leaf on its last level. */
    return part->is_chain && in_chain + 1 < part->cached_leaves ? in_chain : part->cached_leaves;
}

SHARED const float_quad *leaf_weights(const mesh_tables *tables, const quadrant *part,
                                      uint32_t leaf, uint32_t source_blocks) {
    return tables->weights + part->weights + (size_t)leaf * source_blocks * 16;
}

/* Computes row `index % 4` of leaf `index / 4`. */
SHARED void cache_leaf_row(const mesh_tables *tables, const quadrant *part, point_block *arena,
                           uint32_t index) {
    arena[part->cache_block + index] =
        weigh_blocks(leaf_weights(tables, part, index / 4, part->source_blocks) + index % 4, 4,
                     arena + part->source_block, part->source_blocks);
}

/* A position in one of the four children of a square, in that child's turned frame. */
typedef struct child_position {
    uint32_t child;
    float u, v;
} child_position;

/* `u` and `v` are twice the distances to the nearest sides. */
SHARED child_position position_in_child(bool is_right, bool is_top, float u, float v) {
    const bool is_turned = is_right != is_top;
    const child_position position = {is_top ? (is_right ? 2u : 3u) : (is_right ? 1u : 0u),
                                     is_turned ? v : u, is_turned ? u : v};
    return position;
}

/* Mirrors in integers, so that samples near every corner keep all their precision. */
SHARED child_position position_in_quadrant(clustess_sample sample) {
    const bool is_right = 2 * sample.u > sample.u_steps, is_top = 2 * sample.v > sample.v_steps;
    return position_in_child(
        is_right, is_top,
        fraction_of(2 * (is_right ? sample.u_steps - sample.u : sample.u), sample.u_steps),
        fraction_of(2 * (is_top ? sample.v_steps - sample.v : sample.v), sample.v_steps));
}

SHARED bool is_at_corner(child_position position) {
    return position.u == 0 && position.v == 0;
}

typedef struct leaf_sample {
    uint32_t leaf; /* within the quadrant */
    float_quad basis_u, basis_v;
} leaf_sample;

/* A tie goes to the child that is farther from corner 0, which is the coarser leaf. */
SHARED leaf_sample find_leaf(const mesh_tables *tables, const quadrant *part,
                             child_position position) {
    int32_t node = part->root;
    while (node >= 0) {
        const bool is_right = position.u >= 0.5f, is_top = position.v >= 0.5f;
        position = position_in_child(is_right, is_top, 2 * (is_right ? 1 - position.u : position.u),
                                     2 * (is_top ? 1 - position.v : position.v));
        node = tables->nodes[node].children[position.child];
    }
    const tree_leaf leaf = tables->leaves[~node];
    const leaf_sample sample = {(uint32_t)~node - part->first_leaf,
                                spline_basis(position.u, leaf.sharpness_u, 0),
                                spline_basis(position.v, leaf.sharpness_v, 0)};
    return sample;
}

/* One source point's share of a sample, from its weights in the leaf's four rows. */
SHARED float source_weight(const float_quad rows[4], const leaf_sample *sample) {
    return quad_dot(sample->basis_u,
                    blend_quads(sample->basis_v, rows[0], rows[1], rows[2], rows[3]));
}

/* The arena holds the first stage and the leaves that leaves_to_cache asked for. Which leaves are
 * cached is fixed by the plan, so a sample's bits do not depend on the job that evaluates it. */
SHARED vec3 irregular_point(const mesh_tables *tables, const quadrant quadrants[4],
                            const point_block *arena, clustess_sample at) {
    const child_position position = position_in_quadrant(at);
    if (is_at_corner(position))
        return point_of_blocks(arena, position.child);
    const quadrant *part = &quadrants[position.child];
    const leaf_sample sample = find_leaf(tables, part, position);
    if (sample.leaf < part->cached_leaves)
        return point_on_spline(arena + part->cache_block + (size_t)4 * sample.leaf, sample.basis_u,
                               sample.basis_v);
    const float_quad *weights = leaf_weights(tables, part, sample.leaf, part->source_blocks);
    vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < 4u * part->source_blocks; i++, weights += 4)
        sum = add_scaled(sum, source_weight(weights, &sample),
                         point_of_blocks(arena + part->source_block, i));
    return sum;
}

/* The general path, with no arena. Unlike the others, it returns a point in object space. */
SHARED vec3 wide_point(const tessellation_record *tessellation, const uint32_t *surface,
                       clustess_sample at) {
    const mesh_tables *tables = &tessellation->tables;
    const plan *recipe = &tables->plans[surface[SURFACE_PLAN]];
    const uint32_t blocks = surface[SURFACE_BLOCK_COUNT];
    const child_position position = position_in_quadrant(at);
    const float_quad *weights = tables->weights + recipe->probe_weights;
    const float right = at.u ? 1.0f : 0.0f, top = at.v ? 1.0f : 0.0f;
    leaf_sample sample = {0, {{1 - right, 0, 0, right}}, {{1 - top, 0, 0, top}}};
    if (!is_at_corner(position)) {
        const quadrant *part = &recipe->quadrants[position.child];
        sample = find_leaf(tables, part, position);
        weights = leaf_weights(tables, part, sample.leaf, blocks);
    }
    const vec3 origin = control_point(tessellation, surface[SURFACE_POINTS]);
    vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < 4 * blocks; i++, weights += 4)
        sum = add_scaled(sum, source_weight(weights, &sample),
                         minus(control_point(tessellation, surface[SURFACE_POINTS + i]), origin));
    return plus(sum, origin);
}

#endif
