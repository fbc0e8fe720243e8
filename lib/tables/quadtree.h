/* Splits one quadrant of an irregular patch into polynomial leaves. */
#ifndef CLUSTESS_QUADTREE_H
#define CLUSTESS_QUADTREE_H

#include "shared/tables.h"
#include "subdivide.h"

typedef struct forest {
    const clustess_allocator *allocator;
    ARRAY(tree_node) nodes;
    ARRAY(tree_leaf) leaves;
    ARRAY(float_quad) weights;
} forest;

/* These fail only when memory runs out. */

/* Adds a quadtree over `root`'s sources. It fills the fields of `tree` that describe it. */
bool ct_grow_quadtree(forest *trees, const stencil_patch *root, quadrant *tree);

/* Appends weights in the layout [source][block], from rows that come in blocks of four. */
bool ct_append_weights(forest *trees, const double *const *rows, size_t row_count,
                       size_t row_length);

#endif
