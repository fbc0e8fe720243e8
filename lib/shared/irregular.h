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
        CLUSTESS_UNROLL
        for (int point = 0; point < 4; point++, weights += stride) {
            const float_quad weight = *weights;
            CLUSTESS_UNROLL
            for (int i = 0; i < 4; i++) {
                sum.x.at[i] = fmaf(weight.at[i], source.x.at[point], sum.x.at[i]);
                sum.y.at[i] = fmaf(weight.at[i], source.y.at[point], sum.y.at[i]);
                sum.z.at[i] = fmaf(weight.at[i], source.z.at[point], sum.z.at[i]);
            }
        }
    }
    return sum;
}

/* How many of a quadrant's cached leaves a grid of this many steps a side can sample. */
SHARED uint32_t leaves_to_cache(const quadrant *part, uint32_t steps) {
    const uint32_t in_chain = 3 * (max_u32(bit_width(steps - 1), 2) - 1);
    /* A chain that ends, as where a sharpness runs out, has a fourth leaf on its last level. */
    return part->is_chain && in_chain + 1 < part->cached_leaves ? in_chain : part->cached_leaves;
}

SHARED const float_quad *leaf_weights(const mesh_tables *tables, const quadrant *part,
                                      uint32_t leaf, uint32_t source_blocks) {
    return tables->weights + part->weights + (size_t)leaf * source_blocks * 16;
}

/* The lanes that share one job: a warp, or on the CPU one thread. */
typedef struct team {
    uint32_t lane, lanes;
} team;

SHARED void sync_team(void) {
#ifdef __CUDA_ARCH__
    __syncwarp();
#endif
}

/* One patch of a mesh's positions or UVs. */
typedef struct surface_source {
    const uint32_t *surface;
    const char *values;
    uint32_t stride;
    uint32_t kind;
} surface_source;

SHARED surface_source positions_of_job(const tessellation_record *tessellation, const job *task,
                                       uint32_t kind) {
    const surface_source source = {tessellation->tables.surfaces + task->surface,
                                   tessellation->points, tessellation->point_stride, kind};
    return source;
}

SHARED vec3 value_of_source(const surface_source *source, uint32_t word) {
    return *(const vec3 *)(source->values + (size_t)source->surface[word] * source->stride);
}

SHARED vec3 origin_of_source(const surface_source *source) {
    return value_of_source(source, source->kind <= KIND_CREASED ? 0 : SURFACE_POINTS);
}

/* The first stage, and in each quadrant as many leaves as its `cached_leaves` says. */
typedef struct surface_cache {
    quadrant quadrants[4];
    point_block arena[ARENA_BLOCKS];
} surface_cache;

/* A quadrant that is one leaf has it from the first stage. */
SHARED uint32_t rows_to_compute(const quadrant *part) {
    return part->source_blocks ? 4u * part->cached_leaves : 0;
}

/* The four quadrants' rows share the lanes. */
SHARED void cache_leaves(const mesh_tables *tables, surface_cache *cache, team crew) {
    const uint32_t second = rows_to_compute(&cache->quadrants[0]);
    const uint32_t third = second + rows_to_compute(&cache->quadrants[1]);
    const uint32_t fourth = third + rows_to_compute(&cache->quadrants[2]);
    const uint32_t end = fourth + rows_to_compute(&cache->quadrants[3]);
    for (uint32_t row = crew.lane; row < end; row += crew.lanes) {
        const quadrant *part =
            &cache->quadrants[row < third ? (row < second ? 0 : 1) : (row < fourth ? 2 : 3)];
        const uint32_t index =
            row - (row < third ? (row < second ? 0 : second) : (row < fourth ? third : fourth));
        cache->arena[part->cache_block + index] =
            weigh_blocks(leaf_weights(tables, part, index / 4, part->source_blocks) + index % 4, 4,
                         cache->arena + part->source_block, part->source_blocks);
    }
}

/* For a grid of `steps` a side. `controls` is scratch memory of MAX_CONTROL_BLOCKS. */
SHARED void cache_plan(const mesh_tables *tables, const surface_source *source, uint32_t steps,
                       point_block *controls, surface_cache *cache, team crew) {
    const plan *recipe = &tables->plans[source->surface[SURFACE_PLAN]];
    const bool is_wide = source->kind == KIND_WIDE;
    const uint32_t blocks = is_wide ? 0 : source->surface[SURFACE_BLOCK_COUNT];
    const vec3 origin = value_of_source(source, SURFACE_POINTS);
    for (uint32_t i = crew.lane; i < 4 * blocks; i += crew.lanes)
        store_in_blocks(controls, i, minus(value_of_source(source, SURFACE_POINTS + i), origin));
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes) {
        quadrant part = recipe->quadrants[i];
        part.cached_leaves = (uint16_t)(is_wide ? 0 : leaves_to_cache(&part, steps));
        cache->quadrants[i] = part;
    }
    sync_team();
    for (uint32_t block = crew.lane; block < recipe->first_stage_blocks; block += crew.lanes)
        cache->arena[block] = weigh_blocks(tables->weights + recipe->first_stage_weights + block,
                                           recipe->first_stage_blocks, controls, blocks);
    sync_team();
    cache_leaves(tables, cache, crew);
    sync_team();
}

/* Mirrors in integers, so that samples near every corner keep all their precision. */
SHARED clustess_place place_in_quadrant(clustess_sample at, bool is_triangle) {
    const clustess_place whole = clustess_place_in_patch(0, 0);
    if (is_triangle)
        return clustess_enter_triangle(
            whole, fraction_of(2 * (at.u_steps - at.u - at.v), at.u_steps),
            fraction_of(2 * at.u, at.u_steps), fraction_of(2 * at.v, at.u_steps));
    const bool is_right = 2 * at.u > at.u_steps, is_top = 2 * at.v > at.v_steps;
    return clustess_enter_quarter(
        whole, is_right, is_top, fraction_of(2 * (is_right ? at.u_steps - at.u : at.u), at.u_steps),
        fraction_of(2 * (is_top ? at.v_steps - at.v : at.v), at.v_steps));
}

SHARED bool is_at_corner(clustess_place place) {
    return place.u == 0 && place.v == 0;
}

typedef struct found_leaf {
    uint32_t index; /* within the quadrant */
    clustess_place place;
    tree_leaf creases;
} found_leaf;

SHARED found_leaf find_leaf(const mesh_tables *tables, const quadrant *part, clustess_place place,
                            bool is_triangle) {
    int32_t node = part->root;
    while (node >= 0) {
        place = clustess_descend(place, is_triangle);
        node = tables->nodes[node].children[place.child];
    }
    const found_leaf leaf = {(uint32_t)~node - part->first_leaf, place, tables->leaves[~node]};
    return leaf;
}

SHARED clustess_surface_weights weights_in_leaf(const found_leaf *leaf, bool is_triangle) {
    return clustess_leaf_weights(leaf->place, is_triangle, leaf->creases.sharpness_u,
                                 leaf->creases.sharpness_v);
}

/* One source point's share of a sample, from its weights in the leaf's sixteen points. */
SHARED float source_weight(const float_quad rows[4], const float basis[16]) {
    float sum = 0;
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++)
        sum = fmaf(rows[i / 4].at[i % 4], basis[i], sum);
    return sum;
}

/* The fast path, for quads. Which leaves are cached depends only on the plan and the grid, so a
 * sample's bits do not depend on the job that evaluates it. */
SHARED vec3 irregular_point(const mesh_tables *tables, const surface_cache *cache,
                            clustess_sample at) {
    const clustess_place place = place_in_quadrant(at, false);
    if (is_at_corner(place))
        return point_of_blocks(cache->arena, place.child);
    const quadrant *part = &cache->quadrants[place.child];
    const found_leaf leaf = find_leaf(tables, part, place, false);
    const float_quad basis_u = spline_basis(leaf.place.u, leaf.creases.sharpness_u, 0);
    const float_quad basis_v = spline_basis(leaf.place.v, leaf.creases.sharpness_v, 0);
    if (leaf.index < part->cached_leaves)
        return point_on_spline(cache->arena + part->cache_block + (size_t)4 * leaf.index, basis_u,
                               basis_v);
    const float_quad *rows = leaf_weights(tables, part, leaf.index, part->source_blocks);
    vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < 4u * part->source_blocks; i++, rows += 4)
        sum = add_scaled(
            sum, quad_dot(basis_u, blend_quads(basis_v, rows[0], rows[1], rows[2], rows[3])),
            point_of_blocks(cache->arena + part->source_block, i));
    return sum;
}

#endif
