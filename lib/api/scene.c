/* Creating and editing scenes. */
#include "scene.h"

enum {
    MAX_TIME_STEPS = 1 << 16,
    MAX_RESERVED_TESSELLATIONS = 1 << 24
};

clustess_status clustess_scene_create(clustess_context *context, clustess_scene **scene,
                                      clustess_error *error) {
    REQUIRE(scene, error);
    *scene = NULL;
    REQUIRE(context, error);
    clustess_scene *made = ct_allocate(host_allocator(context), 1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "a scene");
    made->context = context;
    made->committed.input.scene_number = ++context->scene_count;
    const clustess_budget budget = clustess_budget_defaults();
    const clustess_dicing dicing = clustess_dicing_defaults();
    const frame_state no_history = {0};
    void *fixtures = NULL;
    clustess_status status =
        clustess_buffer_create(context, sizeof *made->fixtures, &fixtures, error);
    made->fixtures = fixtures;
    if (status == CLUSTESS_OK)
        status = clustess_scene_set_budget(made, &budget, error);
    if (status == CLUSTESS_OK)
        status = clustess_scene_set_dicing(made, &dicing, NULL, error);
    /* This waits, so the default dicing is in place whichever stream comes next. */
    if (status == CLUSTESS_OK)
        status = clustess_buffer_upload(context, &made->fixtures->measuring_state, &no_history,
                                        sizeof no_history, NULL, error);
    if (status == CLUSTESS_OK)
        *scene = made;
    else
        clustess_scene_destroy(made);
    return status;
}

void clustess_scene_destroy(clustess_scene *scene) {
    if (!scene)
        return;
    if (scene->context->device.clock)
        scene->context->device.clock->release(&scene->context->device, &scene->clock);
    clustess_buffer_destroy(scene->context, scene->fixtures);
    ct_destroy_asset_buffer(scene->context, scene->scratch);
    ct_destroy_asset_buffer(scene->context, scene->history.memory);
    for (size_t id = 0; id < scene->tessellations.count; id++) {
        clustess_mesh_destroy(scene->tessellations.items[id].source.mesh);
        clustess_mesh_destroy(scene->tessellations.items[id].committed_mesh);
    }
    for (size_t i = 0; i < scene->displacements.count; i++)
        clustess_map_destroy(scene->displacements.items[i].map);
    for (size_t i = 0; i < scene->committed_maps.count; i++)
        clustess_map_destroy(scene->committed_maps.items[i]);
    const clustess_allocator *allocator = host_allocator(scene->context);
    ct_release(allocator, (void *)scene->committed_maps.items);
    ct_release(allocator, scene->tessellations.items);
    ct_release(allocator, scene->instances.items);
    ct_release(allocator, scene->displacements.items);
    ct_release(allocator, scene);
}

static clustess_status require_tessellation(const clustess_scene *scene, uint32_t id,
                                            clustess_error *error) {
    REQUIRE(scene, error);
    if (id >= scene->tessellations.count || !scene->tessellations.items[id].source.mesh)
        return INVALID(error, "the scene has no tessellation %u", id);
    return CLUSTESS_OK;
}

static clustess_status check_poses(const clustess_scene *scene, const clustess_tessellation *source,
                                   clustess_error *error) {
    const clustess_mesh *mesh = source->mesh;
    if (!mesh->is_polygon_mesh && source->normals)
        return INVALID(error, "tessellation.normals is only for CLUSTESS_SCHEME_NONE");
    if (!source->normals &&
        (mesh->has_normal_indices || source->previous_normals || source->step_normals))
        return INVALID(error, "tessellation.normals is NULL, but there are %s",
                       mesh->has_normal_indices ? "normal_indices" : "normals for other poses");
    if (source->step_count > MAX_TIME_STEPS || (source->step_count && !source->step_points))
        return INVALID(error,
                       "tessellation.step_count is %u: it needs step_points, and the limit is %d",
                       source->step_count, MAX_TIME_STEPS);
#define ARRAY_NAMED(name)                                                                          \
    { #name, source->name }
    const struct {
        const char *name;
        const float *values;
    } arrays[] = {ARRAY_NAMED(points),  ARRAY_NAMED(previous_points),  ARRAY_NAMED(step_points),
                  ARRAY_NAMED(normals), ARRAY_NAMED(previous_normals), ARRAY_NAMED(step_normals)};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        if ((uintptr_t)arrays[i].values % sizeof(float) != 0)
            return INVALID(error, "tessellation.%s is not 4-byte aligned", arrays[i].name);
        TRY(ct_require_backend_memory(scene->context, arrays[i].values, "tessellation.",
                                      arrays[i].name, NULL, error));
    }
    return CLUSTESS_OK;
}

static clustess_status read_tessellation(const clustess_scene *scene,
                                         const clustess_tessellation *given,
                                         clustess_tessellation *tessellation,
                                         clustess_error *error) {
    REQUIRE(scene, error);
    *tessellation = clustess_tessellation_defaults();
    TRY(ct_read_struct(tessellation, given, "tessellation", error));
    REQUIRE(tessellation->mesh, error);
    REQUIRE(tessellation->points, error);
    if (tessellation->mesh->context != scene->context)
        return INVALID(error, "tessellation.mesh belongs to another context");
    if (tessellation->point_stride < sizeof(vec3) ||
        tessellation->point_stride % sizeof(float) != 0)
        return INVALID(
            error, "tessellation.point_stride is %u, but must be 12 or more and a multiple of 4",
            tessellation->point_stride);
    if (!(tessellation->displacement_bound >= 0) || isinf(tessellation->displacement_bound))
        return INVALID(error,
                       "tessellation.displacement_bound is %g, but must be finite and 0 or more",
                       (double)tessellation->displacement_bound);
    return check_poses(scene, tessellation, error);
}

/* A source with no mesh frees the entry. */
static void replace_tessellation(clustess_scene *scene, uint32_t id, clustess_tessellation source) {
    tessellation_entry *entry = &scene->tessellations.items[id];
    if (source.mesh)
        source.mesh->references++;
    entry->knows_minimum = entry->knows_minimum && source.mesh == entry->source.mesh;
    if (source.mesh != entry->source.mesh)
        entry->versions.mesh = ++scene->last_version;
    if (source.points != entry->source.points ||
        source.point_stride != entry->source.point_stride ||
        source.previous_points != entry->source.previous_points ||
        source.normals != entry->source.normals ||
        source.previous_normals != entry->source.previous_normals)
        entry->versions.points = ++scene->last_version;
    clustess_mesh_destroy(entry->source.mesh);
    entry->source = source;
    scene->has_no_edits = false;
}

/* New ids go to the end of the free list, so that those of removed tessellations come first. */
static clustess_status grow_tessellations(clustess_scene *scene, size_t count,
                                          clustess_error *error) {
    const size_t old_count = scene->tessellations.count;
    if (count > old_count &&
        !ARRAY_EXTEND(host_allocator(scene->context), scene->tessellations, count - old_count))
        return NO_MEMORY(error, "a tessellation");
    uint32_t *link = &scene->first_free_tessellation;
    while (*link)
        link = &scene->tessellations.items[*link - 1].next_free;
    for (size_t id = old_count; id < count; id++) {
        *link = (uint32_t)id + 1;
        link = &scene->tessellations.items[id].next_free;
    }
    return CLUSTESS_OK;
}

clustess_status clustess_scene_reserve(clustess_scene *scene, uint32_t tessellations,
                                       uint32_t patches, clustess_error *error) {
    REQUIRE(scene, error);
    if (tessellations > MAX_RESERVED_TESSELLATIONS)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "%u tessellations are reserved; the limit is %d",
                    tessellations, MAX_RESERVED_TESSELLATIONS);
    TRY(grow_tessellations(scene, tessellations, error));
    scene->reserved_patches = patches;
    scene->has_no_edits = false;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_add_tessellation(clustess_scene *scene,
                                                const clustess_tessellation *added, uint32_t *id,
                                                clustess_error *error) {
    clustess_tessellation source;
    TRY(read_tessellation(scene, added, &source, error));
    if (!scene->first_free_tessellation)
        TRY(grow_tessellations(scene, scene->tessellations.count + 1, error));
    const uint32_t taken = scene->first_free_tessellation - 1;
    scene->first_free_tessellation = scene->tessellations.items[taken].next_free;
    replace_tessellation(scene, taken, source);
    if (id)
        *id = taken;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_set_tessellation(clustess_scene *scene, uint32_t id,
                                                const clustess_tessellation *changed,
                                                clustess_error *error) {
    clustess_tessellation source;
    TRY(require_tessellation(scene, id, error));
    TRY(read_tessellation(scene, changed, &source, error));
    replace_tessellation(scene, id, source);
    return CLUSTESS_OK;
}

clustess_status clustess_scene_remove_tessellation(clustess_scene *scene, uint32_t id,
                                                   clustess_error *error) {
    TRY(require_tessellation(scene, id, error));
    tessellation_entry *entry = &scene->tessellations.items[id];
    if (entry->instance_count)
        return INVALID(error, "tessellation %u still has %u instances", id, entry->instance_count);
    replace_tessellation(scene, id, clustess_tessellation_defaults());
    entry->next_free = scene->first_free_tessellation;
    scene->first_free_tessellation = id + 1;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_mark_moved(clustess_scene *scene, const uint32_t *tessellations,
                                          size_t count, void *stream, clustess_error *error) {
    REQUIRE(scene, error);
    if (count)
        REQUIRE(tessellations, error);
    for (size_t i = 0; i < count; i++)
        if (!ct_committed_mesh(scene, tessellations[i]))
            TRY(require_tessellation(scene, tessellations[i], error));
    submission to = submit_to(scene->context, stream, error);
    mark_pass pass = {.tessellations = scene->committed.scratch.history.tessellations};
    for (size_t i = 0; pass.tessellations && i < count; i++) {
        /* One that is not yet committed will be new. */
        if (tessellations[i] < scene->committed.input.scene.tessellation_count)
            pass.ids[pass.count++] = tessellations[i];
        if (pass.count == MARKS_PER_PASS || i + 1 == count) {
            to.device->passes->mark_moved(&to, &pass);
            pass.count = 0;
        }
    }
    return to.status;
}

static clustess_status require_instance(const clustess_scene *scene, uint32_t id,
                                        clustess_error *error) {
    REQUIRE(scene, error);
    if (id >= scene->instances.count || !scene->instances.items[id].is_live)
        return INVALID(error, "the scene has no instance %u", id);
    return CLUSTESS_OK;
}

static clustess_status read_instance(const clustess_scene *scene, const clustess_instance *given,
                                     instance_record *record, clustess_error *error) {
    clustess_instance instance = clustess_instance_defaults();
    TRY(ct_read_struct(&instance, given, "instance", error));
    TRY(require_tessellation(scene, instance.tessellation, error));
    if (!(instance.rate_scale >= 0) || isinf(instance.rate_scale))
        return INVALID(error, "instance.rate_scale is %g, but must be finite and 0 or more",
                       (double)instance.rate_scale);
    if ((uintptr_t)instance.live_object_to_world % sizeof(float) != 0)
        return INVALID(error, "instance.live_object_to_world is not 4-byte aligned");
    TRY(ct_require_backend_memory(scene->context, instance.live_object_to_world, "instance.",
                                  "live_object_to_world", NULL, error));
    *record = (instance_record){.live_object_to_world = instance.live_object_to_world,
                                .tessellation = instance.tessellation,
                                .rate_scale = instance.rate_scale};
    for (int i = 0; i < 12; i++) {
        if (!isfinite(instance.object_to_world[i]))
            return INVALID(error, "instance.object_to_world[%d] is not finite", i);
        record->object_to_world[i] = instance.object_to_world[i];
    }
    return CLUSTESS_OK;
}

/* No record frees the entry. */
static void replace_instance(clustess_scene *scene, uint32_t id, const instance_record *record) {
    instance_entry *entry = &scene->instances.items[id];
    if (entry->is_live)
        scene->tessellations.items[entry->record.tessellation].instance_count--;
    entry->is_live = record != NULL;
    if (record) {
        entry->record = *record;
        scene->tessellations.items[record->tessellation].instance_count++;
    }
    scene->has_no_edits = false;
}

clustess_status clustess_scene_add_instance(clustess_scene *scene, const clustess_instance *added,
                                            uint32_t *id, clustess_error *error) {
    instance_record record;
    TRY(read_instance(scene, added, &record, error));
    if (!scene->first_free_instance) {
        if (!ARRAY_EXTEND(host_allocator(scene->context), scene->instances, 1))
            return NO_MEMORY(error, "an instance");
        scene->first_free_instance = (uint32_t)scene->instances.count;
    }
    const uint32_t taken = scene->first_free_instance - 1;
    scene->first_free_instance = scene->instances.items[taken].next_free;
    replace_instance(scene, taken, &record);
    if (id)
        *id = taken;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_set_instance(clustess_scene *scene, uint32_t id,
                                            const clustess_instance *changed,
                                            clustess_error *error) {
    instance_record record;
    TRY(require_instance(scene, id, error));
    TRY(read_instance(scene, changed, &record, error));
    replace_instance(scene, id, &record);
    return CLUSTESS_OK;
}

clustess_status clustess_scene_remove_instance(clustess_scene *scene, uint32_t id,
                                               clustess_error *error) {
    TRY(require_instance(scene, id, error));
    replace_instance(scene, id, NULL);
    scene->instances.items[id].next_free = scene->first_free_instance;
    scene->first_free_instance = id + 1;
    return CLUSTESS_OK;
}
