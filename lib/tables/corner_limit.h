/* The limit point at a patch's corner, and two tangents whose cross product is its normal. */
#ifndef CLUSTESS_CORNER_LIMIT_H
#define CLUSTESS_CORNER_LIMIT_H

#include "subdivide.h"

/* Adds the weights of corner 0's limit and tangents to three rows that are `stride` doubles apart.
 * `level` is the number of subdivisions since the cage. False when memory runs out. */
bool ct_add_corner_limit(const clustess_allocator *allocator, const stencil_patch *patch,
                         uint32_t level, double *rows, size_t stride);

#endif
