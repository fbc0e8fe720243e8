/* A template for each cluster topology, and the size of the CLAS that each gives. A template fixes
 * its geometry's flags, so there is a set of them for each combination that materials have. */
#include "glue.h"

#include <math.h>

typedef VkClusterAccelerationStructureBuildTriangleClusterTemplateInfoNV template_info;
typedef VkClusterAccelerationStructureInstantiateClusterInfoNV instantiation;

/* A driver shapes a template's tree by its positions. */
typedef struct typical_cluster {
    float positions[CLUSTESS_MAX_CLUSTER_VERTICES][3];
    uint8_t indices[CLUSTESS_MAX_CLUSTER_TRIANGLES][3];
} typical_cluster;

/* What only the building needs. */
typedef struct workshop {
    buffer infos, clusters, scratch;
    VkCommandPool pool;
    VkGeometryFlagsKHR flags_of_sets[4];
    uint32_t set_count;
} workshop;

VkClusterAccelerationStructureTriangleClusterInputNV
ctvk_cluster_maxima(const clustess_vk *glue, uint64_t triangles, uint64_t vertices) {
    return (VkClusterAccelerationStructureTriangleClusterInputNV){
        .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_TRIANGLE_CLUSTER_INPUT_NV,
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        .maxGeometryIndexValue = glue->geometry_count - 1,
        .maxClusterUniqueGeometryCount = 1,
        .maxClusterTriangleCount = CLUSTESS_MAX_CLUSTER_TRIANGLES,
        .maxClusterVertexCount = CLUSTESS_MAX_CLUSTER_VERTICES,
        .maxTotalTriangleCount = (uint32_t)triangles,
        .maxTotalVertexCount = (uint32_t)vertices,
        .minPositionTruncateBitCount = glue->options.truncated_bits};
}

/* Flat tiles of square quads, side by side in a block that is about as wide as high. */
static void lay_out_cluster(const clustess_topology *topology, typical_cluster *typical) {
    const uint32_t width = topology->tile_width, height = topology->tile_height,
                   rows = height ? height : width,
                   columns = (uint32_t)ceil(sqrt((double)topology->tile_count * rows / width));
    for (uint32_t index = 0; index < topology->triangle_count; index++) {
        const clustess_triangle triangle = clustess_cluster_triangle(width, height, index);
        const uint32_t left = triangle.tile % columns * width,
                       bottom = triangle.tile / columns * rows;
        uint32_t corners[3];
        clustess_triangle_corners(width, height, index, corners);
        for (int i = 0; i < 3; i++) {
            const float position[] = {(float)(left + triangle.x[i]),
                                      (float)(bottom + triangle.y[i]), 0};
            memcpy(typical->positions[corners[i]], position, sizeof position);
            typical->indices[index][i] = (uint8_t)corners[i];
        }
    }
}

/* All templates drop the same bits, so vertices that were equal stay so. */
static void describe_template(const clustess_vk *glue, const workshop *shop, uint32_t index) {
    const uint32_t shape = index % clustess_topology_count();
    clustess_topology topology;
    clustess_topology_get(shape, &topology, NULL);
    lay_out_cluster(&topology, (typical_cluster *)shop->clusters.data + shape);
    const VkDeviceAddress typical = shop->clusters.address + shape * sizeof(typical_cluster);
    const VkGeometryFlagsKHR flags = shop->flags_of_sets[index / clustess_topology_count()];
    template_info info = {.triangleCount = topology.triangle_count & 0x1ff,
                          .vertexCount = topology.vertex_count & 0x1ff,
                          .positionTruncateBitCount = glue->options.truncated_bits & 0x3f,
                          .indexType = VK_CLUSTER_ACCELERATION_STRUCTURE_INDEX_FORMAT_8BIT_NV,
                          .opacityMicromapIndexType =
                              VK_CLUSTER_ACCELERATION_STRUCTURE_INDEX_FORMAT_8BIT_NV,
                          .indexBufferStride = 1,
                          .vertexBufferStride = sizeof(float[3]),
                          .indexBuffer = typical + offsetof(typical_cluster, indices),
                          .vertexBuffer = typical + offsetof(typical_cluster, positions)};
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

static VkBuildAccelerationStructureFlagsKHR flags_of_templates(const clustess_vk_options *options) {
    const VkBuildAccelerationStructureFlagsKHR preferences =
        VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
        VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
    return options->template_flags | (options->build_flags & ~preferences);
}

static clustess_status choose_sets(clustess_vk *glue, workshop *shop, clustess_error *error) {
    buffer *firsts = &glue->clusters.first_templates;
    PASS_ON(ctvk_create_buffer(glue, glue->geometry_count * sizeof(uint32_t), ON_HOST, false,
                               firsts, error));
    for (uint32_t i = 0; i < glue->geometry_count; i++) {
        const VkGeometryFlagsKHR flags =
            glue->geometry_flags[i] &
            (VK_GEOMETRY_OPAQUE_BIT_KHR | VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR);
        uint32_t set = 0;
        while (set < shop->set_count && shop->flags_of_sets[set] != flags)
            set++;
        shop->flags_of_sets[set] = flags;
        shop->set_count += set == shop->set_count;
        ((uint32_t *)firsts->data)[i] = set * clustess_topology_count();
    }
    return CLUSTESS_OK;
}

/* The templates' addresses land in instantiation records with no vertices, which ask for each one's
 * worst case. */
static clustess_status build_and_size(clustess_vk *glue, workshop *shop, clustess_error *error) {
    cluster_path *path = &glue->clusters;
    PASS_ON(choose_sets(glue, shop, error));
    const uint32_t count = shop->set_count * clustess_topology_count();
    PASS_ON(ctvk_create_buffer(glue, count * sizeof(template_info), ON_HOST, false, &shop->infos,
                               error));
    PASS_ON(ctvk_create_buffer(glue, clustess_topology_count() * sizeof(typical_cluster), ON_HOST,
                               false, &shop->clusters, error));
    PASS_ON(ctvk_create_buffer(glue, count * sizeof(instantiation), ON_HOST, true,
                               &path->template_records, error));
    PASS_ON(ctvk_create_buffer(glue, count * sizeof(uint32_t), ON_HOST, false,
                               &path->template_sizes, error));
    for (uint32_t i = 0; i < count; i++)
        describe_template(glue, shop, i);

    VkClusterAccelerationStructureTriangleClusterInputNV maxima =
        ctvk_cluster_maxima(glue, (uint64_t)count * CLUSTESS_MAX_CLUSTER_TRIANGLES,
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
            i ? glue->options.build_flags : flags_of_templates(&glue->options),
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

/* No topology's CLAS lies above the line. Each counts as in the set where it is largest. */
static void note_sizes(cluster_path *path, uint32_t set_count) {
    const uint32_t count = clustess_topology_count();
    uint32_t *sizes = path->template_sizes.data;
    for (uint32_t i = count; i < set_count * count; i++)
        sizes[i % count] = sizes[i] > sizes[i % count] ? sizes[i] : sizes[i % count];
    size_line line = {INFINITY, 0};
    for (uint32_t i = 0; i < count; i++)
        line.per_structure = fmin(line.per_structure, (double)aligned(sizes[i], CLAS_UNIT));
    for (uint32_t i = 0; i < count; i++) {
        clustess_topology topology;
        clustess_topology_get(i, &topology, NULL);
        const uint32_t clas = (uint32_t)aligned(sizes[i], CLAS_UNIT),
                       per_vertex = (clas + topology.vertex_count - 1) / topology.vertex_count;
        path->cluster_bytes[i] = clas + CLUSTER_RECORD_BYTES;
        for (uint32_t units = 0; units <= MOST_SMALL_CLAS_UNITS && units * CLAS_UNIT < clas;
             units++)
            if (per_vertex > path->bytes_per_vertex_above[units])
                path->bytes_per_vertex_above[units] = per_vertex;
        line.per_item = fmax(line.per_item, (clas - line.per_structure) / topology.triangle_count);
        path->clas_share =
            fmax(path->clas_share, clas / (path->cluster_bytes[i] + 12.0 * topology.vertex_count));
        path->most_triangles_per_vertex =
            fmax(path->most_triangles_per_vertex,
                 (double)topology.triangle_count / topology.vertex_count);
    }
    path->clas_line = line;
}

clustess_status ctvk_build_templates(clustess_vk *glue, clustess_error *error) {
    const uint32_t count = clustess_topology_count();
    glue->clusters.cluster_bytes =
        allocate_on_host(glue->options.allocator, count, sizeof(uint32_t));
    if (!glue->clusters.cluster_bytes)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the templates");
    workshop shop = {0};
    const clustess_status status = build_and_size(glue, &shop, error);
    if (status == CLUSTESS_OK)
        note_sizes(&glue->clusters, shop.set_count);
    if (shop.pool)
        glue->vk.DestroyCommandPool(glue->options.device, shop.pool, glue->options.allocator);
    ctvk_destroy_buffer(glue, &shop.infos);
    ctvk_destroy_buffer(glue, &shop.clusters);
    ctvk_destroy_buffer(glue, &shop.scratch);
    return status;
}
