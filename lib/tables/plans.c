#include "plans.h"

#include "corner_limit.h"
#include "shared/leaves.h"

/* A plan under construction. All rows are over the face's control points. */
typedef struct plan_draft {
    plan_library *library;
    plan recipe;
    stencil_patch quadrants[4];
    uint32_t level; /* of the quadrants, below the cage */
    size_t row_length;
    const double *first_stage[4 * MAX_FIRST_STAGE_BLOCKS]; /* NULL for padding */
    bool is_triangle;
    double *corner_rows; /* twelve, as in plan.corner_weights */
    double *leaf_rows;   /* sixteen for each quadrant that is one leaf */
    double *sample_rows; /* sixteen */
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
    const stencil_patch *piece = &draft->quadrants[number];
    quadrant *part = &draft->recipe.quadrants[number];
    double *corner_row = draft->corner_rows + number * draft->row_length;
    const uint16_t block = (uint16_t)draft->recipe.first_stage_blocks;
    const double **sources = &draft->first_stage[(size_t)4 * block];
    draft->first_stage[number] = corner_row;

    spline_form form;
    if (ct_find_leaf_form(piece, &form)) {
        double *rows = draft->leaf_rows + (size_t)16 * number * draft->row_length;
        const tree_leaf leaf = ct_write_leaf_rows(piece, &form, turns_child(piece, number), rows);
        const uint32_t index = (uint32_t)library->trees.leaves.count;
        *part = (quadrant){.root = ~(int32_t)index,
                           .first_leaf = index,
                           .source_block = block,
                           .leaf_count = 1,
                           .is_chain = true};
        for (size_t i = 0; i < 16; i++)
            sources[i] = rows + i * draft->row_length;
        draft->recipe.first_stage_blocks += 4;
        return ARRAY_PUSH(library->trees.allocator, library->trees.leaves, leaf) &&
               ct_add_corner_limit(library->trees.allocator, piece, draft->level, corner_row,
                                   4 * draft->row_length);
    }
    shared_tree shared;
    if (!find_shared_tree(library, &piece->shape, draft->level, turns_child(piece, number),
                          &shared))
        return false;
    *part = shared.tree;
    part->source_block = block;
    for (uint32_t i = 0; i < piece->shape.point_count; i++) {
        sources[i] = row_of(piece, i);
        for (size_t which = 0; which < 3; which++)
            add_row(
                corner_row + which * 4 * draft->row_length,
                library->limit_rows.items[shared.limit_row + which * 4 * part->source_blocks + i],
                sources[i], draft->row_length);
    }
    draft->recipe.first_stage_blocks += part->source_blocks;
    return true;
}

static void count_trees(plan *recipe) {
    uint32_t trees = 0;
    for (int i = 0; i < 4; i++)
        trees += recipe->quadrants[i].source_blocks > 0;
    for (int i = 0; i < 4; i++)
        recipe->quadrants[i].plan_trees = trees;
}

static bool draft_two_stages(plan_draft *draft) {
    forest *trees = &draft->library->trees;
    draft->recipe.first_stage_blocks = 1;
    for (uint32_t number = 0; number < 4; number++)
        if (!add_to_first_stage(draft, number))
            return false;
    count_trees(&draft->recipe);
    draft->recipe.first_stage_weights = (uint32_t)trees->weights.count;
    return ct_append_weights(trees, draft->first_stage,
                             (size_t)4 * draft->recipe.first_stage_blocks, draft->row_length);
}

static bool draft_wide(plan_draft *draft) {
    forest *trees = &draft->library->trees;
    for (uint32_t number = 0; number < 4; number++)
        if (!ct_grow_quadtree(trees, &draft->quadrants[number],
                              turns_child(&draft->quadrants[number], number),
                              &draft->recipe.quadrants[number]) ||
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

/* Evaluates the finished trees on weights, as a frame does on points. */
static void find_sample_row(const plan_draft *draft, clustess_sample at, double *row) {
    memset(row, 0, draft->row_length * sizeof *row);
    const forest *trees = &draft->library->trees;
    const mesh_tables tables = {.nodes = trees->nodes.items,
                                .leaves = trees->leaves.items,
                                .weights = trees->weights.items};
    const clustess_place position =
        place_in_quadrant(point_of_sample(at, draft->is_triangle), draft->is_triangle);
    if (is_at_corner(position)) {
        add_row(row, 1, draft->corner_rows + position.child * draft->row_length, draft->row_length);
        return;
    }
    const quadrant *part = &draft->recipe.quadrants[position.child];
    const found_leaf leaf = walk_to_leaf(&tables, part, position, draft->is_triangle);
    const tree_leaf creases = tables.leaves[part->first_leaf + leaf.index];
    const clustess_surface_weights basis = clustess_leaf_weights(
        leaf.place, draft->is_triangle, creases.sharpness_u, creases.sharpness_v);
    const double *const *sources = &draft->first_stage[(size_t)4 * part->source_block];
    for (size_t i = 0; i < (part->source_blocks ? 4u * part->source_blocks : 16); i++) {
        const double weight =
            part->source_blocks
                ? source_weight(leaf_weights(&tables, part, leaf.index, part->source_blocks) +
                                    LEAF_SOURCE_STRIDE * i,
                                basis.of[0])
                : basis.of[0][i];
        if (is_wide_plan(&draft->recipe))
            row[i] = weight;
        else if (sources[i])
            add_row(row, weight, sources[i], draft->row_length);
    }
}

static bool append_rows(const plan_draft *draft, const double *first, size_t count,
                        uint32_t *position) {
    const double *rows[16];
    for (size_t i = 0; i < count; i++)
        rows[i] = first + i * draft->row_length;
    *position = (uint32_t)draft->library->trees.weights.count;
    return ct_append_weights(&draft->library->trees, rows, count, draft->row_length);
}

/* A triangle is probed as a quad whose last side has shrunk to its corner 0. */
static bool add_probes(plan_draft *draft) {
    for (uint32_t i = 0; i < 16; i++) {
        const uint32_t x = i % 4, y = i / 4;
        find_sample_row(draft,
                        draft->is_triangle ? (clustess_sample){x * (3 - y), 9, x * y, 9}
                                           : (clustess_sample){x, 3, y, 3},
                        draft->sample_rows + i * draft->row_length);
    }
    return append_rows(draft, draft->sample_rows, 16, &draft->recipe.probe_weights) &&
           append_rows(draft, draft->corner_rows, 12, &draft->recipe.corner_weights);
}

static bool add_coarse_lattice(plan_draft *draft) {
    static const uint32_t in_24ths[COARSE_LINES] = {0, 3, 6, 9, 12, 15, 18, 21, 24, 8, 16};
    forest *trees = &draft->library->trees;
    if (draft->is_triangle || is_wide_plan(&draft->recipe))
        return true;
    draft->recipe.coarse_weights = (uint32_t)trees->weights.count;
    if (!ct_extend_weights(trees, draft->row_length / 4 * COARSE_SAMPLES))
        return false;
    float_quad *weights = trees->weights.items + draft->recipe.coarse_weights;
    for (size_t sample = 0; sample < COARSE_SAMPLES; sample++) {
        find_sample_row(draft,
                        (clustess_sample){in_24ths[sample % COARSE_LINES], 24,
                                          in_24ths[sample / COARSE_LINES], 24},
                        draft->sample_rows);
        for (size_t i = 0; i < draft->row_length; i++)
            weights[i / 4 * COARSE_SAMPLES + sample].at[i % 4] = (float)draft->sample_rows[i];
    }
    return true;
}

static bool add_plan(plan_library *library, const neighbourhood *face) {
    const clustess_allocator *allocator = library->trees.allocator;
    const bool is_whole = face->fans.count == patch_sides(face->flags);
    stencil_patch whole = {.shape = *face}, sub_quad = {0};
    plan_draft draft = {
        .library = library, .level = is_whole ? 1 : 2, .is_triangle = face->flags & RULES_LOOP};
    bool ok = ct_set_identity_rows(allocator, &whole) &&
              (is_whole || ct_subdivide(allocator, &whole, 0, &sub_quad));
    for (uint32_t i = 0; ok && i < 4; i++)
        ok = ct_subdivide(allocator, is_whole ? &whole : &sub_quad, i, &draft.quadrants[i]);
    draft.row_length = whole.row_length;
    draft.corner_rows = ct_allocate(allocator, 12 * draft.row_length, sizeof(double));
    draft.leaf_rows = ct_allocate(allocator, 64 * draft.row_length, sizeof(double));
    draft.sample_rows = ct_allocate(allocator, 16 * draft.row_length, sizeof(double));
    ok = ok && draft.corner_rows && draft.leaf_rows && draft.sample_rows &&
         (needs_wide_plan(&draft) ? draft_wide(&draft) : draft_two_stages(&draft)) &&
         add_probes(&draft) && add_coarse_lattice(&draft) &&
         ARRAY_PUSH(allocator, library->plans, draft.recipe);

    ct_release(allocator, draft.corner_rows);
    ct_release(allocator, draft.leaf_rows);
    ct_release(allocator, draft.sample_rows);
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
    return ct_key_map_add(allocator, &library->plan_indices, library->key.items,
                          ARRAY_BYTES(library->key), *index) &&
           add_plan(library, face);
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
