/* The stand-in reaches memory as a driver does: by device address, and never by a host pointer. */
#include "stand_in.h"

static void copy_buffer(const tracked_buffer *buffer, bool to_device) {
    const gpu *device = stand_in.device;
    VkCommandBuffer commands = allocate_commands(device);
    const VkBufferCopy region = {to_device ? buffer->mirror.offset : 0,
                                 to_device ? 0 : buffer->mirror.offset, buffer->bytes};
    begin_commands(commands);
    full_barrier(commands);
    vkCmdCopyBuffer(commands, to_device ? buffer->mirror.handle : buffer->handle,
                    to_device ? buffer->handle : buffer->mirror.handle, 1, &region);
    full_barrier(commands);
    submit_and_wait(device, commands, NULL);
    vkFreeCommandBuffers(device->options.device, device->pool, 1, &commands);
}

void *device_bytes(VkDeviceAddress address, VkDeviceSize bytes, VkBufferUsageFlags usage,
                   bool writes) {
    for (size_t i = 0; i < stand_in.buffers.count; i++) {
        tracked_buffer *buffer = &stand_in.buffers.items[i];
        const VkDeviceSize offset = address - buffer->address;
        if (!buffer->address || offset >= buffer->bytes || bytes > buffer->bytes - offset)
            continue;
        if (!RULE((buffer->usage & usage) == usage, "a buffer lacks a usage"))
            return NULL;
        if (!buffer->mirror.handle) {
            buffer->mirror = create_buffer(stand_in.device, buffer->bytes, true);
            copy_buffer(buffer, false);
        }
        buffer->is_written |= writes;
        return (char *)buffer->mirror.data + offset;
    }
    note_violation("a range lies in no buffer");
    return NULL;
}

void settle_device_memory(void) {
    for (size_t i = 0; i < stand_in.buffers.count; i++) {
        tracked_buffer *buffer = &stand_in.buffers.items[i];
        if (buffer->is_written)
            copy_buffer(buffer, true);
        destroy_buffer(stand_in.device, buffer->mirror);
        buffer->mirror = (gpu_buffer){0};
        buffer->is_written = false;
    }
}
