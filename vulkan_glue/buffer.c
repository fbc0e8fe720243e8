#include "glue.h"

#include <unistd.h>

static bool find_memory_type(const clustess_vk *glue, uint32_t allowed,
                             VkMemoryPropertyFlags wanted, uint32_t *type) {
    for (*type = 0; *type < glue->memory.memoryTypeCount; ++*type)
        if ((allowed >> *type & 1) &&
            (glue->memory.memoryTypes[*type].propertyFlags & wanted) == wanted)
            return true;
    return false;
}

clustess_status ctvk_import(const clustess_vk *glue, int descriptor, VkDeviceSize bytes,
                            clustess_import **import, void **data, clustess_error *error) {
    const clustess_shared_handle handle = {sizeof handle, CLUSTESS_HANDLE_OPAQUE_FD, data != NULL,
                                           descriptor, bytes};
    const clustess_status status =
        data ? clustess_import_memory(glue->options.context, &handle, import, data, error)
             : clustess_import_semaphore(glue->options.context, &handle, import, error);
    if (status != CLUSTESS_OK)
        close(descriptor);
    return status;
}

static clustess_status back_with_memory(clustess_vk *glue, buffer_place place, buffer *made,
                                        clustess_error *error) {
    VkMemoryRequirements needs;
    glue->vk.GetBufferMemoryRequirements(glue->options.device, made->handle, &needs);
    if (needs.size > glue->memory_limit - glue->allocated_bytes)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY,
                      "the driver asks for %llu bytes more, which the budget has no room for",
                      (unsigned long long)needs.size);
    /* Dedicated memory is always allowed, and some drivers share no other. */
    const VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = made->handle};
    const VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                                 &dedicated,
                                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 place == SHARED_WITH_CUDA ? &exported : NULL,
                                                 VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed,
                                       needs.size, 0};
    /* The CPU back end reads what it writes, which is very slow without a cache. */
    const VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    if (!find_memory_type(glue, needs.memoryTypeBits,
                          place == ON_HOST ? host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                           : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                          &allocation.memoryTypeIndex) &&
        !find_memory_type(glue, needs.memoryTypeBits, place == ON_HOST ? host : 0,
                          &allocation.memoryTypeIndex))
        return REPORT(error, CLUSTESS_UNSUPPORTED, "the device has no memory type for a buffer");
    PASS_ON(CALL(glue, error, AllocateMemory, &allocation, glue->options.allocator, &made->memory));
    made->allocated_bytes = needs.size;
    glue->allocated_bytes += needs.size;
    PASS_ON(CALL(glue, error, BindBufferMemory, made->handle, made->memory, 0));
    if (place == ON_HOST)
        return CALL(glue, error, MapMemory, made->memory, 0, VK_WHOLE_SIZE, 0, &made->data);
    if (place == ON_DEVICE)
        return CLUSTESS_OK;
    const VkMemoryGetFdInfoKHR request = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL,
                                          made->memory,
                                          VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    PASS_ON(CALL(glue, error, GetMemoryFdKHR, &request, &descriptor));
    return ctvk_import(glue, descriptor, needs.size, &made->import, &made->data, error);
}

clustess_status ctvk_create_buffer(clustess_vk *glue, VkDeviceSize bytes, buffer_place place,
                                   bool holds_structures, buffer *made, clustess_error *error) {
    ctvk_destroy_buffer(glue, made);
    if (bytes > glue->largest_buffer)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY,
                      "a buffer of %llu bytes passes maxBufferSize or maxMemoryAllocationSize",
                      (unsigned long long)bytes);
    const VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkBufferCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = place == SHARED_WITH_CUDA ? &external : NULL,
        .size = bytes + BUFFER_ALIGNMENT,
        .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 (holds_structures ? VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR : 0)};
    PASS_ON(CALL(glue, error, CreateBuffer, &description, glue->options.allocator, &made->handle));
    PASS_ON(back_with_memory(glue, place, made, error));
    const VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                             made->handle};
    const VkDeviceAddress start = glue->vk.GetBufferDeviceAddress(glue->options.device, &which);
    made->bytes = bytes;
    made->address = aligned(start, BUFFER_ALIGNMENT);
    made->offset = made->address - start;
    made->data = made->data ? (char *)made->data + made->offset : NULL;
    return CLUSTESS_OK;
}

void ctvk_destroy_buffer(clustess_vk *glue, buffer *old) {
    clustess_import_destroy(old->import);
    if (old->handle)
        glue->vk.DestroyBuffer(glue->options.device, old->handle, glue->options.allocator);
    if (old->memory)
        glue->vk.FreeMemory(glue->options.device, old->memory, glue->options.allocator);
    glue->allocated_bytes -= old->allocated_bytes;
    *old = (buffer){0};
}
