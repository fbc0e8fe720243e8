/* Traces rays through a frame with Embree, straight from the library's vertices and indices. */
#ifndef CLUSTESS_TOOLS_TRACER_H
#define CLUSTESS_TOOLS_TRACER_H

#include "io/complaint.h"
#include "io/host_frame.h"

typedef struct tracer tracer;

typedef struct ray {
    point origin, direction;
} ray;

typedef struct ray_hit {
    float distance; /* in multiples of the direction */
    float u, v;     /* barycentric */
    point normal;   /* of the triangle, in object space, of any length */
    uint32_t instance, tile;
    uint32_t triangle; /* in the index buffer */
} ray_hit;

/* The frame has indices. It and the instances must outlive the tracer. NULL on failure. */
tracer *create_tracer(const host_frame *frame, const clustess_instance *instances, size_t count,
                      clustess_error *error);
void destroy_tracer(tracer *scene);
bool trace(const tracer *scene, ray path, ray_hit *hit);

/* `x` and `y` are in pixels from the image's top left corner. */
ray camera_ray(const clustess_camera *camera, const clustess_view *view, float x, float y);
/* The depth buffer that a renderer would have for a view made from `camera`. Free it. */
float *trace_depth(const tracer *scene, const clustess_camera *camera, const clustess_view *view);

#endif
