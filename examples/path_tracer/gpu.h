/* The Vulkan set-up that any renderer has. Only open_gpu has anything to do with libclustess. */
#ifndef PATH_TRACER_GPU_H
#define PATH_TRACER_GPU_H

#include "io/complaint.h"

#include <clustess/vk.h>

typedef struct gpu_request {
    clustess_backend backend;
    clustess_vk_path path;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    bool validates;
    bool cuts_out; /* material 1 is not opaque */
} gpu_request;

/* It must not move while it is open. */
typedef struct gpu {
    clustess_vk_options options; /* the context and all the Vulkan handles */
    clustess_vk *glue;
    VkPhysicalDeviceProperties properties;
    VkCommandPool pool;
    VkDebugUtilsMessengerEXT messenger;
    uint32_t validation_messages;
} gpu;

typedef struct gpu_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address; /* aligned to 256 bytes; `offset` into the buffer */
    VkDeviceSize offset;
    void *data; /* the same place, if the buffer is on the host */
} gpu_buffer;

/* These end the program on failure. */
void require_vulkan(VkResult result, const char *call);
void require_clustess(clustess_status status);
extern clustess_error gpu_error;
#define VULKAN(call) require_vulkan(call, #call)
#define CLUSTESS(function, ...) require_clustess(function(__VA_ARGS__, &gpu_error))
#define EXTENSION(device, name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

/* False if no device can trace rays for this back end. Close it after a failure too. */
bool open_gpu(gpu *self, gpu_request request, clustess_error *error);
void close_gpu(gpu *self);

gpu_buffer create_buffer(const gpu *self, VkDeviceSize bytes, bool is_on_host);
void destroy_buffer(const gpu *self, gpu_buffer buffer);

VkCommandBuffer allocate_commands(const gpu *self);
void begin_commands(VkCommandBuffer commands);
/* Orders everything before it before everything after it, the host's reads included. */
void full_barrier(VkCommandBuffer commands);
/* Ends the commands. With a frame, they wait for its semaphore, and may signal it. */
void submit(const gpu *self, VkCommandBuffer commands, const clustess_vk_frame *frame,
            bool signals);
void submit_and_wait(const gpu *self, VkCommandBuffer commands, const clustess_vk_frame *frame);

#endif
