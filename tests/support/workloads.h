/* What the benchmark and the tests share of the standard workloads. */
#ifndef CLUSTESS_TESTS_WORKLOADS_H
#define CLUSTESS_TESTS_WORKLOADS_H

#include "io/host_cage.h"

enum {
    WORKLOAD_TRIANGLES = 90000000,
    ADAPTIVE_CARS = 112
};

/* Aims `view` from above the front of the committed scene in `box`, and finds the pixel size at
 * which it asks for WORKLOAD_TRIANGLES. `dicing` keeps its visibility, and points to `view`. */
clustess_status tune_adaptive_dicing(clustess_scene *scene, bounds box, clustess_view *view,
                                     clustess_dicing *dicing, clustess_error *error);

#endif
