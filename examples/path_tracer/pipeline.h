/* The ray-tracing pipeline. Its one push constant is the address of the frame's constants. */
#ifndef PATH_TRACER_PIPELINE_H
#define PATH_TRACER_PIPELINE_H

#include "gpu.h"

typedef struct ray_pipeline {
    VkPipelineLayout layout;
    VkPipeline handle;
    gpu_buffer table;
    VkDeviceSize handle_bytes;
} ray_pipeline;

ray_pipeline create_pipeline(const gpu *device);
void destroy_pipeline(const gpu *device, const ray_pipeline *pipeline);
void trace_rays(const gpu *device, const ray_pipeline *pipeline, VkCommandBuffer commands,
                VkDeviceAddress constants, const clustess_view *view);

#endif
