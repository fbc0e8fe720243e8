/* The whole chain of a frame. renderer.c is the part of the example to read first. */
#ifndef PATH_TRACER_RENDERER_H
#define PATH_TRACER_RENDERER_H

#include "pipeline.h"
#include "top_level.h"

#include "shared.h"

typedef enum frame_stage {
    STAGE_PYRAMID,
    STAGE_TESSELLATE,
    STAGE_BLAS,
    STAGE_TLAS,
    STAGE_TRACE,
    STAGE_COUNT
} frame_stage;

typedef struct flight_slot {
    VkCommandBuffer commands;
    gpu_buffer constants;
    clustess_vk_frame frame; /* the last one, and its view; zero before the first */
    clustess_view view;
} flight_slot;

typedef struct renderer {
    const gpu *device;
    clustess_scene *scene;
    clustess_depth_pyramid *pyramid;
    ray_pipeline pipeline;
    top_level world;
    gpu_buffer pixels;
    flight_slot slots[CLUSTESS_VK_FRAMES_IN_FLIGHT];
    clustess_view view; /* the last frame's */
    uint32_t frame_count;
    bool is_kept;
    /* Of the last timed frame. */
    double stage_ms[STAGE_COUNT];
    clustess_counts counts;
    clustess_vk_work work; /* on the KHR path */
} renderer;

typedef struct shot {
    clustess_camera camera;
    float segment_pixels;
    uint32_t samples;
    bool is_timed; /* then each stage waits for the one before */
    bool is_still; /* neither the camera nor anything else has moved */
} shot;

/* It sets the scene's budget, and commits it. */
renderer create_renderer(const gpu *device, clustess_scene *scene,
                         const clustess_instance *instances, uint32_t instance_count,
                         clustess_amounts limits, bool is_kept, clustess_view size);
void destroy_renderer(const renderer *self);

/* Queues a frame from the scene's current points. */
void draw_frame(renderer *self, const shot *wanted);
/* Waits for the last frame. Free the result. */
traced_pixel *read_pixels(const renderer *self);
double milliseconds_now(void);

#endif
