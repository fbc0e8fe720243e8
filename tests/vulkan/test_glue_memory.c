/* What the glue takes of the device's memory, as the device sees it. */
#include "stand_in.h"
#include "vulkan_rig.h"

typedef struct allocation {
    VkDeviceMemory memory;
    VkDeviceSize bytes;
} allocation;

static struct {
    LIST(allocation) made;
    VkDeviceSize live, peak, largest_allocation;
    VkDeviceSize most_in_allocation, most_in_buffer; /* what the device claims, unless 0 */
} seen;

static void raise_to(VkDeviceSize *highest, VkDeviceSize value) {
    *highest = value > *highest ? value : *highest;
}

static VkResult count_allocation(VkDevice device, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    VULKAN(vkAllocateMemory(device, info, callbacks, memory));
    APPEND(seen.made, (allocation){*memory, info->allocationSize});
    raise_to(&seen.peak, seen.live += info->allocationSize);
    raise_to(&seen.largest_allocation, info->allocationSize);
    return VK_SUCCESS;
}

static void count_release(VkDevice device, VkDeviceMemory memory,
                          const VkAllocationCallbacks *callbacks) {
    for (size_t i = 0; i < seen.made.count; i++) {
        if (seen.made.items[i].memory == memory) {
            seen.live -= seen.made.items[i].bytes;
            seen.made.items[i] = (allocation){0};
        }
    }
    vkFreeMemory(device, memory, callbacks);
}

static void claim_limits(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties) {
    vkGetPhysicalDeviceProperties2(physical, properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES &&
            seen.most_in_allocation)
            ((VkPhysicalDeviceMaintenance3Properties *)link)->maxMemoryAllocationSize =
                seen.most_in_allocation;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES &&
            seen.most_in_buffer)
            ((VkPhysicalDeviceMaintenance4Properties *)link)->maxBufferSize = seen.most_in_buffer;
    }
}

static PFN_vkVoidFunction counting_device_proc_addr(VkDevice device, const char *name) {
    const PFN_vkGetDeviceProcAddr next =
        (PFN_vkGetDeviceProcAddr)stand_in_proc_addr(NULL, "vkGetDeviceProcAddr");
    return strcmp(name, "vkAllocateMemory") == 0 ? (PFN_vkVoidFunction)count_allocation
           : strcmp(name, "vkFreeMemory") == 0   ? (PFN_vkVoidFunction)count_release
                                                 : next(device, name);
}

static PFN_vkVoidFunction counting_proc_addr(VkInstance instance, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (PFN_vkVoidFunction)counting_device_proc_addr
           : strcmp(name, "vkGetPhysicalDeviceProperties2") == 0
               ? (PFN_vkVoidFunction)claim_limits
               : stand_in_proc_addr(instance, name);
}

enum {
    MEGABYTE = 1 << 20,
    SHARED_BYTES = MEGABYTE
};

typedef struct counted_rig {
    vulkan_rig base;
    host_cage top, cube;
    bool is_kept;
} counted_rig;

/* One large tessellation among small ones. */
static void open_counted_rig(counted_rig *self, clustess_vk_path path, uint32_t cubes,
                             bool budgets_all_memory) {
    stand_in = (stand_in_state){.device = &self->base.device};
    open_vulkan_rig(&self->base, CLUSTESS_VK_PATH_AUTO, counting_proc_addr);
    self->base.device.options.path = path;
    self->base.device.options.budgets_all_memory = budgets_all_memory;
    remake_glue(&self->base);
    seen.peak = seen.largest_allocation = 0; /* building the templates comes before any budget */
    self->is_kept = false;
    self->top = load_top();
    self->cube = make_cube(0);
    place_cage(&self->base.scene, &self->top);
    for (uint32_t i = 0; i < cubes; i++)
        place_cage(&self->base.scene, &self->cube);
}

static void close_counted_rig(counted_rig *self) {
    close_vulkan_rig(&self->base);
    assert_int_equal(seen.live, 0);
    release_cage(&self->top);
    release_cage(&self->cube);
    free(stand_in.buffers.items);
    free(seen.made.items);
    memset(&seen, 0, sizeof seen);
}

static clustess_vk_memory memory_of(const counted_rig *self) {
    clustess_vk_memory memory = clustess_vk_memory_defaults();
    ASSERT_OK(clustess_vk_get_memory(self->base.device.glue, &memory, &last_error));
    assert_int_equal(memory.allocated_bytes, seen.live);
    ASSERT_AT_MOST(seen.live, memory.most_bytes);
    return memory;
}

static clustess_status attach_limits(counted_rig *self, clustess_amounts limits) {
    commit_budget(&self->base, (clustess_budget){sizeof(clustess_budget), limits, NULL, 1,
                                                 CLUSTESS_BUDGET_NORMALS |
                                                     (self->is_kept ? CLUSTESS_BUDGET_KEPT : 0u)});
    return clustess_vk_attach(self->base.device.glue, self->base.scene.scene, SHARED_BYTES,
                              &last_error);
}

static void build_frame(counted_rig *self, clustess_dicing dicing) {
    vulkan_rig *base = &self->base;
    dicing = self->is_kept ? nested(dicing) : dicing;
    const clustess_vk_frame frame = acquire_frame(base, &dicing);
    ASSERT_OK(clustess_vk_cmd_build(base->device.glue, base->commands, &last_error));
    release_vulkan_frame(base, &frame);
    if (stand_in.has_failed)
        FAIL_TEST("%s", stand_in.violation.message);
}

/* Rates rise until they are far beyond what fits. */
static void fill_up(counted_rig *self) {
    vulkan_rig *base = &self->base;
    const clustess_counts *counts = &base->scene.frame.counts;
    for (uint32_t segments = 1; counts->demand.triangles < 4 * memory_of(self).limits.triangles;
         segments *= 3) {
        build_frame(self, world_dicing(1 / (float)segments));
        assert_watertight(&base->scene);
    }
    const clustess_vk_memory memory = memory_of(self);
    ASSERT_BETWEEN(fmax((double)counts->used.triangles / (double)memory.limits.triangles,
                        (double)counts->used.vertices / (double)memory.limits.vertices),
                   0.8, 1);
    ASSERT_AT_MOST(seen.peak, memory.most_bytes);
}

static const clustess_vk_path paths[] = {CLUSTESS_VK_PATH_KHR, CLUSTESS_VK_PATH_CLUSTERS};

TEST(a_budget_bounds_all_memory_and_is_mostly_used) {
    for (uint32_t i = 0; i < 3 * COUNT_OF(paths); i++) {
        const clustess_amounts limits = {.bytes = (uint64_t)(i % 3 == 1 ? 24 : 40) * MEGABYTE};
        counted_rig self;
        open_counted_rig(&self, paths[i / 3], i % 3 == 1 ? 100 : 0, true);
        self.is_kept = i % 3 == 2;
        ASSERT_OK(attach_limits(&self, limits));
        fill_up(&self);
        print_message("%llu triangles in %.1f of %.1f MB\n",
                      (unsigned long long)self.base.scene.frame.counts.used.triangles,
                      (double)seen.peak / 1e6, (double)limits.bytes / 1e6);
        ASSERT_BETWEEN(seen.peak, 0.8 * (double)limits.bytes, limits.bytes);
        ASSERT_AT_MOST(memory_of(&self).most_bytes, limits.bytes);
        close_counted_rig(&self);
    }
}

static uint64_t triangles_built_so_far(const counted_rig *self, uint64_t before) {
    clustess_vk_work work = clustess_vk_work_defaults();
    return clustess_vk_get_work(self->base.device.glue, &work, NULL) == CLUSTESS_OK
               ? before + work.built_triangles
               : stand_in.instantiated_triangles;
}

TEST(tessellations_come_and_go_in_reserved_room_and_touch_no_other) {
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        counted_rig self;
        open_counted_rig(&self, paths[i], 2, false);
        rig *scene = &self.base.scene;
        self.is_kept = true;
        ASSERT_OK(clustess_scene_reserve(scene->scene, 8, 1000, &last_error));
        ASSERT_OK(attach_limits(&self, (clustess_amounts){.triangles = 40000}));
        build_frame(&self, uniform_dicing(8));
        const size_t allocations = seen.made.count;
        uint64_t built = triangles_built_so_far(&self, 0);
        for (uint32_t step = 0; step < 5; step++) {
            if (step < 4) {
                place_cage(scene, &self.cube);
            } else {
                ASSERT_OK(clustess_scene_remove_instance(scene->scene, 1, &last_error));
                ASSERT_OK(clustess_scene_remove_tessellation(scene->scene, 1, &last_error));
            }
            ASSERT_OK(clustess_scene_commit(scene->scene, NULL, &last_error));
            build_frame(&self, uniform_dicing(8));
            assert_int_equal(triangles_built_so_far(&self, built) - built,
                             step < 4 ? triangles_of(scene, 2) : 0);
            built = triangles_built_so_far(&self, built);
        }
        assert_int_equal(seen.made.count, allocations);
        close_counted_rig(&self);
    }
}

TEST(without_the_option_the_output_keeps_its_limits) {
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        const clustess_amounts limits = {.bytes = (uint64_t)4 * MEGABYTE};
        counted_rig self;
        open_counted_rig(&self, paths[i], 0, false);
        assert_int_equal(memory_of(&self).limits.triangles, 0);
        ASSERT_OK(attach_limits(&self, limits));
        const clustess_vk_memory memory = memory_of(&self);
        const clustess_scene_info info = info_of(&self.base.scene);
        assert_memory_equal(&memory.limits, &info.limits, sizeof info.limits);
        ASSERT_AT_LEAST(memory.allocated_bytes, 2 * limits.bytes);
        close_counted_rig(&self);
    }
}

TEST(no_buffer_or_allocation_passes_the_largest_that_the_device_takes) {
    const VkDeviceSize most = (VkDeviceSize)9 * MEGABYTE;
    for (uint32_t i = 0; i < 2 * COUNT_OF(paths); i++) {
        *(i % 2 ? &seen.most_in_buffer : &seen.most_in_allocation) = most;
        counted_rig self;
        open_counted_rig(&self, paths[i / 2], 2, false);
        ASSERT_OK(attach_limits(&self, (clustess_amounts){.triangles = 100000000}));
        fill_up(&self);
        ASSERT_BETWEEN(seen.largest_allocation, 0.8 * (double)most, most);
        close_counted_rig(&self);
    }
}

TEST(a_minimum_that_does_not_fit_is_refused_and_the_last_attachment_stays) {
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        seen.most_in_buffer = (VkDeviceSize)9 * MEGABYTE;
        counted_rig self;
        open_counted_rig(&self, paths[i], 0, true);
        const clustess_amounts enough = {.bytes = (uint64_t)16 * MEGABYTE};
        ASSERT_OK(attach_limits(&self, enough));
        ASSERT_REFUSED(attach_limits(&self, (clustess_amounts){.bytes = MEGABYTE}),
                       CLUSTESS_BUDGET_TOO_SMALL, "the glue needs a minimum of");
        commit_budget(&self.base, (clustess_budget){sizeof(clustess_budget), {0}, NULL, 128, 0});
        ASSERT_REFUSED(
            clustess_vk_attach(self.base.device.glue, self.base.scene.scene, 0, &last_error),
            CLUSTESS_UNSUPPORTED, "maxBufferSize");
        commit_budget(&self.base, (clustess_budget){sizeof(clustess_budget), enough, NULL, 1,
                                                    CLUSTESS_BUDGET_NORMALS});
        fill_up(&self);
        close_counted_rig(&self);
    }
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_bounds_all_memory_and_is_mostly_used),
        cmocka_unit_test(tessellations_come_and_go_in_reserved_room_and_touch_no_other),
        cmocka_unit_test(without_the_option_the_output_keeps_its_limits),
        cmocka_unit_test(no_buffer_or_allocation_passes_the_largest_that_the_device_takes),
        cmocka_unit_test(a_minimum_that_does_not_fit_is_refused_and_the_last_attachment_stays)};
    require_vulkan_device();
    return cmocka_run_group_tests_name("the glue's memory", tests, NULL, NULL);
}
