/* Where the triangles of a polygon mesh find their normals. */
#ifndef CLUSTESS_POLYGON_NORMALS_H
#define CLUSTESS_POLYGON_NORMALS_H

#include "build_tables.h"
#include "patch_order.h"

/* `normals` has the index of each corner's normal. It sharpens the edges across which they differ.
 * With NULL each point has its own, and the tables get what frames need to smooth those. False when
 * memory runs out. */
bool ct_list_polygon_normals(const clustess_allocator *allocator, cage_topology *topology,
                             const patch_list *origins, const uint32_t *normals,
                             host_tables *tables);

#endif
