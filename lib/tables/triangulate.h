/* Cuts a polygon into triangles that cover it once, concave or not. */
#ifndef CLUSTESS_TRIANGULATE_H
#define CLUSTESS_TRIANGULATE_H

#include <stdint.h>

/* Writes three corners, from 0 to below `size`, for each of its size - 2 triangles. They wind as it
 * does. With no `points` it counts as convex. */
void ct_triangulate(const float *points, const int32_t *vertices, uint32_t size, uint32_t *corners);

#endif
