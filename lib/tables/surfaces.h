/* Finds the surface of each patch: its control points and its creases or plan, or its rings. */
#ifndef CLUSTESS_SURFACES_H
#define CLUSTESS_SURFACES_H

#include "build_tables.h"
#include "patch_order.h"
#include "seams.h"

typedef struct surface_entry {
    uint32_t position;  /* in its own array of host_tables.surfaces */
    uint8_t kind, type; /* a patch_kind and a clustess_patch_type */
} surface_entry;

/* Adds each patch's surface to `tables` and its fans to `fans`, and fills its entry. `uvs` is NULL
 * for the positions. */
clustess_status ct_find_surfaces(const build_threads *workers, const cage_topology *topology,
                                 const uv_channel *uvs, const patch_list *origins,
                                 host_tables *tables, surface_entry *entries, fan_list *fans,
                                 clustess_error *error);

#endif
