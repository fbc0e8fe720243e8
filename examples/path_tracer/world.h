/* The example's scene: displaced copies of one cage on a rocky ground. Some twist. */
#ifndef PATH_TRACER_WORLD_H
#define PATH_TRACER_WORLD_H

#include "gpu.h"
#include "io/host_cage.h"

typedef struct world {
    clustess_context *context;
    clustess_scene *scene;
    const host_cage *cage;
    bounds box;
    LIST(clustess_instance) instances;
    LIST(uint32_t) moving; /* tessellations */
    void *ground_points, *still_points, *points, *previous_points;
} world;

/* `side` × `side` copies, each with its own tessellation. */
world create_world(clustess_context *context, const host_cage *cage, uint32_t side,
                   uint32_t moving_percent);
void destroy_world(const world *self);
/* Poses the cage, and returns the camera, which stands still if all else does. */
clustess_camera animate_world(const world *self, uint32_t frame);

#endif
