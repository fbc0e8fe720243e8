/* What a job computes once for its patch: the first stage of the plan, and the few leaves that its
 * rate can sample. Points are relative to the patch's first control point, so that rounding in the
 * weights does not grow with distance from the origin. */
#ifndef CLUSTESS_SURFACE_CACHE_H
#define CLUSTESS_SURFACE_CACHE_H

#include "leaves.h"
#include "team.h"
#include "weighted_sums.h"

enum {
    /* Sizes in shared memory. UVs get less, so that more warps fit beside each other. */
    POSITION_ARENA_BLOCKS = 144,
    UV_ARENA_BLOCKS = 80,
    MAX_CACHED_LEAVES = 28,                 /* so that a warp has a lane for each leaf area */
    MAX_LEAF_AREAS = MAX_CACHED_LEAVES + 4, /* a quadrant may be one leaf */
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

SHARED vec3 value_at(const surface_source *source, uint32_t index) {
    return *(const vec3 *)(source->values + (size_t)index * source->stride);
}

SHARED vec3 value_of_source(const surface_source *source, uint32_t word) {
    return value_at(source, source->surface[word]);
}

typedef struct cached_quadrant {
    alignas(8) uint32_t first_slot; /* in surface_cache.creases */
    uint8_t cached_leaves;
    uint8_t chain;       /* twice its levels, plus 1 if it ends; 0 for any other tree */
    uint16_t first_quad; /* of its leaves, in the arena */
} cached_quadrant;

/* An arena goes with it. That starts with a spline's terms, or with a plan's limit corners. */
typedef struct surface_cache {
    point_block corner_tangents[2];
    float_quad sides; /* a spline's sharpnesses */
    cached_quadrant quadrants[4];
    tree_leaf creases[MAX_LEAF_AREAS]; /* of the cached leaves */
    alignas(16) uint32_t leaves_to_compute[4];
    alignas(16) vec3 origin;
    surface_source source; /* of a wide plan */
    plan recipe;
    bool has_huge_values; /* among a plan's control points */
} surface_cache;

/* As many as a grid of `steps` a side can sample, or the whole levels that fit in an even share of
 * `free_blocks`. It depends on nothing else, so a sample's bits do not depend on its job. */
SHARED uint32_t leaves_to_cache(const quadrant *part, uint32_t steps, uint32_t free_blocks) {
    const uint32_t in_chain = 3 * (max_u32(bit_width(steps - 1), 2) - 1);
    const uint32_t sampled =
        part->is_chain && in_chain + 1 < part->leaf_count ? in_chain : part->leaf_count;
    const uint32_t room = small_quotient(min_u32(3 * free_blocks, LEAF_STRIDE * MAX_CACHED_LEAVES),
                                         LEAF_STRIDE * part->plan_trees);
    return sampled <= room ? sampled : min_u32(room, sampled - 2) / 3 * 3;
}

SHARED cached_quadrant describe_quadrant(const quadrant *part, uint32_t first_slot,
                                         uint32_t cached_leaves, uint32_t first_quad) {
    const uint32_t levels = part->leaf_count / 3;
    const cached_quadrant described = {first_slot, (uint8_t)cached_leaves,
                                       (uint8_t)(part->is_chain ? part->leaf_count - levels : 0),
                                       (uint16_t)first_quad};
    return described;
}

/* The cached leaves of all four quadrants, in one sequence. */
typedef struct leaf_slots {
    uint32_t second, third, fourth, end; /* where each quadrant starts */
} leaf_slots;

typedef struct leaf_slot {
    uint32_t quadrant, leaf;
} leaf_slot;

SHARED leaf_slots slots_of_counts(uint32_t first, uint32_t second, uint32_t third,
                                  uint32_t fourth) {
    const leaf_slots slots = {first, first + second, first + second + third,
                              first + second + third + fourth};
    return slots;
}

SHARED uint32_t first_slot_of(leaf_slots slots, uint32_t number) {
    return number < 2 ? (number ? slots.second : 0) : (number == 2 ? slots.third : slots.fourth);
}

SHARED leaf_slot find_slot(leaf_slots slots, uint32_t index) {
    const bool is_late = index >= slots.third;
    const uint32_t middle = is_late ? slots.fourth : slots.second;
    const leaf_slot found = {2u * is_late + (index >= middle), index - (index >= middle ? middle
                                                                        : is_late ? slots.third
                                                                                  : 0)};
    return found;
}

/* A lane computes a row of a leaf. If that would leave few rows for a last round, those are shared
 * out by points. A quadrant that is a single leaf has it from the first stage. */
SHARED void cache_leaves(const mesh_tables *tables, surface_cache *cache, point_block *arena,
                         team crew) {
    const plan *recipe = &cache->recipe;
    const uint32_t *counts = cache->leaves_to_compute, first_quad = 3 * recipe->first_stage_blocks;
    const leaf_slots slots = slots_of_counts(counts[0], counts[1], counts[2], counts[3]);
    const leaf_slots cached = slots_of_counts(max_u32(counts[0], 1), max_u32(counts[1], 1),
                                              max_u32(counts[2], 1), max_u32(counts[3], 1));
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes) {
        const quadrant *part = &recipe->quadrants[i];
        cache->quadrants[i] = describe_quadrant(
            part, first_slot_of(cached, i), part->source_blocks ? counts[i] : 1,
            part->source_blocks ? first_quad + LEAF_STRIDE * first_slot_of(slots, i)
                                : 3u * part->source_block);
    }
    for (uint32_t i = crew.lane; i < cached.end; i += crew.lanes) {
        const leaf_slot slot = find_slot(cached, i);
        start_copy(&cache->creases[i],
                   &tables->leaves[recipe->quadrants[slot.quadrant].first_leaf + slot.leaf],
                   sizeof(tree_leaf));
    }
    const uint32_t all_rows = 4 * slots.end, odd_rows = all_rows % crew.lanes;
    const uint32_t whole_rows = all_rows - (odd_rows <= crew.lanes / 4 ? odd_rows : 0);
    float_quad *leaves = (float_quad *)arena + first_quad;
    for (uint32_t row = BLOCKS_AT_ONCE * crew.lane; row < whole_rows;
         row += BLOCKS_AT_ONCE * crew.lanes) {
        const leaf_slot slot = find_slot(slots, row / 4);
        const quadrant *part = &recipe->quadrants[slot.quadrant];
        weigh_blocks(leaf_weights(tables, part, slot.leaf, part->source_blocks) + row % 4,
                     LEAF_SOURCE_STRIDE, arena + part->source_block, part->source_blocks,
                     (point_block *)(leaves + (size_t)LEAF_STRIDE * (row / 4)) + row % 4,
                     BLOCKS_AT_ONCE);
    }
    const uint32_t point = 4 * whole_rows + crew.lane;
    if (point < 4 * all_rows) {
        const leaf_slot slot = find_slot(slots, point / 16);
        const quadrant *part = &recipe->quadrants[slot.quadrant];
        store_in_blocks(
            (point_block *)(leaves + (size_t)LEAF_STRIDE * (point / 16)), point % 16,
            weigh_points((const float *)leaf_weights(tables, part, slot.leaf, part->source_blocks) +
                             point % 16,
                         LEAF_SOURCE_STRIDE, arena + part->source_block, part->source_blocks));
    }
}

typedef struct cache_request {
    uint32_t steps; /* of the grid's longer side */
    uint32_t arena_blocks;
    bool wants_tangents;
} cache_request;

SHARED void start_copying_plan(const mesh_tables *tables, const surface_source *source,
                               surface_cache *cache, team crew) {
    const float_quad *recipe = (const float_quad *)&tables->plans[source->surface[SURFACE_PLAN]];
    for (uint32_t i = crew.lane; i < sizeof(plan) / sizeof *recipe; i += crew.lanes)
        start_copy((float_quad *)&cache->recipe + i, recipe + i, sizeof *recipe);
}

/* Returns the number of blocks. A lane reads its first index before it knows that, to spare a wait:
 * see BYTES_READ_PAST_SURFACE. */
SHARED uint32_t gather_controls(const mesh_tables *tables, const surface_source *source,
                                point_block *controls, surface_cache *cache, team crew) {
    const uint32_t *indices = source->surface + SURFACE_POINTS;
    const uint32_t blocks = source->surface[SURFACE_BLOCK_COUNT], first = indices[0],
                   own = indices[crew.lane];
    start_copying_plan(tables, source, cache, crew);
    const vec3 origin = value_at(source, first);
    bool is_huge = false;
    KEEP_ROLLED
    for (uint32_t i = crew.lane; i < 4 * blocks; i += crew.lanes) {
        const vec3 value = value_at(source, i == crew.lane ? own : indices[i]);
        store_in_blocks(controls, i, minus(value, origin));
        is_huge |= may_be_infinite(value);
    }
    is_huge = in_any_lane(is_huge);
    if (crew.lane == 0) {
        cache->origin = origin;
        cache->has_huge_values = is_huge;
    }
    sync_team_and_copies();
    return blocks;
}

/* `controls` is scratch memory of MAX_CONTROL_BLOCKS. */
SHARED void cache_plan(const mesh_tables *tables, const surface_source *source,
                       cache_request request, point_block *controls, surface_cache *cache,
                       point_block *arena, team crew) {
    const uint32_t blocks = gather_controls(tables, source, controls, cache, crew);
    const plan *recipe = &cache->recipe;
    const uint32_t stage_blocks = recipe->first_stage_blocks;
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes) {
        const quadrant *part = &recipe->quadrants[i];
        cache->leaves_to_compute[i] =
            part->source_blocks
                ? leaves_to_cache(part, request.steps, request.arena_blocks - stage_blocks)
                : 0;
    }
    const uint32_t tangents = divide_up(stage_blocks, BLOCKS_AT_ONCE) * BLOCKS_AT_ONCE;
    for (uint32_t block = BLOCKS_AT_ONCE * crew.lane;
         block < tangents + (request.wants_tangents ? 2 : 0);
         block += BLOCKS_AT_ONCE * crew.lanes) {
        const bool is_tangent = request.wants_tangents && block >= tangents;
        const uint32_t weights =
            is_tangent ? recipe->corner_weights + 1 - tangents : recipe->first_stage_weights;
        weigh_blocks(tables->weights + (uint32_t)(weights + block), is_tangent ? 3 : stage_blocks,
                     controls, blocks,
                     is_tangent ? &cache->corner_tangents[block - tangents] : &arena[block],
                     is_tangent ? 2 : BLOCKS_AT_ONCE);
    }
    sync_team();
    cache_leaves(tables, cache, arena, crew);
}

/* Only the corners. */
SHARED void cache_wide_plan(const mesh_tables *tables, const surface_source *source,
                            surface_cache *cache, point_block *arena, team crew) {
    start_copying_plan(tables, source, cache, crew);
    const vec3 origin = value_of_source(source, SURFACE_POINTS);
    if (crew.lane == 0) {
        cache->origin = origin;
        cache->source = *source;
    }
    sync_team_and_copies();
    const plan *recipe = &cache->recipe;
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes)
        cache->quadrants[i] = describe_quadrant(&recipe->quadrants[i], 0, 0, 0);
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
    for (uint32_t row = crew.lane; row < 4; row += crew.lanes) {
        const vec3 points[4] = {
            value_of_source(source, 4 * row), value_of_source(source, 4 * row + 1),
            value_of_source(source, 4 * row + 2), value_of_source(source, 4 * row + 3)};
        cache->sides.at[row] =
            source->kind == KIND_CREASED
                ? clustess_float_of_bits(source->surface[SURFACE_SHARPNESS + row])
                : 0;
        arena[row] = terms_of_row(points);
    }
    sync_team();
    for (uint32_t axis = crew.lane; axis < 3; axis += crew.lanes)
        take_terms_along_v(arena, axis, &cache->origin);
}

SHARED void cache_surface(const mesh_tables *tables, const surface_source *source,
                          cache_request request, point_block *controls, surface_cache *cache,
                          point_block *arena, team crew) {
    sync_team(); /* the memory may still be in use */
    if (source->kind <= KIND_CREASED)
        cache_spline(source, cache, arena, crew);
    else if (source->kind == KIND_WIDE)
        cache_wide_plan(tables, source, cache, arena, crew);
    else
        cache_plan(tables, source, request, controls, cache, arena, crew);
    sync_team_and_copies();
}

#endif
