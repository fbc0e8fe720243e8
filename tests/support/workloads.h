/* What the benchmark and the tests share of the standard workloads. */
#ifndef CLUSTESS_TESTS_WORKLOADS_H
#define CLUSTESS_TESTS_WORKLOADS_H

#include "io/host_cage.h"

enum {
    WORKLOAD_TRIANGLES = 90000000,
    ADAPTIVE_CARS = 112
};

/* From above the front of a box. */
clustess_camera camera_above(bounds box);

/* With an eye 1.7 above the ground of costly_cages.h. */
clustess_camera walker(void);

/* Aims `view`, and finds the pixel size at which the committed scene asks for WORKLOAD_TRIANGLES.
 * `dicing` keeps its visibility, and points to `view`. */
clustess_status tune_adaptive_dicing(clustess_scene *scene, const clustess_camera *camera,
                                     clustess_view *view, clustess_dicing *dicing,
                                     clustess_error *error);

#endif
