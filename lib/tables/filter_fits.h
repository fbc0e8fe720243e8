/* How large each patch is in a UV set, and how far from its island's border. See filter_fit. */
#ifndef CLUSTESS_FILTER_FITS_H
#define CLUSTESS_FILTER_FITS_H

#include "kernel/core/tables.h"
#include "patch_order.h"
#include "seams.h"

/* Writes one for each patch. With no `channel`, they are for each patch's own (u, v). False when
 * memory runs out. */
bool ct_fit_filters(const clustess_allocator *allocator, const cage_topology *topology,
                    const uv_channel *channel, const vec3 *uvs, const patch_list *origins,
                    filter_fit *fits);

#endif
