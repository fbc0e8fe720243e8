#include "pipeline.h"

static const uint32_t generation[] = {
#include "generation.words"
};
static const uint32_t miss[] = {
#include "miss.words"
};
static const uint32_t any_hit[] = {
#include "any_hit.words"
};
static const uint32_t khr_hit[] = {
#include "khr_hit.words"
};
static const uint32_t cluster_hit[] = {
#include "cluster_hit.words"
};

enum {
    GROUPS = 3, /* each has the stage of its number, and the last has any-hit too */
    STAGES = 4,
    TABLE_STRIDE = 64, /* no device needs a wider alignment */
    CONSTANT_READERS = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                       VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR
};

static VkPipelineShaderStageCreateInfo load_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                  const uint32_t *code, size_t bytes) {
    const VkShaderModuleCreateInfo source = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                             bytes, code};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main"};
    VULKAN(vkCreateShaderModule(device, &source, NULL, &stage.module));
    return stage;
}

static void fill_table(const gpu *device, ray_pipeline *pipeline) {
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &limits};
    vkGetPhysicalDeviceProperties2(device->options.physical_device, &properties);
    pipeline->handle_bytes = limits.shaderGroupHandleSize;
    pipeline->table = create_buffer(device, (VkDeviceSize)GROUPS * TABLE_STRIDE, true);
    for (uint32_t i = 0; i < GROUPS; i++)
        VULKAN(EXTENSION(device->options.device, vkGetRayTracingShaderGroupHandlesKHR)(
            device->options.device, pipeline->handle, i, 1, pipeline->handle_bytes,
            (char *)pipeline->table.data + (size_t)i * TABLE_STRIDE));
}

ray_pipeline create_pipeline(const gpu *device) {
    VkDevice handle = device->options.device;
    const bool uses_clusters = device->options.path == CLUSTESS_VK_PATH_CLUSTERS;
    ray_pipeline made = {0};
    const VkPushConstantRange constants = {CONSTANT_READERS, 0, sizeof(VkDeviceAddress)};
    const VkPipelineLayoutCreateInfo layout = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &constants};
    VULKAN(vkCreatePipelineLayout(handle, &layout, NULL, &made.layout));
    const VkPipelineShaderStageCreateInfo stages[STAGES] = {
        load_stage(handle, VK_SHADER_STAGE_RAYGEN_BIT_KHR, generation, sizeof generation),
        load_stage(handle, VK_SHADER_STAGE_MISS_BIT_KHR, miss, sizeof miss),
        load_stage(handle, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
                   uses_clusters ? cluster_hit : khr_hit,
                   uses_clusters ? sizeof cluster_hit : sizeof khr_hit),
        load_stage(handle, VK_SHADER_STAGE_ANY_HIT_BIT_KHR, any_hit, sizeof any_hit)};
    VkRayTracingShaderGroupCreateInfoKHR groups[GROUPS];
    for (uint32_t i = 0; i < GROUPS; i++) {
        const bool is_hit = stages[i].stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            NULL,
            is_hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                   : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            is_hit ? VK_SHADER_UNUSED_KHR : i,
            is_hit ? i : VK_SHADER_UNUSED_KHR,
            is_hit ? i + 1 : VK_SHADER_UNUSED_KHR,
            VK_SHADER_UNUSED_KHR,
            NULL};
    }
    /* The cluster path needs this of every pipeline that traces its BLASes. */
    const VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV clusters = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV, NULL,
        VK_TRUE};
    const VkRayTracingPipelineCreateInfoKHR pipeline = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .pNext = uses_clusters ? &clusters : NULL,
        .stageCount = STAGES,
        .pStages = stages,
        .groupCount = GROUPS,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = made.layout};
    VULKAN(EXTENSION(handle, vkCreateRayTracingPipelinesKHR)(handle, VK_NULL_HANDLE, VK_NULL_HANDLE,
                                                             1, &pipeline, NULL, &made.handle));
    for (int i = 0; i < STAGES; i++)
        vkDestroyShaderModule(handle, stages[i].module, NULL);
    fill_table(device, &made);
    return made;
}

void destroy_pipeline(const gpu *device, const ray_pipeline *pipeline) {
    vkDestroyPipeline(device->options.device, pipeline->handle, NULL);
    vkDestroyPipelineLayout(device->options.device, pipeline->layout, NULL);
    destroy_buffer(device, pipeline->table);
}

void trace_rays(const gpu *device, const ray_pipeline *pipeline, VkCommandBuffer commands,
                VkDeviceAddress constants, const clustess_view *view) {
    VkStridedDeviceAddressRegionKHR regions[GROUPS + 1] = {{0}};
    for (VkDeviceSize i = 0; i < GROUPS; i++)
        regions[i] =
            (VkStridedDeviceAddressRegionKHR){pipeline->table.address + i * TABLE_STRIDE,
                                              pipeline->handle_bytes, pipeline->handle_bytes};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline->handle);
    vkCmdPushConstants(commands, pipeline->layout, CONSTANT_READERS, 0, sizeof constants,
                       &constants);
    EXTENSION(device->options.device, vkCmdTraceRaysKHR)
    (commands, &regions[0], &regions[1], &regions[2], &regions[3], view->width, view->height, 1);
}
