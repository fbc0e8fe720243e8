/* Adds the weights of fixed samples to a plan whose trees and corners are finished. */
#ifndef CLUSTESS_PLAN_SAMPLES_H
#define CLUSTESS_PLAN_SAMPLES_H

#include "quadtree.h"

/* `points` counts the plan's control points, in whole blocks. False when memory runs out. */
bool ct_add_probes(forest *trees, plan_record *plan, size_t points, bool is_triangle);

/* For a quad's plan that `patch_count` patches share. Some get none. */
bool ct_add_lattice(forest *trees, plan_record *plan, size_t points, size_t patch_count);

#endif
