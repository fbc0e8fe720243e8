/* Builds one plan for each distinct irregular neighbourhood of a mesh. */
#ifndef CLUSTESS_PLANS_H
#define CLUSTESS_PLANS_H

#include "base/key_map.h"
#include "plan_cost.h"
#include "quadtree.h"

/* A quadtree that every plan with such a quadrant uses. */
typedef struct shared_tree {
    quadrant_record tree;
    size_t limit_row; /* in plan_library.limit_rows: its corner's three rows, over its sources */
} shared_tree;

/* Starts zeroed, but for trees.allocator. */
typedef struct plan_library {
    forest trees;
    ARRAY(plan_record) plans;
    ARRAY(shared_tree) shared_trees;
    ARRAY(double) limit_rows;
    key_map plan_indices, tree_indices;
    word_array key;
    plan_costs costs;
} plan_library;

/* The plan for a quad or a Loop triangle, or for the sub-quad at corner 0 of any other face. False
 * when memory runs out. */
bool ct_find_plan(plan_library *library, const neighbourhood *face, uint32_t *index);
void ct_release_plan_library(plan_library *library);

static inline bool is_wide_plan(const plan_record *plan) {
    return plan->first_stage_blocks == 0;
}

#endif
