/* BLASes from plain indices, each sized for the triangles that it has in this frame. */
#include "glue.h"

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
    glue->khr = (khr_path){0};
}

static void add_build(clustess_vk *glue, const clustess_range *range) {
    khr_path *path = &glue->khr;
    const frame_slot *slot = &glue->slots[glue->slot];
    const uint32_t i = path->build_count++;
    path->geometries[i] = (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles =
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
             .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
             .vertexData.deviceAddress = address_of_span(glue, slot, slot->spans.vertices),
             .vertexStride = sizeof(float[3]),
             .maxVertex = range->first_vertex + range->vertex_count - 1,
             .indexType = VK_INDEX_TYPE_UINT32,
             .indexData.deviceAddress = address_of_span(glue, slot, slot->spans.indices) +
                                        sizeof(uint32_t[3]) * range->first_triangle},
        .flags = glue->options.geometry_flags};
    path->builds[i] = (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = glue->options.build_flags,
        .geometryCount = 1,
        .pGeometries = &path->geometries[i]};
    path->ranges[i] =
        (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = range->triangle_count};
    path->range_pointers[i] = &path->ranges[i];
    path->sizes[i] = (VkAccelerationStructureBuildSizesInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    glue->vk.GetAccelerationStructureBuildSizesKHR(
        glue->options.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &path->builds[i],
        &range->triangle_count, &path->sizes[i]);
}

/* With some to spare, so that a slow rise does not allocate in every frame. */
static clustess_status make_room(const clustess_vk *glue, VkDeviceSize bytes, bool holds_structures,
                                 buffer *pool, clustess_error *error) {
    return bytes <= pool->bytes ? CLUSTESS_OK
                                : ctvk_create_buffer(glue, bytes + bytes / 4, ON_DEVICE,
                                                     holds_structures, pool, error);
}

static clustess_status create_structures(clustess_vk *glue, clustess_error *error) {
    khr_path *path = &glue->khr;
    VkDeviceSize storage = 0, scratch = 0;
    for (uint32_t i = 0; i < path->build_count; i++) {
        storage += aligned(path->sizes[i].accelerationStructureSize, BUFFER_ALIGNMENT);
        scratch += aligned(path->sizes[i].buildScratchSize, BUFFER_ALIGNMENT);
    }
    PASS_ON(make_room(glue, storage, true, &path->structures, error));
    PASS_ON(make_room(glue, scratch, false, &glue->scratch, error));
    for (uint32_t i = 0; i < path->build_count; i++) {
        storage -= aligned(path->sizes[i].accelerationStructureSize, BUFFER_ALIGNMENT);
        scratch -= aligned(path->sizes[i].buildScratchSize, BUFFER_ALIGNMENT);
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
