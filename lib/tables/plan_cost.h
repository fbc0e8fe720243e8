/* What a cage's plans cost: foreseen for the wide ones, which grow with the square of a valence
 * where the faces around it all differ, and counted for all, to explain a lack of memory. */
#ifndef CLUSTESS_PLAN_COST_H
#define CLUSTESS_PLAN_COST_H

#include "gather.h"
#include "patch_order.h"

/* Refuses, before any is built, plans that would pass the limit. */
clustess_status ct_check_plan_cost(gatherer *gather, const patch_list *origins,
                                   clustess_error *error);

typedef enum plan_cause {
    CAUSE_IRREGULARITY,
    CAUSE_SEMI_SHARPNESS,
    CAUSE_HIGH_VALENCE,
    CAUSE_COUNT
} plan_cause;

typedef struct plan_costs {
    size_t plans[CAUSE_COUNT], bytes[CAUSE_COUNT];
} plan_costs;

void ct_count_plan(plan_costs *costs, const neighbourhood *face, size_t bytes);

/* Adds to the error's message what in the cage took the most memory. */
void ct_explain_plan_costs(const plan_costs *costs, size_t face_count, clustess_error *error);

#endif
