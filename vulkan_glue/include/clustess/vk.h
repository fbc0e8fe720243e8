/* libclustess_vk: from a scene's frames to BLAS addresses, on the renderer's own Vulkan 1.2 device.
 * clustess.h's conventions hold. All of a glue's command buffers go to one queue.
 *
 * A frame:
 *     clustess_vk_begin_frame(glue, stream, &frame, ...);
 *     clustess_scene_tessellate(scene, frame.output, stream, ...);
 *     clustess_vk_cmd_acquire(glue, stream, commands, ...);
 *     if (frame.must_wait) { submit, and wait on the host }
 *     clustess_vk_cmd_build(glue, commands, ...);
 *     link instances, build the TLAS, trace
 *     clustess_vk_cmd_release(glue, commands, ...);
 *     submit
 * The frame's first submission waits for its semaphore, and its last one signals it. */
#ifndef CLUSTESS_VK_H
#define CLUSTESS_VK_H

#include <clustess/clustess.h>

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLUSTESS_VK_FRAMES_IN_FLIGHT 2

typedef struct clustess_vk clustess_vk;

typedef enum clustess_vk_path {
    CLUSTESS_VK_PATH_AUTO = 0,     /* only for clustess_vk_get_requirements: the best there is */
    CLUSTESS_VK_PATH_CLUSTERS = 1, /* VK_NV_cluster_acceleration_structure */
    CLUSTESS_VK_PATH_KHR = 2       /* VK_KHR_acceleration_structure alone */
} clustess_vk_path;

typedef struct clustess_vk_options {
    size_t struct_size;
    clustess_context *context; /* on CUDA, made with the physical device's UUID */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;                          /* used once, by clustess_vk_create; it needs compute */
    const VkAllocationCallbacks *allocator; /* or NULL; it lives as long as the glue */
    uint32_t queue_family;
    clustess_vk_path path;
    VkBuildAccelerationStructureFlagsKHR build_flags;
    VkGeometryFlagsKHR geometry_flags;
    /* Templates are built once, with these and all of `build_flags` but its preference. */
    VkBuildAccelerationStructureFlagsKHR template_flags;
    /* The low bits of each coordinate that a CLAS may drop, up to 23. KHR builds keep all. */
    uint32_t truncated_bits;
    /* Makes a budget's `bytes` the limit of all Vulkan memory that the glue holds. */
    VkBool32 budgets_all_memory;
    /* If there are any, a hit's geometry index is its material, or the last of these if that is
     * lower, and each has its own flags in place of `geometry_flags`. They are copied. */
    uint32_t material_count;
    const VkGeometryFlagsKHR *material_flags;
    /* A kept KHR BLAS is refitted until its mesh has turned by about this many radians, or
     * stretched by this share, since it was built. With 0, none is refitted. */
    float refit_strain;
    uint32_t reserved;
} clustess_vk_options;

static inline clustess_vk_options clustess_vk_defaults(void) {
    clustess_vk_options options = CLUSTESS_ZERO;
    options.struct_size = sizeof options;
    options.build_flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
    options.geometry_flags = VK_GEOMETRY_OPAQUE_BIT_KHR;
    options.template_flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
    options.refit_strain = 0.5f;
    return options;
}

/* What to create the device with. */
typedef struct clustess_vk_requirements {
    size_t struct_size;
    clustess_vk_path path; /* never CLUSTESS_VK_PATH_AUTO; pass it to clustess_vk_create */
    uint32_t extension_count;
    const char *extensions[16];
} clustess_vk_requirements;

static inline clustess_vk_requirements clustess_vk_requirements_defaults(void) {
    clustess_vk_requirements requirements = CLUSTESS_ZERO;
    requirements.struct_size = sizeof requirements;
    return requirements;
}

/* Reads no option that needs a device. It names an extension that the physical device lacks. */
CLUSTESS_API clustess_status clustess_vk_get_requirements(const clustess_vk_options *options,
                                                          clustess_vk_requirements *requirements,
                                                          clustess_error *error);

/* Switches on the features that the glue needs. Chain `clusters` only on that path. It skips any
 * that is NULL. */
static inline void
clustess_vk_enable_features(VkPhysicalDeviceFeatures *base,
                            VkPhysicalDeviceVulkan12Features *version_1_2,
                            VkPhysicalDeviceAccelerationStructureFeaturesKHR *structures,
                            VkPhysicalDeviceClusterAccelerationStructureFeaturesNV *clusters) {
    if (base)
        base->shaderInt64 = VK_TRUE;
    if (version_1_2)
        version_1_2->bufferDeviceAddress = version_1_2->timelineSemaphore = VK_TRUE;
    if (structures)
        structures->accelerationStructure = VK_TRUE;
    if (clusters)
        clusters->clusterAccelerationStructure = VK_TRUE;
}

/* On the cluster path it builds the templates: the only time that the glue submits and waits. */
CLUSTESS_API clustess_status clustess_vk_create(const clustess_vk_options *options,
                                                clustess_vk **glue, clustess_error *error);
/* The device and the stream must be done with its frames. */
CLUSTESS_API void clustess_vk_destroy(clustess_vk *glue);

/* Makes the path's memory part of a budget: each cluster's CLAS and records, or the indices. Set
 * your own flags first. It replaces `cluster_bytes` with an array that lives as long as the glue.
 */
CLUSTESS_API clustess_status clustess_vk_adjust_budget(const clustess_vk *glue,
                                                       clustess_budget *budget,
                                                       clustess_error *error);

/* Allocates for a scene that was committed with an adjusted budget. Call it again, with no frame in
 * flight, after a commit that changes the budget, or tessellations beyond those reserved. Each
 * frame also gets `shared_bytes` that both the back end and Vulkan can use, as for a depth buffer.
 * It makes the output smaller than the budget's limits if the memory would otherwise pass the
 * device's largest buffer, or the budget under `budgets_all_memory`. Frames then keep to that. */
CLUSTESS_API clustess_status clustess_vk_attach(clustess_vk *glue, const clustess_scene *scene,
                                                size_t shared_bytes, clustess_error *error);

typedef struct clustess_vk_memory {
    size_t struct_size;
    uint64_t allocated_bytes; /* all Vulkan memory that the glue holds now */
    uint64_t most_bytes;      /* what that can grow to: the KHR path's BLASes come as needed */
    clustess_amounts limits;  /* of a frame in the attached output; 0 before there is one */
} clustess_vk_memory;

static inline clustess_vk_memory clustess_vk_memory_defaults(void) {
    clustess_vk_memory memory = CLUSTESS_ZERO;
    memory.struct_size = sizeof memory;
    return memory;
}

CLUSTESS_API clustess_status clustess_vk_get_memory(const clustess_vk *glue,
                                                    clustess_vk_memory *memory,
                                                    clustess_error *error);

/* Valid until the frame after next begins. Kept frames share one output: each replaces the last. */
typedef struct clustess_vk_frame {
    size_t struct_size;
    const clustess_output *output;
    const void *memory; /* the output's spans lie in one buffer: see clustess_vk_address_of */
    VkDeviceAddress address;
    /* As the frame before last left it. Vulkan has it from acquire to release. */
    void *shared;
    VkDeviceAddress shared_address;
    /* One for each tessellation, or 0 where it is empty, from this build until the next. */
    VkDeviceAddress blas_addresses;
    VkSemaphore semaphore; /* a timeline */
    uint64_t wait_value, signal_value;
    VkBool32 must_wait; /* the KHR path reads the ranges back between acquire and build */
    uint32_t slot;      /* below CLUSTESS_VK_FRAMES_IN_FLIGHT */
} clustess_vk_frame;

static inline clustess_vk_frame clustess_vk_frame_defaults(void) {
    clustess_vk_frame frame = CLUSTESS_ZERO;
    frame.struct_size = sizeof frame;
    return frame;
}

/* Where shaders find one of the frame's output spans. */
static inline VkDeviceAddress clustess_vk_address_of(const clustess_vk_frame *frame,
                                                     clustess_span span) {
    return span.data ? frame->address +
                           (VkDeviceAddress)((const char *)span.data - (const char *)frame->memory)
                     : 0;
}

/* On CUDA the stream waits until the frame before last is released. On the CPU it must be already:
 * wait for it as you do for its command buffer. A kept frame needs the last one released too. */
CLUSTESS_API clustess_status clustess_vk_begin_frame(clustess_vk *glue, void *stream,
                                                     clustess_vk_frame *frame,
                                                     clustess_error *error);

/* Hands all that the stream has written so far to Vulkan. The CPU's output is uploaded. */
CLUSTESS_API clustess_status clustess_vk_cmd_acquire(clustess_vk *glue, void *stream,
                                                     VkCommandBuffer commands,
                                                     clustess_error *error);

/* Builds a BLAS for each tessellation, over the last frame's, with the barriers before and after.
 * Of a kept frame it builds what has changed, so its commands must be submitted. This call and
 * clustess_vk_cmd_link_instances change the bound compute pipeline and push constants. With kept
 * frames or materials, so does the acquire. */
CLUSTESS_API clustess_status clustess_vk_cmd_build(clustess_vk *glue, VkCommandBuffer commands,
                                                   clustess_error *error);

/* What the last build recorded on the KHR path. */
typedef struct clustess_vk_work {
    size_t struct_size;
    uint64_t built_triangles, refitted_triangles;
} clustess_vk_work;

static inline clustess_vk_work clustess_vk_work_defaults(void) {
    clustess_vk_work work = CLUSTESS_ZERO;
    work.struct_size = sizeof work;
    return work;
}

CLUSTESS_API clustess_status clustess_vk_get_work(const clustess_vk *glue, clustess_vk_work *work,
                                                  clustess_error *error);

/* Sets the accelerationStructureReference of `count` VkAccelerationStructureInstanceKHR.
 * `tessellations` is the address of a uint32_t for each, or 0 to take their instanceCustomIndex. */
CLUSTESS_API clustess_status clustess_vk_cmd_link_instances(clustess_vk *glue,
                                                            VkCommandBuffer commands,
                                                            VkDeviceAddress instances,
                                                            VkDeviceAddress tessellations,
                                                            uint32_t count, clustess_error *error);

/* Ends the frame. Record it after the last command that reads the output or uses `shared`. */
CLUSTESS_API clustess_status clustess_vk_cmd_release(clustess_vk *glue, VkCommandBuffer commands,
                                                     clustess_error *error);

#ifdef __cplusplus
}
#endif

#endif
