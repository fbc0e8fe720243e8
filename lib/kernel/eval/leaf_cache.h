/* What a team holds of a planned surface: the first stage of its plan, the leaves that its grid
 * will sample as far as they fit, and slots for those that its vertices ask for besides. A leaf has
 * the same bits whenever it is computed, so the size of the cache changes only the speed. */
#ifndef CLUSTESS_LEAF_CACHE_H
#define CLUSTESS_LEAF_CACHE_H

#include "leaves.h"
#include "weighted_sums.h"

/* Each of the next three is the size of a float_quad, so that it can lie in the arena and load at
 * once. */
typedef struct quadrant_shape {
    alignas(16) int32_t levels; /* of the quadrant's chain, or ~ the root of any other tree */
    int32_t kept_and_ends; /* twice the kept leaves, plus 1 if the last level has four leaves */
    int32_t first_leaf, first_label; /* where the kept leaves start in the arena */
} quadrant_shape;

typedef struct leaf_label {
    alignas(16) float sharpness_u;
    float sharpness_v;
    int32_t tag; /* in a slot: 4 times its pair, plus its quadrant */
    int32_t spare;
} leaf_label;

typedef struct quadrant_sources {
    alignas(16) const float_quad *tree;
    uint32_t leaves; /* see start_of_leaves */
    uint16_t first_quad, blocks;
} quadrant_sources;

/* Its part of the arena has a label for each quadrant, and then the first stage, which starts with
 * the limit corners and has the leaf of a quadrant that is only one. Then come the kept leaves, and
 * the slots of two. Each of these leaves is followed by its label. */
typedef struct leaf_cache {
    float_quad shapes[4]; /* quadrant_shape */
    quadrant_sources sources[4];
    alignas(16) int32_t first_stage;
    int32_t first_slot, slot_mask;
} leaf_cache;

SHARED uint32_t quads_of_leaf(uint32_t axes) {
    return 4 * axes + 1;
}

/* An arena is a team's scratch memory for leaves. The smallest holds the largest first stage, and
 * after it one slot or, while that stage is computed, the control points. The positions' control
 * points may overflow into the UVs' arena, which is filled later. */
enum {
    LEAST_POSITION_QUADS = 4 + 3 * MAX_FIRST_STAGE_BLOCKS + 2 * 13,
    LEAST_UV_QUADS = 4 + 2 * MAX_FIRST_STAGE_BLOCKS + 2 * MAX_CONTROL_BLOCKS
};

SHARED float_quad quad_of_record(const void *record) {
    float_quad quad;
    memcpy(&quad, record, sizeof quad);
    return quad;
}

SHARED quadrant_shape shape_of_quadrant(const leaf_cache *cache, uint32_t number) {
    const float_quad quad = cache->shapes[number];
    quadrant_shape shape;
    memcpy(&shape, &quad, sizeof shape);
    return shape;
}

SHARED uint32_t kept_leaves(quadrant_shape shape) {
    return (uint32_t)shape.kept_and_ends / 2;
}

/* Where a team's caches lie, and what they are filled from. */
typedef struct cache_context {
    const mesh_tables *tables;
    float_quad *arena;
    thread_team team;
} cache_context;

/* Some leaves of all four quadrants, in one sequence. */
typedef struct leaf_sequence {
    uint32_t second, third, fourth, end; /* where each quadrant starts */
} leaf_sequence;

typedef struct leaf_number {
    uint32_t quadrant, index;
} leaf_number;

/* `counts` has a byte for each quadrant, and their sum is below 256. */
SHARED leaf_sequence sequence_of(uint32_t counts) {
    const uint32_t sums = counts * 0x01010101;
    const leaf_sequence sequence = {sums & 255, sums >> 8 & 255, sums >> 16 & 255, sums >> 24};
    return sequence;
}

SHARED leaf_number find_in_sequence(leaf_sequence sequence, uint32_t index) {
    const bool is_late = index >= sequence.third;
    const uint32_t early = is_late ? sequence.third : 0,
                   middle = is_late ? sequence.fourth : sequence.second;
    const leaf_number found = {2u * is_late + (index >= middle),
                               index - (index >= middle ? middle : early)};
    return found;
}

/* How many of a quadrant's leaves to compute ahead: all that a grid of `steps` a side can sample,
 * or else the whole levels that fit in its share of `room` leaves. */
SHARED uint32_t leaves_to_keep(const quadrant_record *quadrant, uint32_t steps, uint32_t room) {
    const uint32_t in_chain = 3 * (max_u32(bit_width(steps - 1), 2) - 1);
    const uint32_t sampled =
        quadrant->is_chain && in_chain + 1 < quadrant->leaf_count ? in_chain : quadrant->leaf_count;
    const uint32_t share = small_quotient(room, max_u32(quadrant->plan_trees, 1));
    return sampled <= share ? sampled : min_u32(share, sampled - 2) / 3 * 3;
}

/* Computes `vectors` of a leaf's 16 coefficients, starting at number `point`. */
SHARED void load_leaf(const cache_context *context, const leaf_cache *cache, leaf_number leaf,
                      uint32_t point, uint32_t vectors, float_quad *to, uint32_t axes) {
    const quadrant_sources sources = cache->sources[leaf.quadrant];
    const float *weights = weights_of_leaf_pair(sources.tree, sources.blocks, leaf.index / 2) +
                           (16 * (leaf.index % 2) + point);
    /* After an odd last leaf this is padding. */
    const tree_leaf creases =
        table_leaf((const tree_leaf *)(sources.tree + sources.leaves) + leaf.index);
    const sum_vectors sums =
        weigh_blocks(weights, LEAF_PAIR_POINTS, context->arena + sources.first_quad, sources.blocks,
                     axes, vectors);
    put_sums(to, axes, point, 16, &sums, vectors);
    const leaf_label label = {creases.sharpness_u, creases.sharpness_v,
                              (int32_t)(leaf.index / 2 * 4 + leaf.quadrant), 0};
    if (point == 0)
        to[(size_t)4 * axes] = quad_of_record(&label);
}

/* A lane computes MANY_SUMS coefficients at a time. If that would leave most lanes idle in the last
 * round, each takes only one there. */
SHARED void load_kept_leaves(const cache_context *context, const leaf_cache *cache,
                             leaf_sequence leaves, float_quad *first, uint32_t axes) {
    const thread_team team = context->team;
    const uint32_t all = 16 * leaves.end, odd = all % (MANY_SUMS * team.lanes),
                   whole = all - (odd <= team.lanes ? odd : 0), last = whole + team.lane;
    KEEP_ROLLED
    for (uint32_t i = MANY_SUMS * team.lane; i < whole; i += MANY_SUMS * team.lanes)
        load_leaf(context, cache, find_in_sequence(leaves, i / 16), i % 16, MANY_VECTORS,
                  first + (size_t)quads_of_leaf(axes) * (i / 16), axes);
    if (last < all)
        load_leaf(context, cache, find_in_sequence(leaves, last / 16), last % 16, 1,
                  first + (size_t)quads_of_leaf(axes) * (last / 16), axes);
}

typedef struct cache_request {
    const surface_source *source;
    vec3 origin;
    uint32_t axes;
    uint32_t steps;       /* of the grid's longer side */
    uint32_t most_kept;   /* of the leaves */
    uint32_t first, end;  /* its part of the arena */
    float_quad *controls; /* scratch memory of MAX_CONTROL_BLOCKS, beyond the first stage */
    float_quad *corners;  /* NULL, or takes three blocks: the limits, and two tangents */
} cache_request;

/* Lays out the arena, and returns the leaves that are to be computed. */
SHARED leaf_sequence lay_out_cache(const cache_context *context, leaf_cache *cache,
                                   const cache_request *request, const plan_record *plan,
                                   uint32_t first_kept) {
    const thread_team team = context->team;
    const uint32_t stride = quads_of_leaf(request->axes),
                   room = (request->end - first_kept) / stride;
    uint32_t counts = 0;
    for (uint32_t i = team.lane; i < 4; i += team.lanes)
        if (plan->quadrants[i].source_blocks)
            counts |= leaves_to_keep(&plan->quadrants[i], request->steps,
                                     min_u32(room - 2, request->most_kept))
                      << 8 * i;
    counts = bits_of_four_lanes(counts);
    for (uint32_t i = team.lane; i < 4; i += team.lanes) {
        const quadrant_record quadrant = plan->quadrants[i];
        const bool is_staged = !quadrant.source_blocks;
        const uint32_t first_source = request->first + 4 + request->axes * quadrant.source_block,
                       first_leaf = first_kept + stride * (counts * 0x01010100 >> 8 * i & 255);
        const quadrant_shape shape = {
            quadrant.is_chain ? (int32_t)quadrant.leaf_count / 3 : ~quadrant.root,
            (int32_t)(2 * (is_staged ? 1 : counts >> 8 * i & 255) + (quadrant.leaf_count % 3 == 1)),
            (int32_t)(is_staged ? first_source : first_leaf),
            (int32_t)(is_staged ? request->first + i : first_leaf + stride - 1)};
        const quadrant_sources sources = {quadrant.tree, start_of_leaves(&quadrant),
                                          (uint16_t)first_source, quadrant.source_blocks};
        const leaf_label label = {quadrant.only_leaf.sharpness_u, quadrant.only_leaf.sharpness_v, 0,
                                  0};
        cache->shapes[i] = quad_of_record(&shape);
        cache->sources[i] = sources;
        context->arena[request->first + i] = quad_of_record(&label);
    }
    const leaf_sequence leaves = sequence_of(counts);
    if (team.lane == 0) {
        cache->first_stage = (int32_t)request->first + 4;
        cache->first_slot = (int32_t)(first_kept + stride * leaves.end);
        cache->slot_mask = (1 << min_u32(bit_width((room - leaves.end) / 4), 4)) - 1;
    }
    return leaves;
}

/* For a whole warp, which must sync after it. True in some lane if a control point may not be
 * finite. */
SHARED bool start_leaf_cache(const cache_context *context, leaf_cache *cache,
                             const cache_request *request) {
    const thread_team team = context->team;
    const plan_record *plan = &context->tables->plans[request->source->surface[SURFACE_PLAN]];
    const uint32_t axes = request->axes, blocks = request->source->surface[SURFACE_BLOCK_COUNT],
                   stage_blocks = plan->first_stage_blocks,
                   first_kept = request->first + 4 + axes * stage_blocks;
    const sum_table stage = {plan->weights, context->arena + request->first + 4, stage_blocks},
                    corners = {plan->weights + plan->corner_weights, request->corners,
                               request->corners ? 3u : 0u};
    const bool is_huge =
        gather_blocks(request->source, request->origin, blocks, request->controls, axes, team);
    const leaf_sequence leaves = lay_out_cache(context, cache, request, plan, first_kept);
    sync_team(team);
    weigh_into_tables(stage, corners, request->controls, blocks, axes, team);
    sync_team(team);
    load_kept_leaves(context, cache, leaves, context->arena + first_kept, axes);
    const leaf_label empty = {0, 0, -1, 0};
    for (uint32_t i = team.lane; i < 2 * ((uint32_t)cache->slot_mask + 1); i += team.lanes)
        context->arena[(uint32_t)cache->first_slot + quads_of_leaf(axes) * (i + 1) - 1] =
            quad_of_record(&empty);
    return is_huge;
}

/* Where a leaf will be in the arena. */
typedef struct leaf_address {
    varying_bool is_kept;
    varying_int tag, slot, first, label;
} leaf_address;

/* `shape` is the quadrant's. Quadrants that are neighbours along u take the slots from opposite
 * ends, so that a row of samples seldom wants one slot twice. */
SHARED leaf_address address_of_leaf(const leaf_cache *cache, varying_int quadrant_number,
                                    varying_quad shape, varying_int index, uint32_t axes) {
    const int32_t stride = (int32_t)quads_of_leaf(axes);
    leaf_address address = {index < bits_of(shape.at[1]) >> 1, same_int(0), same_int(0),
                            bits_of(shape.at[2]) + stride * index,
                            bits_of(shape.at[3]) + stride * index};
    if (!elements_where(is_not(address.is_kept)))
        return address;
    const varying_int pair = index >> 1, flip = -((quadrant_number + 1) >> 1 & 1);
    address.tag = 4 * pair + quadrant_number;
    address.slot = cache->first_slot + 2 * stride * ((pair ^ flip) & cache->slot_mask);
    const varying_int first = address.slot + stride * (index & 1);
    address.first = choose_int(address.is_kept, address.first, first);
    address.label = choose_int(address.is_kept, address.label, first + (stride - 1));
    return address;
}

typedef struct served_leaves {
    varying_bool is_served;
    varying sharpness_u, sharpness_v;
} served_leaves;

SHARED varying_bool is_missing(const leaf_address *address, varying_quad label) {
    return both(is_not(address->is_kept), bits_of(label.at[2]) != address->tag);
}

/* Computes the leaves that the team's `waiting` vertices lack. If two want the same slot, one is
 * not served and must ask again. */
SHARED served_leaves serve_leaves(const cache_context *context, const leaf_cache *cache,
                                  const leaf_address *address, varying_bool waiting,
                                  uint32_t axes) {
    const thread_team team = context->team;
    const varying_index place = make_index(address->label);
    varying_quad label = gather_quad(context->arena, place);
    varying_bool asks = both(waiting, is_missing(address, label));
    if (in_any_lane(asks)) {
        sync_team(team);
        do {
            const int32_t slot = first_where(asks, address->slot);
            const uint32_t tag = (uint32_t)first_where(asks, address->tag);
            for (uint32_t i = ELEMENTS * team.lane; i < LEAF_PAIR_POINTS;
                 i += ELEMENTS * team.lanes) {
                const leaf_number leaf = {tag % 4, tag / 4 * 2 + i / 16};
                load_leaf(context, cache, leaf, i % 16, 1,
                          context->arena + slot + (size_t)quads_of_leaf(axes) * (i / 16), axes);
            }
            asks = both(asks, address->slot != slot);
        } while (in_any_lane(asks));
        sync_team(team);
        label = gather_quad(context->arena, place);
    }
    const served_leaves served = {both(waiting, is_not(is_missing(address, label))), label.at[0],
                                  label.at[1]};
    return served;
}

#endif
