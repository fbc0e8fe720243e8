/* Appends tables of weights to a plan. All fail only when memory runs out. */
#ifndef CLUSTESS_PLAN_WEIGHTS_H
#define CLUSTESS_PLAN_WEIGHTS_H

#include "plan_store.h"

/* Its trees are those on the host. */
typedef struct weighted_plan {
    const clustess_allocator *allocator;
    plan_record record;
    quad_array weights;
    size_t points; /* its control points, in whole blocks: the length of every row */
} weighted_plan;

/* In the layout [control point][block], from rows that come in blocks of four. NULL is all zeros.
 */
bool ct_append_weights(weighted_plan *plan, const double *const *rows, size_t row_count);

/* The same for at most sixteen rows that follow each other in memory. `position` is set to where
 * they start among the weights. */
bool ct_append_rows(weighted_plan *plan, const double *first, size_t row_count, uint32_t *position);

/* These sample a plan whose trees and corners are finished. */
bool ct_add_probes(weighted_plan *plan, bool is_triangle);
bool ct_add_lattice(weighted_plan *plan, size_t lines);

#endif
