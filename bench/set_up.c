#include "set_up.h"

#include "memory_meter.h"
#include "subjects.h"

host_cage make_spot(uint32_t number, const char *folder) {
    (void)number;
    return make_named_cage(CAGE_SPOT, folder);
}

host_cage make_own_spot(uint32_t number, const char *folder) {
    host_cage cage = make_spot(number, folder);
    paint_creases(&cage, 0.01f, 3, (number + 1) * 2654435761u);
    return cage;
}

host_cage make_same_crate(uint32_t number, const char *folder) {
    (void)number, (void)folder;
    return make_crate(0);
}

host_cage make_own_crate(uint32_t number, const char *folder) {
    (void)folder;
    return make_crate(number + 1);
}

/* From the first mesh to a committed scene with an instance of each. No frame runs, so nothing
 * reads their points. */
static void set_up(const subject *what, const clustess_context_options *options,
                   const memory_meter *meter, set_up_result *found) {
    clustess_context *context = NULL;
    clustess_scene *scene = NULL;
    void *points = NULL;
    require_ok(clustess_context_create(options, &context, &failure));
    require_ok(clustess_scene_create(context, &scene, &failure));
    require_ok(clustess_buffer_create(context, sizeof(point), &points, &failure));
    const double start = now_ms();
    found->faces = found->patches = 0;
    for (size_t i = 0; i < what->cages.count; i++) {
        const clustess_cage cage = describe_cage(&what->cages.items[i]);
        clustess_tessellation tessellation = clustess_tessellation_defaults();
        clustess_instance instance = clustess_instance_defaults();
        clustess_mesh_info info = clustess_mesh_info_defaults();
        tessellation.points = points;
        require_ok(clustess_mesh_create(context, &cage, &tessellation.mesh, &failure));
        require_ok(clustess_mesh_get_info(tessellation.mesh, &info, &failure));
        require_ok(clustess_scene_add_tessellation(scene, &tessellation, &instance.tessellation,
                                                   &failure));
        require_ok(clustess_scene_add_instance(scene, &instance, NULL, &failure));
        clustess_mesh_destroy(tessellation.mesh);
        found->faces += cage.face_count;
        found->patches += info.patch_count;
    }
    found->mesh_peak_bytes = meter->peak;
    require_ok(clustess_scene_commit(scene, NULL, &failure));
    found->peak_bytes = meter->peak;
    found->milliseconds = now_ms() - start;
    (void)snprintf(found->device, sizeof found->device, "%s",
                   clustess_context_device_name(context));
    clustess_scene_destroy(scene);
    clustess_buffer_destroy(context, points);
    clustess_context_destroy(context);
}

void measure_set_up(const set_up_workload *chosen, const char *folder, set_up_result *found) {
    subject what = {0};
    for (int32_t i = 0; i < (chosen->make_one ? 1 : chosen->size); i++)
        APPEND(what.cages, chosen->make_one ? chosen->make_one(chosen->size)
                                            : chosen->make_each((uint32_t)i, folder));
    found->meshes = what.cages.count;
    /* The first run finds the memory on the CPU. The second is timed, and leaves the meter alone.
     */
    memory_meter meter = {0};
    set_up_result metered = {0};
    const clustess_context_options options[] = {metered_options(&meter),
                                                clustess_context_defaults()};
    set_up(&what, &options[0], &meter, &metered);
    set_up(&what, &options[1], &meter, found);
    found->mesh_peak_bytes = metered.mesh_peak_bytes;
    release_subject(&what);
}
