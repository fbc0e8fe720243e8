/* One template for each cluster topology, and the size of the CLAS that each gives. */
#include "glue.h"

typedef VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV template_info;
typedef VkClusterAccelerationStructureInstantiateClusterInfoNV instantiation;

enum {
    INDEX_BYTES = 3 * CLUSTESS_MAX_CLUSTER_TRIANGLES
};

/* What only the building needs. */
typedef struct workshop {
    buffer infos, indices, scratch;
    VkCommandPool pool;
} workshop;

VkClusterAccelerationStructureTriangleClusterInputNV ctvk_cluster_maxima(uint64_t triangles,
                                                                         uint64_t vertices) {
    return (VkClusterAccelerationStructureTriangleClusterInputNV){
        .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_TRIANGLE_CLUSTER_INPUT_NV,
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        .maxClusterUniqueGeometryCount = 1,
        .maxClusterTriangleCount = CLUSTESS_MAX_CLUSTER_TRIANGLES,
        .maxClusterVertexCount = CLUSTESS_MAX_CLUSTER_VERTICES,
        .maxTotalTriangleCount = (uint32_t)triangles,
        .maxTotalVertexCount = (uint32_t)vertices};
}

/* Positions are never truncated: that is lossy, and the renderer's shaders see the full ones. */
static void describe_template(const clustess_vk *glue, const workshop *shop, uint32_t index) {
    clustess_topology topology;
    clustess_topology_get(index, &topology, NULL);
    uint8_t *indices = (uint8_t *)shop->indices.data + (size_t)index * INDEX_BYTES;
    for (uint32_t triangle = 0; triangle < topology.triangle_count; triangle++) {
        uint32_t corners[3];
        clustess_triangle_corners(topology.tile_width, topology.tile_height, triangle, corners);
        for (int i = 0; i < 3; i++)
            *indices++ = (uint8_t)corners[i];
    }
    const VkGeometryFlagsKHR flags = glue->options.geometry_flags;
    template_info info = {.triangleCount = topology.triangle_count & 0x1ff,
                          .vertexCount = topology.vertex_count & 0x1ff,
                          .indexType = VK_CLUSTER_ACCELERATION_STRUCTURE_INDEX_FORMAT_8BIT_NV,
                          .opacityMicromapIndexType =
                              VK_CLUSTER_ACCELERATION_STRUCTURE_INDEX_FORMAT_8BIT_NV,
                          .indexBufferStride = 1,
                          .vertexBufferStride = sizeof(float[3]),
                          .indexBuffer = shop->indices.address + (VkDeviceSize)index * INDEX_BYTES};
    if (flags & VK_GEOMETRY_OPAQUE_BIT_KHR)
        info.baseGeometryIndexAndGeometryFlags.geometryFlags |=
            VK_CLUSTER_ACCELERATION_STRUCTURE_GEOMETRY_OPAQUE_BIT_NV;
    if (flags & VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR)
        info.baseGeometryIndexAndGeometryFlags.geometryFlags |=
            VK_CLUSTER_ACCELERATION_STRUCTURE_GEOMETRY_NO_DUPLICATE_ANYHIT_INVOCATION_BIT_NV;
    ((template_info *)shop->infos.data)[index] = info;
    ((instantiation *)glue->clusters.template_records.data)[index] =
        (instantiation){.vertexBuffer.strideInBytes = sizeof(float[3])};
}

static clustess_status run_builds(const clustess_vk *glue, workshop *shop,
                                  const VkClusterAccelerationStructureCommandsInfoNV builds[2],
                                  clustess_error *error) {
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          glue->options.queue_family};
    PASS_ON(CALL(glue, error, CreateCommandPool, &pool, glue->options.allocator, &shop->pool));
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             shop->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    PASS_ON(CALL(glue, error, AllocateCommandBuffers, &one, &commands));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    PASS_ON(
        status_of(glue->vk.BeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer", error));
    for (int i = 0; i < 2; i++) {
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds[i]);
        ctvk_order_builds(glue, commands);
    }
    ctvk_barrier(glue, commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    PASS_ON(status_of(glue->vk.EndCommandBuffer(commands), "vkEndCommandBuffer", error));
    const VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                     .commandBufferCount = 1,
                                     .pCommandBuffers = &commands};
    PASS_ON(status_of(glue->vk.QueueSubmit(glue->options.queue, 1, &submission, VK_NULL_HANDLE),
                      "vkQueueSubmit", error));
    return status_of(glue->vk.QueueWaitIdle(glue->options.queue), "vkQueueWaitIdle", error);
}

/* The templates' addresses land in instantiation records with no vertices, which ask for each one's
 * worst case. */
static clustess_status build_and_size(clustess_vk *glue, workshop *shop, uint32_t count,
                                      clustess_error *error) {
    cluster_path *path = &glue->clusters;
    PASS_ON(ctvk_create_buffer(glue, count * sizeof(template_info), ON_HOST, false, &shop->infos,
                               error));
    PASS_ON(ctvk_create_buffer(glue, (VkDeviceSize)count * INDEX_BYTES, ON_HOST, false,
                               &shop->indices, error));
    PASS_ON(ctvk_create_buffer(glue, count * sizeof(instantiation), ON_HOST, true,
                               &path->template_records, error));
    PASS_ON(ctvk_create_buffer(glue, count * sizeof(uint32_t), ON_HOST, false,
                               &path->template_sizes, error));
    for (uint32_t i = 0; i < count; i++)
        describe_template(glue, shop, i);

    VkClusterAccelerationStructureTriangleClusterInputNV maxima =
        ctvk_cluster_maxima((uint64_t)count * CLUSTESS_MAX_CLUSTER_TRIANGLES,
                            (uint64_t)count * CLUSTESS_MAX_CLUSTER_VERTICES);
    const VkDeviceAddress records = path->template_records.address;
    const VkDeviceSize record_bytes = count * sizeof(instantiation);
    VkClusterAccelerationStructureCommandsInfoNV builds[2] = {
        {.dstAddressesArray = {records + offsetof(instantiation, clusterTemplateAddress),
                               sizeof(instantiation), record_bytes},
         .srcInfosArray = {shop->infos.address, sizeof(template_info), shop->infos.bytes}},
        {.dstSizesArray = {path->template_sizes.address, sizeof(uint32_t),
                           path->template_sizes.bytes},
         .srcInfosArray = {records, sizeof(instantiation), record_bytes}}};
    VkAccelerationStructureBuildSizesInfoKHR sizes[2];
    for (int i = 0; i < 2; i++) {
        builds[i].sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV;
        builds[i].input = (VkClusterAccelerationStructureInputInfoNV){
            VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV,
            NULL,
            count,
            glue->options.build_flags,
            i ? VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_INSTANTIATE_TRIANGLE_CLUSTER_NV
              : VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_TRIANGLE_CLUSTER_TEMPLATE_NV,
            i ? VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_COMPUTE_SIZES_NV
              : VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV,
            {.pTriangleClusters = &maxima}};
        sizes[i] = (VkAccelerationStructureBuildSizesInfoKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
        glue->vk.GetClusterAccelerationStructureBuildSizesNV(glue->options.device, &builds[i].input,
                                                             &sizes[i]);
    }
    PASS_ON(ctvk_create_buffer(glue, sizes[0].accelerationStructureSize, ON_DEVICE, true,
                               &path->templates, error));
    PASS_ON(ctvk_create_buffer(
        glue, sizes[sizes[1].buildScratchSize > sizes[0].buildScratchSize].buildScratchSize,
        ON_DEVICE, false, &shop->scratch, error));
    builds[0].dstImplicitData = path->templates.address;
    builds[0].scratchData = builds[1].scratchData = shop->scratch.address;
    return run_builds(glue, shop, builds, error);
}

clustess_status ctvk_build_templates(clustess_vk *glue, clustess_error *error) {
    const uint32_t count = clustess_topology_count();
    uint32_t *cluster_bytes = glue->clusters.cluster_bytes =
        allocate_on_host(glue->options.allocator, count, sizeof *cluster_bytes);
    if (!cluster_bytes)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the templates");
    workshop shop = {0};
    const clustess_status status = build_and_size(glue, &shop, count, error);
    for (uint32_t i = 0; status == CLUSTESS_OK && i < count; i++)
        cluster_bytes[i] =
            (uint32_t)aligned(((const uint32_t *)glue->clusters.template_sizes.data)[i],
                              CLAS_UNIT) +
            CLUSTER_RECORD_BYTES;
    if (shop.pool)
        glue->vk.DestroyCommandPool(glue->options.device, shop.pool, glue->options.allocator);
    ctvk_destroy_buffer(glue, &shop.infos);
    ctvk_destroy_buffer(glue, &shop.indices);
    ctvk_destroy_buffer(glue, &shop.scratch);
    return status;
}
