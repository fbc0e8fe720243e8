/* BLASes from plain indices, each sized for the triangles that it has in this frame. */
#include "glue.h"

#include <math.h>

enum {
    MOST_BLAS_TRIANGLES = (1 << 29) - 1, /* that every device takes */
    LARGE_BLAS_TRIANGLES = 1 << 16,      /* from here on, triangles make up its size */
    MOST_SIZE_SAMPLES = 640
};

static VkAccelerationStructureGeometryKHR describe_geometry(const clustess_vk *glue,
                                                            uint32_t vertex_count) {
    return (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles =
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
             .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
             .vertexStride = sizeof(float[3]),
             .maxVertex = vertex_count - 1,
             .indexType = VK_INDEX_TYPE_UINT32},
        .flags = glue->options.geometry_flags};
}

static VkAccelerationStructureBuildGeometryInfoKHR
describe_build(const clustess_vk *glue, const VkAccelerationStructureGeometryKHR *geometry) {
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = glue->options.build_flags,
        .geometryCount = 1,
        .pGeometries = geometry};
}

static VkAccelerationStructureBuildSizesInfoKHR
find_sizes(const clustess_vk *glue, const VkAccelerationStructureGeometryKHR *geometry,
           uint32_t triangles) {
    const VkAccelerationStructureBuildGeometryInfoKHR build = describe_build(glue, geometry);
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    glue->vk.GetAccelerationStructureBuildSizesKHR(glue->options.device,
                                                   VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                   &build, &triangles, &sizes);
    sizes.accelerationStructureSize = aligned(sizes.accelerationStructureSize, BUFFER_ALIGNMENT);
    sizes.buildScratchSize = aligned(sizes.buildScratchSize, BUFFER_ALIGNMENT);
    return sizes;
}

/* A BLAS of `triangles` or more, but fewer than the next sample's, takes at most these. */
typedef struct size_sample {
    double triangles, bytes[2];
} size_sample;

static size_line line_above(const size_sample *samples, uint32_t count, int which) {
    size_line line = {0, 0};
    for (const size_sample *at = samples; at < samples + count; at++)
        if (at->triangles >= (double)LARGE_BLAS_TRIANGLES || at + 1 == samples + count)
            line.per_triangle = fmax(line.per_triangle, at->bytes[which] / at->triangles);
    for (const size_sample *at = samples; at < samples + count; at++)
        line.per_structure =
            fmax(line.per_structure, at->bytes[which] - line.per_triangle * at->triangles);
    return line;
}

/* A driver's sizes rise with the triangles, so samples 3% apart bound all that lie between. */
void ctvk_measure_khr(clustess_vk *glue) {
    size_sample samples[MOST_SIZE_SAMPLES];
    uint32_t count = 0;
    for (uint32_t first = 1, last = 1; last <= MOST_BLAS_TRIANGLES;
         first = last + 1, last = first + first / 32) {
        const VkAccelerationStructureGeometryKHR geometry = describe_geometry(glue, 3 * last);
        const VkAccelerationStructureBuildSizesInfoKHR sizes = find_sizes(glue, &geometry, last);
        samples[count++] = (size_sample){
            first, {(double)sizes.accelerationStructureSize, (double)sizes.buildScratchSize}};
        if (sizes.accelerationStructureSize > glue->largest_buffer)
            break;
    }
    glue->khr.structure_line = line_above(samples, count, 0);
    glue->khr.scratch_line = line_above(samples, count, 1);
}

void ctvk_plan_khr(const clustess_vk *glue, uint32_t tessellations, memory_plan *plan) {
    const size_line lines[] = {glue->khr.structure_line, glue->khr.scratch_line};
    for (int i = 0; i < 2; i++)
        plan_buffer(plan, (planned_buffer){.bytes = bytes_on_line(lines[i], tessellations,
                                                                  plan->limits.triangles)});
}

clustess_status ctvk_attach_khr(clustess_vk *glue, clustess_error *error) {
    khr_path *path = &glue->khr;
    const size_t count = (size_t)glue->tessellation_count + 1;
    path->geometries = allocate_on_host(glue->options.allocator, count, sizeof *path->geometries);
    path->builds = allocate_on_host(glue->options.allocator, count, sizeof *path->builds);
    path->ranges = allocate_on_host(glue->options.allocator, count, sizeof *path->ranges);
    path->range_pointers = allocate_on_host(glue->options.allocator, count, sizeof(void *));
    path->sizes = allocate_on_host(glue->options.allocator, count, sizeof *path->sizes);
    if (!path->geometries || !path->builds || !path->ranges || !path->range_pointers ||
        !path->sizes)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the BLAS builds");
    return CLUSTESS_OK;
}

static void destroy_structures(clustess_vk *glue) {
    for (uint32_t i = 0; i < glue->khr.build_count; i++)
        glue->vk.DestroyAccelerationStructureKHR(glue->options.device,
                                                 glue->khr.builds[i].dstAccelerationStructure,
                                                 glue->options.allocator);
    glue->khr.build_count = 0;
}

void ctvk_detach_khr(clustess_vk *glue) {
    destroy_structures(glue);
    ctvk_destroy_buffer(glue, &glue->khr.structures);
    release_on_host(glue->options.allocator, glue->khr.geometries);
    release_on_host(glue->options.allocator, glue->khr.builds);
    release_on_host(glue->options.allocator, glue->khr.ranges);
    release_on_host(glue->options.allocator, glue->khr.range_pointers);
    release_on_host(glue->options.allocator, glue->khr.sizes);
    glue->khr = (khr_path){.structure_line = glue->khr.structure_line,
                           .scratch_line = glue->khr.scratch_line};
}

static void add_build(clustess_vk *glue, const clustess_range *range) {
    khr_path *path = &glue->khr;
    const frame_slot *slot = &glue->slots[glue->slot];
    const uint32_t i = path->build_count++;
    path->geometries[i] = describe_geometry(glue, range->first_vertex + range->vertex_count);
    VkAccelerationStructureGeometryTrianglesDataKHR *triangles =
        &path->geometries[i].geometry.triangles;
    triangles->vertexData.deviceAddress = address_of_span(glue, slot, slot->spans.vertices);
    triangles->indexData.deviceAddress = address_of_span(glue, slot, slot->spans.indices) +
                                         sizeof(uint32_t[3]) * range->first_triangle;
    path->builds[i] = describe_build(glue, &path->geometries[i]);
    path->ranges[i] =
        (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = range->triangle_count};
    path->range_pointers[i] = &path->ranges[i];
    path->sizes[i] = find_sizes(glue, &path->geometries[i], range->triangle_count);
}

/* With some to spare, as far as the plan goes, so that a slow rise seldom allocates. */
static clustess_status make_room(clustess_vk *glue, VkDeviceSize bytes, size_line line,
                                 buffer *pool, clustess_error *error) {
    if (bytes <= pool->bytes)
        return CLUSTESS_OK;
    const VkDeviceSize planned =
                           bytes_on_line(line, glue->tessellation_count, glue->limits.triangles),
                       ample = bytes + bytes / 4 < planned ? bytes + bytes / 4 : planned;
    return ctvk_create_buffer(glue, ample > bytes ? ample : bytes, ON_DEVICE,
                              pool == &glue->khr.structures, pool, error);
}

static clustess_status create_structures(clustess_vk *glue, clustess_error *error) {
    khr_path *path = &glue->khr;
    VkDeviceSize storage = 0, scratch = 0;
    for (uint32_t i = 0; i < path->build_count; i++) {
        storage += path->sizes[i].accelerationStructureSize;
        scratch += path->sizes[i].buildScratchSize;
    }
    PASS_ON(make_room(glue, storage, path->structure_line, &path->structures, error));
    PASS_ON(make_room(glue, scratch, path->scratch_line, &glue->scratch, error));
    for (uint32_t i = 0; i < path->build_count; i++) {
        storage -= path->sizes[i].accelerationStructureSize;
        scratch -= path->sizes[i].buildScratchSize;
        const VkAccelerationStructureCreateInfoKHR structure = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
            .buffer = path->structures.handle,
            .offset = storage,
            .size = path->sizes[i].accelerationStructureSize,
            .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
        path->builds[i].scratchData.deviceAddress = glue->scratch.address + scratch;
        PASS_ON(CALL(glue, error, CreateAccelerationStructureKHR, &structure,
                     glue->options.allocator, &path->builds[i].dstAccelerationStructure));
    }
    return CLUSTESS_OK;
}

/* The caller has waited for this frame's first submission, and so for all of the last frame. */
clustess_status ctvk_build_khr(clustess_vk *glue, VkCommandBuffer commands, clustess_error *error) {
    khr_path *path = &glue->khr;
    const clustess_range *ranges = glue->slots[glue->slot].readback.data;
    if (ranges[glue->tessellation_count].cluster_count)
        return REPORT(
            error, CLUSTESS_INVALID_ARGUMENT,
            "frame.must_wait is set: submit the acquire, and wait for it, before the build");
    destroy_structures(glue);
    for (uint32_t i = 0; i < glue->tessellation_count; i++)
        if (ranges[i].triangle_count)
            add_build(glue, &ranges[i]);
    PASS_ON(create_structures(glue, error));
    VkDeviceAddress *addresses = glue->blas_addresses.data;
    for (uint32_t i = 0, built = 0; i < glue->tessellation_count; i++) {
        const VkAccelerationStructureDeviceAddressInfoKHR which = {
            VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL,
            path->builds[built].dstAccelerationStructure};
        addresses[i] =
            ranges[i].triangle_count
                ? glue->vk.GetAccelerationStructureDeviceAddressKHR(glue->options.device, &which)
                : 0;
        built += ranges[i].triangle_count > 0;
    }
    ctvk_order_builds(glue, commands);
    if (path->build_count)
        glue->vk.CmdBuildAccelerationStructuresKHR(commands, path->build_count, path->builds,
                                                   path->range_pointers);
    ctvk_order_builds(glue, commands);
    return CLUSTESS_OK;
}
