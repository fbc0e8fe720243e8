/* An ordinary TLAS, whose instances wait for the glue to fill in their BLAS addresses. */
#ifndef PATH_TRACER_TOP_LEVEL_H
#define PATH_TRACER_TOP_LEVEL_H

#include "gpu.h"

typedef struct top_level {
    gpu_buffer instances, storage, scratch;
    uint32_t instance_count;
    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
} top_level;

top_level create_top_level(const gpu *device, const clustess_instance *instances, uint32_t count);
void destroy_top_level(const gpu *device, const top_level *self);
void build_top_level(const gpu *device, const top_level *self, VkCommandBuffer commands);

#endif
