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

static clustess_status await_release(const clustess_vk *glue, uint32_t index, void *stream,
                                     clustess_error *error) {
    const frame_slot *slot = &glue->slots[index % CLUSTESS_VK_FRAMES_IN_FLIGHT];
    if (glue->is_cuda)
        return clustess_semaphore_wait(slot->imported_semaphore, slot->released, stream, error);
    uint64_t reached = 0;
    PASS_ON(CALL(glue, error, GetSemaphoreCounterValue, slot->semaphore, &reached));
    if (reached < slot->released)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "%s has not signalled its semaphore",
                      index == glue->slot ? "the frame before last"
                                          : "the last frame, whose output a kept one shares,");
    return CLUSTESS_OK;
}

/* A frame takes two values of its slot's timeline: one when CUDA is done, and one when Vulkan is.
 */
clustess_status clustess_vk_begin_frame(clustess_vk *glue, void *stream, clustess_vk_frame *frame,
                                        clustess_error *error) {
    PASS_ON(require_phase(glue, BETWEEN_FRAMES, BEGUN, error));
    const frame_slot *slot = &glue->slots[glue->slot];
    const frame_output *output = output_of_slot(glue, glue->slot);
    for (uint32_t i = 0; i < (glue->is_kept ? CLUSTESS_VK_FRAMES_IN_FLIGHT : 1); i++)
        PASS_ON(await_release(glue, glue->slot + i, stream, error));
    /* Memory that is used again could seem to hold the last frame. */
    const clustess_changes none = {0};
    if (glue->is_kept && !glue->has_output)
        PASS_ON(clustess_buffer_upload(glue->options.context, output->spans.changes.data, &none,
                                       sizeof none, stream, error));
    glue->has_output = true;
    const clustess_vk_frame begun = {.struct_size = sizeof begun,
                                     .output = &output->spans,
                                     .memory = output->memory,
                                     .address = output->on_device.address,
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

static void change_owner(clustess_vk *glue, VkCommandBuffer commands, bool to_vulkan) {
    const frame_slot *slot = &glue->slots[glue->slot];
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const uint32_t family = glue->options.queue_family;
    VkBufferMemoryBarrier barriers[2];
    for (int i = 0; i < 2; i++)
        barriers[i] = (VkBufferMemoryBarrier){
            VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
            NULL,
            to_vulkan ? 0 : any,
            to_vulkan ? any : 0,
            to_vulkan ? VK_QUEUE_FAMILY_EXTERNAL : family,
            to_vulkan ? family : VK_QUEUE_FAMILY_EXTERNAL,
            i ? slot->shared.handle : output_of_slot(glue, glue->slot)->on_device.handle,
            0,
            VK_WHOLE_SIZE};
    glue->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 2, barriers, 0,
                                NULL);
}

/* How far the spans of the CPU's frame differ from the device's copy, at most. */
static clustess_amounts amounts_to_upload(clustess_vk *glue, const clustess_output *spans) {
    if (!glue->is_kept)
        return ((const clustess_counts *)spans->counts.data)->used;
    const clustess_changes *changes = spans->changes.data;
    const uint64_t name = (uint64_t)changes->frame << 32 | changes->scene;
    const bool continues = name == glue->uploaded_frame + (1ull << 32);
    glue->uploaded_frame = name;
    if (!glue->tessellation_count || (continues && !changes->changed_tessellations))
        return (clustess_amounts){0};
    const clustess_range *last =
        (const clustess_range *)spans->ranges.data + glue->tessellation_count - 1;
    return (clustess_amounts){last->first_triangle + last->triangle_count, changes->vertex_end,
                              glue->limits.clusters, changes->tile_end, 0};
}

static void upload(clustess_vk *glue, VkCommandBuffer commands) {
    frame_output *output = output_of_slot(glue, glue->slot);
    VkBufferCopy regions[SPAN_COUNT];
    const clustess_amounts amounts = amounts_to_upload(glue, &output->spans);
    uint32_t count = 0;
    for (const clustess_span *span = first_span(&output->spans);
         span < first_span(&output->spans) + SPAN_COUNT; span++) {
        const VkDeviceSize bytes = bytes_of_span(&output->spans, span, &amounts),
                           offset = address_of_span(output, *span) - output->on_device.address;
        if (bytes)
            regions[count++] =
                (VkBufferCopy){output->staging.offset + offset, output->on_device.offset + offset,
                               bytes < span->bytes ? bytes : span->bytes};
    }
    ctvk_order_builds(glue, commands);
    glue->vk.CmdCopyBuffer(commands, output->staging.handle, output->on_device.handle, count,
                           regions);
    ctvk_order_builds(glue, commands);
}

/* One more range follows the real ones: the host marks it, and the device clears it when it is
 * done. */
static void read_back(clustess_vk *glue, VkCommandBuffer commands) {
    const buffer *readback = &glue->slots[glue->slot].readback;
    const frame_output *output = output_of_slot(glue, glue->slot);
    const clustess_span ranges = output->spans.ranges;
    ((clustess_range *)readback->data)[glue->tessellation_count].cluster_count = 1;
    const VkBufferCopy region = {output->on_device.offset + address_of_span(output, ranges) -
                                     output->on_device.address,
                                 readback->offset, ranges.bytes};
    if (needs_details(glue, glue->is_kept))
        ctvk_run_pass(glue, commands,
                      (pass_call){.pass = PASS_WRITE_DETAILS,
                                  .count = glue->tessellation_count * (PROBES + 1)});
    else
        ctvk_order_builds(glue, commands);
    if (ranges.bytes)
        glue->vk.CmdCopyBuffer(commands, output->on_device.handle, readback->handle, 1, &region);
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
        upload(glue, commands);
    }
    if (!uses_clusters(glue))
        read_back(glue, commands);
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
