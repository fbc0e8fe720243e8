#include "plans.h"

#include "corner_limit.h"
#include "loop_leaf.h"
#include "plan_samples.h"

/* A plan under construction. All rows are over the face's control points. */
typedef struct plan_draft {
    plan_library *library;
    plan_record plan;
    stencil_patch quadrants[4];
    uint32_t level; /* of the quadrants, below the cage */
    size_t row_length;
    const double *first_stage[4 * MAX_FIRST_STAGE_BLOCKS]; /* NULL for padding */
    double *corner_rows;                                   /* twelve, as in plan.corner_weights */
    double *leaf_rows; /* sixteen for each quadrant that is one leaf */
} plan_draft;

static bool find_shared_tree(plan_library *library, const neighbourhood *shape, uint32_t level,
                             bool is_turned, shared_tree *found) {
    const clustess_allocator *allocator = library->trees.allocator;
    uint32_t index = (uint32_t)library->shared_trees.count;
    if (!ct_neighbourhood_key(allocator, shape, 2 * level + is_turned, &library->key))
        return false;
    if (ct_key_map_find(&library->tree_indices, library->key.items, ARRAY_BYTES(library->key),
                        &index)) {
        *found = library->shared_trees.items[index];
        return true;
    }
    stencil_patch root = {.shape = *shape};
    found->limit_row = library->limit_rows.count;
    const bool ok =
        ct_set_identity_rows(allocator, &root) &&
        ct_grow_quadtree(&library->trees, &root, is_turned, &found->tree) &&
        ARRAY_EXTEND(allocator, library->limit_rows, 3 * root.row_length) &&
        ct_add_corner_limit(allocator, &root, level, library->limit_rows.items + found->limit_row,
                            root.row_length) &&
        ARRAY_PUSH(allocator, library->shared_trees, *found) &&
        ct_key_map_add(allocator, &library->tree_indices, library->key.items,
                       ARRAY_BYTES(library->key), index);
    ct_release(allocator, root.rows.items);
    return ok;
}

/* Adds a quadrant's source points to the first stage, and finds its corner. */
static bool add_to_first_stage(plan_draft *draft, uint32_t number) {
    plan_library *library = draft->library;
    const stencil_patch *patch = &draft->quadrants[number];
    quadrant_record *quadrant = &draft->plan.quadrants[number];
    double *corner_row = draft->corner_rows + number * draft->row_length;
    const uint16_t block = (uint16_t)draft->plan.first_stage_blocks;
    const double **sources = &draft->first_stage[(size_t)4 * block];
    draft->first_stage[number] = corner_row;

    spline_form form;
    if (ct_find_leaf_form(patch, &form)) {
        double *rows = draft->leaf_rows + (size_t)16 * number * draft->row_length;
        const tree_leaf leaf = ct_write_leaf_rows(patch, &form, turns_child(patch, number), rows);
        const uint32_t index = (uint32_t)library->trees.leaves.count;
        *quadrant = (quadrant_record){.root = ~(int32_t)index,
                                      .first_leaf = index,
                                      .source_block = block,
                                      .leaf_count = 1,
                                      .is_chain = true};
        for (size_t i = 0; i < 16; i++)
            sources[i] = rows + i * draft->row_length;
        draft->plan.first_stage_blocks += 4;
        return ARRAY_PUSH(library->trees.allocator, library->trees.leaves, leaf) &&
               ct_add_corner_limit(library->trees.allocator, patch, draft->level, corner_row,
                                   4 * draft->row_length);
    }
    shared_tree shared;
    if (!find_shared_tree(library, &patch->shape, draft->level, turns_child(patch, number),
                          &shared))
        return false;
    *quadrant = shared.tree;
    quadrant->source_block = block;
    for (uint32_t i = 0; i < patch->shape.point_count; i++) {
        sources[i] = row_of(patch, i);
        for (size_t which = 0; which < 3; which++)
            add_row(corner_row + which * 4 * draft->row_length,
                    library->limit_rows
                        .items[shared.limit_row + which * 4 * quadrant->source_blocks + i],
                    sources[i], draft->row_length);
    }
    draft->plan.first_stage_blocks += quadrant->source_blocks;
    return true;
}

static void count_trees(plan_record *plan) {
    uint32_t trees = 0;
    for (int i = 0; i < 4; i++)
        trees += plan->quadrants[i].source_blocks > 0;
    for (int i = 0; i < 4; i++)
        plan->quadrants[i].plan_trees = trees;
}

static bool draft_two_stages(plan_draft *draft) {
    forest *trees = &draft->library->trees;
    draft->plan.first_stage_blocks = 1;
    for (uint32_t number = 0; number < 4; number++)
        if (!add_to_first_stage(draft, number))
            return false;
    count_trees(&draft->plan);
    draft->plan.first_stage_weights = (uint32_t)trees->weights.count;
    return ct_append_weights(trees, draft->first_stage, (size_t)4 * draft->plan.first_stage_blocks,
                             draft->row_length);
}

static bool draft_wide(plan_draft *draft) {
    forest *trees = &draft->library->trees;
    for (uint32_t number = 0; number < 4; number++)
        if (!ct_grow_quadtree(trees, &draft->quadrants[number],
                              turns_child(&draft->quadrants[number], number),
                              &draft->plan.quadrants[number]) ||
            !ct_add_corner_limit(trees->allocator, &draft->quadrants[number], draft->level,
                                 draft->corner_rows + number * draft->row_length,
                                 4 * draft->row_length))
            return false;
    return true;
}

static bool needs_wide_plan(const plan_draft *draft) {
    size_t blocks = 1;
    for (int i = 0; i < 4; i++)
        blocks += max_u32(divide_up(draft->quadrants[i].shape.point_count, 4), 4);
    return draft->row_length > (size_t)4 * MAX_CONTROL_BLOCKS || blocks > MAX_FIRST_STAGE_BLOCKS;
}

static bool add_bezier_triangle(plan_draft *draft, stencil_patch *whole) {
    forest *trees = &draft->library->trees;
    if (!ARRAY_EXTEND(trees->allocator, whole->rows, 16 * whole->row_length))
        return false;
    ct_add_bezier_rows(whole);
    draft->plan.polynomial_rows = 4;
    return ct_append_rows(trees, row_of(whole, whole->shape.point_count), 16, whole->row_length,
                          &draft->plan.polynomial_weights);
}

static bool add_bilinear_terms(plan_draft *draft, bool is_triangle) {
    static const double of_quad[8][4] =
        {{1, 0, 0, 0}, {-1, 1, 0, 0}, [4] = {-1, 0, 0, 1}, {1, -1, 1, -1}},
                        of_triangle[8][4] = {{1, 0, 0, 0}, {-1, 1, 0, 0}, [4] = {-1, 0, 1, 0}};
    const size_t length = draft->row_length;
    double rows[8 * 4 * MAX_POLYNOMIAL_BLOCKS] = {0};
    for (size_t term = 0; term < 8; term++)
        for (size_t corner = 0; corner < 4; corner++)
            add_row(rows + term * length, (is_triangle ? of_triangle : of_quad)[term][corner],
                    draft->corner_rows + corner * length, length);
    draft->plan.polynomial_rows = 2;
    return ct_append_rows(&draft->library->trees, rows, 8, length, &draft->plan.polynomial_weights);
}

/* Flat faces and regular Loop triangles need no trees in a fill. decode.h still walks them. */
static bool add_polynomial(plan_draft *draft, stencil_patch *whole) {
    const bool is_triangle = whole->shape.flags & RULES_LOOP;
    if (draft->row_length > (size_t)4 * MAX_POLYNOMIAL_BLOCKS)
        return true;
    if (whole->shape.flags & RULES_LINEAR)
        return add_bilinear_terms(draft, is_triangle);
    return !is_triangle || !ct_is_regular_triangle(&whole->shape) ||
           add_bezier_triangle(draft, whole);
}

static bool add_plan(plan_library *library, const neighbourhood *face) {
    const clustess_allocator *allocator = library->trees.allocator;
    const bool is_whole = face->fans.count == patch_sides(face->flags);
    stencil_patch whole = {.shape = *face}, sub_quad = {0};
    plan_draft draft = {.library = library, .level = is_whole ? 1 : 2};
    bool ok = ct_set_identity_rows(allocator, &whole) &&
              (is_whole || ct_subdivide(allocator, &whole, 0, &sub_quad));
    for (uint32_t i = 0; ok && i < 4; i++)
        ok = ct_subdivide(allocator, is_whole ? &whole : &sub_quad, i, &draft.quadrants[i]);
    draft.row_length = whole.row_length;
    draft.corner_rows = ct_allocate(allocator, 12 * draft.row_length, sizeof(double));
    draft.leaf_rows = ct_allocate(allocator, 64 * draft.row_length, sizeof(double));
    ok = ok && draft.corner_rows && draft.leaf_rows &&
         (needs_wide_plan(&draft) ? draft_wide(&draft) : draft_two_stages(&draft)) &&
         ct_append_rows(&library->trees, draft.corner_rows, 12, draft.row_length,
                        &draft.plan.corner_weights) &&
         ct_add_probes(&library->trees, &draft.plan, draft.row_length, face->flags & RULES_LOOP) &&
         add_polynomial(&draft, &whole) && ARRAY_PUSH(allocator, library->plans, draft.plan);

    ct_release(allocator, draft.corner_rows);
    ct_release(allocator, draft.leaf_rows);
    for (uint32_t i = 0; i < 4; i++)
        ct_release_stencil_patch(allocator, &draft.quadrants[i]);
    ct_release_stencil_patch(allocator, &sub_quad);
    ct_release(allocator, whole.rows.items);
    return ok;
}

bool ct_find_plan(plan_library *library, const neighbourhood *face, uint32_t *index) {
    const clustess_allocator *allocator = library->trees.allocator;
    if (!ct_neighbourhood_key(allocator, face, 0, &library->key))
        return false;
    if (ct_key_map_find(&library->plan_indices, library->key.items, ARRAY_BYTES(library->key),
                        index))
        return true;
    *index = (uint32_t)library->plans.count;
    const size_t bytes_before = ARRAY_BYTES(library->trees.weights);
    const bool ok = ct_key_map_add(allocator, &library->plan_indices, library->key.items,
                                   ARRAY_BYTES(library->key), *index) &&
                    add_plan(library, face);
    ct_count_plan(&library->costs, face, ARRAY_BYTES(library->trees.weights) - bytes_before);
    return ok;
}

void ct_release_plan_library(plan_library *library) {
    const clustess_allocator *allocator = library->trees.allocator;
    ct_release(allocator, library->trees.nodes.items);
    ct_release(allocator, library->trees.leaves.items);
    ct_release(allocator, library->trees.weights.items);
    ct_release(allocator, library->plans.items);
    ct_release(allocator, library->shared_trees.items);
    ct_release(allocator, library->limit_rows.items);
    ct_release(allocator, library->key.items);
    ct_key_map_release(allocator, &library->plan_indices);
    ct_key_map_release(allocator, &library->tree_indices);
}
