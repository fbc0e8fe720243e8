/* A regular Loop triangle, as a quartic Bézier triangle. */
#ifndef CLUSTESS_LOOP_LEAF_H
#define CLUSTESS_LOOP_LEAF_H

#include "subdivide.h"

bool ct_is_regular_fan(const neighbourhood *shape, const fan *around);
bool ct_is_regular_triangle(const neighbourhood *shape);

/* Writes the Bézier points of a regular triangle into the sixteen zeroed rows after its own. */
void ct_add_bezier_rows(stencil_patch *patch);

#endif
