/* Each of the glue's allocations fails in turn. Validation reports any object that is left over. */
#include "failing_new.h"
#include "stand_in.h"
#include "vulkan_rig.h"

static ledger book;
static bool is_in_driver; /* whose own allocations are not under test */
static size_t live_blocks;

static void *allocate(void *user, size_t bytes, size_t alignment, VkSystemAllocationScope scope) {
    (void)user, (void)scope;
    if (!is_in_driver && !grant_allocation(&book))
        return NULL;
    live_blocks++;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void *reallocate(void *user, void *memory, size_t bytes, size_t alignment,
                        VkSystemAllocationScope scope) {
    return memory ? realloc(memory, bytes) : allocate(user, bytes, alignment, scope);
}

static void release(void *user, void *memory) {
    (void)user;
    live_blocks -= memory != NULL;
    free(memory);
}

static PFN_vkVoidFunction real_function(VkDevice device, const char *name) {
    return ((PFN_vkGetDeviceProcAddr)stand_in_proc_addr(stand_in.device->options.instance,
                                                        "vkGetDeviceProcAddr"))(device, name);
}

#define FAILING(name, info_type, handle_type)                                                      \
    static VkResult failing_##name(VkDevice device, const info_type *info,                         \
                                   const VkAllocationCallbacks *callbacks, handle_type(*made)) {   \
        if (!grant_allocation(&book))                                                              \
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;                                                  \
        is_in_driver = true;                                                                       \
        const VkResult result =                                                                    \
            ((PFN_##name)real_function(device, #name))(device, info, callbacks, made);             \
        is_in_driver = false;                                                                      \
        return result;                                                                             \
    }
#define OFFER(name, info_type, handle_type)                                                        \
    if (strcmp(wanted, #name) == 0)                                                                \
        return (PFN_vkVoidFunction)failing_##name;
/* clang-format off */
#define CREATIONS(X) \
    X(vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory) \
    X(vkCreateAccelerationStructureKHR, VkAccelerationStructureCreateInfoKHR, VkAccelerationStructureKHR) \
    X(vkCreateBuffer, VkBufferCreateInfo, VkBuffer) \
    X(vkCreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool) \
    X(vkCreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout) \
    X(vkCreateSemaphore, VkSemaphoreCreateInfo, VkSemaphore) \
    X(vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule)
/* clang-format on */
CREATIONS(FAILING)

static PFN_vkVoidFunction failing_device_proc_addr(VkDevice device, const char *wanted) {
    CREATIONS(OFFER)
    return real_function(device, wanted);
}

static PFN_vkVoidFunction failing_proc_addr(VkInstance instance, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (PFN_vkVoidFunction)failing_device_proc_addr
                                                    : stand_in_proc_addr(instance, name);
}

/* Only the KHR path allocates in a frame. */
static clustess_status build_frame(vulkan_rig *self, clustess_vk *glue) {
    clustess_vk *own = self->device.glue;
    self->device.glue = glue;
    const clustess_dicing dicing = nested(uniform_dicing(2));
    const clustess_vk_frame frame = acquire_frame(self, &dicing);
    const clustess_status status = clustess_vk_cmd_build(glue, self->commands, &last_error);
    if (status != CLUSTESS_OK)
        ASSERT_OK(clustess_vk_cmd_build(glue, self->commands, &last_error));
    release_vulkan_frame(self, &frame);
    self->device.glue = own;
    return status;
}

static clustess_status use_glue(vulkan_rig *self, const clustess_vk_options *options) {
    clustess_vk_requirements needs = clustess_vk_requirements_defaults();
    clustess_vk *glue = NULL;
    clustess_status status = clustess_vk_get_requirements(options, &needs, &last_error);
    if (status == CLUSTESS_OK)
        status = clustess_vk_create(options, &glue, &last_error);
    if (status == CLUSTESS_OK) {
        clustess_budget budget = clustess_budget_defaults();
        budget.limits.triangles = 1000;
        budget.flags = options->material_count ? CLUSTESS_BUDGET_KEPT : 0;
        ASSERT_OK(clustess_vk_adjust_budget(glue, &budget, &last_error));
        ASSERT_OK(clustess_scene_set_budget(self->scene.scene, &budget, &last_error));
        ASSERT_OK(clustess_scene_commit(self->scene.scene, NULL, &last_error));
        status = clustess_vk_attach(glue, self->scene.scene, 64, &last_error);
    }
    if (status == CLUSTESS_OK && options->path == CLUSTESS_VK_PATH_KHR)
        status = build_frame(self, glue);
    clustess_vk_destroy(glue);
    return status;
}

/* With materials, frames are kept too. */
static void fail_each_in_turn(clustess_vk_path path, uint32_t materials) {
    host_cage cage = make_cube(0);
    vulkan_rig self;
    stand_in = (stand_in_state){.device = &self.device};
    open_vulkan_rig(&self, CLUSTESS_VK_PATH_AUTO, stand_in_proc_addr);
    place_cage(&self.scene, &cage);
    const VkAllocationCallbacks callbacks = {NULL, allocate, reallocate, release, NULL, NULL};
    clustess_vk_options options = self.device.options;
    options.path = path;
    options.material_flags = (VkGeometryFlagsKHR[]){0, VK_GEOMETRY_OPAQUE_BIT_KHR};
    options.material_count = materials;
    options.allocator = &callbacks;
    options.get_instance_proc_addr = failing_proc_addr;
    size_t turn = 0;
    do {
        book = (ledger){.failing_call = ++turn};
        const clustess_status status = use_glue(&self, &options);
        assert_int_equal(status, turn <= book.calls ? CLUSTESS_OUT_OF_MEMORY : CLUSTESS_OK);
        assert_int_equal(live_blocks, 0);
    } while (turn <= book.calls);
    ASSERT_AT_LEAST(turn, 20);
    close_vulkan_rig(&self);
    release_cage(&cage);
    free(stand_in.buffers.items);
}

TEST(on_the_khr_path) {
    fail_each_in_turn(CLUSTESS_VK_PATH_KHR, 0);
    fail_each_in_turn(CLUSTESS_VK_PATH_KHR, 2);
}

TEST(on_the_cluster_path) {
    fail_each_in_turn(CLUSTESS_VK_PATH_CLUSTERS, 0);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_the_khr_path),
                                       cmocka_unit_test(on_the_cluster_path)};
    require_vulkan_device();
    return cmocka_run_group_tests_name("the glue's allocations", tests, NULL, NULL);
}
