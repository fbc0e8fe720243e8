/* Foresees the size of a cage's wide plans, which grows with the square of a valence where the
 * faces around it all differ. */
#ifndef CLUSTESS_PLAN_COST_H
#define CLUSTESS_PLAN_COST_H

#include "gather.h"
#include "patch_order.h"

/* Refuses, before any is built, plans that would pass the limit. */
clustess_status ct_check_plan_cost(gatherer *gather, const patch_list *origins,
                                   clustess_error *error);

#endif
