/* The glue's state. */
#ifndef CLUSTESS_VK_GLUE_H
#define CLUSTESS_VK_GLUE_H

#include "host_memory.h"
#include "memory_plan.h"
#include "passes.h"

/* clang-format off */
#define DEVICE_FUNCTIONS(X) \
    X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) \
    X(CmdBindPipeline) X(CmdBuildAccelerationStructuresKHR) X(CmdCopyBuffer) X(CmdDispatch) \
    X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) X(CreateAccelerationStructureKHR) \
    X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) X(CreatePipelineLayout) \
    X(CreateSemaphore) X(CreateShaderModule) X(DestroyAccelerationStructureKHR) X(DestroyBuffer) \
    X(DestroyCommandPool) X(DestroyPipeline) X(DestroyPipelineLayout) X(DestroySemaphore) \
    X(DestroyShaderModule) X(EndCommandBuffer) X(FreeMemory) \
    X(GetAccelerationStructureBuildSizesKHR) X(GetAccelerationStructureDeviceAddressKHR) \
    X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) X(GetSemaphoreCounterValue) \
    X(MapMemory) X(QueueSubmit) X(QueueWaitIdle)
/* clang-format on */
#define SHARING_FUNCTIONS(X) X(GetMemoryFdKHR) X(GetSemaphoreFdKHR)
#define CLUSTER_FUNCTIONS(X)                                                                       \
    X(CmdBuildClusterAccelerationStructureIndirectNV) X(GetClusterAccelerationStructureBuildSizesNV)
#define DECLARE_FUNCTION(name) PFN_vk##name name;

typedef struct vulkan_functions {
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)
    SHARING_FUNCTIONS(DECLARE_FUNCTION)
    CLUSTER_FUNCTIONS(DECLARE_FUNCTION)
} vulkan_functions;

/* One frame in flight. Each has its own timeline, since CUDA may finish a frame before Vulkan has
 * finished the one before, and a timeline's values may only rise. */
typedef struct frame_slot {
    buffer output, staging, shared;
    buffer readback; /* the ranges, on the KHR path */
    buffer block;    /* a pass_block */
    clustess_output spans;
    VkSemaphore semaphore;
    clustess_import *imported_semaphore;
    uint64_t released; /* the value that ends its last frame */
} frame_slot;

/* An instantiation, its address and its size. */
enum {
    CLUSTER_RECORD_BYTES = 32 + 8 + 4
};

/* The rest is used on the queue alone, in order, so frames share it. */
typedef struct cluster_path {
    buffer templates, template_records, template_sizes;
    buffer records, structures, bottom_levels;
    uint32_t *cluster_bytes; /* by topology */
    size_line clas_line;
    double clas_share; /* the most that CLASes can be of a budget's bytes */
    double most_triangles_per_vertex;
} cluster_path;

typedef struct khr_path {
    buffer structures;
    size_line structure_line, scratch_line;
    /* One of each for every tessellation. */
    VkAccelerationStructureGeometryKHR *geometries;
    VkAccelerationStructureBuildGeometryInfoKHR *builds;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    const VkAccelerationStructureBuildRangeInfoKHR **range_pointers;
    VkAccelerationStructureBuildSizesInfoKHR *sizes;
    uint32_t build_count;
} khr_path;

typedef enum frame_phase {
    UNATTACHED,
    BETWEEN_FRAMES,
    BEGUN,
    ACQUIRED,
    BUILT
} frame_phase;

struct clustess_vk {
    clustess_vk_options options;
    vulkan_functions vk;
    VkPhysicalDeviceMemoryProperties memory;
    bool is_cuda;
    VkPipelineLayout layout;
    VkPipeline passes;
    VkDeviceSize largest_buffer;                 /* less its slack */
    VkDeviceSize allocated_bytes, lasting_bytes; /* all of it, and what no scene causes */

    frame_phase phase;
    clustess_amounts limits;
    VkDeviceSize most_bytes, memory_limit;
    uint32_t slot, tessellation_count;
    frame_slot slots[CLUSTESS_VK_FRAMES_IN_FLIGHT];
    buffer scratch, blas_addresses;
    pass_block block; /* with no frame's own addresses */
    cluster_path clusters;
    khr_path khr;
};

static inline bool uses_clusters(const clustess_vk *glue) {
    return glue->options.path == CLUSTESS_VK_PATH_CLUSTERS;
}

static inline VkDeviceSize memory_limit_for(const clustess_vk *glue,
                                            const clustess_amounts *limits) {
    return glue->options.budgets_all_memory ? limits->bytes : UINT64_MAX;
}

static inline VkDeviceAddress address_of_span(const clustess_vk *glue, const frame_slot *slot,
                                              clustess_span span) {
    return slot->output.address +
           (VkDeviceAddress)((char *)span.data -
                             (char *)(glue->is_cuda ? slot->output.data : slot->staging.data));
}

clustess_status ctvk_create_passes(clustess_vk *glue, clustess_error *error);
void ctvk_run_pass(const clustess_vk *glue, VkCommandBuffer commands, pass_call call);
/* Orders all earlier writes and reads before everything that a build or a pass does. */
void ctvk_order_builds(const clustess_vk *glue, VkCommandBuffer commands);
void ctvk_barrier(const clustess_vk *glue, VkCommandBuffer commands, VkPipelineStageFlags stages,
                  VkAccessFlags access);

clustess_status ctvk_build_templates(clustess_vk *glue, clustess_error *error);
VkClusterAccelerationStructureTriangleClusterInputNV
ctvk_cluster_maxima(const clustess_vk *glue, uint64_t triangles, uint64_t vertices);
void ctvk_plan_clusters(clustess_vk *glue, uint32_t tessellations, memory_plan *plan);
void ctvk_attach_clusters(clustess_vk *glue);
void ctvk_build_clusters(const clustess_vk *glue, VkCommandBuffer commands);

void ctvk_measure_khr(clustess_vk *glue);
void ctvk_plan_khr(const clustess_vk *glue, uint32_t tessellations, memory_plan *plan);
clustess_status ctvk_attach_khr(clustess_vk *glue, clustess_error *error);
clustess_status ctvk_build_khr(clustess_vk *glue, VkCommandBuffer commands, clustess_error *error);
void ctvk_detach_khr(clustess_vk *glue);

void ctvk_plan_slots(clustess_vk *glue, size_t shared_bytes, memory_plan *plan);
void ctvk_detach(clustess_vk *glue);

#endif
