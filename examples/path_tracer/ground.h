/* A rocky ground of four quads, which nested dicing splits as the camera needs. */
#ifndef PATH_TRACER_GROUND_H
#define PATH_TRACER_GROUND_H

#include "gpu.h"

/* It lies in the plane y = 0, and its rocks are about `rock_size` across. Destroy the mesh and the
 * points. */
clustess_tessellation create_ground(clustess_context *context, clustess_scene *scene, float reach,
                                    float rock_size);

#endif
