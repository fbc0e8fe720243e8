#include "plans.h"

#include "base/failure.h"
#include "corner_limit.h"
#include "loop_leaf.h"
#include "plan_weights.h"
#include "quadtree.h"

/* A plan under construction. All rows are over the face's control points. */
typedef struct plan_draft {
    plan_store *store;
    shared_block *block;
    weighted_plan plan;
    stencil_patch quadrants[4];
    uint32_t level;                                        /* of the quadrants, below the cage */
    const double *first_stage[4 * MAX_FIRST_STAGE_BLOCKS]; /* NULL for padding */
    double *corner_rows;                                   /* twelve, as in plan.corner_weights */
    double *leaf_rows; /* sixteen for each quadrant that is one leaf */
    byte_array tree_key;
    size_t *placed_bytes;
    clustess_status status; /* of placing blocks. All else fails only when memory runs out. */
    clustess_error *error;
} plan_draft;

bool ct_is_wide(const neighbourhood *face) {
    if (face->point_count > 4 * MAX_CONTROL_BLOCKS)
        return true;
    /* A quadrant has the ring of its corner, and at most seven points more. */
    const uint32_t sides = (uint32_t)face->fans.count, per_spoke = face->flags & RULES_LOOP ? 1 : 2;
    uint32_t blocks = 1;
    for (uint32_t i = 0; i < 4; i++) {
        const bool is_vertex = sides == patch_sides(face->flags) ? i < sides : i == 0;
        const uint32_t spokes = is_vertex ? face->fans.items[i].face_count + 1 : i == 2 ? sides : 4;
        blocks += max_u32(divide_up(per_spoke * spokes + 8, 4), 4);
    }
    return blocks > MAX_FIRST_STAGE_BLOCKS;
}

bool ct_is_polynomial(const neighbourhood *face) {
    return face->point_count <= 4 * MAX_POLYNOMIAL_BLOCKS &&
           ((face->flags & RULES_LINEAR) ||
            ((face->flags & RULES_LOOP) && ct_is_regular_triangle(face)));
}

static bool place(plan_draft *draft, shared_block *block) {
    *draft->placed_bytes += ARRAY_BYTES(block->quads);
    draft->status = ct_place_block(draft->store, block, draft->error);
    return draft->status == CLUSTESS_OK;
}

/* `root` is the quadrant, over the sources that its tree is to have. */
static bool add_tree(plan_draft *draft, uint32_t number, const stencil_patch *root) {
    const clustess_allocator *allocator = draft->plan.allocator;
    shared_block *tree = draft->block->trees[number] =
        ct_start_block(draft->store, &draft->tree_key);
    if (!tree)
        return false;
    tree->limit_rows = ct_allocate(allocator, 3 * root->row_length, sizeof(double));
    if (!tree->limit_rows || !ct_grow_quadtree(allocator, root, turns_child(root, number), tree) ||
        !ct_add_corner_limit(allocator, root, draft->level, tree->limit_rows, root->row_length) ||
        !place(draft, tree))
        return false;
    ct_share_block(draft->store, tree);
    return true;
}

static bool find_shared_tree(plan_draft *draft, uint32_t number) {
    const clustess_allocator *allocator = draft->plan.allocator;
    stencil_patch root = {.shape = draft->quadrants[number].shape};
    if (!ct_neighbourhood_key(allocator, &root.shape, 2 * draft->level + turns_child(&root, number),
                              &draft->tree_key))
        return false;
    draft->block->trees[number] = ct_find_block(draft->store, &draft->tree_key);
    const bool ok = draft->block->trees[number] ||
                    (ct_set_identity_rows(allocator, &root) && add_tree(draft, number, &root));
    ct_release(allocator, root.rows.items);
    return ok;
}

/* Adds a quadrant's source points to the first stage, and finds its corner. */
static bool add_to_first_stage(plan_draft *draft, uint32_t number) {
    const stencil_patch *patch = &draft->quadrants[number];
    plan_record *plan = &draft->plan.record;
    quadrant_record *quadrant = &plan->quadrants[number];
    const size_t length = draft->plan.points;
    double *corner_row = draft->corner_rows + number * length;
    const uint16_t block = (uint16_t)plan->first_stage_blocks;
    const double **sources = &draft->first_stage[(size_t)4 * block];
    draft->first_stage[number] = corner_row;

    spline_form form;
    if (ct_find_leaf_form(patch, &form)) {
        double *rows = draft->leaf_rows + (size_t)16 * number * length;
        *quadrant = (quadrant_record){
            .only_leaf = ct_write_leaf_rows(patch, &form, turns_child(patch, number), rows),
            .root = ~0,
            .source_block = block,
            .leaf_count = 1,
            .is_chain = true};
        for (size_t i = 0; i < 16; i++)
            sources[i] = rows + i * length;
        plan->first_stage_blocks += 4;
        return ct_add_corner_limit(draft->plan.allocator, patch, draft->level, corner_row,
                                   4 * length);
    }
    if (!find_shared_tree(draft, number))
        return false;
    const shared_block *shared = draft->block->trees[number];
    *quadrant = shared->tree;
    quadrant->source_block = block;
    for (uint32_t i = 0; i < patch->shape.point_count; i++) {
        sources[i] = row_of(patch, i);
        for (size_t which = 0; which < 3; which++)
            add_row(corner_row + which * 4 * length,
                    shared->limit_rows[which * 4 * quadrant->source_blocks + i], sources[i],
                    length);
    }
    plan->first_stage_blocks += quadrant->source_blocks;
    return true;
}

static bool draft_two_stages(plan_draft *draft) {
    plan_record *plan = &draft->plan.record;
    uint16_t trees = 0;
    plan->first_stage_blocks = 1;
    for (uint32_t number = 0; number < 4; number++) {
        if (!add_to_first_stage(draft, number))
            return false;
        if (draft->block->trees[number])
            trees++;
    }
    for (int i = 0; i < 4; i++)
        plan->quadrants[i].plan_trees = trees;
    return ct_append_weights(&draft->plan, draft->first_stage,
                             (size_t)4 * plan->first_stage_blocks);
}

/* Its trees are its own, and so have no key. */
static bool draft_wide(plan_draft *draft) {
    const size_t length = draft->plan.points;
    for (uint32_t number = 0; number < 4; number++) {
        if (!add_tree(draft, number, &draft->quadrants[number]))
            return false;
        const shared_block *tree = draft->block->trees[number];
        draft->plan.record.quadrants[number] = tree->tree;
        for (size_t which = 0; which < 3; which++)
            add_row(draft->corner_rows + (4 * which + number) * length, 1,
                    tree->limit_rows + which * length, length);
    }
    return true;
}

static bool add_bezier_triangle(weighted_plan *plan, stencil_patch *whole) {
    if (!ARRAY_EXTEND(plan->allocator, whole->rows, 16 * whole->row_length))
        return false;
    ct_add_bezier_rows(whole);
    plan->record.polynomial_rows = 4;
    return ct_append_rows(plan, row_of(whole, whole->shape.point_count), 16,
                          &plan->record.polynomial_weights);
}

static bool add_bilinear_terms(plan_draft *draft, bool is_triangle) {
    static const double of_quad[8][4] =
        {{1, 0, 0, 0}, {-1, 1, 0, 0}, [4] = {-1, 0, 0, 1}, {1, -1, 1, -1}},
                        of_triangle[8][4] = {{1, 0, 0, 0}, {-1, 1, 0, 0}, [4] = {-1, 0, 1, 0}};
    const size_t length = draft->plan.points;
    double rows[8 * 4 * MAX_POLYNOMIAL_BLOCKS] = {0};
    for (size_t term = 0; term < 8; term++)
        for (size_t corner = 0; corner < 4; corner++)
            add_row(rows + term * length, (is_triangle ? of_triangle : of_quad)[term][corner],
                    draft->corner_rows + corner * length, length);
    draft->plan.record.polynomial_rows = 2;
    return ct_append_rows(&draft->plan, rows, 8, &draft->plan.record.polynomial_weights);
}

static bool add_weights(plan_draft *draft, stencil_patch *whole, uint32_t lattice_lines) {
    weighted_plan *plan = &draft->plan;
    const uint32_t flags = whole->shape.flags;
    return (ct_is_wide(&whole->shape) ? draft_wide(draft) : draft_two_stages(draft)) &&
           ct_append_rows(plan, draft->corner_rows, 12, &plan->record.corner_weights) &&
           ct_add_probes(plan, flags & RULES_LOOP) &&
           (!ct_is_polynomial(&whole->shape) ||
            (flags & RULES_LINEAR ? add_bilinear_terms(draft, flags & RULES_LOOP)
                                  : add_bezier_triangle(plan, whole))) &&
           (!lattice_lines || ct_add_lattice(plan, lattice_lines)) &&
           ARRAY_EXTEND(plan->allocator, plan->weights, QUADS_READ_PAST_PLAN);
}

static bool share_plan(plan_draft *draft) {
    shared_block *block = draft->block;
    block->quads = draft->plan.weights;
    draft->plan.weights = (quad_array){0};
    if (!place(draft, block))
        return false;
    block->plan = draft->plan.record;
    block->plan.weights = block->placed;
    for (int i = 0; i < 4; i++)
        block->plan.quadrants[i].tree = block->trees[i] ? block->trees[i]->placed : NULL;
    if (block->placed) {
        ct_release(draft->plan.allocator, block->quads.items);
        block->quads.items = NULL;
    }
    ct_share_block(draft->store, block);
    return true;
}

clustess_status ct_build_plan(plan_store *store, const plan_order *order, shared_block **plan,
                              size_t *placed_bytes, clustess_error *error) {
    const clustess_allocator *allocator = store->allocator;
    const bool is_whole = order->face->fans.count == patch_sides(order->face->flags);
    stencil_patch whole = {.shape = *order->face}, sub_quad = {0};
    plan_draft draft = {.store = store,
                        .block = *plan = ct_start_block(store, order->key),
                        .plan.allocator = allocator,
                        .level = is_whole ? 1 : 2,
                        .placed_bytes = placed_bytes,
                        .error = error};
    bool ok = draft.block && ct_set_identity_rows(allocator, &whole) &&
              (is_whole || ct_subdivide(allocator, &whole, 0, &sub_quad));
    for (uint32_t i = 0; ok && i < 4; i++)
        ok = ct_subdivide(allocator, is_whole ? &whole : &sub_quad, i, &draft.quadrants[i]);
    draft.plan.points = whole.row_length;
    draft.corner_rows = ct_allocate(allocator, 12 * whole.row_length, sizeof(double));
    draft.leaf_rows = ct_allocate(allocator, 64 * whole.row_length, sizeof(double));
    ok = ok && draft.corner_rows && draft.leaf_rows &&
         add_weights(&draft, &whole, order->lattice_lines) && share_plan(&draft);

    ct_release(allocator, draft.corner_rows);
    ct_release(allocator, draft.leaf_rows);
    ct_release(allocator, draft.plan.weights.items);
    ct_release(allocator, draft.tree_key.items);
    for (uint32_t i = 0; i < 4; i++)
        ct_release_stencil_patch(allocator, &draft.quadrants[i]);
    ct_release_stencil_patch(allocator, &sub_quad);
    ct_release(allocator, whole.rows.items);
    if (ok || draft.status != CLUSTESS_OK)
        return draft.status;
    return NO_MEMORY(error, "the mesh's tables");
}
