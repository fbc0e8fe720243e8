/* BLASes from plain indices: each is kept, refitted or built, as its tessellation has changed. */
#include "glue.h"

#include <math.h>

enum {
    MOST_REFITS = 128,         /* since the probes may miss a small part that moves */
    BATCHED_GEOMETRIES = 16384 /* beyond one for each tessellation */
};

clustess_status ctvk_attach_khr(clustess_vk *glue, clustess_error *error) {
    khr_path *path = &glue->khr;
    const VkAllocationCallbacks *allocator = glue->options.allocator;
    const size_t count = (size_t)glue->tessellation_count + 1,
                 all = count * (glue->geometry_count - 1),
                 room = count + glue->geometry_count +
                        (all < BATCHED_GEOMETRIES ? all : BATCHED_GEOMETRIES);
    path->geometry_room = (uint32_t)room;
    path->blases = allocate_on_host(allocator, count, sizeof *path->blases);
    path->pieces = allocate_on_host(allocator, count, sizeof *path->pieces);
    path->builds = allocate_on_host(allocator, count, sizeof *path->builds);
    path->range_pointers = allocate_on_host(allocator, count, sizeof(void *));
    path->geometries = allocate_on_host(allocator, room, sizeof *path->geometries);
    path->ranges = allocate_on_host(allocator, room, sizeof *path->ranges);
    path->triangle_counts = allocate_on_host(allocator, room, sizeof *path->triangle_counts);
    if (!path->blases || !path->pieces || !path->builds || !path->range_pointers ||
        !path->geometries || !path->ranges || !path->triangle_counts)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the BLAS builds");
    return CLUSTESS_OK;
}

void ctvk_detach_khr(clustess_vk *glue) {
    khr_path *path = &glue->khr;
    for (uint32_t i = 0; path->blases && i < glue->tessellation_count; i++)
        ctvk_release_blas(glue, &path->blases[i]);
    ctvk_destroy_buffer(glue, &path->structures);
    void *const arrays[] = {path->blases,         path->pieces,     path->builds,
                            path->range_pointers, path->geometries, path->ranges,
                            path->triangle_counts};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        release_on_host(glue->options.allocator, arrays[i]);
    khr_path detached = {0};
    memcpy(detached.lines, path->lines, sizeof detached.lines);
    *path = detached;
}

static const clustess_range *ranges_of(const clustess_vk *glue) {
    return glue->slots[glue->slot].readback.data;
}

/* Only for kept frames and materials. */
static const frame_details *details_of_frame(const clustess_vk *glue) {
    return (const frame_details *)(ranges_of(glue) + glue->tessellation_count + 1);
}

static const blas_details *details_of(const clustess_vk *glue, uint32_t tessellation) {
    return (const blas_details *)((const char *)(details_of_frame(glue) + 1) +
                                  tessellation * bytes_of_blas_details(glue));
}

/* Its geometries go from `first` on. */
static VkAccelerationStructureBuildGeometryInfoKHR
describe_blas(clustess_vk *glue, uint32_t tessellation, uint32_t first) {
    khr_path *path = &glue->khr;
    const clustess_range *range = &ranges_of(glue)[tessellation];
    const bool has_materials = glue->geometry_count > 1;
    const blas_details *details = has_materials ? details_of(glue, tessellation) : NULL;
    const uint32_t count = has_materials ? details->geometry_count : 1,
                   *starts =
                       has_materials ? (const uint32_t *)(details + 1) : &range->first_triangle,
                   vertex_end = glue->is_kept ? (uint32_t)glue->limits.vertices
                                              : range->first_vertex + range->vertex_count;
    const frame_output *output = output_of_slot(glue, glue->slot);
    for (uint32_t i = 0; i < count; i++) {
        path->geometries[first + i] = ctvk_describe_geometry(glue, i, vertex_end);
        VkAccelerationStructureGeometryTrianglesDataKHR *triangles =
            &path->geometries[first + i].geometry.triangles;
        triangles->vertexData.deviceAddress = address_of_span(output, output->spans.vertices);
        triangles->indexData.deviceAddress =
            address_of_span(output, output->spans.indices) + sizeof(uint32_t[3]) * starts[i];
        path->triangle_counts[first + i] =
            (i + 1 < count ? starts[i + 1] : range->first_triangle + range->triangle_count) -
            starts[i];
        path->ranges[first + i] = (VkAccelerationStructureBuildRangeInfoKHR){
            .primitiveCount = path->triangle_counts[first + i]};
    }
    return ctvk_describe_build(glue, glue->is_kept, path->geometries + first, count);
}

/* The mean change of the probes, each against its length. Turning counts, since a tree's boxes keep
 * to the axes. Moving does not. */
static float strain_between(const float *before, const float *now) {
    float sum = 0;
    for (uint32_t i = 0; i < 3 * PROBES; i += 3) {
        float change = 0, lengths = 0;
        for (uint32_t k = i; k < i + 3; k++) {
            change += (now[k] - before[k]) * (now[k] - before[k]);
            lengths += (now[k] * now[k] + before[k] * before[k]) / 2;
        }
        sum += change == 0 ? 0 : sqrtf(change / lengths);
    }
    return sum / PROBES;
}

/* A refit cannot change which triangles are active. Each tessellation has its own share of the
 * limits, so that meshes that move alike are not all built in one frame. */
static blas_work choose_work(const clustess_vk *glue, uint32_t tessellation) {
    const khr_blas *blas = &glue->khr.blases[tessellation];
    const blas_details *details = details_of(glue, tessellation);
    if (!(details->changes & (CLUSTESS_CHANGE_NEW | CLUSTESS_CHANGE_MOVED)))
        return WORK_NONE;
    const float share = 1 - (float)(tessellation * 0x9e3779b9u >> 16) / (1 << 17);
    return !(details->changes & CLUSTESS_CHANGE_NEW) && !blas->had_inactive &&
                   !details_of_frame(glue)->inactive_triangles &&
                   (float)blas->refits < share * (float)MOST_REFITS &&
                   strain_between(blas->probes, details->probes) <
                       share * glue->options.refit_strain
               ? WORK_REFIT
               : WORK_BUILD;
}

static void plan_work(clustess_vk *glue) {
    khr_path *path = &glue->khr;
    const bool continues = glue->is_kept && path->built_frame &&
                           details_of_frame(glue)->name == path->built_frame + (1ull << 32);
    for (uint32_t i = 0; i < glue->tessellation_count; i++) {
        khr_blas *blas = &path->blases[i];
        const bool is_empty = !ranges_of(glue)[i].triangle_count;
        blas->bytes = is_empty ? 0 : blas->bytes;
        blas->work = is_empty ? WORK_NONE : continues ? choose_work(glue, i) : WORK_BUILD;
        if (blas->work != WORK_BUILD)
            continue;
        const VkAccelerationStructureBuildGeometryInfoKHR build = describe_blas(glue, i, 0);
        ctvk_size_blas(glue, &build, path->triangle_counts, blas);
    }
}

static void note_work(clustess_vk *glue, uint32_t tessellation) {
    khr_blas *blas = &glue->khr.blases[tessellation];
    const bool is_refit = blas->work == WORK_REFIT;
    blas->refits = is_refit ? blas->refits + 1 : 0;
    *(is_refit ? &glue->work.refitted_triangles : &glue->work.built_triangles) +=
        ranges_of(glue)[tessellation].triangle_count;
    if (is_refit || !glue->is_kept)
        return;
    blas->had_inactive = details_of_frame(glue)->inactive_triangles;
    memcpy(blas->probes, details_of(glue, tessellation)->probes, sizeof blas->probes);
}

/* Returns the first tessellation that it had no room for. */
static uint32_t record_batch(clustess_vk *glue, VkCommandBuffer commands, uint32_t next,
                             blas_work work, VkDeviceAddress *scratch) {
    khr_path *path = &glue->khr;
    uint32_t count = 0;
    for (uint32_t geometries = 0; next < glue->tessellation_count &&
                                  geometries + glue->geometry_count <= path->geometry_room;
         next++) {
        const khr_blas *blas = &path->blases[next];
        if (blas->work != work)
            continue;
        VkAccelerationStructureBuildGeometryInfoKHR build = describe_blas(glue, next, geometries);
        build.dstAccelerationStructure = blas->handle;
        build.scratchData.deviceAddress = *scratch;
        if (work == WORK_REFIT) {
            build.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
            build.srcAccelerationStructure = blas->handle;
        }
        path->range_pointers[count] = &path->ranges[geometries];
        path->builds[count++] = build;
        geometries += build.geometryCount;
        *scratch += blas->scratch_bytes;
        note_work(glue, next);
    }
    if (count)
        glue->vk.CmdBuildAccelerationStructuresKHR(commands, count, path->builds,
                                                   path->range_pointers);
    return next;
}

/* The caller has waited for this frame's first submission, and so for all of the last frame. */
clustess_status ctvk_build_khr(clustess_vk *glue, VkCommandBuffer commands, clustess_error *error) {
    if (ranges_of(glue)[glue->tessellation_count].cluster_count)
        return REPORT(
            error, CLUSTESS_INVALID_ARGUMENT,
            "frame.must_wait is set: submit the acquire, and wait for it, before the build");
    plan_work(glue);
    glue->khr.built_frame = 0;
    PASS_ON(ctvk_place_blases(glue, error));
    glue->work = clustess_vk_work_defaults();
    VkDeviceAddress scratch = glue->scratch.address;
    ctvk_order_builds(glue, commands);
    for (blas_work work = WORK_REFIT; work <= WORK_BUILD; work++)
        for (uint32_t next = 0; next < glue->tessellation_count;)
            next = record_batch(glue, commands, next, work, &scratch);
    ctvk_order_builds(glue, commands);
    glue->khr.built_frame = glue->is_kept ? details_of_frame(glue)->name : 0;
    return CLUSTESS_OK;
}

clustess_status clustess_vk_get_work(const clustess_vk *glue, clustess_vk_work *work,
                                     clustess_error *error) {
    if (!glue)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "glue is NULL");
    if (uses_clusters(glue))
        return REPORT(error, CLUSTESS_UNSUPPORTED,
                      "only the device knows the cluster path's work: see clustess_changes");
    return copy_sized(work, &glue->work, "work", error);
}
