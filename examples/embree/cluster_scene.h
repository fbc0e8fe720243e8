/* An Embree scene with a geometry for each cluster, which follows the lists of kept frames. A hit's
 * geomID is its cluster, and its primID the triangle in that. */
#ifndef EMBREE_EXAMPLE_CLUSTER_SCENE_H
#define EMBREE_EXAMPLE_CLUSTER_SCENE_H

#include "cli/embree.h"

#include <clustess/clustess.h>

typedef struct cluster_scene {
    RTCDevice device;
    RTCScene scene;
    RTCBuffer *indices; /* by topology, made when it is first met */
} cluster_scene;

cluster_scene create_cluster_scene(void);
void destroy_cluster_scene(cluster_scene *self);

/* `output` is host memory, which Embree reads in place, and 4 bytes past a cluster's vertices. The
 * first call follows any frame, and the second only the frame after the scene's last. */
void rebuild_cluster_scene(cluster_scene *self, const clustess_output *output);
void update_cluster_scene(cluster_scene *self, const clustess_output *output);

#endif
