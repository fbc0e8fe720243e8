#include "quadtree.h"

bool ct_append_weights(forest *trees, const double *const *rows, size_t row_count,
                       size_t row_length) {
    const size_t first = trees->weights.count, blocks = row_count / 4;
    if (first + blocks * row_length > UINT32_MAX ||
        !ARRAY_EXTEND(trees->allocator, trees->weights, blocks * row_length))
        return false;
    for (size_t row = 0; row < row_count; row++)
        for (size_t source = 0; rows[row] && source < row_length; source++)
            trees->weights.items[first + source * blocks + row / 4].at[row % 4] =
                (float)rows[row][source];
    return true;
}

static bool add_leaf(forest *trees, const stencil_patch *piece, const spline_form *form,
                     int32_t *reference) {
    const double *rows[16];
    for (int i = 0; i < 16; i++)
        rows[i] = row_of(piece, form->points[i]);
    *reference = ~(int32_t)trees->leaves.count;
    const tree_leaf leaf = {form->sharpnesses[3], form->sharpnesses[0]};
    return ARRAY_PUSH(trees->allocator, trees->leaves, leaf) &&
           ct_append_weights(trees, rows, 16, piece->row_length);
}

/* Leaves come before deeper nodes, so that a chain's leaves run from coarse to fine. */
static bool add_node(forest *trees, const stencil_patch *piece, uint32_t depth, quadrant *tree,
                     int32_t *reference) {
    stencil_patch children[4] = {0};
    bool is_leaf[4] = {false};
    tree_node node = {{0}};
    bool ok = true;
    for (uint32_t i = 0; ok && i < 4; i++) {
        spline_form form;
        ok = ct_subdivide(trees->allocator, piece, i, &children[i]);
        is_leaf[i] = ok && ct_find_leaf_form(&children[i], &form);
        if (is_leaf[i])
            ok = add_leaf(trees, &children[i], &form, &node.children[i]);
        else if (i > 0)
            tree->is_chain = false;
    }
    for (uint32_t i = 0; ok && i < 4; i++) {
        if (!is_leaf[i] && depth < TREE_DEPTH)
            ok = add_node(trees, &children[i], depth + 1, tree, &node.children[i]);
        else if (!is_leaf[i]) /* only the corner itself lies here, and it has its own weights */
            node.children[i] = node.children[2];
    }
    for (uint32_t i = 0; i < 4; i++)
        ct_release_stencil_patch(trees->allocator, &children[i]);
    *reference = (int32_t)trees->nodes.count;
    return ok && ARRAY_PUSH(trees->allocator, trees->nodes, node);
}

bool ct_grow_quadtree(forest *trees, const stencil_patch *root, quadrant *tree) {
    *tree = (quadrant){.first_leaf = (uint32_t)trees->leaves.count,
                       .weights = (uint32_t)trees->weights.count,
                       .source_blocks = (uint16_t)(root->row_length / 4),
                       .is_chain = true};
    spline_form form;
    const bool ok = ct_find_leaf_form(root, &form) ? add_leaf(trees, root, &form, &tree->root)
                                                   : add_node(trees, root, 1, tree, &tree->root);
    tree->leaf_count = (uint32_t)(trees->leaves.count - tree->first_leaf);
    return ok;
}
