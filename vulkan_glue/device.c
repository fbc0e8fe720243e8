/* Adopting the renderer's device. */
#include "glue.h"

#include <float.h>

#define INSTANCE_FUNCTION(options, name)                                                           \
    ((PFN_##name)(options)->get_instance_proc_addr((options)->instance, #name))

enum {
    MOST_MATERIALS = 1 << 16
};

static clustess_status read_options(const clustess_vk_options *given, clustess_vk_options *options,
                                    clustess_error *error) {
    *options = clustess_vk_defaults();
    PASS_ON(copy_sized(options, given, "options", error));
    if (!options->context || !options->get_instance_proc_addr || !options->instance ||
        !options->physical_device)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "the options need a context, get_instance_proc_addr, an instance and a "
                      "physical device");
    if ((uint32_t)options->path > CLUSTESS_VK_PATH_KHR)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "options.path is %d, which names no path",
                      (int)options->path);
    if (options->truncated_bits >= FLT_MANT_DIG)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "options.truncated_bits is %u; the limit is %d", options->truncated_bits,
                      FLT_MANT_DIG - 1);
    if (options->material_count > MOST_MATERIALS ||
        (options->material_count && !options->material_flags))
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "options.material_count is %u: it needs material_flags, and the limit is %d",
                      options->material_count, MOST_MATERIALS);
    if (!(options->refit_strain >= 0))
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "options.refit_strain is not 0 or more");
    const PFN_vkGetPhysicalDeviceProperties2 get_properties =
        INSTANCE_FUNCTION(options, vkGetPhysicalDeviceProperties2);
    VkPhysicalDeviceIDProperties identity = {.sType =
                                                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &identity};
    if (get_properties)
        get_properties(options->physical_device, &properties);
    if (properties.properties.apiVersion < VK_API_VERSION_1_2)
        return REPORT(error, CLUSTESS_UNSUPPORTED, "the instance and the device need Vulkan 1.2");
    const uint8_t *uuid = clustess_context_device_uuid(options->context);
    if (uuid && memcmp(uuid, identity.deviceUUID, VK_UUID_SIZE) != 0)
        return REPORT(
            error, CLUSTESS_INVALID_ARGUMENT,
            "the context runs on %.80s, which is not the Vulkan device %.80s: set cuda_device_uuid",
            clustess_context_device_name(options->context), properties.properties.deviceName);
    return CLUSTESS_OK;
}

static bool is_offered(const VkExtensionProperties *offered, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(offered[i].extensionName, name) == 0)
            return true;
    return false;
}

static clustess_status list_extensions(const clustess_vk_options *options,
                                       const VkExtensionProperties *offered, uint32_t count,
                                       clustess_vk_requirements *needs, clustess_error *error) {
    const char *clusters = VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME;
    needs->path = options->path;
    if (needs->path == CLUSTESS_VK_PATH_AUTO)
        needs->path =
            is_offered(offered, count, clusters) ? CLUSTESS_VK_PATH_CLUSTERS : CLUSTESS_VK_PATH_KHR;
    needs->extensions[needs->extension_count++] = VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME;
    needs->extensions[needs->extension_count++] = VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME;
    if (needs->path == CLUSTESS_VK_PATH_CLUSTERS)
        needs->extensions[needs->extension_count++] = clusters;
    if (clustess_context_backend(options->context) == CLUSTESS_BACKEND_CUDA) {
        needs->extensions[needs->extension_count++] = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
        needs->extensions[needs->extension_count++] = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
    }
    for (uint32_t i = 0; i < needs->extension_count; i++)
        if (!is_offered(offered, count, needs->extensions[i]))
            return REPORT(error, CLUSTESS_UNSUPPORTED, "the Vulkan device lacks %s",
                          needs->extensions[i]);
    return CLUSTESS_OK;
}

clustess_status clustess_vk_get_requirements(const clustess_vk_options *options,
                                             clustess_vk_requirements *requirements,
                                             clustess_error *error) {
    clustess_vk_options chosen;
    PASS_ON(read_options(options, &chosen, error));
    const PFN_vkEnumerateDeviceExtensionProperties enumerate =
        INSTANCE_FUNCTION(&chosen, vkEnumerateDeviceExtensionProperties);
    uint32_t count = 0;
    VkResult result = enumerate(chosen.physical_device, NULL, &count, NULL);
    VkExtensionProperties *offered =
        allocate_on_host(chosen.allocator, (size_t)count + 1, sizeof *offered);
    if (result == VK_SUCCESS)
        result = offered ? enumerate(chosen.physical_device, NULL, &count, offered)
                         : VK_ERROR_OUT_OF_HOST_MEMORY;
    clustess_vk_requirements needs = clustess_vk_requirements_defaults();
    clustess_status status = status_of(result, "vkEnumerateDeviceExtensionProperties", error);
    if (status == CLUSTESS_OK)
        status = list_extensions(&chosen, offered, count, &needs, error);
    release_on_host(chosen.allocator, offered);
    return status == CLUSTESS_OK ? copy_sized(requirements, &needs, "requirements", error) : status;
}

static PFN_vkVoidFunction load_function(const clustess_vk_options *options, const char *name,
                                        const char **missing) {
    const PFN_vkVoidFunction function =
        INSTANCE_FUNCTION(options, vkGetDeviceProcAddr)(options->device, name);
    *missing = function ? *missing : name;
    return function;
}

static clustess_status load_functions(clustess_vk *glue, clustess_error *error) {
    const char *missing = NULL;
#define LOAD(name)                                                                                 \
    glue->vk.name = (PFN_vk##name)load_function(&glue->options, "vk" #name, &missing);
    DEVICE_FUNCTIONS(LOAD)
    if (glue->is_cuda) {
        SHARING_FUNCTIONS(LOAD)
    }
    if (uses_clusters(glue)) {
        CLUSTER_FUNCTIONS(LOAD)
    }
    if (missing)
        return REPORT(
            error, CLUSTESS_UNSUPPORTED,
            "the device has no %s: create it with clustess_vk_get_requirements' extensions",
            missing);
    return CLUSTESS_OK;
}

static clustess_status check_exports(const clustess_vk_options *options, clustess_error *error) {
    const VkPhysicalDeviceExternalBufferInfo kind = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, NULL, 0,
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalBufferProperties of_buffers = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    INSTANCE_FUNCTION(options, vkGetPhysicalDeviceExternalBufferProperties)
    (options->physical_device, &kind, &of_buffers);
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                                VK_SEMAPHORE_TYPE_TIMELINE, 0};
    const VkPhysicalDeviceExternalSemaphoreInfo type = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &timeline,
        VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalSemaphoreProperties of_semaphores = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    INSTANCE_FUNCTION(options, vkGetPhysicalDeviceExternalSemaphoreProperties)
    (options->physical_device, &type, &of_semaphores);
    if (!(of_buffers.externalMemoryProperties.externalMemoryFeatures &
          VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) ||
        !(of_semaphores.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT))
        return REPORT(error, CLUSTESS_UNSUPPORTED,
                      "the device cannot export memory and timeline semaphores to CUDA; use the "
                      "CPU back end");
    return CLUSTESS_OK;
}

/* A device that does not know maxBufferSize leaves it alone. */
static VkDeviceSize find_largest_buffer(const clustess_vk_options *options) {
    VkPhysicalDeviceMaintenance4Properties of_buffers = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, NULL, UINT64_MAX};
    VkPhysicalDeviceMaintenance3Properties of_memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES, .pNext = &of_buffers};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &of_memory};
    INSTANCE_FUNCTION(options, vkGetPhysicalDeviceProperties2)
    (options->physical_device, &properties);
    const VkDeviceSize most = of_memory.maxMemoryAllocationSize;
    return (of_buffers.maxBufferSize < most ? of_buffers.maxBufferSize : most) - BUFFER_SLACK;
}

static clustess_status copy_geometry_flags(clustess_vk *glue, clustess_error *error) {
    const clustess_vk_options *options = &glue->options;
    glue->geometry_count = options->material_count ? options->material_count : 1;
    glue->geometry_flags =
        allocate_on_host(options->allocator, glue->geometry_count, sizeof *glue->geometry_flags);
    if (!glue->geometry_flags)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the materials");
    memcpy(glue->geometry_flags,
           options->material_count ? options->material_flags : &options->geometry_flags,
           glue->geometry_count * sizeof *glue->geometry_flags);
    return CLUSTESS_OK;
}

static clustess_status adopt_device(clustess_vk *glue, clustess_error *error) {
    const clustess_vk_options *options = &glue->options;
    if (!options->device || !options->queue || options->path == CLUSTESS_VK_PATH_AUTO)
        return REPORT(
            error, CLUSTESS_INVALID_ARGUMENT,
            "the options need a device, a queue, and the path that the device was created for");
    glue->is_cuda = clustess_context_backend(options->context) == CLUSTESS_BACKEND_CUDA;
    INSTANCE_FUNCTION(options, vkGetPhysicalDeviceMemoryProperties)
    (options->physical_device, &glue->memory);
    PASS_ON(load_functions(glue, error));
    if (glue->is_cuda)
        PASS_ON(check_exports(options, error));
    PASS_ON(ctvk_create_passes(glue, error));
    glue->largest_buffer = find_largest_buffer(options);
    glue->memory_limit = UINT64_MAX;
    glue->work = clustess_vk_work_defaults();
    PASS_ON(copy_geometry_flags(glue, error));
    PASS_ON(uses_clusters(glue) ? ctvk_build_templates(glue, error)
                                : ctvk_measure_khr(glue, error));
    if (uses_clusters(glue))
        ctvk_measure_cluster_blases(glue);
    glue->lasting_bytes = glue->allocated_bytes;
    return CLUSTESS_OK;
}

clustess_status clustess_vk_create(const clustess_vk_options *options, clustess_vk **glue,
                                   clustess_error *error) {
    if (!glue)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "glue is NULL");
    *glue = NULL;
    clustess_vk_options chosen;
    PASS_ON(read_options(options, &chosen, error));
    *glue = allocate_on_host(chosen.allocator, 1, sizeof **glue);
    if (!*glue)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for the glue");
    (*glue)->options = chosen;
    const clustess_status status = adopt_device(*glue, error);
    if (status != CLUSTESS_OK) {
        clustess_vk_destroy(*glue);
        *glue = NULL;
    }
    return status;
}

void clustess_vk_destroy(clustess_vk *glue) {
    if (!glue)
        return;
    ctvk_detach(glue);
    ctvk_destroy_buffer(glue, &glue->clusters.templates);
    ctvk_destroy_buffer(glue, &glue->clusters.template_records);
    ctvk_destroy_buffer(glue, &glue->clusters.template_sizes);
    ctvk_destroy_buffer(glue, &glue->clusters.first_templates);
    release_on_host(glue->options.allocator, glue->clusters.cluster_bytes);
    release_on_host(glue->options.allocator, glue->geometry_flags);
    if (glue->layout) {
        glue->vk.DestroyPipeline(glue->options.device, glue->passes, glue->options.allocator);
        glue->vk.DestroyPipelineLayout(glue->options.device, glue->layout, glue->options.allocator);
    }
    release_on_host(glue->options.allocator, glue);
}

clustess_status clustess_vk_adjust_budget(const clustess_vk *glue, clustess_budget *budget,
                                          clustess_error *error) {
    if (!glue || !budget)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "glue or budget is NULL");
    if (uses_clusters(glue))
        budget->cluster_bytes = glue->clusters.cluster_bytes;
    else
        budget->flags |=
            CLUSTESS_BUDGET_INDICES | (glue->geometry_count > 1 ? CLUSTESS_BUDGET_BY_MATERIAL : 0u);
    return CLUSTESS_OK;
}
