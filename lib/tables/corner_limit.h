/* The limit point at a patch's corner, and two tangents whose cross product is its normal. */
#ifndef CLUSTESS_CORNER_LIMIT_H
#define CLUSTESS_CORNER_LIMIT_H

#include "subdivide.h"

/* These two take fan 0 of a shape that has been subdivided, and has no finite sharpness left. */
void ct_find_limit_mask(const neighbourhood *shape, vertex_mask *limit);

/* In the limit and in each tangent, for points that are relative to the fan's centre. */
typedef struct corner_weights {
    double ends[3], faces[3];
} corner_weights;

/* Of a spoke's end, and of the far corner of the face that follows it. */
corner_weights ct_weigh_spoke(const neighbourhood *shape, const vertex_mask *limit, uint32_t index);

/* Adds the weights of corner 0's limit and tangents to three rows that are `stride` doubles apart.
 * `level` is the number of subdivisions since the cage. False when memory runs out. */
bool ct_add_corner_limit(const clustess_allocator *allocator, const stencil_patch *patch,
                         uint32_t level, double *rows, size_t stride);

#endif
