/* Stands in for VK_NV_cluster_acceleration_structure on a device that lacks it, as a layer would.
 * It runs each build on the host when it is recorded, so it first submits the commands so far. Its
 * structures are real bytes in device memory, in formats of its own. */
#ifndef CLUSTESS_TESTS_STAND_IN_H
#define CLUSTESS_TESTS_STAND_IN_H

#include "gpu.h"
#include "io/list.h"
#include "io/point.h"

typedef VkClusterAccelerationStructureCommandsInfoNV cluster_commands;

typedef struct tracked_buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    VkDeviceSize bytes;
    VkBufferUsageFlags usage;
    gpu_buffer mirror; /* while a build uses it */
    bool is_written;
} tracked_buffer;

typedef struct stand_in_state {
    const gpu *device;
    LIST(tracked_buffer) buffers;
    bool has_unordered_writes, drops_barriers;
    /* If set, it may spoil a build's description or its records first. */
    void (*tamper)(cluster_commands *commands);
    VkBuildAccelerationStructureFlagsKHR template_flags; /* of the last that were built */
    uint64_t instantiated_triangles, built_blases;
    bool has_failed;
    clustess_error violation; /* the first */
} stand_in_state;

/* Vulkan's entry points have nowhere to keep a pointer. */
extern stand_in_state stand_in;

PFN_vkVoidFunction stand_in_proc_addr(VkInstance instance, const char *name);

/* Notes a rule that does not hold. */
void note_violation(const char *rule);
#define RULE(holds, rule) ((holds) || (note_violation(rule), false))

/* device_memory.c. A copy of device memory, or NULL unless one buffer with `usage` holds it all. */
void *device_bytes(VkDeviceAddress address, VkDeviceSize bytes, VkBufferUsageFlags usage,
                   bool writes);
/* Stores what was written, and drops the copies. */
void settle_device_memory(void);

/* cluster_builds.c */
void get_cluster_build_sizes(VkDevice device,
                             const VkClusterAccelerationStructureInputInfoNV *input,
                             VkAccelerationStructureBuildSizesInfoKHR *sizes);
bool run_cluster_build(const cluster_commands *commands);

typedef struct rebuilt_triangle {
    uint32_t cluster_id, primitive, geometry_index, geometry_flags;
    point corners[3];
} rebuilt_triangle;
typedef LIST(rebuilt_triangle) triangle_list;

/* Appends all that rays could hit in a BLAS. Its CLASes must be as they were when it was built. */
bool rebuild_triangles(VkDeviceAddress bottom_level, triangle_list *triangles);

#endif
