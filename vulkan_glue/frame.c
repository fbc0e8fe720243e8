/* The calls of a frame, and the handover between the back end and Vulkan. */
#include "slots.h"

static clustess_status require_phase(const clustess_vk *glue, frame_phase earliest,
                                     frame_phase latest, clustess_error *error) {
    static const char *const next_calls[] = {"attach", "begin_frame", "cmd_acquire", "cmd_build",
                                             "cmd_release"};
    if (!glue)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "glue is NULL");
    if (glue->phase < earliest || glue->phase > latest)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "out of order: the next call is clustess_vk_%s", next_calls[glue->phase]);
    return CLUSTESS_OK;
}

/* A frame takes two values of its slot's timeline: one when CUDA is done, and one when Vulkan is.
 */
clustess_status clustess_vk_begin_frame(clustess_vk *glue, void *stream, clustess_vk_frame *frame,
                                        clustess_error *error) {
    PASS_ON(require_phase(glue, BETWEEN_FRAMES, BEGUN, error));
    const frame_slot *slot = &glue->slots[glue->slot];
    uint64_t reached = slot->released;
    if (glue->is_cuda)
        PASS_ON(clustess_semaphore_wait(slot->imported_semaphore, slot->released, stream, error));
    else
        PASS_ON(CALL(glue, error, GetSemaphoreCounterValue, slot->semaphore, &reached));
    if (reached < slot->released)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "the frame before last has not signalled its semaphore");
    const clustess_vk_frame begun = {.struct_size = sizeof begun,
                                     .output = &slot->spans,
                                     .memory =
                                         glue->is_cuda ? slot->output.data : slot->staging.data,
                                     .address = slot->output.address,
                                     .shared = slot->shared.data,
                                     .shared_address = slot->shared.address,
                                     .blas_addresses = glue->blas_addresses.address,
                                     .semaphore = slot->semaphore,
                                     .wait_value = slot->released + glue->is_cuda,
                                     .signal_value = slot->released + 2,
                                     .must_wait = !uses_clusters(glue),
                                     .slot = glue->slot};
    PASS_ON(copy_sized(frame, &begun, "frame", error));
    glue->phase = BEGUN;
    return CLUSTESS_OK;
}

static void change_owner(const clustess_vk *glue, VkCommandBuffer commands, bool to_vulkan) {
    const frame_slot *slot = &glue->slots[glue->slot];
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const uint32_t family = glue->options.queue_family;
    VkBufferMemoryBarrier barriers[2];
    for (int i = 0; i < 2; i++)
        barriers[i] = (VkBufferMemoryBarrier){VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                              NULL,
                                              to_vulkan ? 0 : any,
                                              to_vulkan ? any : 0,
                                              to_vulkan ? VK_QUEUE_FAMILY_EXTERNAL : family,
                                              to_vulkan ? family : VK_QUEUE_FAMILY_EXTERNAL,
                                              i ? slot->shared.handle : slot->output.handle,
                                              0,
                                              VK_WHOLE_SIZE};
    glue->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 2, barriers, 0,
                                NULL);
}

static void upload(const clustess_vk *glue, frame_slot *slot, VkCommandBuffer commands) {
    VkBufferCopy regions[SPAN_COUNT];
    const clustess_amounts *used = &((const clustess_counts *)slot->spans.counts.data)->used;
    uint32_t count = 0;
    for (const clustess_span *span = first_span(&slot->spans);
         span < first_span(&slot->spans) + SPAN_COUNT; span++) {
        const VkDeviceSize bytes = bytes_of_span(&slot->spans, span, used),
                           offset = address_of_span(glue, slot, *span) - slot->output.address;
        if (bytes)
            regions[count++] =
                (VkBufferCopy){slot->staging.offset + offset, slot->output.offset + offset,
                               bytes < span->bytes ? bytes : span->bytes};
    }
    ctvk_order_builds(glue, commands);
    glue->vk.CmdCopyBuffer(commands, slot->staging.handle, slot->output.handle, count, regions);
    ctvk_order_builds(glue, commands);
}

/* One more range follows the real ones: the host marks it, and the device clears it when it is
 * done. */
static void read_back_ranges(const clustess_vk *glue, const frame_slot *slot,
                             VkCommandBuffer commands) {
    const buffer *readback = &slot->readback;
    const clustess_span ranges = slot->spans.ranges;
    ((clustess_range *)readback->data)[glue->tessellation_count].cluster_count = 1;
    const VkBufferCopy region = {slot->output.offset + address_of_span(glue, slot, ranges) -
                                     slot->output.address,
                                 readback->offset, ranges.bytes};
    ctvk_order_builds(glue, commands);
    if (ranges.bytes)
        glue->vk.CmdCopyBuffer(commands, slot->output.handle, readback->handle, 1, &region);
    glue->vk.CmdFillBuffer(commands, readback->handle, readback->offset + ranges.bytes,
                           sizeof(clustess_range), 0);
    ctvk_barrier(glue, commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

static clustess_status require_commands(const clustess_vk *glue, VkCommandBuffer commands,
                                        frame_phase earliest, frame_phase latest,
                                        clustess_error *error) {
    if (!commands)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "commands is NULL");
    return require_phase(glue, earliest, latest, error);
}

clustess_status clustess_vk_cmd_acquire(clustess_vk *glue, void *stream, VkCommandBuffer commands,
                                        clustess_error *error) {
    PASS_ON(require_commands(glue, commands, BEGUN, BEGUN, error));
    frame_slot *slot = &glue->slots[glue->slot];
    if (glue->is_cuda) {
        PASS_ON(
            clustess_semaphore_signal(slot->imported_semaphore, slot->released + 1, stream, error));
        change_owner(glue, commands, true);
    } else {
        upload(glue, slot, commands);
    }
    if (!uses_clusters(glue))
        read_back_ranges(glue, slot, commands);
    glue->phase = ACQUIRED;
    return CLUSTESS_OK;
}

clustess_status clustess_vk_cmd_build(clustess_vk *glue, VkCommandBuffer commands,
                                      clustess_error *error) {
    PASS_ON(require_commands(glue, commands, ACQUIRED, ACQUIRED, error));
    if (uses_clusters(glue))
        ctvk_build_clusters(glue, commands);
    else
        PASS_ON(ctvk_build_khr(glue, commands, error));
    glue->phase = BUILT;
    return CLUSTESS_OK;
}

clustess_status clustess_vk_cmd_link_instances(clustess_vk *glue, VkCommandBuffer commands,
                                               VkDeviceAddress instances,
                                               VkDeviceAddress tessellations, uint32_t count,
                                               clustess_error *error) {
    PASS_ON(require_commands(glue, commands, BUILT, BUILT, error));
    if (count && (!instances || instances % 16 != 0))
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "instances is 0, or not 16-byte aligned");
    ctvk_run_pass(glue, commands,
                  (pass_call){0, instances, tessellations, PASS_LINK_INSTANCES, count});
    return CLUSTESS_OK;
}

/* A frame whose build failed can be released too. */
clustess_status clustess_vk_cmd_release(clustess_vk *glue, VkCommandBuffer commands,
                                        clustess_error *error) {
    PASS_ON(require_commands(glue, commands, ACQUIRED, BUILT, error));
    if (glue->is_cuda)
        change_owner(glue, commands, false);
    else
        ctvk_barrier(glue, commands, VK_PIPELINE_STAGE_HOST_BIT,
                     VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    glue->slots[glue->slot].released += 2;
    glue->slot = (glue->slot + 1) % CLUSTESS_VK_FRAMES_IN_FLIGHT;
    glue->phase = BETWEEN_FRAMES;
    return CLUSTESS_OK;
}
