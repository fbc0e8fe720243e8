/* Builds the plan of one irregular neighbourhood. */
#ifndef CLUSTESS_PLANS_H
#define CLUSTESS_PLANS_H

#include "plan_store.h"

/* Too large for a first stage in shared memory. A wide plan has none: its quadrants' sources are
 * the control points. Only decode.h reads those. */
bool ct_is_wide(const neighbourhood *face);

/* Flat faces and regular Loop triangles need no trees in a fill. decode.h still walks them. */
bool ct_is_polynomial(const neighbourhood *face);

typedef struct plan_order {
    const neighbourhood *face; /* a quad or a Loop triangle, or else its sub-quad at corner 0 */
    const byte_array *key;
    uint32_t lattice_lines;
} plan_order;

/* Adds the plan to the store, and gives a reference to it, after a failure too. `placed_bytes`
 * grows by what it and its new trees take. */
clustess_status ct_build_plan(plan_store *store, const plan_order *order, shared_block **plan,
                              size_t *placed_bytes, clustess_error *error);

#endif
