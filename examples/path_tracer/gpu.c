#include "gpu.h"

#include "io/list.h"

#include <stdlib.h>

clustess_error gpu_error;

void require_vulkan(VkResult result, const char *call) {
    if (result != VK_SUCCESS) {
        (void)fprintf(stderr, "%s gave VkResult %d\n", call, (int)result);
        exit(EXIT_FAILURE);
    }
}

void require_clustess(clustess_status status) {
    if (status != CLUSTESS_OK) {
        (void)fprintf(stderr, "%s\n", gpu_error.message);
        exit(EXIT_FAILURE);
    }
}

#define INSTANCE_FUNCTION(self, name)                                                              \
    ((PFN_##name)(self)->options.get_instance_proc_addr((self)->options.instance, #name))

static VkBool32 count_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                              VkDebugUtilsMessageTypeFlagsEXT types,
                              const VkDebugUtilsMessengerCallbackDataEXT *message, void *user) {
    (void)severity, (void)types;
    ((gpu *)user)->validation_messages++;
    (void)fprintf(stderr, "%s\n", message->pMessage);
    return VK_FALSE;
}

static bool create_instance(gpu *self, bool validates, clustess_error *error) {
    const char *layer = "VK_LAYER_KHRONOS_validation",
               *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkBool32 yes = VK_TRUE;
    const VkLayerSettingEXT synchronisation = {layer, "validate_sync",
                                               VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &yes};
    const VkLayerSettingsCreateInfoEXT settings = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                                   NULL, 1, &synchronisation};
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           validates ? &settings : NULL,
                                           0,
                                           &application,
                                           validates,
                                           &layer,
                                           validates,
                                           &extension};
    const VkResult result = vkCreateInstance(&instance, NULL, &self->options.instance);
    if (result != VK_SUCCESS)
        return COMPLAIN(error, "there is no Vulkan %s (VkResult %d)",
                        result == VK_ERROR_LAYER_NOT_PRESENT ? "validation layer" : "1.2 driver",
                        (int)result);
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        NULL,
        0,
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        count_message,
        self};
    if (validates)
        VULKAN(INSTANCE_FUNCTION(self, vkCreateDebugUtilsMessengerEXT)(
            self->options.instance, &messenger, NULL, &self->messenger));
    return true;
}

static uint32_t find_compute_family(VkPhysicalDevice device) {
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families), family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    return family;
}

/* The renderer's own extensions and features, and those that the glue asks for. */
static bool create_device(gpu *self, clustess_vk_requirements needs, clustess_error *error) {
    clustess_vk_options *options = &self->options;
    options->path = needs.path;
    options->queue_family = find_compute_family(options->physical_device);
    needs.extensions[needs.extension_count++] = VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME;
    VkPhysicalDeviceClusterAccelerationStructureFeaturesNV clusters = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext = needs.path == CLUSTESS_VK_PATH_CLUSTERS ? &clusters : NULL};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        .pNext = &structures,
        .rayTracingPipeline = VK_TRUE};
    VkPhysicalDeviceVulkan12Features version_1_2 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &pipelines,
        .scalarBlockLayout = VK_TRUE};
    VkPhysicalDeviceFeatures base = {0};
    clustess_vk_enable_features(&base, &version_1_2, &structures, &clusters);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, options->queue_family, 1, &priority};
    const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       &version_1_2,
                                       0,
                                       1,
                                       &queue,
                                       0,
                                       NULL,
                                       needs.extension_count,
                                       needs.extensions,
                                       &base};
    const VkResult result = INSTANCE_FUNCTION(self, vkCreateDevice)(
        options->physical_device, &device, NULL, &options->device);
    return result == VK_SUCCESS ||
           COMPLAIN(error, "%.100s has no ray-tracing pipelines (VkResult %d)",
                    self->properties.deviceName, (int)result);
}

static bool try_device(gpu *self, VkPhysicalDevice device, gpu_request request,
                       clustess_error *error) {
    VkPhysicalDeviceIDProperties identity = {.sType =
                                                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &identity};
    vkGetPhysicalDeviceProperties2(device, &properties);
    self->properties = properties.properties;
    self->options.physical_device = device;
    self->options.path = request.path;
    clustess_context_options context = clustess_context_defaults();
    context.backend = request.backend;
    context.cuda_device_uuid = identity.deviceUUID;
    clustess_vk_requirements needs = clustess_vk_requirements_defaults();
    clustess_context_destroy(self->options.context);
    return clustess_context_create(&context, &self->options.context, error) == CLUSTESS_OK &&
           clustess_vk_get_requirements(&self->options, &needs, error) == CLUSTESS_OK &&
           create_device(self, needs, error);
}

bool open_gpu(gpu *self, gpu_request request, clustess_error *error) {
    *self = (gpu){.options = clustess_vk_defaults()};
    clustess_vk_options *options = &self->options;
    options->get_instance_proc_addr = request.get_instance_proc_addr;
    if (!create_instance(self, request.validates, error))
        return false;
    VkPhysicalDevice devices[16];
    uint32_t count = COUNT_OF(devices);
    if (vkEnumeratePhysicalDevices(options->instance, &count, devices) < 0 || !count)
        return COMPLAIN(error, "Vulkan has no device");
    for (uint32_t i = 0; !try_device(self, devices[i], request, error);)
        if (++i == count)
            return false;
    vkGetDeviceQueue(options->device, options->queue_family, 0, &options->queue);
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          options->queue_family};
    VULKAN(vkCreateCommandPool(options->device, &pool, NULL, &self->pool));
    static const VkGeometryFlagsKHR materials[] = {VK_GEOMETRY_OPAQUE_BIT_KHR, 0,
                                                   VK_GEOMETRY_OPAQUE_BIT_KHR};
    options->material_flags = materials;
    options->material_count = request.cuts_out ? COUNT_OF(materials) : 0;
    return clustess_vk_create(options, &self->glue, error) == CLUSTESS_OK;
}

void close_gpu(gpu *self) {
    clustess_vk_destroy(self->glue);
    clustess_context_destroy(self->options.context);
    if (self->pool)
        vkDestroyCommandPool(self->options.device, self->pool, NULL);
    vkDestroyDevice(self->options.device, NULL);
    if (self->messenger)
        INSTANCE_FUNCTION(self, vkDestroyDebugUtilsMessengerEXT)
    (self->options.instance, self->messenger, NULL);
    vkDestroyInstance(self->options.instance, NULL);
}

gpu_buffer create_buffer(const gpu *self, VkDeviceSize bytes, bool is_on_host) {
    VkDevice device = self->options.device;
    gpu_buffer made = {0};
    const VkBufferCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes + 256,
        .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                 VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR};
    VULKAN(vkCreateBuffer(device, &description, NULL, &made.handle));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetBufferMemoryRequirements(device, made.handle, &needs);
    vkGetPhysicalDeviceMemoryProperties(self->options.physical_device, &memory);
    const VkMemoryPropertyFlags wanted =
        is_on_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                   : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           (!(needs.memoryTypeBits >> type & 1) ||
            (memory.memoryTypes[type].propertyFlags & wanted) != wanted))
        type++;
    const VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                                 VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed,
                                             needs.size, type};
    VULKAN(vkAllocateMemory(device, &allocation, NULL, &made.memory));
    VULKAN(vkBindBufferMemory(device, made.handle, made.memory, 0));
    const VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                             made.handle};
    const VkDeviceAddress start = vkGetBufferDeviceAddress(device, &which);
    made.offset = -start % 256;
    made.address = start + made.offset;
    if (is_on_host)
        VULKAN(vkMapMemory(device, made.memory, made.offset, VK_WHOLE_SIZE, 0, &made.data));
    return made;
}

void destroy_buffer(const gpu *self, gpu_buffer buffer) {
    vkDestroyBuffer(self->options.device, buffer.handle, NULL);
    vkFreeMemory(self->options.device, buffer.memory, NULL);
}

VkCommandBuffer allocate_commands(const gpu *self) {
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VULKAN(vkAllocateCommandBuffers(self->options.device, &one, &commands));
    return commands;
}

void begin_commands(VkCommandBuffer commands) {
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VULKAN(vkBeginCommandBuffer(commands, &begin));
}

void full_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void submit(const gpu *self, VkCommandBuffer commands, const clustess_vk_frame *frame,
            bool signals) {
    const clustess_vk_frame none = {0}, *timeline = frame ? frame : &none;
    const uint32_t waits = frame != NULL;
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                  NULL,
                                                  waits,
                                                  &timeline->wait_value,
                                                  signals,
                                                  &timeline->signal_value};
    const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                     &values,
                                     waits,
                                     &timeline->semaphore,
                                     &stage,
                                     1,
                                     &commands,
                                     signals,
                                     &timeline->semaphore};
    VULKAN(vkEndCommandBuffer(commands));
    VULKAN(vkQueueSubmit(self->options.queue, 1, &submission, VK_NULL_HANDLE));
}

void submit_and_wait(const gpu *self, VkCommandBuffer commands, const clustess_vk_frame *frame) {
    submit(self, commands, frame, false);
    VULKAN(vkQueueWaitIdle(self->options.queue));
}
