/* Plain indices, for a BLAS that is built without clusters. */
#ifndef CLUSTESS_INDICES_H
#define CLUSTESS_INDICES_H

#include "kernel/core/arithmetic.h"

#include <clustess/clustess.h>

typedef struct index_triple {
    uint32_t x, y, z;
} index_triple;

typedef struct indices_pass {
    const clustess_cluster *clusters;
    const clustess_amounts *used;
    const clustess_changes *changes; /* these two are NULL unless the frame is kept */
    const uint32_t *tessellation_changes;
    uint32_t most_clusters; /* the host knows only this, and sizes the launch by it */

    index_triple *triangles;
} indices_pass;

SHARED uint32_t clusters_to_visit(const indices_pass *pass) {
    return !pass->changes                         ? (uint32_t)pass->used->clusters
           : pass->changes->changed_tessellations ? pass->changes->cluster_end
                                                  : 0;
}

SHARED uint32_t triangles_to_write(const indices_pass *pass, const clustess_cluster *cluster) {
    return !pass->changes || (pass->tessellation_changes[cluster->tessellation] &
                              (CLUSTESS_CHANGE_NEW | CLUSTESS_CHANGE_SLID))
               ? cluster->triangle_count
               : 0;
}

SHARED index_triple triangle_of_cluster(const clustess_cluster *cluster, uint32_t triangle) {
    uint32_t corners[3];
    clustess_triangle_corners(cluster->tile_width, cluster->tile_height, triangle, corners);
    const index_triple found = {cluster->first_vertex + corners[0],
                                cluster->first_vertex + corners[1],
                                cluster->first_vertex + corners[2]};
    return found;
}

#endif
