#include "quadtree.h"

typedef struct growing_tree {
    const clustess_allocator *allocator;
    ARRAY(tree_node) nodes;
    ARRAY(tree_leaf) leaves;
    quad_array weights;
    bool is_chain;
} growing_tree;

tree_leaf ct_write_leaf_rows(const stencil_patch *patch, const spline_form *form, bool is_turned,
                             double *rows) {
    static const double terms[4][4] = {{0, 1, 0, 0},
                                       {0, -1, 1, 0},
                                       {1.0 / 6, -2.0 / 6, 1.0 / 6, 0},
                                       {0, 1.0 / 6, -2.0 / 6, 1.0 / 6}};
    for (size_t term = 0; term < 16; term++) {
        for (size_t i = 0; i < 16; i++) {
            const double weight = patch->shape.flags & RULES_LOOP
                                      ? term == i
                                      : terms[term % 4][i % 4] * terms[term / 4][i / 4];
            if (weight != 0)
                add_row(rows + term * patch->row_length, weight,
                        row_of(patch, form->points[is_turned ? i % 4 * 4 + i / 4 : i]),
                        patch->row_length);
        }
    }
    return (tree_leaf){form->sharpnesses[is_turned ? 0 : 3], form->sharpnesses[is_turned ? 3 : 0]};
}

static bool add_leaf(growing_tree *tree, const stencil_patch *patch, const spline_form *form,
                     bool is_turned, int32_t *reference) {
    const size_t length = patch->row_length, index = tree->leaves.count;
    double *rows = ct_allocate(tree->allocator, 16 * length, sizeof *rows);
    *reference = ~(int32_t)tree->leaves.count;
    const bool ok =
        rows && (index % 2 || ARRAY_EXTEND(tree->allocator, tree->weights, 8 * length)) &&
        ARRAY_PUSH(tree->allocator, tree->leaves, ct_write_leaf_rows(patch, form, is_turned, rows));
    for (size_t i = 0; ok && i < 16 * length; i++)
        tree->weights
            .items[tree->weights.count - 8 * (length - i / 16) + index % 2 * 4 + i % 16 / 4]
            .at[i % 4] = (float)rows[i % 16 * length + i / 16];
    ct_release(tree->allocator, rows);
    return ok;
}

/* Leaves come before deeper nodes, so that a chain's leaves run from coarse to fine. */
static bool add_node(growing_tree *tree, const stencil_patch *patch, bool is_turned, uint32_t depth,
                     int32_t *reference) {
    stencil_patch children[4] = {0};
    bool is_leaf[4] = {false};
    tree_node node = {{0}};
    bool ok = true;
    for (uint32_t i = 0; ok && i < 4; i++) {
        spline_form form;
        ok = ct_subdivide(tree->allocator, patch, is_turned ? (4 - i) % 4 : i, &children[i]);
        is_leaf[i] = ok && ct_find_leaf_form(&children[i], &form);
        if (is_leaf[i])
            ok = add_leaf(tree, &children[i], &form, is_turned != turns_child(patch, i),
                          &node.children[i]);
        else if (i > 0)
            tree->is_chain = false;
    }
    for (uint32_t i = 0; ok && i < 4; i++) {
        if (!is_leaf[i] && depth < TREE_DEPTH)
            ok = add_node(tree, &children[i], is_turned != turns_child(patch, i), depth + 1,
                          &node.children[i]);
        else if (!is_leaf[i]) /* only the corner itself lies here, and it has its own weights */
            node.children[i] = node.children[2];
    }
    for (uint32_t i = 0; i < 4; i++)
        ct_release_stencil_patch(tree->allocator, &children[i]);
    *reference = (int32_t)tree->nodes.count;
    return ok && ARRAY_PUSH(tree->allocator, tree->nodes, node);
}

bool ct_grow_quadtree(const clustess_allocator *allocator, const stencil_patch *root,
                      bool is_turned, shared_block *block) {
    growing_tree tree = {.allocator = allocator, .is_chain = true};
    quadrant_record *record = &block->tree;
    spline_form form;
    bool ok = ct_find_leaf_form(root, &form)
                  ? add_leaf(&tree, root, &form, is_turned, &record->root)
                  : add_node(&tree, root, is_turned, 1, &record->root);
    record->leaf_count = (uint32_t)tree.leaves.count;
    record->source_blocks = (uint16_t)(root->row_length / 4);
    record->is_chain = tree.is_chain;
    const int32_t first_node = (int32_t)start_of_nodes(record);
    record->root += record->root < 0 ? 0 : first_node;
    for (size_t i = 0; i < 4 * tree.nodes.count; i++) {
        int32_t *child = &tree.nodes.items[i / 4].children[i % 4];
        *child += *child < 0 ? 0 : first_node;
    }
    ok = ok && ARRAY_EXTEND(allocator, block->quads, start_of_nodes(record) + tree.nodes.count);
    if (ok) {
        float_quad *quads = block->quads.items;
        record->tree = memcpy(quads, tree.weights.items, ARRAY_BYTES(tree.weights));
        memcpy(quads + start_of_leaves(record), tree.leaves.items, ARRAY_BYTES(tree.leaves));
        if (tree.nodes.count)
            memcpy(quads + start_of_nodes(record), tree.nodes.items, ARRAY_BYTES(tree.nodes));
    }
    ct_release(allocator, tree.nodes.items);
    ct_release(allocator, tree.leaves.items);
    ct_release(allocator, tree.weights.items);
    return ok;
}
