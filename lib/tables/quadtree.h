/* Splits one quadrant of an irregular patch into polynomial leaves. */
#ifndef CLUSTESS_QUADTREE_H
#define CLUSTESS_QUADTREE_H

#include "plan_store.h"
#include "subdivide.h"

/* Subdivision turns a quad's children, but leaves keep the patch's axes. A child is "turned" if its
 * u runs along the patch's v. */
static inline bool turns_child(const stencil_patch *parent, uint32_t child) {
    return child % 2 && !(parent->shape.flags & RULES_LOOP);
}

/* Adds the sixteen rows of a leaf to `rows`. */
tree_leaf ct_write_leaf_rows(const stencil_patch *patch, const spline_form *form, bool is_turned,
                             double *rows);

/* Sets a block's `quads` and `tree` to a quadtree over `root`'s sources. False when memory runs
 * out. */
bool ct_grow_quadtree(const clustess_allocator *allocator, const stencil_patch *root,
                      bool is_turned, shared_block *block);

#endif
