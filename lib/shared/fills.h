/* Which queue a patch's jobs join, and the fills that a frame runs on each. */
#ifndef CLUSTESS_FILLS_H
#define CLUSTESS_FILLS_H

#include "lattice.h"

SHARED uint32_t queue_of_patch(const patch *piece, uint32_t traits, const placement *grid,
                               bool is_displaced, bool writes_uvs) {
    const bool needs_uvs = is_displaced || writes_uvs,
               plans_uvs = needs_uvs && (traits & PATCH_HAS_PLANNED_UVS);
    if (piece->kind == KIND_WIDE || (needs_uvs && (traits & PATCH_HAS_WIDE_UVS)))
        return is_displaced ? QUEUE_WIDE_DISPLACED : QUEUE_WIDE;
    if (!is_displaced && piece->kind <= KIND_CREASED)
        return piece->kind + (plans_uvs ? (uint32_t)QUEUE_PLAIN_WITH_PLANNED_UVS : 0);
    if (!is_displaced && is_on_lattice(grid, traits))
        return QUEUE_COARSE;
    return (is_displaced ? (uint32_t)QUEUE_DISPLACED : (uint32_t)QUEUE_EVALUATED) +
           (plans_uvs || (traits & PATCH_IS_PLANNED) ? (uint32_t)FOR_PLANS : 0) +
           (piece->flags & CLUSTESS_TILE_LOOP ? (uint32_t)FOR_TRIANGLES : 0);
}

SHARED uint32_t queue_in_frame(const frame *work, const tessellation_record *tessellation,
                               uint32_t patch_index, const patch *piece, const placement *grid) {
    return queue_of_patch(piece, tessellation->tables.traits[patch_index], grid,
                          tessellation->is_displaced && find_displacement(work, piece->material),
                          work->uv_sets);
}

SHARED bool is_displaced_queue(uint32_t queue) {
    return queue >= QUEUE_DISPLACED;
}

static inline bool stitches_normals(const frame *work) {
    return work->normals && work->displacement_count;
}

/* Each is a kernel on CUDA. An evaluated one adds FOR_PLANS, FOR_TRIANGLES and FOR_EACH_ORDER. */
enum {
    FILL_PLAIN = 0,
    FILL_CREASED = 1,
    FILL_COARSE = 2,
    FILL_WIDE = 3,
    FILL_EVALUATED = 4,
    FILL_IRREGULAR = FILL_EVALUATED + FOR_PLANS, /* this one goes by leaves; see leaf_areas.h */
    FOR_EACH_ORDER = 4,
    FILL_KINDS = FILL_EVALUATED + 3 * FOR_EACH_ORDER
};

/* What an evaluated fill can do. It is a constant in each, so the compiler leaves the rest out. */
typedef struct evaluation {
    /* Of the derivatives: none for positions alone, first ones for attributes or displacement, and
     * second ones for displaced normals. */
    uint32_t order;
    bool is_triangle, has_plans, may_be_wide;
} evaluation;

SHARED evaluation evaluation_of(uint32_t kind) {
    const uint32_t bits = kind - FILL_EVALUATED;
    const evaluation wide = {2, false, true, true},
                     narrow = {bits / FOR_EACH_ORDER, (bits & FOR_TRIANGLES) != 0,
                               (bits & FOR_PLANS) != 0, false};
    return kind == FILL_WIDE ? wide : narrow;
}

typedef struct fill_order {
    uint32_t kind, queue;
    uint32_t has_positions; /* if not, it adds attributes to those of another fill */
    uint32_t stage;         /* a clustess_stage */
} fill_order;

typedef struct fill_list {
    fill_order items[MAX_POSE_FILLS];
    uint32_t count;
} fill_list;

static inline void add_fill(const frame *work, fill_order fill, fill_list *list) {
    if (work->queues[fill.queue])
        list->items[list->count++] = fill;
}

/* By stage. Undisplaced patches get the same positions with attributes as without. */
static inline fill_list list_fills(const frame *work) {
    const uint32_t regular = CLUSTESS_STAGE_FILL_REGULAR, irregular = CLUSTESS_STAGE_FILL_IRREGULAR,
                   shaded = CLUSTESS_STAGE_FILL_SHADED,
                   first_order = FILL_EVALUATED + FOR_EACH_ORDER;
    const bool has_attributes = work->normals || work->faces || work->uv_sets;
    fill_list list;
    list.count = 0;
    for (uint32_t queue = QUEUE_PLAIN; queue < QUEUE_COARSE; queue++) {
        const fill_order fill = {FILL_PLAIN + queue % 2, queue, true, regular};
        add_fill(work, fill, &list);
    }
    for (uint32_t bits = FOR_EACH_ORDER; !has_attributes && bits--;) {
        const fill_order fill = {FILL_EVALUATED + bits, QUEUE_EVALUATED + bits, true, irregular};
        add_fill(work, fill, &list);
    }
    const fill_order coarse = {FILL_COARSE, QUEUE_COARSE, true, irregular},
                     wide = {FILL_WIDE, QUEUE_WIDE, true, shaded},
                     wide_displaced = {FILL_WIDE, QUEUE_WIDE_DISPLACED, true, shaded};
    add_fill(work, coarse, &list);
    add_fill(work, wide_displaced, &list);
    add_fill(work, wide, &list);
    for (uint32_t bits = FOR_EACH_ORDER; bits--;) {
        const fill_order displaced = {first_order + (work->normals ? FOR_EACH_ORDER : 0) + bits,
                                      QUEUE_DISPLACED + bits, true, shaded},
                         undisplaced = {first_order + bits, QUEUE_EVALUATED + bits, true, shaded};
        add_fill(work, displaced, &list);
        if (has_attributes)
            add_fill(work, undisplaced, &list);
    }
    for (uint32_t queue = QUEUE_COARSE + 1; has_attributes && queue--;) {
        const fill_order fill = {first_order + (queue > QUEUE_CREASED ? FOR_PLANS : 0), queue,
                                 false, shaded};
        add_fill(work, fill, &list);
    }
    return list;
}

#endif
