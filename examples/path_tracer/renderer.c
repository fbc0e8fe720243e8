#include "renderer.h"

#include "cli/tracer.h"
#include "io/list.h"

#include <time.h>

static size_t pixel_count(const renderer *self) {
    return (size_t)self->view.width * self->view.height;
}

renderer create_renderer(const gpu *device, clustess_scene *scene,
                         const clustess_instance *instances, uint32_t instance_count,
                         clustess_amounts limits, bool is_kept, clustess_view size) {
    renderer self = {.device = device, .scene = scene, .view = size, .is_kept = is_kept};
    self.view.reversed_z = true;
    self.work = clustess_vk_work_defaults();
    clustess_budget budget = clustess_budget_defaults();
    budget.limits = limits;
    budget.flags = CLUSTESS_BUDGET_PREVIOUS_VERTICES | (is_kept ? CLUSTESS_BUDGET_KEPT : 0u);
    CLUSTESS(clustess_vk_adjust_budget, device->glue, &budget);
    CLUSTESS(clustess_scene_set_budget, scene, &budget);
    CLUSTESS(clustess_scene_commit, scene, NULL);
    /* Rays write their depth where the back end can read it. */
    CLUSTESS(clustess_vk_attach, device->glue, scene, pixel_count(&self) * sizeof(float));
    CLUSTESS(clustess_depth_pyramid_create, device->options.context, size.width, size.height,
             &self.pyramid);

    self.pipeline = create_pipeline(device);
    self.world = create_top_level(device, instances, instance_count);
    self.pixels = create_buffer(device, pixel_count(&self) * sizeof(traced_pixel), false);
    for (int i = 0; i < CLUSTESS_VK_FRAMES_IN_FLIGHT; i++)
        self.slots[i] =
            (flight_slot){.commands = allocate_commands(device),
                          .constants = create_buffer(device, sizeof(frame_constants), true)};
    return self;
}

void destroy_renderer(const renderer *self) {
    VULKAN(vkDeviceWaitIdle(self->device->options.device));
    clustess_depth_pyramid_destroy(self->pyramid);
    destroy_pipeline(self->device, &self->pipeline);
    destroy_top_level(self->device, &self->world);
    destroy_buffer(self->device, self->pixels);
    for (int i = 0; i < CLUSTESS_VK_FRAMES_IN_FLIGHT; i++)
        destroy_buffer(self->device, self->slots[i].constants);
}

double milliseconds_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

typedef struct drawing {
    renderer *owner;
    const shot *wanted;
    flight_slot *slot;
    clustess_vk_frame frame;
    clustess_view view;
    double stage_start;
} drawing;

static void flush_commands(const drawing *self) {
    submit_and_wait(self->owner->device, self->slot->commands, &self->frame);
    begin_commands(self->slot->commands);
}

static void end_stage(drawing *self, frame_stage stage) {
    renderer *owner = self->owner;
    if (!self->wanted->is_timed)
        return;
    if (stage <= STAGE_TESSELLATE) /* a download waits for the stream */
        CLUSTESS(clustess_buffer_download, owner->device->options.context, &owner->counts,
                 self->frame.output->counts.data, sizeof owner->counts, NULL);
    else
        flush_commands(self);
    const double now = milliseconds_now();
    owner->stage_ms[stage] = now - self->stage_start;
    self->stage_start = now;
}

/* The newest depth that is sure to be finished is that of this slot's last frame. */
static void tessellate(drawing *self) {
    renderer *owner = self->owner;
    if (self->slot->view.width)
        CLUSTESS(clustess_depth_pyramid_build, owner->pyramid, self->frame.shared,
                 self->view.width * sizeof(float), &self->slot->view, NULL);
    end_stage(self, STAGE_PYRAMID);

    self->view.occluders = owner->pyramid;
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.mode = CLUSTESS_RATE_SCREEN;
    dicing.segment_length = self->wanted->segment_pixels;
    dicing.flatness = self->wanted->segment_pixels / 16;
    dicing.hidden_rate = 4;
    dicing.flags = CLUSTESS_DICING_NESTED;
    /* One new cluster costs the KHR path a whole BLAS, so that waits while things keep changing. */
    dicing.patience = self->frame.must_wait && !self->wanted->is_still ? 2 : 0;
    dicing.views = &self->view;
    dicing.view_count = 1;
    CLUSTESS(clustess_scene_set_dicing, owner->scene, &dicing, NULL);
    CLUSTESS(clustess_scene_tessellate, owner->scene, self->frame.output, NULL);
    end_stage(self, STAGE_TESSELLATE);
}

static void write_constants(const drawing *self) {
    const renderer *owner = self->owner;
    const clustess_vk_frame *frame = &self->frame;
    frame_constants constants = {
        .top_level = owner->world.address,
        .pixels = owner->pixels.address,
        .depths = frame->shared_address,
        .clusters = clustess_vk_address_of(frame, frame->output->clusters),
        .cluster_ids = clustess_vk_address_of(frame, frame->output->cluster_ids),
        .tiles = clustess_vk_address_of(frame, frame->output->tiles),
        .ranges = clustess_vk_address_of(frame, frame->output->ranges),
        .vertices = clustess_vk_address_of(frame, frame->output->vertices),
        .previous_vertices = clustess_vk_address_of(frame, frame->output->previous_vertices),
        .samples = self->wanted->samples,
        .seed = owner->frame_count};
    const clustess_camera *camera = &self->wanted->camera;
    const float width = (float)self->view.width, height = (float)self->view.height;
    const ray corner = camera_ray(camera, &self->view, 0, 0);
    store_point(constants.eye, corner.origin);
    store_point(constants.corner, corner.direction);
    store_point(constants.across,
                point_sum((point){0}, 1 / width,
                          point_difference(camera_ray(camera, &self->view, width, 0).direction,
                                           corner.direction)));
    store_point(constants.down,
                point_sum((point){0}, 1 / height,
                          point_difference(camera_ray(camera, &self->view, 0, height).direction,
                                           corner.direction)));
    memcpy(constants.world_to_clip, self->view.world_to_clip, sizeof constants.world_to_clip);
    memcpy(constants.previous_world_to_clip,
           (owner->frame_count ? &owner->view : &self->view)->world_to_clip,
           sizeof constants.world_to_clip);
    *(frame_constants *)self->slot->constants.data = constants;
}

static void build_and_trace(drawing *self) {
    renderer *owner = self->owner;
    const gpu *device = owner->device;
    VkCommandBuffer commands = self->slot->commands;
    begin_commands(commands);
    CLUSTESS(clustess_vk_cmd_acquire, device->glue, NULL, commands);
    if (self->frame.must_wait)
        flush_commands(self);
    CLUSTESS(clustess_vk_cmd_build, device->glue, commands);
    end_stage(self, STAGE_BLAS);
    if (device->options.path == CLUSTESS_VK_PATH_KHR)
        CLUSTESS(clustess_vk_get_work, device->glue, &owner->work);

    CLUSTESS(clustess_vk_cmd_link_instances, device->glue, commands, owner->world.instances.address,
             0, owner->world.instance_count);
    build_top_level(device, &owner->world, commands);
    end_stage(self, STAGE_TLAS);

    write_constants(self);
    trace_rays(device, &owner->pipeline, commands, self->slot->constants.address, &self->view);
    end_stage(self, STAGE_TRACE);
    CLUSTESS(clustess_vk_cmd_release, device->glue, commands);
    submit(device, commands, &self->frame, true);
}

void draw_frame(renderer *self, const shot *wanted) {
    flight_slot *slot = &self->slots[self->frame_count % CLUSTESS_VK_FRAMES_IN_FLIGHT];
    /* The CPU cannot be told to wait for the output that kept frames share. */
    const bool waits_for_last =
        self->is_kept &&
        clustess_context_backend(self->device->options.context) == CLUSTESS_BACKEND_CPU;
    const clustess_vk_frame *awaited =
        &self->slots[(self->frame_count + waits_for_last) % CLUSTESS_VK_FRAMES_IN_FLIGHT].frame;
    const VkSemaphoreWaitInfo is_released = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                             NULL,
                                             0,
                                             1,
                                             &awaited->semaphore,
                                             &awaited->signal_value};
    if (wanted->is_timed)
        VULKAN(vkQueueWaitIdle(self->device->options.queue));
    else if (awaited->semaphore)
        VULKAN(vkWaitSemaphores(self->device->options.device, &is_released, UINT64_MAX));

    drawing current = {
        self, wanted, slot, clustess_vk_frame_defaults(), self->view, milliseconds_now()};
    CLUSTESS(clustess_view_look_at, &current.view, &wanted->camera);
    CLUSTESS(clustess_vk_begin_frame, self->device->glue, NULL, &current.frame);
    tessellate(&current);
    build_and_trace(&current);
    slot->frame = current.frame;
    slot->view = self->view = current.view;
    self->frame_count++;
}

traced_pixel *read_pixels(const renderer *self) {
    const gpu *device = self->device;
    const size_t bytes = pixel_count(self) * sizeof(traced_pixel);
    const gpu_buffer copy = create_buffer(device, bytes, true);
    const VkBufferCopy region = {self->pixels.offset, copy.offset, bytes};
    VkCommandBuffer commands = self->slots[0].commands;
    VULKAN(vkQueueWaitIdle(device->options.queue));
    begin_commands(commands);
    full_barrier(commands);
    vkCmdCopyBuffer(commands, self->pixels.handle, copy.handle, 1, &region);
    full_barrier(commands);
    submit_and_wait(device, commands, NULL);
    traced_pixel *pixels = memcpy(allocate_zeroed(bytes, 1), copy.data, bytes);
    destroy_buffer(device, copy);
    return pixels;
}
