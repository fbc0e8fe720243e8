#include "workloads.h"

clustess_camera camera_above(bounds box) {
    const float diagonal = point_length(size_of_bounds(box));
    const point centre = centre_of_bounds(box);
    clustess_camera camera = clustess_camera_defaults();
    store_point(camera.eye,
                (point){centre.x, box.high.y + 0.15f * diagonal, box.low.z - 0.1f * diagonal});
    store_point(camera.target, centre);
    return camera;
}

clustess_camera walker(void) {
    clustess_camera camera = clustess_camera_defaults();
    store_point(camera.eye, (point){0.7f, -6, 1.7f});
    store_point(camera.target, (point){0, 0, 1});
    store_point(camera.up, (point){0, 0, 1});
    return camera;
}

clustess_status tune_adaptive_dicing(clustess_scene *scene, const clustess_camera *camera,
                                     clustess_view *view, clustess_dicing *dicing,
                                     clustess_error *error) {
    dicing->mode = CLUSTESS_RATE_SCREEN;
    dicing->views = view;
    dicing->view_count = 1;

    clustess_status status = clustess_view_look_at(view, camera, error);
    for (int round = 0; status == CLUSTESS_OK && round < 6; round++) {
        clustess_amounts demand = {0};
        status = clustess_scene_set_dicing(scene, dicing, NULL, error);
        if (status == CLUSTESS_OK)
            status = clustess_scene_measure(scene, &demand, NULL, error);
        dicing->segment_length *= sqrtf((float)demand.triangles / (float)WORKLOAD_TRIANGLES);
    }
    return status;
}
