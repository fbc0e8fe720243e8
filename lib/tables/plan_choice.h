/* Chooses which of a mesh's irregular neighbourhoods get plans, the most common first. A plan makes
 * frames faster, but costs tens of kilobytes and a tenth of a millisecond or more. */
#ifndef CLUSTESS_PLAN_CHOICE_H
#define CLUSTESS_PLAN_CHOICE_H

#include "base/key_map.h"
#include "gather.h"
#include "plan_cost.h"
#include "plan_store.h"

/* One distinct neighbourhood. */
typedef struct plan_wish {
    size_t key_start, key_bytes; /* among the keys of its plan_wishes */
    uint32_t corner;             /* of the first patch that has it */
    uint32_t points;             /* in whole blocks */
    uint32_t patch_count;
    uint32_t likely_bytes; /* 0 for a polynomial, which is always granted */
    uint32_t plan;         /* in the holdings, or NO_INDEX */
} plan_wish;

/* All zero is an empty list. */
typedef struct plan_wishes {
    ARRAY(plan_wish) list;
    key_map numbers;
    byte_array key;
} plan_wishes;

/* These two count patches in, and give their wish's number. False when memory runs out. */
bool ct_wish_for_plan(const gatherer *gather, uint32_t corner, plan_wishes *wishes,
                      uint32_t *number);
bool ct_merge_wish(const clustess_allocator *allocator, const plan_wishes *from, size_t index,
                   plan_wishes *into, uint32_t *number);
void ct_release_wishes(const clustess_allocator *allocator, plan_wishes *wishes);

/* What one mesh has of a store. */
typedef struct plan_holdings {
    plan_store *store;
    ARRAY(shared_block *) plans;
    int64_t earned;      /* what it added to the store's funds */
    size_t placed_bytes; /* of the plans and trees that it was the first to need */
} plan_holdings;

plan_holdings ct_open_holdings(plan_store *store, size_t face_count);
void ct_close_holdings(plan_holdings *holdings);

/* Sets each wish's `plan`. `patch_count` is the mesh's. */
clustess_status ct_grant_wishes(plan_holdings *holdings, gatherer *gather, plan_wishes *wishes,
                                size_t patch_count, plan_costs *costs, clustess_error *error);

#endif
