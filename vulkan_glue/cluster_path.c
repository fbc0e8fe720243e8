/* BLASes from templates, with every count and record made on the device. */
#include "glue.h"

#include <math.h>

enum {
    CLEARED_BYTES = COUNTER_BYTES + sizeof(float[CLUSTESS_MAX_CLUSTER_VERTICES][3]),
    LARGE_BLAS_CLUSTERS = 1 << 10,
    MOST_BLAS_CLUSTERS = 1 << 26
};

/* The instantiations, and then the BLASes. They point to their maxima, so this must not move. */
typedef struct cluster_builds {
    VkClusterAccelerationStructureCommandsInfoNV of[2];
    VkClusterAccelerationStructureTriangleClusterInputNV cluster_maxima;
    VkClusterAccelerationStructureClustersBottomLevelInputNV blas_maxima;
} cluster_builds;

static void describe_builds(const clustess_vk *glue, const clustess_amounts *limits,
                            VkDeviceSize blases, bool is_kept, cluster_builds *builds) {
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
                  is_kept ? VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV
                          : VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV,
                  {.pClustersBottomLevel = &builds->blas_maxima}},
        .dstImplicitData = is_kept ? 0 : block->blas_memory,
        .scratchData = glue->scratch.address,
        .dstAddressesArray = {block->built_addresses, 8, 8 * blases},
        .srcInfosArray = {block->blas_records, 16, 16 * blases},
        .srcInfosCount = block->counters + sizeof(uint32_t) * COUNT_OF_BLASES};
}

static VkAccelerationStructureBuildSizesInfoKHR
find_sizes(const clustess_vk *glue, const VkClusterAccelerationStructureCommandsInfoNV *build) {
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    glue->vk.GetClusterAccelerationStructureBuildSizesNV(glue->options.device, &build->input,
                                                         &sizes);
    return sizes;
}

static VkDeviceSize size_of_one_blas(const void *glue, uint32_t clusters) {
    cluster_builds builds;
    describe_builds(glue, &(clustess_amounts){.clusters = clusters}, 1, true, &builds);
    return find_sizes(glue, &builds.of[1]).accelerationStructureSize;
}

void ctvk_measure_cluster_blases(clustess_vk *glue) {
    glue->clusters.blas_line =
        ctvk_line_above(glue, size_of_one_blas, glue, LARGE_BLAS_CLUSTERS, MOST_BLAS_CLUSTERS);
}

static VkDeviceSize bytes_of_kept_clases(kept_spacing spacing, const clustess_amounts *limits) {
    return spacing.small_clas_bytes * limits->clusters +
           spacing.large_clas_bytes_per_vertex * limits->vertices + CLAS_UNIT;
}

/* With the size of a small CLAS that makes the pool smallest. */
static kept_spacing choose_spacing(const cluster_path *path, const clustess_amounts *limits) {
    kept_spacing best = {0, path->bytes_per_vertex_above[0],
                         (uint32_t)ceil(path->blas_line.per_structure) + BLAS_UNIT,
                         (uint32_t)ceil(path->blas_line.per_item)};
    for (uint32_t units = 1; units <= MOST_SMALL_CLAS_UNITS; units++) {
        kept_spacing tried = best;
        tried.small_clas_bytes = units * CLAS_UNIT;
        tried.large_clas_bytes_per_vertex = path->bytes_per_vertex_above[units];
        if (bytes_of_kept_clases(tried, limits) < bytes_of_kept_clases(best, limits))
            best = tried;
    }
    return best;
}

/* Gives the block's arrays their addresses from `start`, and returns the bytes that they take. A
 * whole frame builds its CLASes in the order of its ranges, so their addresses are the references.
 */
static VkDeviceSize place_records(pass_block *block, VkDeviceAddress start, VkDeviceSize clusters,
                                  VkDeviceSize blases, bool is_kept) {
    const struct {
        uint64_t *address;
        VkDeviceSize bytes;
    } arrays[] = {
        {&block->counters, CLEARED_BYTES},       {&block->built_frame, sizeof(uint64_t)},
        {&block->instantiations, 32 * clusters}, {&block->references, is_kept ? 8 * clusters : 0},
        {&block->clas_addresses, 8 * clusters},  {&block->clas_sizes, 4 * clusters},
        {&block->blas_records, 16 * blases},     {&block->built_addresses, 8 * blases},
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
    const bool is_kept = plan->sizes.changes.bytes;
    cluster_builds builds;
    describe_builds(glue, limits, tessellations, is_kept, &builds);
    const VkAccelerationStructureBuildSizesInfoKHR sizes[] = {find_sizes(glue, &builds.of[0]),
                                                              find_sizes(glue, &builds.of[1])};
    const kept_spacing spacing = choose_spacing(path, limits);
    pass_block unused;
    const VkDeviceSize
        records = place_records(&unused, 0, limits->clusters, tessellations, is_kept),
        on_line = bytes_on_line(path->clas_line, limits->clusters, limits->triangles),
        of_bytes = 1 + (VkDeviceSize)(path->clas_share * (double)limits->bytes),
        clases = is_kept              ? bytes_of_kept_clases(spacing, limits)
                 : on_line < of_bytes ? on_line
                                      : of_bytes,
        blases = is_kept ? (VkDeviceSize)spacing.blas_bytes * tessellations +
                               spacing.blas_bytes_per_cluster * limits->clusters
                         : sizes[1].accelerationStructureSize,
        scratch = sizes[sizes[1].buildScratchSize > sizes[0].buildScratchSize].buildScratchSize;
    /* Releases of the specification disagree on whether address arrays are structure storage. */
    plan_buffer(plan, (planned_buffer){&path->records, records, ON_DEVICE, true});
    plan_buffer(plan, (planned_buffer){&path->structures, clases, ON_DEVICE, true});
    plan_buffer(plan, (planned_buffer){&path->bottom_levels, blases, ON_DEVICE, true});
    plan_buffer(plan, (planned_buffer){&glue->scratch, scratch, ON_DEVICE, false});
}

void ctvk_attach_clusters(clustess_vk *glue) {
    cluster_path *path = &glue->clusters;
    pass_block *block = &glue->block;
    place_records(block, path->records.address, glue->limits.clusters, glue->tessellation_count,
                  glue->is_kept);
    block->spacing = choose_spacing(path, &glue->limits);
    block->clas_memory = path->structures.address;
    block->large_clas_memory =
        block->clas_memory + block->spacing.small_clas_bytes * glue->limits.clusters;
    block->blas_memory = path->bottom_levels.address;
    block->template_records = path->template_records.address;
    block->template_sizes = path->template_sizes.address;
    block->first_templates = path->first_templates.address;
    path->has_built = false;
}

void ctvk_build_clusters(clustess_vk *glue, VkCommandBuffer commands) {
    cluster_path *path = &glue->clusters;
    ctvk_order_builds(glue, commands);
    /* The first build also clears the name of the frame that was built last. */
    glue->vk.CmdFillBuffer(
        commands, path->records.handle, path->records.offset,
        path->has_built ? CLEARED_BYTES : glue->block.instantiations - glue->block.counters, 0);
    path->has_built = true;
    ctvk_run_pass(
        glue, commands,
        (pass_call){.pass = PASS_WRITE_RECORDS, .count = (uint32_t)glue->limits.clusters});
    cluster_builds builds;
    describe_builds(glue, &glue->limits, glue->tessellation_count, glue->is_kept, &builds);
    if (glue->tessellation_count) {
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds.of[0]);
        ctvk_order_builds(glue, commands);
        glue->vk.CmdBuildClusterAccelerationStructureIndirectNV(commands, &builds.of[1]);
    }
    ctvk_run_pass(glue, commands,
                  (pass_call){.pass = PASS_SPREAD_ADDRESSES, .count = glue->tessellation_count});
}
