/* Lists a cage's patches in the order that packing relies on: by material, then along a k-d tree
 * whose cells are the aligned runs of every power-of-two length. */
#ifndef CLUSTESS_PATCH_ORDER_H
#define CLUSTESS_PATCH_ORDER_H

#include "build_threads.h"
#include "osd_adapter.h"

typedef struct patch_origin {
    uint32_t corner; /* the face corner at the patch's (0,0) */
    uint32_t material;
    float centre[3];
} patch_origin;

typedef ARRAY(patch_origin) patch_list;

/* False when memory runs out. */
bool ct_list_patches(const build_threads *workers, const clustess_cage *cage,
                     const cage_topology *topology, patch_list *patches);

#endif
