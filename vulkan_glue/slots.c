/* The memory of the frames in flight. */
#include "slots.h"

/* Turns sizes into pointers from `base`, and returns the bytes that they take. */
static size_t place_spans(clustess_output *output, char *base) {
    size_t end = 0;
    for (clustess_span *span = first_span(output); span < first_span(output) + SPAN_COUNT; span++) {
        span->data = base && span->bytes ? base + end : NULL;
        end += aligned(span->bytes, BUFFER_ALIGNMENT);
    }
    return end;
}

static clustess_status create_semaphore(const clustess_vk *glue, frame_slot *slot,
                                        clustess_error *error) {
    const VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                  NULL,
                                                  VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                glue->is_cuda ? &exported : NULL,
                                                VK_SEMAPHORE_TYPE_TIMELINE, 0};
    const VkSemaphoreCreateInfo description = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline,
                                               0};
    PASS_ON(CALL(glue, error, CreateSemaphore, &description, glue->options.allocator,
                 &slot->semaphore));
    if (!glue->is_cuda)
        return CLUSTESS_OK;
    const VkSemaphoreGetFdInfoKHR request = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL,
                                             slot->semaphore,
                                             VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    PASS_ON(CALL(glue, error, GetSemaphoreFdKHR, &request, &descriptor));
    return ctvk_import(glue, descriptor, 0, &slot->imported_semaphore, NULL, error);
}

void ctvk_plan_slots(clustess_vk *glue, size_t shared_bytes, memory_plan *plan) {
    const size_t bytes = place_spans(&plan->sizes, NULL), ranges = plan->sizes.ranges.bytes,
                 details = sizeof(frame_details) +
                           ranges / sizeof(clustess_range) * bytes_of_blas_details(glue);
    const bool is_kept = plan->sizes.changes.bytes;
    for (int i = 0; i < (is_kept ? 1 : CLUSTESS_VK_FRAMES_IN_FLIGHT); i++) {
        plan_buffer(plan, (planned_buffer){&glue->outputs[i].on_device, bytes,
                                           glue->is_cuda ? SHARED_WITH_CUDA : ON_DEVICE, false});
        if (!glue->is_cuda)
            plan_buffer(plan, (planned_buffer){&glue->outputs[i].staging, bytes, ON_HOST, false});
    }
    for (frame_slot *slot = glue->slots; slot < glue->slots + CLUSTESS_VK_FRAMES_IN_FLIGHT;
         slot++) {
        plan_buffer(plan, (planned_buffer){&slot->shared, shared_bytes,
                                           glue->is_cuda ? SHARED_WITH_CUDA : ON_HOST, false});
        if (!uses_clusters(glue))
            plan_buffer(plan, (planned_buffer){&slot->readback,
                                               ranges + sizeof(clustess_range) +
                                                   (needs_details(glue, is_kept) ? details : 0),
                                               ON_HOST, false});
        plan_buffer(plan, (planned_buffer){&slot->block, sizeof(pass_block), ON_HOST, false});
    }
}

static clustess_status fill_slot(clustess_vk *glue, uint32_t index, const clustess_output *sizes,
                                 clustess_error *error) {
    frame_slot *slot = &glue->slots[index];
    frame_output *output = output_of_slot(glue, index);
    output->memory = glue->is_cuda ? output->on_device.data : output->staging.data;
    output->spans = *sizes;
    place_spans(&output->spans, output->memory);
    pass_block block = glue->block;
#define POINT_AT(name) block.name = address_of_span(output, output->spans.name)
    POINT_AT(vertices);
    POINT_AT(clusters);
    POINT_AT(ranges);
    POINT_AT(counts);
    POINT_AT(changes);
    POINT_AT(tessellation_changes);
    POINT_AT(cluster_ids);
    POINT_AT(changed_clusters);
    /* Lavapipe reads a constant address even in a branch that no invocation takes. */
    block.changes = glue->is_kept ? block.changes : block.counts;
    block.details = slot->readback.address + sizes->ranges.bytes + sizeof(clustess_range);
    *(pass_block *)slot->block.data = block;
    return create_semaphore(glue, slot, error);
}

static clustess_status attach(clustess_vk *glue, const memory_plan *plan, uint32_t tessellations,
                              clustess_error *error) {
    glue->tessellation_count = tessellations;
    glue->is_kept = plan->sizes.changes.bytes;
    glue->has_output = false;
    glue->uploaded_frame = 0;
    glue->limits = plan->limits;
    glue->most_bytes = plan->total_bytes;
    glue->memory_limit = memory_limit_for(glue, &plan->limits);
    for (const planned_buffer *next = plan->buffers; next < plan->buffers + plan->buffer_count;
         next++)
        if (next->made)
            PASS_ON(ctvk_create_buffer(glue, next->bytes, next->place, next->holds_structures,
                                       next->made, error));
    glue->block = (pass_block){.blas_addresses = glue->blas_addresses.address,
                               .tessellation_count = tessellations,
                               .material_count = glue->geometry_count,
                               .is_kept = glue->is_kept};
    if (uses_clusters(glue))
        ctvk_attach_clusters(glue);
    else
        PASS_ON(ctvk_attach_khr(glue, error));
    for (uint32_t i = 0; i < CLUSTESS_VK_FRAMES_IN_FLIGHT; i++)
        PASS_ON(fill_slot(glue, i, &plan->sizes, error));
    glue->phase = BETWEEN_FRAMES;
    return CLUSTESS_OK;
}

/* An adjusted budget has indices, or counts more for its smallest frame than the output takes. */
static bool is_adjusted(const clustess_vk *glue, const clustess_scene_info *info,
                        const clustess_output *sizes) {
    const clustess_amounts *least = &info->minimum;
    if (!uses_clusters(glue))
        return (sizes->indices.bytes || !info->limits.triangles) &&
               (glue->geometry_count == 1 || (info->budget_flags & CLUSTESS_BUDGET_BY_MATERIAL));
    return least->bytes >= 12 * least->vertices + 32 * least->tiles +
                               (32 + CLAS_UNIT + CLUSTER_RECORD_BYTES) * least->clusters;
}

clustess_status clustess_vk_attach(clustess_vk *glue, const clustess_scene *scene,
                                   size_t shared_bytes, clustess_error *error) {
    if (!glue)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "glue is NULL");
    scene_needs needs = {clustess_scene_info_defaults(), clustess_output_defaults(), shared_bytes};
    PASS_ON(clustess_output_get_sizes(scene, &needs.sizes, error));
    PASS_ON(clustess_scene_get_info(scene, &needs.info, error));
    if (!is_adjusted(glue, &needs.info, &needs.sizes))
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "the scene's budget did not go through clustess_vk_adjust_budget");
    memory_plan plan;
    PASS_ON(ctvk_plan_memory(glue, &needs, &plan, error));
    ctvk_detach(glue);
    const clustess_status status = attach(glue, &plan, (uint32_t)needs.info.range_count, error);
    if (status != CLUSTESS_OK)
        ctvk_detach(glue);
    return status;
}

void ctvk_detach(clustess_vk *glue) {
    for (int index = 0; index < CLUSTESS_VK_FRAMES_IN_FLIGHT; index++) {
        frame_slot *slot = &glue->slots[index];
        buffer *const buffers[] = {&glue->outputs[index].on_device, &glue->outputs[index].staging,
                                   &slot->shared, &slot->readback, &slot->block};
        for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
            ctvk_destroy_buffer(glue, buffers[i]);
        clustess_import_destroy(slot->imported_semaphore);
        if (slot->semaphore)
            glue->vk.DestroySemaphore(glue->options.device, slot->semaphore,
                                      glue->options.allocator);
        *slot = (frame_slot){0};
    }
    ctvk_detach_khr(glue);
    buffer *const buffers[] = {&glue->scratch, &glue->blas_addresses, &glue->clusters.records,
                               &glue->clusters.structures, &glue->clusters.bottom_levels};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        ctvk_destroy_buffer(glue, buffers[i]);
    glue->limits = (clustess_amounts){0};
    glue->phase = UNATTACHED;
}
