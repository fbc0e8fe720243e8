/* BLASes from templates, with every count and record made on the device. */
#include "glue.h"

#include <math.h>

/* The most that CLASes can take within a budget: by its bytes, of which they are only a part, and
 * by a line over its clusters and triangles that no topology's size lies above. */
static VkDeviceSize bound_clas_bytes(const uint32_t *cluster_bytes,
                                     const clustess_amounts *limits) {
    const uint32_t count = clustess_topology_count();
    double per_cluster = INFINITY, per_triangle = 0, share = 0;
    for (uint32_t i = 0; i < count; i++)
        per_cluster = fmin(per_cluster, cluster_bytes[i] - (uint32_t)CLUSTER_RECORD_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        clustess_topology topology;
        clustess_topology_get(i, &topology, NULL);
        const double clas = cluster_bytes[i] - (uint32_t)CLUSTER_RECORD_BYTES;
        per_triangle = fmax(per_triangle, (clas - per_cluster) / topology.triangle_count);
        share = fmax(share, clas / (cluster_bytes[i] + 12.0 * topology.vertex_count));
    }
    return (VkDeviceSize)ceil(
        fmin(share * (double)limits->bytes,
             per_cluster * (double)limits->clusters + per_triangle * (double)limits->triangles));
}

/* The instantiations, and then the BLASes. The driver only reads the maxima. */
static void describe_builds(const clustess_vk *glue,
                            VkClusterAccelerationStructureCommandsInfoNV builds[2]) {
    cluster_path *path = (cluster_path *)&glue->clusters;
    const pass_block *block = &glue->block;
    const VkDeviceSize clusters = path->blas_maxima.maxTotalClusterCount,
                       blases = glue->tessellation_count;
    builds[0] = (VkClusterAccelerationStructureCommandsInfoNV){
        .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV,
        .input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV,
                  NULL,
                  (uint32_t)clusters,
                  glue->options.build_flags,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_INSTANTIATE_TRIANGLE_CLUSTER_NV,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV,
                  {.pTriangleClusters = &path->cluster_maxima}},
        .scratchData = glue->scratch.address,
        .dstAddressesArray = {block->clas_addresses, 8, 8 * clusters},
        .dstSizesArray = {block->clas_sizes, 4, 4 * clusters},
        .srcInfosArray = {block->instantiations, 32, 32 * clusters},
        .srcInfosCount = block->counters + sizeof(uint32_t) * COUNT_OF_CLUSTERS};
    builds[1] = (VkClusterAccelerationStructureCommandsInfoNV){
        .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV,
        .input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV,
                  NULL,
                  (uint32_t)blases,
                  glue->options.build_flags,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL_NV,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV,
                  {.pClustersBottomLevel = &path->blas_maxima}},
        .dstImplicitData = path->bottom_levels.address,
        .scratchData = glue->scratch.address,
        .dstAddressesArray = {block->built_addresses, 8, 8 * blases},
        .srcInfosArray = {block->blas_records, 16, 16 * blases},
        .srcInfosCount = block->counters + sizeof(uint32_t) * COUNT_OF_BLASES};
}

static clustess_status place_records(clustess_vk *glue, VkDeviceSize clusters,
                                     clustess_error *error) {
    pass_block *block = &glue->block;
    const VkDeviceSize blases = glue->tessellation_count;
    const struct {
        uint64_t *address;
        VkDeviceSize bytes;
    } arrays[] = {{&block->counters, 16},
                  {&block->instantiations, 32 * clusters},
                  {&block->clas_addresses, 8 * clusters},
                  {&block->clas_sizes, 4 * clusters},
                  {&block->blas_records, 16 * blases},
                  {&block->built_addresses, 8 * blases},
                  {&block->blas_positions, 4 * blases}};
    VkDeviceSize end = 0;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        *arrays[i].address = end;
        end += aligned(arrays[i].bytes, BUFFER_ALIGNMENT);
    }
    /* Releases of the specification disagree on whether address arrays are structure storage. */
    PASS_ON(ctvk_create_buffer(glue, end, ON_DEVICE, true, &glue->clusters.records, error));
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i].address += glue->clusters.records.address;
    return CLUSTESS_OK;
}

clustess_status ctvk_attach_clusters(clustess_vk *glue, const clustess_amounts *limits,
                                     clustess_error *error) {
    cluster_path *path = &glue->clusters;
    const uint32_t clusters = (uint32_t)limits->clusters;
    path->cluster_maxima = ctvk_cluster_maxima(limits->triangles, limits->vertices);
    path->blas_maxima = (VkClusterAccelerationStructureClustersBottomLevelInputNV){
        VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_CLUSTERS_BOTTOM_LEVEL_INPUT_NV, NULL,
        clusters, clusters};
    VkClusterAccelerationStructureCommandsInfoNV builds[2];
    VkAccelerationStructureBuildSizesInfoKHR sizes[2];
    describe_builds(glue, builds);
    for (int i = 0; i < 2; i++) {
        sizes[i] = (VkAccelerationStructureBuildSizesInfoKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
        glue->vk.GetClusterAccelerationStructureBuildSizesNV(glue->options.device, &builds[i].input,
                                                             &sizes[i]);
    }
    PASS_ON(place_records(glue, clusters, error));
    PASS_ON(ctvk_create_buffer(glue, bound_clas_bytes(path->cluster_bytes, limits), ON_DEVICE, true,
                               &path->structures, error));
    PASS_ON(ctvk_create_buffer(glue, sizes[1].accelerationStructureSize, ON_DEVICE, true,
                               &path->bottom_levels, error));
    glue->block.clas_memory = path->structures.address;
    glue->block.template_records = path->template_records.address;
    glue->block.template_sizes = path->template_sizes.address;
    return ctvk_create_buffer(
        glue, sizes[sizes[1].buildScratchSize > sizes[0].buildScratchSize].buildScratchSize,
        ON_DEVICE, false, &glue->scratch, error);
}

void ctvk_build_clusters(const clustess_vk *glue, VkCommandBuffer commands) {
    const cluster_path *path = &glue->clusters;
    ctvk_order_builds(glue, commands);
    glue->vk.CmdFillBuffer(commands, path->records.handle, path->records.offset, 16, 0);
    ctvk_run_pass(
        glue, commands,
        (pass_call){.pass = PASS_WRITE_RECORDS, .count = path->blas_maxima.maxTotalClusterCount});
    VkClusterAccelerationStructureCommandsInfoNV builds[2];
    describe_builds(glue, builds);
    if (glue->tessellation_count) {
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds[0]);
        ctvk_order_builds(glue, commands);
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds[1]);
    }
    ctvk_run_pass(glue, commands,
                  (pass_call){.pass = PASS_SPREAD_ADDRESSES, .count = glue->tessellation_count});
}
