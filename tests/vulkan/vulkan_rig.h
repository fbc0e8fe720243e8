/* A scene under test, on a Vulkan device with validation. */
#ifndef CLUSTESS_TESTS_VULKAN_RIG_H
#define CLUSTESS_TESTS_VULKAN_RIG_H

#include "gpu.h"
#include "rig.h"

typedef struct vulkan_rig {
    gpu device;
    rig scene;
    VkCommandBuffer commands;
} vulkan_rig;

/* Ends the program as skipped if there is no device, or as failed if CLUSTESS_NEEDS_VULKAN is set.
 * Returns the best path that the device has. */
clustess_vk_path require_vulkan_device(void);

void open_vulkan_rig(vulkan_rig *self, clustess_vk_path path,
                     PFN_vkGetInstanceProcAddr get_instance_proc_addr);
/* Asserts that validation had nothing to say. */
void close_vulkan_rig(vulkan_rig *self);

/* Replaces the glue by one with device.options as they are now. */
void remake_glue(vulkan_rig *self);
/* Adjusts, sets and commits a budget. The second attaches the scene too. */
void commit_budget(vulkan_rig *self, clustess_budget budget);
void attach_budget(vulkan_rig *self, clustess_budget budget);
/* Tessellates into scene.frame, and leaves the commands open after a finished acquire. */
clustess_vk_frame acquire_frame(vulkan_rig *self, const clustess_dicing *dicing);
/* Submits the commands, and waits. */
void release_vulkan_frame(vulkan_rig *self, const clustess_vk_frame *frame);

/* The indices that the frame would have had. Free them. */
uint32_t *indices_of_clusters(const host_frame *frame);

#endif
