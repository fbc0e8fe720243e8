#include "plan_choice.h"

#include "base/failure.h"
#include "kernel/layout/lattice.h"
#include "plans.h"

enum {
    /* With its share of the trees. Semi-sharp neighbourhoods seldom have any in common. */
    USUAL_PLAN_BYTES = 16000,
    SEMI_SHARP_PLAN_BYTES = 64000,
    /* However much the store has, a mesh takes no plans that would pass this. */
    MOST_BYTES_PER_PATCH = 32000,
    /* A large mesh pays its own way. Small ones, of which there may be thousands, do not. */
    EARNED_BYTES_PER_FACE = 1300,
    FACES_THAT_EARN_NOTHING = 512,
    /* With this many patches to share it, a large lattice costs each about a kilobyte at most. */
    LEAST_PATCHES_OF_LARGE_LATTICE = 64
};

static bool add_wish(const clustess_allocator *allocator, plan_wishes *wishes, const void *key,
                     plan_wish wish, uint32_t *number) {
    if (ct_key_map_find(&wishes->numbers, key, wish.key_bytes, number)) {
        wishes->list.items[*number].patch_count += wish.patch_count;
        return true;
    }
    *number = (uint32_t)wishes->list.count;
    wish.key_start = wishes->numbers.keys.count;
    return ct_key_map_add(allocator, &wishes->numbers, key, wish.key_bytes, *number) &&
           ARRAY_PUSH(allocator, wishes->list, wish);
}

bool ct_wish_for_plan(const gatherer *gather, uint32_t corner, plan_wishes *wishes,
                      uint32_t *number) {
    const neighbourhood *face = &gather->shape;
    if (!ct_neighbourhood_key(gather->allocator, face, 0, &wishes->key))
        return false;
    const plan_wish wish = {.key_bytes = wishes->key.count,
                            .corner = corner,
                            .points = (uint32_t)round_up(face->point_count, 4),
                            .patch_count = 1,
                            .plan = NO_INDEX};
    if (!add_wish(gather->allocator, wishes, wishes->key.items, wish, number))
        return false;
    plan_wish *own = &wishes->list.items[*number];
    if (own->patch_count == 1 && !ct_is_polynomial(face))
        own->likely_bytes = ct_is_semi_sharp(face) ? SEMI_SHARP_PLAN_BYTES : USUAL_PLAN_BYTES;
    return true;
}

bool ct_merge_wish(const clustess_allocator *allocator, const plan_wishes *from, size_t index,
                   plan_wishes *into, uint32_t *number) {
    const plan_wish wish = from->list.items[index];
    return add_wish(allocator, into, from->numbers.keys.items + wish.key_start, wish, number);
}

void ct_release_wishes(const clustess_allocator *allocator, plan_wishes *wishes) {
    ct_release(allocator, wishes->list.items);
    ct_release(allocator, wishes->key.items);
    ct_key_map_release(allocator, &wishes->numbers);
}

plan_holdings ct_open_holdings(plan_store *store, size_t face_count) {
    const int64_t faces = (int64_t)face_count - FACES_THAT_EARN_NOTHING;
    const plan_holdings holdings = {.store = store,
                                    .earned = faces > 0 ? faces * EARNED_BYTES_PER_FACE : 0};
    ct_add_funds(store, holdings.earned);
    return holdings;
}

void ct_close_holdings(plan_holdings *holdings) {
    if (!holdings->store)
        return;
    for (size_t i = 0; i < holdings->plans.count; i++)
        ct_release_block(holdings->store, holdings->plans.items[i]);
    ct_release(holdings->store->allocator, holdings->plans.items);
    ct_add_funds(holdings->store, -holdings->earned);
    *holdings = (plan_holdings){0};
}

typedef struct granter {
    plan_holdings *holdings;
    gatherer *gather;
    plan_wishes *wishes;
    plan_costs *costs;
    clustess_error *error;
} granter;

/* Only the positions of quads have lattices. */
static uint32_t lattice_lines_of(const granter *self, const plan_wish *wish) {
    if (!serves_frames(self->holdings->store) || self->gather->uvs || !wish->likely_bytes ||
        (self->gather->shape.flags & RULES_LOOP) || wish->points > 4 * MAX_LATTICE_BLOCKS)
        return 0;
    return wish->patch_count < LEAST_PATCHES_OF_LARGE_LATTICE ? SMALL_LATTICE_LINES
                                                              : LARGE_LATTICE_LINES;
}

/* Takes the plan from the store, and if it `may_build` makes one that is not there. */
static clustess_status grant(const granter *self, plan_wish *wish, bool may_build) {
    plan_holdings *holdings = self->holdings;
    const clustess_allocator *allocator = holdings->store->allocator;
    const plan_order order = {&self->gather->shape, &self->wishes->key,
                              lattice_lines_of(self, wish)};
    byte_array *key = &self->wishes->key;
    key->count = 0;
    if (!ARRAY_RESERVE(allocator, holdings->plans, 1) ||
        !ARRAY_EXTEND(allocator, *key, wish->key_bytes + 1))
        return NO_MEMORY(self->error, "the mesh's tables");
    memcpy(key->items, self->wishes->numbers.keys.items + wish->key_start, wish->key_bytes);
    key->items[wish->key_bytes] = (uint8_t)order.lattice_lines;
    shared_block *plan = ct_find_block(holdings->store, key);
    clustess_status status = CLUSTESS_OK;
    if (!plan && may_build) {
        if (!ct_gather_face(self->gather, wish->corner))
            return NO_MEMORY(self->error, "the mesh's tables");
        const size_t before = holdings->placed_bytes;
        status =
            ct_build_plan(holdings->store, &order, &plan, &holdings->placed_bytes, self->error);
        count_cost(self->costs, ct_cause_of_cost(order.face), holdings->placed_bytes - before);
    }
    if (plan) {
        wish->plan = (uint32_t)holdings->plans.count;
        holdings->plans.items[holdings->plans.count++] = plan;
    }
    return status;
}

/* Each tier has a quarter of the patches to a plan that the next has. */
static uint32_t tier_of(const plan_wish *wish) {
    return (bit_width(wish->patch_count) - 1) / 2;
}

enum {
    TIERS = 16
};

/* A mesh gains little from a few of a tier's plans, so it builds all or none. */
static clustess_status grant_tier(const granter *self, uint32_t tier) {
    plan_store *store = self->holdings->store;
    plan_wish *const first = self->wishes->list.items, *const end =
                                                           first + self->wishes->list.count;
    int64_t missing_bytes = 0;
    for (plan_wish *wish = first; wish < end; wish++) {
        if (tier_of(wish) == tier && wish->plan == NO_INDEX) {
            TRY(grant(self, wish, false));
            missing_bytes += wish->plan == NO_INDEX ? wish->likely_bytes : 0;
        }
    }
    if (missing_bytes > ct_add_funds(store, 0))
        return CLUSTESS_OK;
    for (plan_wish *wish = first; wish < end; wish++)
        if (tier_of(wish) == tier && wish->plan == NO_INDEX && ct_add_funds(store, 0) > 0)
            TRY(grant(self, wish, true));
    return CLUSTESS_OK;
}

clustess_status ct_grant_wishes(plan_holdings *holdings, gatherer *gather, plan_wishes *wishes,
                                size_t patch_count, plan_costs *costs, clustess_error *error) {
    const granter self = {holdings, gather, wishes, costs, error};
    uint64_t tier_bytes[TIERS] = {0}, bytes = 0;
    for (size_t i = 0; i < wishes->list.count; i++) {
        plan_wish *wish = &wishes->list.items[i];
        if (wish->likely_bytes && serves_frames(holdings->store))
            tier_bytes[tier_of(wish)] += wish->likely_bytes;
        else
            TRY(grant(&self, wish, true));
    }
    for (uint32_t tier = TIERS; tier--;) {
        bytes += tier_bytes[tier];
        if (tier_bytes[tier] && bytes <= (uint64_t)MOST_BYTES_PER_PATCH * patch_count)
            TRY(grant_tier(&self, tier));
    }
    return CLUSTESS_OK;
}
