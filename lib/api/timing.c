#include "scene.h"

const char *clustess_stage_name(uint32_t stage) {
    return name_of_stage(stage);
}

clustess_status clustess_scene_set_timing(clustess_scene *scene, int is_on, clustess_error *error) {
    REQUIRE(scene, error);
    const clock_calls *calls = scene->context->device.clock;
    if (is_on && calls)
        TRY(calls->start(&scene->context->device, &scene->clock, error));
    scene->is_timing = is_on;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_get_timings(clustess_scene *scene, clustess_timings *timings,
                                           clustess_error *error) {
    REQUIRE(scene, error);
    if (!scene->has_timed_frame)
        return INVALID(error, "no frame of the scene has run with timing on");
    const clock_calls *calls = scene->context->device.clock;
    if (calls)
        TRY(calls->read(&scene->context->device, &scene->clock, error));
    const double *marks = scene->clock.marks_ms;
    clustess_timings known = {sizeof known, marks[STAGE_COUNT] - marks[0], {0}};
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        known.stage_ms[stage] = marks[stage + 1] - marks[stage];
    return ct_write_struct(timings, &known, "timings", error);
}
