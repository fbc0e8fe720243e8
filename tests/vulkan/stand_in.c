/* The entry points that the stand-in adds or watches. */
#include "stand_in.h"

stand_in_state stand_in;

void note_violation(const char *rule) {
    if (!stand_in.has_failed)
        (void)COMPLAIN(&stand_in.violation, "%s", rule);
    stand_in.has_failed = true;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *given,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkDeviceCreateInfo description = *given;
    const char *names[32];
    description.ppEnabledExtensionNames = names;
    description.enabledExtensionCount = 0;
    for (uint32_t i = 0; i < given->enabledExtensionCount; i++)
        if (strcmp(given->ppEnabledExtensionNames[i],
                   VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME) != 0)
            names[description.enabledExtensionCount++] = given->ppEnabledExtensionNames[i];
    bool has_feature = false;
    for (VkBaseOutStructure *link = (VkBaseOutStructure *)&description; link && link->pNext;
         link = link->pNext) {
        if (link->pNext->sType ==
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV) {
            has_feature = ((VkPhysicalDeviceClusterAccelerationStructureFeaturesNV *)link->pNext)
                              ->clusterAccelerationStructure;
            link->pNext = link->pNext->pNext;
        }
    }
    (void)RULE(has_feature && description.enabledExtensionCount < given->enabledExtensionCount,
               "the extension and its feature are not enabled");
    return vkCreateDevice(physical, &description, allocator, device);
}

static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                VkExtensionProperties *extensions) {
    const VkResult result =
        vkEnumerateDeviceExtensionProperties(physical, layer, count, extensions);
    if (extensions)
        extensions[*count] =
            (VkExtensionProperties){VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME, 4};
    ++*count;
    return result;
}

static VkResult track_buffer(VkDevice device, const VkBufferCreateInfo *description,
                             const VkAllocationCallbacks *allocator, VkBuffer *buffer) {
    const VkResult result = vkCreateBuffer(device, description, allocator, buffer);
    if (result == VK_SUCCESS)
        APPEND(stand_in.buffers, (tracked_buffer){.handle = *buffer,
                                                  .bytes = description->size,
                                                  .usage = description->usage});
    return result;
}

static void forget_buffer(VkDevice device, VkBuffer buffer,
                          const VkAllocationCallbacks *allocator) {
    for (size_t i = 0; i < stand_in.buffers.count; i++)
        if (stand_in.buffers.items[i].handle == buffer)
            stand_in.buffers.items[i] = (tracked_buffer){0};
    vkDestroyBuffer(device, buffer, allocator);
}

static VkDeviceAddress track_address(VkDevice device, const VkBufferDeviceAddressInfo *which) {
    const VkDeviceAddress address = vkGetBufferDeviceAddress(device, which);
    for (size_t i = 0; i < stand_in.buffers.count; i++)
        if (stand_in.buffers.items[i].handle == which->buffer)
            stand_in.buffers.items[i].address = address;
    return address;
}

/* Only a barrier that covers every access of a build counts, and the glue's shader and copies too.
 */
static void watch_barrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                          VkPipelineStageFlags to, VkDependencyFlags flags, uint32_t count,
                          const VkMemoryBarrier *barriers, uint32_t buffer_count,
                          const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                          const VkImageMemoryBarrier *images) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    if (!stand_in.drops_barriers && count && (from & to & VK_PIPELINE_STAGE_ALL_COMMANDS_BIT) &&
        (barriers->srcAccessMask & VK_ACCESS_MEMORY_WRITE_BIT) &&
        (barriers->dstAccessMask & any) == any)
        stand_in.has_unordered_writes = false;
    vkCmdPipelineBarrier(commands, from, to, flags, count, barriers, buffer_count, buffers,
                         image_count, images);
}

static bool order_write(void) {
    const bool is_ordered = RULE(!stand_in.has_unordered_writes, "a barrier is missing");
    stand_in.has_unordered_writes = true;
    return is_ordered;
}

static void watch_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    order_write();
    vkCmdDispatch(commands, x, y, z);
}

static void build_clusters(VkCommandBuffer commands, const cluster_commands *given) {
    submit_and_wait(stand_in.device, commands, NULL);
    begin_commands(commands);
    cluster_commands description = *given;
    if (stand_in.tamper)
        stand_in.tamper(&description);
    if (order_write() && !stand_in.has_failed)
        run_cluster_build(&description);
    settle_device_memory();
}

static PFN_vkVoidFunction device_proc_addr(VkDevice device, const char *name);

static PFN_vkVoidFunction find_own(const char *name) {
#define OWN(name, function)                                                                        \
    {                                                                                              \
#name, (PFN_vkVoidFunction)(PFN_##name) {                                                  \
            function                                                                               \
        }                                                                                          \
    }
    const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } own[] = {OWN(vkGetDeviceProcAddr, device_proc_addr),
               OWN(vkCreateDevice, create_device),
               OWN(vkEnumerateDeviceExtensionProperties, list_extensions),
               OWN(vkCreateBuffer, track_buffer),
               OWN(vkDestroyBuffer, forget_buffer),
               OWN(vkGetBufferDeviceAddress, track_address),
               OWN(vkCmdPipelineBarrier, watch_barrier),
               OWN(vkCmdDispatch, watch_dispatch),
               OWN(vkCmdBuildClusterAccelerationStructureIndirectNV, build_clusters),
               OWN(vkGetClusterAccelerationStructureBuildSizesNV, get_cluster_build_sizes)};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (strcmp(own[i].name, name) == 0)
            return own[i].function;
    return NULL;
}

static PFN_vkVoidFunction device_proc_addr(VkDevice device, const char *name) {
    return find_own(name) ? find_own(name) : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction stand_in_proc_addr(VkInstance instance, const char *name) {
    return find_own(name) ? find_own(name) : vkGetInstanceProcAddr(instance, name);
}
