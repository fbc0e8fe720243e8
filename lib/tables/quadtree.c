#include "quadtree.h"

bool ct_extend_weights(forest *trees, size_t count) {
    return trees->weights.count + count <= UINT32_MAX &&
           ARRAY_EXTEND(trees->allocator, trees->weights, round_up(count, 8));
}

bool ct_append_weights(forest *trees, const double *const *rows, size_t row_count,
                       size_t row_length) {
    const size_t first = trees->weights.count, blocks = row_count / 4;
    if (!ct_extend_weights(trees, blocks * row_length))
        return false;
    for (size_t row = 0; row < row_count; row++)
        for (size_t source = 0; rows[row] && source < row_length; source++)
            trees->weights.items[first + source * blocks + row / 4].at[row % 4] =
                (float)rows[row][source];
    return true;
}

bool ct_append_rows(forest *trees, const double *first, size_t row_count, size_t row_length,
                    uint32_t *position) {
    const double *rows[16];
    for (size_t i = 0; i < row_count; i++)
        rows[i] = first + i * row_length;
    *position = (uint32_t)trees->weights.count;
    return ct_append_weights(trees, rows, row_count, row_length);
}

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

static bool add_leaf(forest *trees, const stencil_patch *patch, const spline_form *form,
                     bool is_turned, const quadrant_record *tree, int32_t *reference) {
    const size_t length = patch->row_length, index = trees->leaves.count - tree->first_leaf;
    double *rows = ct_allocate(trees->allocator, 16 * length, sizeof *rows);
    *reference = ~(int32_t)trees->leaves.count;
    const bool ok = rows && (index % 2 || ct_extend_weights(trees, 8 * length)) &&
                    ARRAY_PUSH(trees->allocator, trees->leaves,
                               ct_write_leaf_rows(patch, form, is_turned, rows));
    for (size_t i = 0; ok && i < 16 * length; i++)
        trees->weights
            .items[trees->weights.count - 8 * (length - i / 16) + index % 2 * 4 + i % 16 / 4]
            .at[i % 4] = (float)rows[i % 16 * length + i / 16];
    ct_release(trees->allocator, rows);
    return ok;
}

/* Leaves come before deeper nodes, so that a chain's leaves run from coarse to fine. */
static bool add_node(forest *trees, const stencil_patch *patch, bool is_turned, uint32_t depth,
                     quadrant_record *tree, int32_t *reference) {
    stencil_patch children[4] = {0};
    bool is_leaf[4] = {false};
    tree_node node = {{0}};
    bool ok = true;
    for (uint32_t i = 0; ok && i < 4; i++) {
        spline_form form;
        ok = ct_subdivide(trees->allocator, patch, is_turned ? (4 - i) % 4 : i, &children[i]);
        is_leaf[i] = ok && ct_find_leaf_form(&children[i], &form);
        if (is_leaf[i])
            ok = add_leaf(trees, &children[i], &form, is_turned != turns_child(patch, i), tree,
                          &node.children[i]);
        else if (i > 0)
            tree->is_chain = false;
    }
    for (uint32_t i = 0; ok && i < 4; i++) {
        if (!is_leaf[i] && depth < TREE_DEPTH)
            ok = add_node(trees, &children[i], is_turned != turns_child(patch, i), depth + 1, tree,
                          &node.children[i]);
        else if (!is_leaf[i]) /* only the corner itself lies here, and it has its own weights */
            node.children[i] = node.children[2];
    }
    for (uint32_t i = 0; i < 4; i++)
        ct_release_stencil_patch(trees->allocator, &children[i]);
    *reference = (int32_t)trees->nodes.count;
    return ok && ARRAY_PUSH(trees->allocator, trees->nodes, node);
}

bool ct_grow_quadtree(forest *trees, const stencil_patch *root, bool is_turned,
                      quadrant_record *tree) {
    *tree = (quadrant_record){.first_leaf = (uint32_t)trees->leaves.count,
                              .weights = (uint32_t)trees->weights.count,
                              .source_blocks = (uint16_t)(root->row_length / 4),
                              .is_chain = true};
    spline_form form;
    const bool ok = ct_find_leaf_form(root, &form)
                        ? add_leaf(trees, root, &form, is_turned, tree, &tree->root)
                        : add_node(trees, root, is_turned, 1, tree, &tree->root);
    tree->leaf_count = (uint32_t)(trees->leaves.count - tree->first_leaf);
    return ok;
}
