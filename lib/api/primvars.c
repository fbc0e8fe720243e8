/* Primvars as per-vertex output. */
#include "output.h"

static clustess_status check_primvar(const clustess_scene *scene, const clustess_primvar *primvar,
                                     size_t number, void *stream, clustess_error *error) {
    const clustess_mesh *mesh = ct_committed_mesh(scene, primvar->tessellation);
    if (!mesh)
        return INVALID(error, "primvars[%zu]: the last commit has no tessellation %u", number,
                       primvar->tessellation);
    if (primvar->floats < 1 || primvar->floats > 4)
        return INVALID(error, "primvars[%zu].floats is %u, but must be 1 to 4", number,
                       primvar->floats);
    if (primvar->stride % sizeof(float) ||
        (primvar->stride && primvar->stride < primvar->floats * sizeof(float)))
        return INVALID(error, "primvars[%zu].stride is %u: too short, or no multiple of 4", number,
                       primvar->stride);
    if (primvar->interpolation > CLUSTESS_PRIMVAR_FACE_VARYING)
        return INVALID(error, "primvars[%zu].interpolation is %u, which names none", number,
                       primvar->interpolation);
    const bool is_face_varying = primvar->interpolation == CLUSTESS_PRIMVAR_FACE_VARYING;
    if (is_face_varying && primvar->uv_set >= mesh->uv_set_count)
        return INVALID(error, "primvars[%zu] follows UV set %u, but its mesh has %u sets", number,
                       primvar->uv_set, mesh->uv_set_count);
    const uint32_t needed = is_face_varying ? mesh->uv_sets[primvar->uv_set].value_count
                            : primvar->interpolation == CLUSTESS_PRIMVAR_UNIFORM
                                ? mesh->face_count
                                : mesh->point_count;
    if (primvar->value_count < needed)
        return INVALID(error, "primvars[%zu] has %zu values, but its mesh needs %u", number,
                       primvar->value_count, needed);
    if (!primvar->values || (uintptr_t)primvar->values % sizeof(float))
        return INVALID(error, "primvars[%zu].values is NULL, or not 4-byte aligned", number);
    return ct_require_backend_memory(scene->context, primvar->values, "primvar.", "values", stream,
                                     error);
}

static clustess_status read_primvar(const clustess_scene *scene, const clustess_primvar *primvars,
                                    size_t number, void *stream, primvar_source *source,
                                    clustess_error *error) {
    clustess_primvar own = clustess_primvar_defaults();
    TRY(ct_read_struct(&own, ct_struct_at(primvars, number), "primvars", error));
    TRY(check_primvar(scene, &own, number, stream, error));
    const clustess_mesh *mesh = ct_committed_mesh(scene, own.tessellation);
    clustess_span tables;
    TRY(clustess_mesh_get_tables(mesh, CLUSTESS_TABLE_FORMAT, &tables, error));
    *source = (primvar_source){{CLUSTESS_ADDRESS(own.values), own.floats,
                                own.stride ? own.stride : own.floats * (uint32_t)sizeof(float),
                                own.interpolation, own.uv_set},
                               CLUSTESS_ADDRESS(tables.data),
                               own.tessellation,
                               mesh->tables.patch_count};
    return CLUSTESS_OK;
}

/* All are checked before any is written. */
clustess_status clustess_scene_write_primvars(clustess_scene *scene, const clustess_output *output,
                                              const clustess_primvar *primvars, size_t count,
                                              clustess_span written, void *stream,
                                              clustess_error *error) {
    frame_memory frame;
    TRY(ct_frame_with_output(scene, output, stream, &frame, error));
    primvars_pass pass = {.clusters = frame.output.clusters,
                          .tiles = frame.output.tiles,
                          .ranges = frame.output.ranges,
                          .cluster_ids = frame.output.cluster_ids,
                          .written = written.data};
    for (size_t i = 0; i < count; i++) {
        TRY(read_primvar(scene, primvars, i, stream, &pass.sources[i > 0], error));
        const uint32_t floats = pass.sources[0].values.floats;
        if (pass.sources[i > 0].values.floats != floats)
            return INVALID(error, "primvars[%zu].floats is not %u, as the first one's is", i,
                           floats);
        const size_t needed = frame.input.limits.vertices * floats * sizeof(float);
        if (written.bytes < needed || !written.data || (uintptr_t)written.data % sizeof(float))
            return INVALID(error,
                           "written needs %zu aligned bytes, as output.vertices has room for %llu",
                           needed, (unsigned long long)frame.input.limits.vertices);
    }
    TRY(ct_require_backend_memory(scene->context, written.data, "written.", "data", stream, error));
    submission to = submit_to(scene->context, stream, error);
    for (size_t i = 0; i < count; i++) {
        TRY(read_primvar(scene, primvars, i, stream, &pass.sources[pass.count++], error));
        if (pass.count == PRIMVARS_PER_PASS || i + 1 == count) {
            to.device->passes->write_primvars(&to, &pass);
            pass.count = 0;
        }
    }
    return to.status;
}
