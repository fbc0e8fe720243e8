/* The glue's refusals, and hit decoding in GLSL. */
#include "hit_query.h"
#include "vulkan_rig.h"

static const uint32_t decode_shader[] = {
#include "decode.words"
};

enum {
    QUERIES = 2000,
    GROUP_THREADS = 40 /* as in decode.comp */
};

static gpu_buffer buffer_with(const vulkan_rig *self, const void *backend_memory, size_t bytes) {
    const gpu_buffer made = create_buffer(&self->device, bytes, true);
    ASSERT_OK(clustess_buffer_download(self->scene.context, made.data, backend_memory, bytes, NULL,
                                       &last_error));
    return made;
}

typedef struct shader_arguments {
    hit_sources sources;
    uint64_t queries;
} shader_arguments;

static void answer_in_glsl(vulkan_rig *self, const clustess_vk_frame *frame,
                           shader_arguments arguments) {
    VkDevice device = self->device.options.device;
    const VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments};
    const VkPipelineLayoutCreateInfo layout = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &constants};
    const VkShaderModuleCreateInfo source = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                             sizeof decode_shader, decode_shader};
    VkComputePipelineCreateInfo description = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};
    VkPipeline pipeline = VK_NULL_HANDLE;
    VULKAN(vkCreatePipelineLayout(device, &layout, NULL, &description.layout));
    VULKAN(vkCreateShaderModule(device, &source, NULL, &description.stage.module));
    VULKAN(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &description, NULL, &pipeline));
    vkCmdBindPipeline(self->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(self->commands, description.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof arguments, &arguments);
    vkCmdDispatch(self->commands, QUERIES / GROUP_THREADS, 1, 1);
    full_barrier(self->commands);
    release_vulkan_frame(self, frame);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, description.stage.module, NULL);
    vkDestroyPipelineLayout(device, description.layout, NULL);
}

static void assert_close(const clustess_jet *made, const clustess_jet *expected, float size) {
    const float slope =
        size + point_length(point_from(expected->du)) + point_length(point_from(expected->dv));
    ASSERT_AT_MOST(point_distance(point_from(made->value), point_from(expected->value)),
                   1e-5 * size);
    ASSERT_AT_MOST(point_distance(point_from(made->du), point_from(expected->du)), 1e-3 * slope);
    ASSERT_AT_MOST(point_distance(point_from(made->dv), point_from(expected->dv)), 1e-3 * slope);
}

static void assert_glsl_decodes_as_c_does(host_cage cage, bool is_nested) {
    vulkan_rig self;
    open_vulkan_rig(&self, CLUSTESS_VK_PATH_KHR, vkGetInstanceProcAddr);
    place_cage(&self.scene, &cage);
    const rig_object *object = self.scene.objects.items;
    clustess_span span;
    ASSERT_OK(clustess_mesh_get_tables(object->mesh, CLUSTESS_TABLE_FORMAT, &span, &last_error));
    const size_t point_bytes = cage.points.count * sizeof(point);
    const gpu_buffer tables = buffer_with(&self, span.data, span.bytes),
                     before = buffer_with(&self, object->points, point_bytes);
    const float size = cage_diagonal(&cage);
    jiggle_cage(&cage, 0.01f * size, 1);
    update_points(&self.scene, 0);
    const gpu_buffer points = buffer_with(&self, object->points, point_bytes),
                     answers = create_buffer(&self.device, QUERIES * sizeof(hit_query), true);
    attach_budget(
        &self,
        (clustess_budget){
            sizeof(clustess_budget), {.triangles = 200000}, NULL, 1, CLUSTESS_BUDGET_INSTANCES});
    clustess_view view;
    const clustess_dicing dicing =
        is_nested ? close_up_dicing(&self.scene, &view, 10) : world_dicing(size / 100);
    const clustess_vk_frame frame = acquire_frame(&self, &dicing);
    const host_frame *host = &self.scene.frame;
    assert_int_equal(count_cell_sizes(host) != 0, is_nested);

    hit_query *queries = answers.data;
    for (uint32_t i = 0, seed = 1; i < QUERIES; i++) {
        const uint32_t cluster = (uint32_t)(next_random(&seed) * (float)host->counts.used.clusters);
        queries[i] = (hit_query){.cluster = cluster,
                                 .primitive = i % host->clusters[cluster].triangle_count,
                                 .b1 = 0.1f + 0.3f * next_random(&seed),
                                 .b2 = 0.3f};
    }
    answer_in_glsl(&self, &frame,
                   (shader_arguments){{clustess_vk_address_of(&frame, frame.output->clusters),
                                       clustess_vk_address_of(&frame, frame.output->tiles),
                                       clustess_vk_address_of(&frame, frame.output->instances),
                                       tables.address, points.address, before.address},
                                      answers.address});
    const hit_sources on_host = {CLUSTESS_ADDRESS(host->clusters),  CLUSTESS_ADDRESS(host->tiles),
                                 CLUSTESS_ADDRESS(host->instances), CLUSTESS_ADDRESS(tables.data),
                                 CLUSTESS_ADDRESS(points.data),     CLUSTESS_ADDRESS(before.data)};
    for (const hit_query *made = queries; made < queries + QUERIES; made++) {
        hit_query expected = *made;
        answer_query(on_host, &expected);
        assert_memory_equal(&made->hit, &expected.hit, offsetof(clustess_hit, u));
        assert_int_equal(made->instance, 0);
        assert_close(&made->surface, &expected.surface, size);
        assert_close(&made->motion, &expected.motion, size);
        assert_close(&made->uv, &expected.uv, 1);
        for (int i = 0; i < 4; i++)
            ASSERT_AT_MOST(fabsf(made->primvar.value[i] - expected.primvar.value[i]), 1e-5 * size);
    }
    const gpu_buffer buffers[] = {tables, before, points, answers};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        destroy_buffer(&self.device, buffers[i]);
    close_vulkan_rig(&self);
    release_cage(&cage);
}

static void glsl_decodes_hits_as_c_does(void **state) {
    assert_glsl_decodes_as_c_does(load_cage(*state), false);
}

TEST(glsl_decodes_cells_as_c_does) {
    assert_glsl_decodes_as_c_does(load_top(), true);
    assert_glsl_decodes_as_c_does(load_cage("tests/cages/loop_dome.obj"), true);
}

#define ASSERT_INVALID(function, words, ...)                                                       \
    ASSERT_REFUSED(function(__VA_ARGS__, &last_error), CLUSTESS_INVALID_ARGUMENT, words)

TEST(calls_out_of_order_are_refused_and_the_glue_goes_on) {
    host_cage cage = make_cube(0);
    vulkan_rig self;
    open_vulkan_rig(&self, CLUSTESS_VK_PATH_KHR, vkGetInstanceProcAddr);
    clustess_vk *glue = self.device.glue, *other = NULL;
    clustess_vk_options options = self.device.options;
    options.queue = VK_NULL_HANDLE;
    ASSERT_INVALID(clustess_vk_create, "a queue", &options, &other);
    place_cage(&self.scene, &cage);
    clustess_vk_frame frame = clustess_vk_frame_defaults();
    ASSERT_INVALID(clustess_vk_begin_frame, "clustess_vk_attach", glue, NULL, &frame);
    ASSERT_INVALID(clustess_vk_attach, "not committed", glue, self.scene.scene, 0);
    ASSERT_OK(clustess_scene_commit(self.scene.scene, NULL, &last_error));
    ASSERT_INVALID(clustess_vk_attach, "clustess_vk_adjust_budget", glue, self.scene.scene, 0);
    attach_budget(&self,
                  (clustess_budget){sizeof(clustess_budget), {.triangles = 1000}, NULL, 1, 0});

    begin_commands(self.commands);
    ASSERT_INVALID(clustess_vk_cmd_build, "clustess_vk_begin_frame", glue, self.commands);
    ASSERT_OK(clustess_vk_begin_frame(glue, NULL, &frame, &last_error));
    assert_true(frame.must_wait);
    ASSERT_OK(clustess_scene_tessellate(self.scene.scene, frame.output, NULL, &last_error));
    ASSERT_OK(clustess_vk_cmd_acquire(glue, NULL, self.commands, &last_error));
    ASSERT_INVALID(clustess_vk_cmd_build, "must_wait", glue, self.commands);
    submit_and_wait(&self.device, self.commands, &frame);
    begin_commands(self.commands);
    ASSERT_OK(clustess_vk_cmd_build(glue, self.commands, &last_error));
    ASSERT_INVALID(clustess_vk_cmd_link_instances, "instances", glue, self.commands, 0, 0, 1);
    release_vulkan_frame(&self, &frame);
    close_vulkan_rig(&self);
    release_cage(&cage);
}

TEST(a_tessellation_that_comes_into_reserved_room_gets_a_blas) {
    host_cage cage = make_cube(0);
    vulkan_rig self;
    open_vulkan_rig(&self, CLUSTESS_VK_PATH_KHR, vkGetInstanceProcAddr);
    place_cage(&self.scene, &cage);
    ASSERT_OK(clustess_scene_reserve(self.scene.scene, 2, 12, &last_error));
    attach_budget(&self,
                  (clustess_budget){sizeof(clustess_budget), {.triangles = 1000}, NULL, 1, 0});
    const gpu_buffer buffer =
        create_buffer(&self.device, sizeof(VkAccelerationStructureInstanceKHR), true);
    VkAccelerationStructureInstanceKHR *instance = buffer.data;
    const clustess_dicing dicing = uniform_dicing(4);
    for (int is_added = 0; is_added < 2; is_added++) {
        if (is_added)
            place_cage(&self.scene, &cage);
        ASSERT_OK(clustess_scene_commit(self.scene.scene, NULL, &last_error));
        *instance = (VkAccelerationStructureInstanceKHR){.instanceCustomIndex = 1};
        const clustess_vk_frame frame = acquire_frame(&self, &dicing);
        ASSERT_OK(clustess_vk_cmd_build(self.device.glue, self.commands, &last_error));
        ASSERT_OK(clustess_vk_cmd_link_instances(self.device.glue, self.commands, buffer.address, 0,
                                                 1, &last_error));
        full_barrier(self.commands);
        release_vulkan_frame(&self, &frame);
        assert_int_equal(instance->accelerationStructureReference != 0, is_added);
        assert_int_equal(triangles_of(&self.scene, 1), 192 * is_added);
    }
    destroy_buffer(&self.device, buffer);
    close_vulkan_rig(&self);
    release_cage(&cage);
}

/* Otherwise its silence in all the other tests would mean nothing. */
TEST(validation_sees_a_missing_barrier) {
    vulkan_rig self;
    open_vulkan_rig(&self, CLUSTESS_VK_PATH_KHR, vkGetInstanceProcAddr);
    const gpu_buffer target = create_buffer(&self.device, 64, false);
    print_message("One hazard is expected:\n");
    begin_commands(self.commands);
    vkCmdFillBuffer(self.commands, target.handle, 0, 64, 1);
    vkCmdFillBuffer(self.commands, target.handle, 0, 64, 2);
    submit_and_wait(&self.device, self.commands, NULL);
    assert_int_equal(self.device.validation_messages--, 1);
    destroy_buffer(&self.device, target);
    close_vulkan_rig(&self);
}

TEST(any_of_the_features_may_be_null) {
    VkPhysicalDeviceFeatures base = {0};
    VkPhysicalDeviceVulkan12Features version_1_2 = {0};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {0};
    VkPhysicalDeviceClusterAccelerationStructureFeaturesNV clusters = {0};
    clustess_vk_enable_features(&base, &version_1_2, &structures, NULL);
    assert_true(base.shaderInt64 && version_1_2.timelineSemaphore &&
                structures.accelerationStructure);
    clustess_vk_enable_features(NULL, NULL, NULL, &clusters);
    assert_true(clusters.clusterAccelerationStructure);
}

int run_suite(void) {
    static const char *const files[] = {"examples/cages/*.obj", "tests/cages/[fl]*.obj",
                                        "data/cages/spot.obj"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_of_the_features_may_be_null),
        cmocka_unit_test(calls_out_of_order_are_refused_and_the_glue_goes_on),
        cmocka_unit_test(a_tessellation_that_comes_into_reserved_room_gets_a_blas),
        cmocka_unit_test(validation_sees_a_missing_barrier),
        cmocka_unit_test(glsl_decodes_cells_as_c_does),
    };
    require_vulkan_device();
    return cmocka_run_group_tests_name("glue", tests, NULL, NULL) +
           run_on_files("GLSL", files, COUNT_OF(files), glsl_decodes_hits_as_c_does);
}
