/* The scene that a request describes, and its last frame. */
#ifndef CLUSTESS_TOOLS_REQUESTED_SCENE_H
#define CLUSTESS_TOOLS_REQUESTED_SCENE_H

#include "io/host_cage.h"
#include "io/map_reader.h"
#include "io/triangle_mesh.h"
#include "request.h"

typedef struct requested_scene {
    clustess_context *context;
    clustess_mesh *mesh;
    clustess_scene *scene;
    clustess_depth_pyramid *pyramid;
    void *points, *normals;
    clustess_output output;
    LIST(clustess_instance) instances;
    bounds box; /* of all instances */
    clustess_camera camera;
    clustess_view view;
    host_frame frame;
    triangle_mesh exported;
    double frame_ms;
    double rewritten_triangles; /* the mean of kept frames */
} requested_scene;

/* `made` starts zeroed, and must be released after a failure too. */
bool run_requested_scene(const request *wanted, const host_cage *cage, const image_list *images,
                         requested_scene *made, clustess_error *error);
void release_requested_scene(requested_scene *made);

/* Fits the up direction and the depth range to the eye and target, for a scene in `box`. */
void settle_camera(clustess_camera *camera, bounds box);

#endif
