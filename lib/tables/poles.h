/* How unevenly a patch's steps are spread at its corners. */
#ifndef CLUSTESS_POLES_H
#define CLUSTESS_POLES_H

#include "osd_adapter.h"

/* The traits that growth_at_corner reads, for the patch that starts at a face's corner. */
uint32_t ct_find_poles(const cage_topology *topology, uint32_t corner);

#endif
