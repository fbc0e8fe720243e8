/* Finds each patch's edges, and the patch that owns each of its sides and corners. */
#ifndef CLUSTESS_BORDERS_H
#define CLUSTESS_BORDERS_H

#include "kernel/core/tables.h"
#include "patch_order.h"

/* Fills every patch's `edges`, links and twins. `edge_count` includes the spokes between sub-quads.
 * False when memory runs out. */
bool ct_link_borders(const clustess_allocator *allocator, const cage_topology *topology,
                     const patch_list *origins, patch_record *patches, patch_links *links,
                     index_quad *twins, uint32_t *edge_count);

/* Whether the surface has more than one normal anywhere on a border. */
bool ct_splits_normals(const cage_topology *topology);

/* Links only the patches that have the same normal at a border. */
bool ct_link_normals(const clustess_allocator *allocator, const cage_topology *topology,
                     const patch_list *origins, patch_record *patches, patch_links *links);

/* Sets LINK_SAME_BITS where plain patches have the same points around a border. False if that
 * leaves nothing to stitch. */
bool ct_mark_equal_borders(const build_threads *workers, const patch_record *patches,
                           uint32_t count, const uint32_t *plain_surfaces, patch_links *links);

#endif
