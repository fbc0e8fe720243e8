/* BLASes from templates, with every count and record made on the device. */
#include "glue.h"

enum {
    CLEARED_BYTES = COUNTER_BYTES + sizeof(float[CLUSTESS_MAX_CLUSTER_VERTICES][3])
};

/* The instantiations, and then the BLASes. They point to their maxima, so this must not move. */
typedef struct cluster_builds {
    VkClusterAccelerationStructureCommandsInfoNV of[2];
    VkClusterAccelerationStructureTriangleClusterInputNV cluster_maxima;
    VkClusterAccelerationStructureClustersBottomLevelInputNV blas_maxima;
} cluster_builds;

static void describe_builds(const clustess_vk *glue, const clustess_amounts *limits,
                            VkDeviceSize blases, cluster_builds *builds) {
    const cluster_path *path = &glue->clusters;
    const pass_block *block = &glue->block;
    const VkDeviceSize clusters = limits->clusters;
    builds->cluster_maxima = ctvk_cluster_maxima(glue, limits->triangles, limits->vertices);
    builds->blas_maxima = (VkClusterAccelerationStructureClustersBottomLevelInputNV){
        VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_CLUSTERS_BOTTOM_LEVEL_INPUT_NV, NULL,
        (uint32_t)clusters, (uint32_t)clusters};
    builds->of[0] = (VkClusterAccelerationStructureCommandsInfoNV){
        .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV,
        .input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV,
                  NULL,
                  (uint32_t)clusters,
                  glue->options.build_flags,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_INSTANTIATE_TRIANGLE_CLUSTER_NV,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV,
                  {.pTriangleClusters = &builds->cluster_maxima}},
        .scratchData = glue->scratch.address,
        .dstAddressesArray = {block->clas_addresses, 8, 8 * clusters},
        .dstSizesArray = {block->clas_sizes, 4, 4 * clusters},
        .srcInfosArray = {block->instantiations, 32, 32 * clusters},
        .srcInfosCount = block->counters + sizeof(uint32_t) * COUNT_OF_CLUSTERS};
    builds->of[1] = (VkClusterAccelerationStructureCommandsInfoNV){
        .sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV,
        .input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV,
                  NULL,
                  (uint32_t)blases,
                  glue->options.build_flags,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_BUILD_CLUSTERS_BOTTOM_LEVEL_NV,
                  VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV,
                  {.pClustersBottomLevel = &builds->blas_maxima}},
        .dstImplicitData = path->bottom_levels.address,
        .scratchData = glue->scratch.address,
        .dstAddressesArray = {block->built_addresses, 8, 8 * blases},
        .srcInfosArray = {block->blas_records, 16, 16 * blases},
        .srcInfosCount = block->counters + sizeof(uint32_t) * COUNT_OF_BLASES};
}

/* Gives the block's arrays their addresses from `start`, and returns the bytes that they take. */
static VkDeviceSize place_records(pass_block *block, VkDeviceAddress start, VkDeviceSize clusters,
                                  VkDeviceSize blases) {
    const struct {
        uint64_t *address;
        VkDeviceSize bytes;
    } arrays[] = {{&block->counters, CLEARED_BYTES},      {&block->instantiations, 32 * clusters},
                  {&block->clas_addresses, 8 * clusters}, {&block->clas_sizes, 4 * clusters},
                  {&block->blas_records, 16 * blases},    {&block->built_addresses, 8 * blases},
                  {&block->blas_positions, 4 * blases}};
    VkDeviceSize end = 0;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        *arrays[i].address = start + end;
        end += aligned(arrays[i].bytes, BUFFER_ALIGNMENT);
    }
    return end;
}

void ctvk_plan_clusters(clustess_vk *glue, uint32_t tessellations, memory_plan *plan) {
    cluster_path *path = &glue->clusters;
    const clustess_amounts *limits = &plan->limits;
    cluster_builds builds;
    VkAccelerationStructureBuildSizesInfoKHR sizes[2];
    describe_builds(glue, limits, tessellations, &builds);
    for (int i = 0; i < 2; i++) {
        sizes[i] = (VkAccelerationStructureBuildSizesInfoKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
        glue->vk.GetClusterAccelerationStructureBuildSizesNV(glue->options.device,
                                                             &builds.of[i].input, &sizes[i]);
    }
    pass_block unused;
    const VkDeviceSize records = place_records(&unused, 0, limits->clusters, tessellations),
                       on_line =
                           bytes_on_line(path->clas_line, limits->clusters, limits->triangles),
                       of_bytes = 1 + (VkDeviceSize)(path->clas_share * (double)limits->bytes),
                       scratch = sizes[sizes[1].buildScratchSize > sizes[0].buildScratchSize]
                                     .buildScratchSize;
    /* Releases of the specification disagree on whether address arrays are structure storage. */
    plan_buffer(plan, (planned_buffer){&path->records, records, ON_DEVICE, true});
    plan_buffer(plan, (planned_buffer){&path->structures, on_line < of_bytes ? on_line : of_bytes,
                                       ON_DEVICE, true});
    plan_buffer(plan, (planned_buffer){&path->bottom_levels, sizes[1].accelerationStructureSize,
                                       ON_DEVICE, true});
    plan_buffer(plan, (planned_buffer){&glue->scratch, scratch, ON_DEVICE, false});
}

void ctvk_attach_clusters(clustess_vk *glue) {
    const cluster_path *path = &glue->clusters;
    place_records(&glue->block, path->records.address, glue->limits.clusters,
                  glue->tessellation_count);
    glue->block.clas_memory = path->structures.address;
    glue->block.template_records = path->template_records.address;
    glue->block.template_sizes = path->template_sizes.address;
}

void ctvk_build_clusters(const clustess_vk *glue, VkCommandBuffer commands) {
    const cluster_path *path = &glue->clusters;
    ctvk_order_builds(glue, commands);
    glue->vk.CmdFillBuffer(commands, path->records.handle, path->records.offset, CLEARED_BYTES, 0);
    ctvk_run_pass(
        glue, commands,
        (pass_call){.pass = PASS_WRITE_RECORDS, .count = (uint32_t)glue->limits.clusters});
    cluster_builds builds;
    describe_builds(glue, &glue->limits, glue->tessellation_count, &builds);
    if (glue->tessellation_count) {
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds.of[0]);
        ctvk_order_builds(glue, commands);
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds.of[1]);
    }
    ctvk_run_pass(glue, commands,
                  (pass_call){.pass = PASS_SPREAD_ADDRESSES, .count = glue->tessellation_count});
}
