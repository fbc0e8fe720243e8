/* How a KHR BLAS is described, and how much memory any frame's can take. */
#include "glue.h"

enum {
    MOST_BLAS_TRIANGLES = (1 << 29) - 1, /* that every device takes */
    LARGE_BLAS_TRIANGLES = 1 << 16
};

VkAccelerationStructureGeometryKHR ctvk_describe_geometry(const clustess_vk *glue, uint32_t index,
                                                          uint32_t vertex_end) {
    return (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles =
            {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
             .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
             .vertexStride = sizeof(float[3]),
             .maxVertex = vertex_end - 1,
             .indexType = VK_INDEX_TYPE_UINT32},
        .flags = glue->geometry_flags[index]};
}

VkAccelerationStructureBuildGeometryInfoKHR
ctvk_describe_build(const clustess_vk *glue, bool is_kept,
                    const VkAccelerationStructureGeometryKHR *geometries, uint32_t count) {
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = glue->options.build_flags |
                 (is_kept ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR : 0),
        .geometryCount = count,
        .pGeometries = geometries};
}

void ctvk_size_blas(const clustess_vk *glue,
                    const VkAccelerationStructureBuildGeometryInfoKHR *build,
                    const uint32_t *triangle_counts, khr_blas *blas) {
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    glue->vk.GetAccelerationStructureBuildSizesKHR(glue->options.device,
                                                   VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                   build, triangle_counts, &sizes);
    blas->bytes = aligned(sizes.accelerationStructureSize, BUFFER_ALIGNMENT);
    blas->scratch_bytes =
        aligned(sizes.updateScratchSize > sizes.buildScratchSize ? sizes.updateScratchSize
                                                                 : sizes.buildScratchSize,
                BUFFER_ALIGNMENT);
}

/* A BLAS with every geometry, the first of which has all the triangles. */
typedef struct sampled_blas {
    const clustess_vk *glue;
    VkAccelerationStructureGeometryKHR *geometries;
    uint32_t *triangle_counts;
    bool is_kept, is_for_scratch;
} sampled_blas;

static VkDeviceSize sample_size(const void *data, uint32_t triangles) {
    const sampled_blas *self = data;
    self->geometries[0] = ctvk_describe_geometry(self->glue, 0, 3 * triangles);
    self->triangle_counts[0] = triangles;
    const VkAccelerationStructureBuildGeometryInfoKHR build = ctvk_describe_build(
        self->glue, self->is_kept, self->geometries, self->glue->geometry_count);
    khr_blas blas;
    ctvk_size_blas(self->glue, &build, self->triangle_counts, &blas);
    return self->is_for_scratch ? blas.scratch_bytes : blas.bytes;
}

clustess_status ctvk_measure_khr(clustess_vk *glue, clustess_error *error) {
    const VkAllocationCallbacks *allocator = glue->options.allocator;
    const uint32_t count = glue->geometry_count;
    sampled_blas blas = {.glue = glue,
                         .geometries = allocate_on_host(allocator, count, sizeof *blas.geometries),
                         .triangle_counts = allocate_on_host(allocator, count, sizeof(uint32_t))};
    const bool has_memory = blas.geometries && blas.triangle_counts;
    for (uint32_t i = 0; has_memory && i < count; i++)
        blas.geometries[i] = ctvk_describe_geometry(glue, i, 3);
    for (int i = 0; has_memory && i < 4; i++) {
        blas.is_kept = i / 2;
        blas.is_for_scratch = i % 2;
        glue->khr.lines[i / 2][i % 2] =
            ctvk_line_above(glue, sample_size, &blas, LARGE_BLAS_TRIANGLES, MOST_BLAS_TRIANGLES);
    }
    release_on_host(allocator, blas.geometries);
    release_on_host(allocator, blas.triangle_counts);
    return has_memory ? CLUSTESS_OK
                      : REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the geometries");
}

/* A kept pool has its full size from the start, with a quarter more for gaps, since growing it
 * would have every BLAS built. */
void ctvk_plan_khr(clustess_vk *glue, uint32_t tessellations, memory_plan *plan) {
    const bool is_kept = plan->sizes.changes.bytes;
    const size_line *lines = glue->khr.lines[is_kept];
    const VkDeviceSize bytes = bytes_on_line(lines[0], tessellations, plan->limits.triangles);
    plan_buffer(plan, (planned_buffer){is_kept ? &glue->khr.structures : NULL,
                                       is_kept ? bytes + bytes / 4 : bytes, ON_DEVICE, true});
    plan_buffer(plan,
                (planned_buffer){is_kept ? &glue->scratch : NULL,
                                 bytes_on_line(lines[1], tessellations, plan->limits.triangles),
                                 ON_DEVICE, false});
}
