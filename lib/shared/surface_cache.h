/* What a job computes once for its patch: the first stage of the plan, and the few leaves that its
 * rate can sample. Points are relative to the patch's first control point, so that rounding in the
 * weights does not grow with distance from the origin. */
#ifndef CLUSTESS_SURFACE_CACHE_H
#define CLUSTESS_SURFACE_CACHE_H

#include "leaves.h"
#include "team.h"

enum {
    /* Sizes in shared memory. UVs get less, so that more warps fit beside each other. */
    POSITION_ARENA_BLOCKS = 144,
    UV_ARENA_BLOCKS = 80,
    LEAF_STRIDE = 13 /* in float_quads: one to spare puts nearby leaves in different banks */
};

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

typedef struct cached_quadrant {
    alignas(8) uint32_t first_leaf;
    uint8_t cached_leaves;
    uint8_t chain;       /* twice its levels, plus 1 if it ends; 0 for any other tree */
    uint16_t first_quad; /* of its leaves, in the arena */
} cached_quadrant;

/* An arena goes with it. That starts with a spline's points, or with a plan's limit corners. */
typedef struct surface_cache {
    point_block corner_tangents[2];
    float_quad sides; /* a spline's sharpnesses */
    cached_quadrant quadrants[4];
    alignas(16) uint32_t leaves_to_compute[4];
    alignas(16) vec3 origin;
    surface_source source;
    const plan *recipe;
} surface_cache;

SHARED void add_weighted(point_block *sum, float_quad weights, vec3 point) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++) {
        sum->x.at[i] = fmaf(weights.at[i], point.x, sum->x.at[i]);
        sum->y.at[i] = fmaf(weights.at[i], point.y, sum->y.at[i]);
        sum->z.at[i] = fmaf(weights.at[i], point.z, sum->z.at[i]);
    }
}

/* Four weighted sums of the points in `sources`. Successive points' weights are `stride` apart. */
SHARED point_block weigh_blocks(const float_quad *weights, size_t stride,
                                const point_block *sources, uint32_t block_count) {
    point_block sum = {{{0, 0, 0, 0}}, {{0, 0, 0, 0}}, {{0, 0, 0, 0}}};
    for (uint32_t block = 0; block < block_count; block++) {
        const point_block source = sources[block];
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++, weights += stride)
            add_weighted(&sum, table_quad(weights),
                         make_vec3(source.x.at[i], source.y.at[i], source.z.at[i]));
    }
    return sum;
}

/* As many as a grid of `steps` a side can sample, and as fit in an even share of `free_blocks`. It
 * depends on nothing else, so a sample's bits do not depend on the job that evaluates it. */
SHARED uint32_t leaves_to_cache(const quadrant *part, uint32_t steps, uint32_t free_blocks) {
    const uint32_t in_chain = 3 * (max_u32(bit_width(steps - 1), 2) - 1);
    const uint32_t sampled =
        part->is_chain && in_chain + 1 < part->leaf_count ? in_chain : part->leaf_count;
    return min_u32(sampled, small_quotient(3 * free_blocks, LEAF_STRIDE * part->plan_trees));
}

SHARED cached_quadrant describe_quadrant(const quadrant *part, uint32_t cached_leaves,
                                         uint32_t first_quad) {
    const uint32_t levels = part->leaf_count / 3;
    const cached_quadrant described = {part->first_leaf, (uint8_t)cached_leaves,
                                       (uint8_t)(part->is_chain ? part->leaf_count - levels : 0),
                                       (uint16_t)first_quad};
    return described;
}

/* The four quadrants' rows share the lanes. One that is a single leaf has it from the first stage.
 */
SHARED void cache_leaves(const mesh_tables *tables, const plan *recipe, surface_cache *cache,
                         point_block *arena, team crew) {
    const uint32_t *counts = cache->leaves_to_compute, first_quad = 3 * recipe->first_stage_blocks;
    const uint32_t second = counts[0], third = second + counts[1], fourth = third + counts[2],
                   end = fourth + counts[3];
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes) {
        const quadrant *part = &recipe->quadrants[i];
        const uint32_t before = i < 2 ? (i ? second : 0) : (i == 2 ? third : fourth);
        cache->quadrants[i] = describe_quadrant(
            part, part->source_blocks ? counts[i] : 1,
            part->source_blocks ? first_quad + LEAF_STRIDE * before : 3u * part->source_block);
    }
    for (uint32_t row = crew.lane; row < 4 * end; row += crew.lanes) {
        const uint32_t slot = row / 4;
        const quadrant *part =
            &recipe->quadrants[slot < third ? (slot < second ? 0 : 1) : (slot < fourth ? 2 : 3)];
        const uint32_t leaf =
            slot - (slot < third ? (slot < second ? 0 : second) : (slot < fourth ? third : fourth));
        point_block *rows =
            (point_block *)((float_quad *)arena + first_quad + (size_t)LEAF_STRIDE * slot);
        rows[row % 4] =
            weigh_blocks(leaf_weights(tables, part, leaf, part->source_blocks) + row % 4, 4,
                         arena + part->source_block, part->source_blocks);
    }
}

typedef struct cache_request {
    uint32_t steps; /* of the grid's longer side */
    uint32_t arena_blocks;
    bool wants_tangents;
} cache_request;

SHARED vec3 start_cache(const surface_source *source, const plan *recipe, surface_cache *cache,
                        team crew) {
    const vec3 origin = value_of_source(source, recipe ? SURFACE_POINTS : 0);
    if (crew.lane == 0) {
        cache->origin = origin;
        cache->source = *source;
        cache->recipe = recipe;
    }
    return origin;
}

/* `controls` is scratch memory of MAX_CONTROL_BLOCKS. */
SHARED void cache_plan(const mesh_tables *tables, const surface_source *source,
                       cache_request request, point_block *controls, surface_cache *cache,
                       point_block *arena, team crew) {
    const plan *recipe = &tables->plans[source->surface[SURFACE_PLAN]];
    const uint32_t blocks = source->surface[SURFACE_BLOCK_COUNT],
                   stage_blocks = recipe->first_stage_blocks;
    const vec3 origin = start_cache(source, recipe, cache, crew);
    for (uint32_t i = crew.lane; i < 4 * blocks; i += crew.lanes)
        store_in_blocks(controls, i, minus(value_of_source(source, SURFACE_POINTS + i), origin));
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes) {
        const quadrant *part = &recipe->quadrants[i];
        cache->leaves_to_compute[i] =
            part->source_blocks
                ? leaves_to_cache(part, request.steps, request.arena_blocks - stage_blocks)
                : 0;
    }
    sync_team();
    for (uint32_t block = crew.lane; block < stage_blocks + (request.wants_tangents ? 2 : 0);
         block += crew.lanes) {
        const bool is_tangent = request.wants_tangents && block >= stage_blocks;
        const uint32_t weights =
            is_tangent ? recipe->corner_weights + 1 - stage_blocks : recipe->first_stage_weights;
        *(is_tangent ? &cache->corner_tangents[block - stage_blocks] : &arena[block]) =
            weigh_blocks(tables->weights + (uint32_t)(weights + block),
                         is_tangent ? 3 : stage_blocks, controls, blocks);
    }
    sync_team();
    cache_leaves(tables, recipe, cache, arena, crew);
}

/* Only the corners. */
SHARED void cache_wide_plan(const mesh_tables *tables, const surface_source *source,
                            surface_cache *cache, point_block *arena, team crew) {
    const plan *recipe = &tables->plans[source->surface[SURFACE_PLAN]];
    const vec3 origin = start_cache(source, recipe, cache, crew);
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes)
        cache->quadrants[i] = describe_quadrant(&recipe->quadrants[i], 0, 0);
    for (uint32_t which = crew.lane; which < 3; which += crew.lanes) {
        const float_quad *weights = tables->weights + recipe->corner_weights + which;
        point_block sum = {{{0, 0, 0, 0}}, {{0, 0, 0, 0}}, {{0, 0, 0, 0}}};
        for (uint32_t i = 0; i < 4 * source->surface[SURFACE_BLOCK_COUNT]; i++, weights += 3)
            add_weighted(&sum, *weights,
                         minus(value_of_source(source, SURFACE_POINTS + i), origin));
        *(which ? &cache->corner_tangents[which - 1] : arena) = sum;
    }
}

SHARED void cache_spline(const surface_source *source, surface_cache *cache, point_block *arena,
                         team crew) {
    const vec3 origin = start_cache(source, NULL, cache, crew);
    if (crew.lane == 0)
        cache->sides = side_sharpnesses(source->surface, source->kind == KIND_CREASED);
    for (uint32_t i = crew.lane; i < 16; i += crew.lanes)
        store_in_blocks(arena, i, minus(value_of_source(source, i), origin));
}

#endif
