/* Finds each patch's edges, and the patch that owns each of its sides and corners. */
#ifndef CLUSTESS_BORDERS_H
#define CLUSTESS_BORDERS_H

#include "patch_order.h"
#include "shared/tables.h"

/* Fills every patch's `edges` and links. `edge_count` includes the spokes between sub-quads. False
 * when memory runs out. */
bool ct_link_borders(const clustess_allocator *allocator, const cage_topology *topology,
                     const patch_list *origins, patch *patches, patch_links *links,
                     uint32_t *edge_count);

#endif
