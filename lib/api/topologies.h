/* The enumeration of cluster topologies: by tile width, then height, then the number of tiles. */
#ifndef CLUSTESS_TOPOLOGIES_H
#define CLUSTESS_TOPOLOGIES_H

#include "kernel/layout/tiling.h"

/* `extra_bytes` is the caller's cost for each topology, or NULL. */
void ct_fill_topology_table(topology_table *table, const uint32_t *extra_bytes, size_t vertex_bytes,
                            size_t triangle_bytes, size_t cluster_bytes);

#endif
