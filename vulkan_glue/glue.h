/* The glue's state. */
#ifndef CLUSTESS_VK_GLUE_H
#define CLUSTESS_VK_GLUE_H

#include "host_memory.h"
#include "khr_path.h"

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

typedef struct frame_output {
    buffer on_device, staging; /* the second is for the CPU back end */
    clustess_output spans;
    char *memory; /* where the back end has it */
} frame_output;

/* One frame in flight. Each has its own timeline, since CUDA may finish a frame before Vulkan has
 * finished the one before, and a timeline's values may only rise. */
typedef struct frame_slot {
    buffer shared;
    buffer readback; /* on the KHR path: the ranges, one more, and any frame_details */
    buffer block;    /* a pass_block */
    VkSemaphore semaphore;
    clustess_import *imported_semaphore;
    uint64_t released; /* the value that ends its last frame */
} frame_slot;

enum {
    CLUSTER_RECORD_BYTES = 32 + 8 + 4, /* an instantiation, its address and its size */
    MOST_SMALL_CLAS_UNITS = 64
};

/* The rest is used on the queue alone, in order, so frames share it. */
typedef struct cluster_path {
    buffer templates, template_records, template_sizes, first_templates;
    buffer records, structures, bottom_levels;
    uint32_t *cluster_bytes; /* by topology */
    size_line clas_line, blas_line;
    double clas_share; /* the most that CLASes can be of a budget's bytes */
    double most_triangles_per_vertex;
    /* For each size of a small CLAS, in units: the bytes that larger ones need for each vertex. */
    uint32_t bytes_per_vertex_above[MOST_SMALL_CLAS_UNITS + 1];
    bool has_built;
} cluster_path;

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
    VkGeometryFlagsKHR *geometry_flags; /* of each material, or else of the one geometry */
    uint32_t geometry_count;
    VkPipelineLayout layout;
    VkPipeline passes;
    VkDeviceSize largest_buffer;                 /* less its slack */
    VkDeviceSize allocated_bytes, lasting_bytes; /* all of it, and what no scene causes */

    frame_phase phase;
    bool is_kept;
    bool has_output;         /* the back end has been given it */
    uint64_t uploaded_frame; /* see frame_details */
    clustess_amounts limits;
    VkDeviceSize most_bytes, memory_limit;
    uint32_t slot, tessellation_count;
    frame_slot slots[CLUSTESS_VK_FRAMES_IN_FLIGHT];
    frame_output outputs[CLUSTESS_VK_FRAMES_IN_FLIGHT];
    buffer scratch, blas_addresses;
    pass_block block; /* with no frame's own addresses */
    cluster_path clusters;
    khr_path khr;
    clustess_vk_work work;
};

static inline bool uses_clusters(const clustess_vk *glue) {
    return glue->options.path == CLUSTESS_VK_PATH_CLUSTERS;
}

static inline VkDeviceSize memory_limit_for(const clustess_vk *glue,
                                            const clustess_amounts *limits) {
    return glue->options.budgets_all_memory ? limits->bytes : UINT64_MAX;
}

static inline frame_output *output_of_slot(clustess_vk *glue, uint32_t slot) {
    return &glue->outputs[glue->is_kept ? 0 : slot];
}

/* 0 for one that frames do not write. */
static inline VkDeviceAddress address_of_span(const frame_output *output, clustess_span span) {
    return span.data
               ? output->on_device.address + (VkDeviceAddress)((char *)span.data - output->memory)
               : 0;
}

static inline size_t bytes_of_blas_details(const clustess_vk *glue) {
    return sizeof(blas_details) + glue->geometry_count * sizeof(uint32_t);
}

static inline bool needs_details(const clustess_vk *glue, bool is_kept) {
    return is_kept || glue->geometry_count > 1;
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
void ctvk_measure_cluster_blases(clustess_vk *glue);
void ctvk_plan_clusters(clustess_vk *glue, uint32_t tessellations, memory_plan *plan);
void ctvk_attach_clusters(clustess_vk *glue);
void ctvk_build_clusters(clustess_vk *glue, VkCommandBuffer commands);

void ctvk_plan_slots(clustess_vk *glue, size_t shared_bytes, memory_plan *plan);
void ctvk_detach(clustess_vk *glue);

#endif
