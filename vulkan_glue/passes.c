/* The glue's one compute pipeline, and its barriers. */
#include "glue.h"

static const uint32_t code[] = {
#include "passes.words"
};

clustess_status ctvk_create_passes(clustess_vk *glue, clustess_error *error) {
    const VkAllocationCallbacks *allocator = glue->options.allocator;
    const VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pass_call)};
    const VkPipelineLayoutCreateInfo layout = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &constants};
    PASS_ON(CALL(glue, error, CreatePipelineLayout, &layout, allocator, &glue->layout));
    const VkShaderModuleCreateInfo source = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                             sizeof code, code};
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = glue->layout};
    PASS_ON(CALL(glue, error, CreateShaderModule, &source, allocator, &pipeline.stage.module));
    const clustess_status status = CALL(glue, error, CreateComputePipelines, VK_NULL_HANDLE, 1,
                                        &pipeline, allocator, &glue->passes);
    glue->vk.DestroyShaderModule(glue->options.device, pipeline.stage.module, allocator);
    return status;
}

void ctvk_barrier(const clustess_vk *glue, VkCommandBuffer commands, VkPipelineStageFlags stages,
                  VkAccessFlags access) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT, access};
    glue->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1,
                                &barrier, 0, NULL, 0, NULL);
}

void ctvk_order_builds(const clustess_vk *glue, VkCommandBuffer commands) {
    ctvk_barrier(glue, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

void ctvk_run_pass(const clustess_vk *glue, VkCommandBuffer commands, pass_call call) {
    const uint32_t most_groups = 4096, groups = call.count / PASS_THREADS + 1;
    call.block = glue->slots[glue->slot].block.address;
    ctvk_order_builds(glue, commands);
    glue->vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, glue->passes);
    glue->vk.CmdPushConstants(commands, glue->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof call,
                              &call);
    glue->vk.CmdDispatch(commands, groups < most_groups ? groups : most_groups, 1, 1);
    ctvk_order_builds(glue, commands);
}
