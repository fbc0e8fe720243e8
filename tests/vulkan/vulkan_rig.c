#include "vulkan_rig.h"

clustess_vk_path require_vulkan_device(void) {
    gpu device;
    const bool is_open = open_gpu(&device,
                                  (gpu_request){backend_under_test, CLUSTESS_VK_PATH_AUTO,
                                                vkGetInstanceProcAddr, true, false},
                                  &last_error);
    /* Once a device has been created, the glue must start on it. */
    const bool is_needed = device.options.device || getenv("CLUSTESS_NEEDS_VULKAN");
    close_gpu(&device);
    if (!is_open) {
        print_message("[  %s ] %s\n", is_needed ? "ERROR  " : "SKIPPED", last_error.message);
        exit(is_needed ? EXIT_FAILURE : EXIT_SKIPPED);
    }
    print_message("With %s, which has %s cluster extension\n", device.properties.deviceName,
                  device.options.path == CLUSTESS_VK_PATH_CLUSTERS ? "the" : "no");
    return device.options.path;
}

void open_vulkan_rig(vulkan_rig *self, clustess_vk_path path,
                     PFN_vkGetInstanceProcAddr get_instance_proc_addr) {
    ASSERT_CHECK(open_gpu(
        &self->device, (gpu_request){backend_under_test, path, get_instance_proc_addr, true, false},
        &last_error));
    self->scene =
        (rig){.context = self->device.options.context, .output = clustess_output_defaults()};
    ASSERT_OK(clustess_scene_create(self->scene.context, &self->scene.scene, &last_error));
    self->commands = allocate_commands(&self->device);
}

void close_vulkan_rig(vulkan_rig *self) {
    VULKAN(vkDeviceWaitIdle(self->device.options.device));
    clustess_vk_destroy(self->device.glue);
    close_rig(&self->scene);
    self->device.glue = NULL;
    self->device.options.context = NULL;
    close_gpu(&self->device);
    assert_int_equal(self->device.validation_messages, 0);
}

void remake_glue(vulkan_rig *self) {
    clustess_vk_destroy(self->device.glue);
    ASSERT_OK(clustess_vk_create(&self->device.options, &self->device.glue, &last_error));
}

void commit_budget(vulkan_rig *self, clustess_budget budget) {
    ASSERT_OK(clustess_vk_adjust_budget(self->device.glue, &budget, &last_error));
    ASSERT_OK(clustess_scene_set_budget(self->scene.scene, &budget, &last_error));
    ASSERT_OK(clustess_scene_commit(self->scene.scene, NULL, &last_error));
}

void attach_budget(vulkan_rig *self, clustess_budget budget) {
    commit_budget(self, budget);
    ASSERT_OK(clustess_vk_attach(self->device.glue, self->scene.scene, 0, &last_error));
}

clustess_vk_frame acquire_frame(vulkan_rig *self, const clustess_dicing *dicing) {
    clustess_vk_frame frame = clustess_vk_frame_defaults();
    ASSERT_OK(clustess_vk_begin_frame(self->device.glue, NULL, &frame, &last_error));
    self->scene.output = *frame.output;
    run_frame(&self->scene, dicing);
    self->scene.output = clustess_output_defaults();
    begin_commands(self->commands);
    ASSERT_OK(clustess_vk_cmd_acquire(self->device.glue, NULL, self->commands, &last_error));
    submit_and_wait(&self->device, self->commands, &frame);
    begin_commands(self->commands);
    return frame;
}

void release_vulkan_frame(vulkan_rig *self, const clustess_vk_frame *frame) {
    ASSERT_OK(clustess_vk_cmd_release(self->device.glue, self->commands, &last_error));
    submit(&self->device, self->commands, frame, true);
    VULKAN(vkQueueWaitIdle(self->device.options.queue));
}

uint32_t *indices_of_clusters(const host_frame *frame) {
    clustess_corners *triangles = allocate_zeroed(frame->counts.used.triangles, sizeof *triangles);
    for (uint32_t id = 0; id < frame->counts.used.clusters; id++)
        for (uint32_t i = 0; i < frame->clusters[id].triangle_count; i++)
            triangles[frame->clusters[id].first_triangle + i] =
                clustess_decode_corners(CLUSTESS_ADDRESS(frame->clusters), id, i);
    return (uint32_t *)triangles;
}
