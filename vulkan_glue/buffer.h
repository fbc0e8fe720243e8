/* Buffers with memory of their own. */
#ifndef CLUSTESS_VK_BUFFER_H
#define CLUSTESS_VK_BUFFER_H

#include "report.h"

enum {
    BUFFER_ALIGNMENT = 256,                     /* no alignment of either extension may be larger */
    BUFFER_SLACK = BUFFER_ALIGNMENT + (1 << 16) /* with what a driver may round its memory up by */
};

typedef enum buffer_place {
    ON_DEVICE,
    ON_HOST,
    SHARED_WITH_CUDA
} buffer_place;

typedef struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize bytes, allocated_bytes;
    VkDeviceAddress address; /* aligned; it is `offset` into the buffer */
    VkDeviceSize offset;
    void *data; /* the same place, for the host or for CUDA */
    clustess_import *import;
} buffer;

static inline VkDeviceSize aligned(VkDeviceSize bytes, VkDeviceSize alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

/* Replaces `made`, which starts zeroed, and must be destroyed after a failure too. Any buffer can
 * be storage, a build's input or a transfer's end; `holds_structures` adds that one use. */
clustess_status ctvk_create_buffer(clustess_vk *glue, VkDeviceSize bytes, buffer_place place,
                                   bool holds_structures, buffer *made, clustess_error *error);
void ctvk_destroy_buffer(clustess_vk *glue, buffer *old);

/* Passes a descriptor to CUDA, or closes it. `data` is NULL for a semaphore. */
clustess_status ctvk_import(const clustess_vk *glue, int descriptor, VkDeviceSize bytes,
                            clustess_import **import, void **data, clustess_error *error);

#endif
