/* Splits one quadrant of an irregular patch into polynomial leaves. */
#ifndef CLUSTESS_QUADTREE_H
#define CLUSTESS_QUADTREE_H

#include "kernel/core/tables.h"
#include "subdivide.h"

typedef struct forest {
    const clustess_allocator *allocator;
    ARRAY(tree_node) nodes;
    ARRAY(tree_leaf) leaves;
    ARRAY(float_quad) weights;
} forest;

/* Subdivision turns a quad's children, but leaves keep the patch's axes. A child is "turned" if its
 * u runs along the patch's v. */
static inline bool turns_child(const stencil_patch *parent, uint32_t child) {
    return child % 2 && !(parent->shape.flags & RULES_LOOP);
}

/* Adds the sixteen rows of a leaf to `rows`. */
tree_leaf ct_write_leaf_rows(const stencil_patch *patch, const spline_form *form, bool is_turned,
                             double *rows);

/* These fail only when memory runs out. */

/* Adds a quadtree over `root`'s sources. It fills the fields of `tree` that describe it. */
bool ct_grow_quadtree(forest *trees, const stencil_patch *root, bool is_turned,
                      quadrant_record *tree);

/* Appends zeros, in whole 128-byte lines. */
bool ct_extend_weights(forest *trees, size_t count);

/* Appends weights in the layout [source][block], from rows that come in blocks of four. */
bool ct_append_weights(forest *trees, const double *const *rows, size_t row_count,
                       size_t row_length);

/* As ct_append_weights, for at most sixteen rows that follow each other in memory. `position` is
 * set to where they start among the weights. */
bool ct_append_rows(forest *trees, const double *first, size_t row_count, size_t row_length,
                    uint32_t *position);

#endif
