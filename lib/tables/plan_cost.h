/* What a cage's irregular patches cost: foreseen for wide plans, which grow with the square of a
 * valence where the faces around it all differ, and counted for all, to explain a lack of memory.
 */
#ifndef CLUSTESS_PLAN_COST_H
#define CLUSTESS_PLAN_COST_H

#include "gather.h"
#include "patch_order.h"

/* Refuses, before any is built, plans that would pass the limit. */
clustess_status ct_check_plan_cost(gatherer *gather, const patch_list *origins,
                                   clustess_error *error);

typedef enum cost_cause {
    CAUSE_IRREGULARITY,
    CAUSE_SEMI_SHARPNESS,
    CAUSE_HIGH_VALENCE,
    CAUSE_COUNT
} cost_cause;

/* Of plans, and of the fans of patches that have none. */
typedef struct plan_costs {
    size_t counts[CAUSE_COUNT], bytes[CAUSE_COUNT];
} plan_costs;

cost_cause ct_cause_of_cost(const neighbourhood *shape);

static inline void count_cost(plan_costs *costs, cost_cause cause, size_t bytes) {
    costs->counts[cause]++;
    costs->bytes[cause] += bytes;
}

/* Adds to the error's message what in the cage took the most memory. */
void ct_explain_costs(const plan_costs *costs, size_t face_count, clustess_error *error);

#endif
