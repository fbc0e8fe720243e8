/* The glue's own host memory, from the renderer's callbacks if it has any. */
#ifndef CLUSTESS_VK_HOST_MEMORY_H
#define CLUSTESS_VK_HOST_MEMORY_H

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

/* Zeroed, or NULL. */
static inline void *allocate_on_host(const VkAllocationCallbacks *callbacks, size_t count,
                                     size_t size) {
    if (!callbacks)
        return calloc(count, size);
    void *memory =
        callbacks->pfnAllocation(callbacks->pUserData, count * size, alignof(max_align_t),
                                 VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    return memory ? memset(memory, 0, count * size) : NULL;
}

static inline void release_on_host(const VkAllocationCallbacks *callbacks, void *memory) {
    if (callbacks)
        callbacks->pfnFree(callbacks->pUserData, memory);
    else
        free(memory);
}

#endif
