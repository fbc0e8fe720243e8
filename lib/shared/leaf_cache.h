/* What a team keeps of a planned surface: the first stage of its plan, and the leaves that its
 * vertices have lately asked for. A leaf has the same bits whenever it is computed, so the size of
 * the cache changes only the speed. */
#ifndef CLUSTESS_LEAF_CACHE_H
#define CLUSTESS_LEAF_CACHE_H

#include "leaves.h"
#include "weighted_sums.h"

/* Both are laid out as a quad. */
typedef struct quadrant_shape {
    alignas(16) int32_t levels; /* of its chain, or -1 for any other tree */
    int32_t ends;
    int32_t own_leaf; /* in the arena, if the first stage computes its only one; or 0 */
    int32_t slot_flip;
} quadrant_shape;

typedef struct leaf_label {
    alignas(16) float sharpness_u;
    float sharpness_v;
    int32_t tag; /* 4 times its pair, plus its quadrant */
    int32_t spare;
} leaf_label;

typedef struct quadrant_sources {
    alignas(16) uint32_t weights;
    uint32_t first_leaf, first_quad, blocks;
} quadrant_sources;

/* Its part of the arena has a label for each quadrant, then the first stage, which starts with the
 * limit corners. Slots come later, each with two leaves that are followed by their labels. */
typedef struct leaf_cache {
    float_quad shapes[4]; /* quadrant_shape */
    quadrant_sources sources[4];
    alignas(16) int32_t first_label;
    int32_t first_slot, slot_mask;
    uint32_t is_wide;
    const plan *recipe;
    surface_source source; /* of a wide plan */
} leaf_cache;

SHARED int32_t quads_of_leaf(uint32_t axes) {
    return (int32_t)(4 * axes + 1);
}

/* Enough for the largest first stages of positions and UVs, with tangents and a slot for each. */
enum {
    LEAST_ARENA_QUADS = 8 + 5 * MAX_FIRST_STAGE_BLOCKS + 3 * MAX_CONTROL_BLOCKS
};

SHARED float_quad quad_of_record(const void *record) {
    float_quad quad;
    memcpy(&quad, record, sizeof quad);
    return quad;
}

/* Where a team's caches lie, and what they are filled from. */
typedef struct cache_setting {
    const mesh_tables *tables;
    float_quad *arena;
    bool may_be_wide; /* a constant */
    team crew;
} cache_setting;

SHARED void describe_quadrant(const cache_setting *setting, leaf_cache *cache, const plan *recipe,
                              uint32_t number, int32_t first_label, uint32_t axes) {
    const quadrant part = recipe->quadrants[number];
    const uint32_t first_quad = (uint32_t)first_label + 4 + axes * part.source_block;
    const quadrant_shape shape = {part.is_chain ? (int32_t)part.leaf_count / 3 : -1,
                                  part.leaf_count % 3 == 1,
                                  part.source_blocks ? 0 : (int32_t)first_quad,
                                  (number + 1) & 2 ? -1 : 0};
    const quadrant_sources sources = {part.weights, part.first_leaf, first_quad,
                                      part.source_blocks};
    const tree_leaf creases = table_leaf(&setting->tables->leaves[part.first_leaf]);
    const leaf_label label = {creases.sharpness_u, creases.sharpness_v, (int32_t)number, 0};
    cache->shapes[number] = quad_of_record(&shape);
    cache->sources[number] = sources;
    setting->arena[(uint32_t)first_label + number] = quad_of_record(&label);
}

/* Returns where its first stage ends. `controls` is scratch memory beyond that. `corners` may be
 * NULL, or takes three blocks: the limits, and two tangents. */
SHARED int32_t start_leaf_cache(const cache_setting *setting, leaf_cache *cache,
                                const surface_source *source, vec3 origin, int32_t first_label,
                                float_quad *controls, float_quad *corners, uint32_t axes) {
    const team crew = setting->crew;
    const plan *recipe = &setting->tables->plans[source->surface[SURFACE_PLAN]];
    const float_quad *weights = setting->tables->weights;
    const uint32_t blocks = source->surface[SURFACE_BLOCK_COUNT];
    const bool is_wide = setting->may_be_wide && source->kind == KIND_WIDE;
    float_quad *stage = setting->arena + first_label + 4;
    if (!is_wide)
        gather_blocks(source, origin, blocks, controls, axes, crew);
    for (uint32_t i = crew.lane; i < 4; i += crew.lanes)
        describe_quadrant(setting, cache, recipe, i, first_label, axes);
    if (crew.lane == 0) {
        cache->first_label = first_label;
        cache->recipe = recipe;
        if (setting->may_be_wide) {
            cache->is_wide = is_wide;
            cache->source = *source;
        }
    }
    sync_team(crew);
    if (is_wide) {
        for (uint32_t i = ELEMENTS * crew.lane; i < 12; i += ELEMENTS * crew.lanes) {
            const varying3 sums = weigh_controls(
                (const float *)(weights + recipe->corner_weights) + i, 12, source, origin);
            if (i < 4)
                put_sums(stage, axes, i, 4, sums);
            if (corners)
                put_sums(corners, axes, i, 12, sums);
        }
        return first_label + 4 + (int32_t)axes;
    }
    weigh_into_blocks(weights + recipe->first_stage_weights, controls, blocks, stage,
                      recipe->first_stage_blocks, axes, crew);
    if (corners)
        weigh_into_blocks(weights + recipe->corner_weights, controls, blocks, corners, 3, axes,
                          crew);
    return first_label + 4 + (int32_t)(axes * recipe->first_stage_blocks);
}

/* Gives the cache as many empty slots as fit in `room`, to a power of two. Returns their end. */
SHARED int32_t give_slots(const cache_setting *setting, leaf_cache *cache, int32_t first,
                          int32_t room, uint32_t axes) {
    const int32_t stride = quads_of_leaf(axes);
    const uint32_t slots = 1u << bit_width((uint32_t)(room / (4 * stride)));
    const leaf_label empty = {0, 0, -1, 0};
    for (uint32_t i = setting->crew.lane; i < 2 * slots; i += setting->crew.lanes)
        setting->arena[first + stride * (int32_t)(i + 1) - 1] = quad_of_record(&empty);
    if (setting->crew.lane == 0) {
        cache->first_slot = first;
        cache->slot_mask = (int32_t)slots - 1;
    }
    return first + 2 * stride * (int32_t)slots;
}

/* `first` is the start of the slot. */
SHARED void load_pair(const cache_setting *setting, const leaf_cache *cache, vec3 origin,
                      int32_t tag, int32_t first, uint32_t axes) {
    const team crew = setting->crew;
    const quadrant_sources sources = cache->sources[tag & 3];
    const uint32_t pair = (uint32_t)tag / 4;
    const float *weights =
        weights_of_leaf_pair(setting->tables->weights, sources.weights, sources.blocks, pair);
    for (uint32_t i = ELEMENTS * crew.lane; i < LEAF_PAIR_POINTS; i += ELEMENTS * crew.lanes) {
        float_quad *leaf = setting->arena + first + (int32_t)i / 16 * quads_of_leaf(axes);
        /* After an odd last leaf this is another part of the tables, and is not used. */
        const tree_leaf creases =
            table_leaf(&setting->tables->leaves[sources.first_leaf + 2 * pair + i / 16]);
        const leaf_label label = {creases.sharpness_u, creases.sharpness_v, tag, 0};
        put_sums(leaf, axes, i % 16, 16,
                 setting->may_be_wide && cache->is_wide
                     ? weigh_controls(weights + i, LEAF_PAIR_POINTS, &cache->source, origin)
                     : weigh_blocks(weights + i, LEAF_PAIR_POINTS,
                                    setting->arena + sources.first_quad, sources.blocks, axes));
        if (i % 16 == 0)
            leaf[(size_t)4 * axes] = quad_of_record(&label);
    }
}

/* Where a leaf will be in the arena. */
typedef struct leaf_address {
    varying_int tag, slot, first, label;
} leaf_address;

/* `shape` is the quadrant's. Neighbours along u take the slots from opposite ends. */
SHARED leaf_address address_of_leaf(const leaf_cache *cache, varying_int quadrant_number,
                                    varying_quad shape, varying_int index, uint32_t axes) {
    const int32_t stride = quads_of_leaf(axes);
    const varying_int pair = index >> 1, own_leaf = bits_of(shape.at[2]);
    const varying_int slot =
                          cache->first_slot +
                          2 * stride * ((pair ^ bits_of(shape.at[3])) & cache->slot_mask),
                      first = slot + stride * (index & 1);
    const leaf_address address = {
        4 * pair + quadrant_number, slot, choose_int(own_leaf != 0, own_leaf, first),
        choose_int(own_leaf != 0, cache->first_label + quadrant_number, first + (stride - 1))};
    return address;
}

typedef struct served_leaves {
    varying_bool is_served;
    varying sharpness_u, sharpness_v;
} served_leaves;

/* Serves at least one of the team's `waiting` vertices, and all unless two want the same slot. */
SHARED served_leaves serve_leaves(const cache_setting *setting, const leaf_cache *cache,
                                  vec3 origin, const leaf_address *address, varying_bool waiting,
                                  uint32_t axes) {
    const varying_index place = make_index(address->label);
    varying_quad label = gather_quad(setting->arena, place);
    varying_bool is_missing = both(waiting, bits_of(label.at[2]) != address->tag);
    if (in_any_lane(is_missing)) {
        sync_team(setting->crew);
        do {
            const int32_t slot = first_where(is_missing, address->slot);
            load_pair(setting, cache, origin, first_where(is_missing, address->tag), slot, axes);
            is_missing = both(is_missing, address->slot != slot);
        } while (in_any_lane(is_missing));
        sync_team(setting->crew);
        label = gather_quad(setting->arena, place);
    }
    const served_leaves served = {both(waiting, bits_of(label.at[2]) == address->tag), label.at[0],
                                  label.at[1]};
    return served;
}

#endif
