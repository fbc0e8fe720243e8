/* The cluster path, against the stand-in. */
#include "stand_in.h"
#include "vulkan_rig.h"

#define OP(name) VK_CLUSTER_ACCELERATION_STRUCTURE_OP_TYPE_##name##_NV

typedef struct cluster_rig {
    vulkan_rig base;
    host_cage cages[3];
} cluster_rig;

/* Tessellation 1 has no instance. The budget has indices too: the KHR path's. */
static void open_cluster_rig(cluster_rig *self, const char *cage, clustess_amounts limits,
                             bool attaches_early) {
    stand_in = (stand_in_state){.device = &self->base.device, .tamper = stand_in.tamper};
    open_vulkan_rig(&self->base, CLUSTESS_VK_PATH_AUTO, stand_in_proc_addr);
    assert_int_equal(self->base.device.options.path, CLUSTESS_VK_PATH_CLUSTERS);
    self->cages[0] = cage ? load_real_cage(cage) : load_top();
    self->cages[1] = make_cube(0);
    self->cages[2] = load_cage("tests/cages/loop_dome.obj");
    place_cage(&self->base.scene, &self->cages[0]);
    const clustess_budget budget = {sizeof budget, limits, NULL, 1, CLUSTESS_BUDGET_INDICES};
    if (attaches_early) {
        ASSERT_OK(clustess_scene_reserve(self->base.scene.scene, 3, 10000, &last_error));
        attach_budget(&self->base, budget);
    }
    add_cage(&self->base.scene, &self->cages[1]);
    place_cage(&self->base.scene, &self->cages[2]);
    ASSERT_OK(clustess_scene_commit(self->base.scene.scene, NULL, &last_error));
    if (!attaches_early && !stand_in.has_failed)
        attach_budget(&self->base, budget);
}

static void close_cluster_rig(cluster_rig *self) {
    close_vulkan_rig(&self->base);
    for (size_t i = 0; i < COUNT_OF(self->cages); i++)
        release_cage(&self->cages[i]);
    free(stand_in.buffers.items);
}

static bool has_its_geometry(const rebuilt_triangle *triangle, uint32_t material) {
    const clustess_vk_options *options = &stand_in.device->options;
    const uint32_t last = options->material_count ? options->material_count - 1 : 0,
                   index = material < last ? material : last,
                   flags = options->material_count ? options->material_flags[index]
                                                   : options->geometry_flags;
    /* The extension's bit for opacity is 4, and KHR's is 1. */
    return triangle->geometry_index == index &&
           triangle->geometry_flags == ((flags & 1) << 2 | (flags & 2));
}

static uint32_t cluster_end_of(const host_frame *frame) {
    return frame->cluster_ids ? frame->changes.cluster_end : (uint32_t)frame->counts.used.clusters;
}

static bool has_khr_triangles(const host_frame *frame, const clustess_range *range,
                              VkDeviceAddress bottom_level) {
    if (!range->triangle_count)
        return RULE(!bottom_level, "an empty tessellation has a BLAS");
    triangle_list triangles = {0};
    bool *is_seen = allocate_zeroed(range->triangle_count, sizeof *is_seen);
    bool ok = rebuild_triangles(bottom_level, &triangles);
    for (size_t i = 0; ok && i < triangles.count; i++)
        ok =
            RULE(!frame->cluster_ids || (triangles.items[i].cluster_id < cluster_end_of(frame) &&
                                         frame->clusters[triangles.items[i].cluster_id].tile_count),
                 "a BLAS has the CLAS of a freed cluster");
    ok = ok && triangles.count == range->triangle_count;
    for (const rebuilt_triangle *at = triangles.items; ok && at < triangles.items + triangles.count;
         at++) {
        ok = at->cluster_id < cluster_end_of(frame) &&
             frame->clusters[at->cluster_id].tessellation == range - frame->ranges &&
             has_its_geometry(at, frame->clusters[at->cluster_id].material) &&
             at->primitive < frame->clusters[at->cluster_id].triangle_count;
        const size_t triangle = ok ? frame->clusters[at->cluster_id].first_triangle + at->primitive
                                   : range->first_triangle;
        ok = ok && !is_seen[triangle - range->first_triangle];
        is_seen[triangle - range->first_triangle] = true;
        for (size_t i = 0; i < 3; i++)
            ok = ok && same_bits(at->corners[i], frame->vertices[frame->indices[3 * triangle + i]]);
    }
    free(triangles.items);
    free(is_seen);
    return RULE(ok, "the triangles differ");
}

/* Makes the frame's vertices what its CLASes should hold. */
static void expect_in_clusters(host_frame *frame, uint32_t truncated_bits) {
    for (const clustess_cluster *cluster = frame->clusters;
         cluster < frame->clusters + cluster_end_of(frame); cluster++) {
        point *vertices = frame->vertices + cluster->first_vertex;
        uint32_t kept = UINT32_MAX << truncated_bits, bits[3];
        for (size_t i = 0; i < cluster->vertex_count; i++)
            kept = isnan(vertices[i].x) ? 0 : kept;
        for (size_t i = 0; i < cluster->vertex_count; i++) {
            memcpy(bits, &vertices[i], sizeof bits);
            memcpy(&vertices[i], (uint32_t[]){bits[0] & kept, bits[1] & kept, bits[2] & kept},
                   sizeof bits);
        }
    }
}

/* Follows each instance's reference, as a TLAS build would. */
static bool frame_builds(cluster_rig *self, const clustess_dicing *dicing) {
    vulkan_rig *base = &self->base;
    const clustess_vk_frame frame = acquire_frame(base, dicing);
    assert_false(frame.must_wait);
    ASSERT_CHECK(
        download_as_it_lies(base->scene.context, frame.output, &base->scene.frame, &last_error));
    const gpu_buffer buffer =
        create_buffer(&base->device, 3 * sizeof(VkAccelerationStructureInstanceKHR), true);
    VkAccelerationStructureInstanceKHR *instances = buffer.data;
    for (uint32_t i = 0; i < 3; i++)
        instances[i] = (VkAccelerationStructureInstanceKHR){.instanceCustomIndex = (2 - i) & 3,
                                                            .accelerationStructureReference = 1};
    ASSERT_OK(clustess_vk_cmd_build(base->device.glue, base->commands, &last_error));
    ASSERT_OK(clustess_vk_cmd_link_instances(base->device.glue, base->commands, buffer.address, 0,
                                             3, &last_error));
    full_barrier(base->commands);
    release_vulkan_frame(base, &frame);
    expect_in_clusters(&base->scene.frame, base->device.options.truncated_bits);
    for (uint32_t i = 0; i < 3 && !stand_in.has_failed; i++)
        has_khr_triangles(&base->scene.frame, &base->scene.frame.ranges[2 - i],
                          instances[i].accelerationStructureReference);
    settle_device_memory();
    destroy_buffer(&base->device, buffer);
    return !stand_in.has_failed;
}

TEST(clusters_hold_the_khr_triangles_under_every_kind_of_limit) {
    const clustess_amounts limits[] = {
        {.triangles = 150000}, {.bytes = 5000000}, {.clusters = 700}};
    stand_in.tamper = NULL;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        cluster_rig self;
        open_cluster_rig(&self, "spot.obj", limits[i], false);
        const host_frame *frame = &self.base.scene.frame;
        for (int step = 0; step < 6; step++) {
            clustess_view view =
                view_from((point){1, 1, 81 / powf(3, (float)step)}, (point){0}, 1920, 1080);
            const clustess_dicing dicing =
                step < 5 ? screen_dicing(&view, 1) : close_up_dicing(&self.base.scene, &view, 1);
            if (!frame_builds(&self, &dicing))
                FAIL_TEST("%s", stand_in.violation.message);
            /* Each of the stand-in's CLASes repeats its vertices, and has a byte an index. */
            ASSERT_AT_LEAST(frame->counts.used.bytes,
                            24 * frame->counts.used.vertices + 15 * frame->counts.used.triangles);
            ASSERT_BETWEEN(frame->counts.rate_scale, 0.001, step < 4 ? 1 : 0.9);
        }
        ASSERT_AT_LEAST(count_cell_sizes(frame), 2);
        close_cluster_rig(&self);
    }
}

TEST(tessellations_that_come_into_reserved_room_get_clusters) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_cluster_rig(&self, NULL, (clustess_amounts){.triangles = 50000}, true);
    const clustess_dicing dicing = uniform_dicing(5);
    if (!frame_builds(&self, &dicing))
        FAIL_TEST("%s", stand_in.violation.message);
    ASSERT_AT_LEAST(triangles_of(&self.base.scene, 2), 25);
    close_cluster_rig(&self);
}

TEST(a_cluster_with_a_nan_collapses_and_the_others_stay) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_cluster_rig(&self, NULL, (clustess_amounts){.triangles = 50000}, false);
    const clustess_dicing dicing = uniform_dicing(6);
    const float poisons[] = {NAN, INFINITY, self.cages[0].points.items[5].y};
    for (size_t i = 0; i < COUNT_OF(poisons); i++) {
        self.cages[0].points.items[5].y = poisons[i];
        update_points(&self.base.scene, 0);
        if (!frame_builds(&self, &dicing))
            FAIL_TEST("%s", stand_in.violation.message);
        ASSERT_BETWEEN(self.base.scene.frame.counts.inactive_triangles, i < 2,
                       i < 2 ? 0.5 * triangles_of(&self.base.scene, 0) : 0);
    }
    close_cluster_rig(&self);
}

TEST(truncated_clusters_open_no_edge) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_cluster_rig(&self, NULL, (clustess_amounts){.triangles = 50000}, false);
    ASSERT_OK(clustess_scene_remove_instance(self.base.scene.scene, 1, &last_error));
    self.base.scene.instances.count = 1;
    clustess_vk_options *options = &self.base.device.options;
    for (options->truncated_bits = 7; options->truncated_bits <= 23; options->truncated_bits += 8) {
        remake_glue(&self.base);
        attach_budget(
            &self.base,
            (clustess_budget){
                sizeof(clustess_budget), {.triangles = 50000}, NULL, 1, CLUSTESS_BUDGET_INDICES});
        clustess_view view;
        const clustess_dicing dicing = close_up_dicing(&self.base.scene, &view, 20);
        if (!frame_builds(&self, &dicing))
            FAIL_TEST("%s", stand_in.violation.message);
        assert_int_equal(count_open_edges(&self.base.scene.frame), 0);
    }
    clustess_vk *refused = NULL;
    options->truncated_bits = 24;
    ASSERT_REFUSED(clustess_vk_create(options, &refused, &last_error), CLUSTESS_INVALID_ARGUMENT,
                   "truncated_bits");
    close_cluster_rig(&self);
}

static const VkGeometryFlagsKHR material_flags[] = {
    VK_GEOMETRY_OPAQUE_BIT_KHR, 0, VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR};

/* The first cage has one material more than the glue is told of. */
static void open_with_materials(cluster_rig *self, uint32_t flags) {
    open_cluster_rig(self, NULL, (clustess_amounts){.triangles = 50000}, false);
    host_cage *cage = &self->cages[0];
    for (uint32_t face = 0; face < cage->materials.count; face++)
        cage->materials.items[face] = face / 3 % 4;
    const clustess_cage described = describe_cage(cage);
    clustess_tessellation painted = tessellation_of(&self->base.scene, 0);
    ASSERT_OK(
        clustess_mesh_create(self->base.scene.context, &described, &painted.mesh, &last_error));
    ASSERT_OK(clustess_scene_set_tessellation(self->base.scene.scene, 0, &painted, &last_error));
    clustess_mesh_destroy(painted.mesh);
    self->base.device.options.material_flags = material_flags;
    self->base.device.options.material_count = COUNT_OF(material_flags);
    remake_glue(&self->base);
    attach_budget(&self->base, (clustess_budget){sizeof(clustess_budget),
                                                 {.triangles = 50000},
                                                 NULL,
                                                 1,
                                                 CLUSTESS_BUDGET_INDICES | flags});
}

TEST(materials_are_geometry_indices_with_their_own_flags) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_with_materials(&self, 0);
    const clustess_dicing dicing = uniform_dicing(5);
    if (!frame_builds(&self, &dicing))
        FAIL_TEST("%s", stand_in.violation.message);
    close_cluster_rig(&self);
}

static clustess_dicing dicing_of_flight(clustess_view *view, uint32_t frame) {
    *view = view_from((point){1, 1, 6 * powf(0.97f, (float)frame)}, (point){0}, 320, 200);
    return nested(screen_dicing(view, 2));
}

TEST(a_kept_frame_instantiates_only_what_has_changed) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_with_materials(&self, CLUSTESS_BUDGET_KEPT);
    rig *scene = &self.base.scene;
    const clustess_changes *changes = &scene->frame.changes;
    uint32_t flown = 0, partial_frames = 0;
    for (uint32_t frame = 0; frame < 36; frame++) {
        const uint32_t first = 0, event = frame % 9;
        if (event == 3 || event == 4) {
            self.cages[0].points.items[5].y = event == 3 ? NAN : 0.01f * (float)frame;
            update_points(scene, first);
            ASSERT_OK(clustess_scene_mark_moved(scene->scene, &first, 1, NULL, &last_error));
        } else if (event == 5) {
            add_instance(scene, instance_at(1, 1, (point){0}));
        } else if (event == 7) {
            ASSERT_OK(clustess_scene_remove_instance(scene->scene, 2, &last_error));
        }
        ASSERT_OK(clustess_scene_commit(scene->scene, NULL, &last_error));
        clustess_view view;
        const clustess_dicing dicing = dicing_of_flight(&view, flown += event != 1);
        const bool follows_a_gap = event == 8;
        if (follows_a_gap) {
            const clustess_vk_frame unbuilt = acquire_frame(&self.base, &dicing);
            release_vulkan_frame(&self.base, &unbuilt);
        }
        const uint64_t instantiated = stand_in.instantiated_triangles,
                       built = stand_in.built_blases;
        if (!frame_builds(&self, &dicing))
            FAIL_TEST("frame %u: %s", frame, stand_in.violation.message);
        assert_int_equal(stand_in.instantiated_triangles - instantiated,
                         follows_a_gap ? scene->frame.counts.used.triangles
                                       : changes->rewritten_triangles);
        ASSERT_AT_MOST(stand_in.built_blases - built,
                       follows_a_gap ? 2 : changes->changed_tessellations);
        partial_frames += changes->rewritten_triangles &&
                          changes->rewritten_triangles < scene->frame.counts.used.triangles / 2;
    }
    ASSERT_AT_LEAST(partial_frames, 8);
    close_cluster_rig(&self);
}

#define BUILD(name) VK_BUILD_ACCELERATION_STRUCTURE_##name##_BIT_KHR

TEST(templates_have_their_own_preference_and_all_other_flags) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_cluster_rig(&self, NULL, (clustess_amounts){.triangles = 50000}, false);
    assert_int_equal(stand_in.template_flags, BUILD(PREFER_FAST_TRACE));
    self.base.device.options.build_flags = BUILD(PREFER_FAST_TRACE) | BUILD(ALLOW_DATA_ACCESS);
    self.base.device.options.template_flags = BUILD(PREFER_FAST_BUILD);
    remake_glue(&self.base);
    assert_int_equal(stand_in.template_flags, BUILD(PREFER_FAST_BUILD) | BUILD(ALLOW_DATA_ACCESS));
    close_cluster_rig(&self);
}

typedef enum spoilt_part {
    RECORD,
    COUNT,
    ADDRESS,
    SIZE,
    DESCRIPTION
} spoilt_part;
typedef enum spoiling {
    SET,
    ADD,
    COPY_NEXT,
    POINT_AT_SCRATCH
} spoiling;

typedef struct corruption {
    VkClusterAccelerationStructureOpTypeNV operation;
    spoilt_part part;
    size_t offset, bytes;
    spoiling how;
    uint64_t value;
    const char *rule;
} corruption;

static const corruption *current;

static void corrupt(cluster_commands *commands) {
    if (commands->input.opType != current->operation ||
        commands->input.opMode == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_COMPUTE_SIZES_NV)
        return;
    const VkDeviceAddress parts[] = {commands->srcInfosArray.deviceAddress, commands->srcInfosCount,
                                     commands->dstAddressesArray.deviceAddress,
                                     commands->dstSizesArray.deviceAddress};
    char *field =
        current->part == DESCRIPTION
            ? (char *)commands + current->offset
            : device_bytes(parts[current->part] + current->offset, 2 * current->bytes, 0, true);
    uint64_t value = 0;
    memcpy(&value, field + (current->how == COPY_NEXT ? current->bytes : 0), current->bytes);
    value = current->how == SET                ? current->value
            : current->how == POINT_AT_SCRATCH ? commands->scratchData
                                               : value + current->value;
    memcpy(field, &value, current->bytes);
}

#define FIELD(name) DESCRIPTION, offsetof(cluster_commands, name), 8
#define TEMPLATE OP(BUILD_TRIANGLE_CLUSTER_TEMPLATE)
#define CLAS OP(INSTANTIATE_TRIANGLE_CLUSTER)
#define BLAS OP(BUILD_CLUSTERS_BOTTOM_LEVEL)

static const corruption corruptions[] = {
    {TEMPLATE, RECORD, 0, 4, SET, UINT32_MAX, "10497"},
    {TEMPLATE, RECORD, 8, 4, ADD, 300, "10498"},
    {TEMPLATE, RECORD, 8, 4, ADD, 300 << 9, "10499"},
    {TEMPLATE, RECORD, 8, 4, ADD, 2 << 24, "10500"},
    {TEMPLATE, RECORD, 8, 4, ADD, 2 << 28, "10501"},
    {TEMPLATE, RECORD, 8, 4, ADD, 33 << 18, "10502"},
    {TEMPLATE, RECORD, 8, 4, ADD, 1 << 24, "10503"},
    {TEMPLATE, RECORD, 18, 2, SET, 13, "10504"},
    {TEMPLATE, RECORD, 12, 2, SET, 1, "10505"},
    {TEMPLATE, RECORD, 64, 8, SET, 8, "10506"},
    {TEMPLATE, RECORD, 32, 8, SET, 0, "no positions"},
    {TEMPLATE, RECORD, 32, 8, ADD, 4, "half a square"},
    {CLAS, COUNT, 0, 4, SET, 1 << 30, "10453"},
    {CLAS, COUNT, 0, 4, ADD, UINT32_MAX, "no structure"},
    {CLAS, FIELD(srcInfosArray.size), SET, 64, "10454"},
    {CLAS, FIELD(dstAddressesArray.stride), SET, 4, "stride"},
    {CLAS, FIELD(scratchData), ADD, 128, "not aligned"},
    {CLAS, RECORD, 0, 4, ADD, 1, "triangles differ"},
    {CLAS, RECORD, 4, 4, SET, 1 << 24, "10509"},
    {CLAS, RECORD, 4, 4, SET, 0xffffff, "10510"},
    {CLAS, RECORD, 8, 8, SET, 0, "no buffer"},
    {CLAS, RECORD, 16, 8, SET, 0, "10507"},
    {CLAS, RECORD, 16, 8, ADD, 12, "triangles differ"},
    {CLAS, RECORD, 16, 8, ADD, (uint64_t)1 << 50, "no buffer"},
    {CLAS, RECORD, 24, 8, SET, 14, "10495"},
    {CLAS, SIZE, 0, 4, SET, 16, "12314"},
    {CLAS, ADDRESS, 0, 8, COPY_NEXT, 0, "12315"},
    {CLAS, ADDRESS, 0, 8, ADD, 64, "12316"},
    {CLAS, ADDRESS, 0, 8, POINT_AT_SCRATCH, 0, "12302"},
    {BLAS, FIELD(dstImplicitData), POINT_AT_SCRATCH, 0, "buffer"},
    {BLAS, RECORD, 0, 4, SET, 0, "empty"},
    {BLAS, RECORD, 0, 4, SET, 1 << 20, "12323"},
    {BLAS, RECORD, 0, 4, ADD, UINT32_MAX, "triangles differ"},
    {BLAS, RECORD, 4, 4, SET, 4, "10486"},
};

static void repeat_reference(cluster_commands *commands) {
    if (commands->input.opType != BLAS)
        return;
    const VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV *record =
        device_bytes(commands->srcInfosArray.deviceAddress, sizeof *record, 0, false);
    VkDeviceAddress *references = device_bytes(record->clusterReferences, 16, 0, true);
    references[1] = references[0];
}

static void poison_vertex(cluster_commands *commands) {
    if (commands->input.opType != CLAS || !commands->srcInfosCount)
        return;
    const VkClusterAccelerationStructureInstantiateClusterInfoNV *record =
        device_bytes(commands->srcInfosArray.deviceAddress, sizeof *record, 0, false);
    *(float *)device_bytes(record->vertexBuffer.startAddress, sizeof(float), 0, true) = NAN;
}

static void assert_fails(void (*tamper)(cluster_commands *), const char *rule) {
    cluster_rig self;
    stand_in.tamper = tamper;
    open_cluster_rig(&self, NULL, (clustess_amounts){.triangles = 50000}, false);
    stand_in.drops_barriers = !tamper;
    const clustess_dicing dicing = uniform_dicing(6);
    if ((!stand_in.has_failed && frame_builds(&self, &dicing)) ||
        !strstr(stand_in.violation.message, rule))
        FAIL_TEST("\"%s\" was expected, but the stand-in said \"%s\"", rule,
                  stand_in.violation.message);
    close_cluster_rig(&self);
}

TEST(corrupted_records_fail_the_stand_in) {
    for (current = corruptions; current < corruptions + COUNT_OF(corruptions); current++)
        assert_fails(corrupt, current->rule);
    assert_fails(repeat_reference, "10484");
    assert_fails(poison_vertex, "not finite");
    assert_fails(NULL, "barrier");
}

static void drop_builds(cluster_commands *commands, VkClusterAccelerationStructureOpTypeNV type) {
    if (commands->input.opType == type)
        *(uint32_t *)device_bytes(commands->srcInfosCount, sizeof(uint32_t), 0, true) = 0;
}

static void drop_instantiations(cluster_commands *commands) {
    drop_builds(commands, CLAS);
}

static void drop_blases(cluster_commands *commands) {
    drop_builds(commands, BLAS);
}

static void drop_all(cluster_commands *commands) {
    drop_builds(commands, commands->input.opType);
}

static void overwrite_a_clas(cluster_commands *commands) {
    if (commands->input.opType != BLAS)
        return;
    const VkClusterAccelerationStructureBuildClustersBottomLevelInfoNV *record =
        device_bytes(commands->srcInfosArray.deviceAddress, sizeof *record, 0, false);
    const VkDeviceAddress *references = device_bytes(record->clusterReferences, 8, 0, false);
    ++*(char *)device_bytes(references[0] + 64, 1, 0, true);
}

/* The second frame's builds are spoilt. In that, a mesh moves, or else the rates fall. */
static void assert_kept_frame_fails(void (*tamper)(cluster_commands *), bool moves,
                                    const char *rule) {
    stand_in.tamper = NULL;
    cluster_rig self;
    open_with_materials(&self, CLUSTESS_BUDGET_KEPT);
    clustess_dicing dicing = nested(uniform_dicing(8));
    assert_true(frame_builds(&self, &dicing));
    stand_in.tamper = tamper;
    const uint32_t first = 0;
    if (moves) {
        jiggle_cage(&self.cages[first], 0.01f, 1);
        update_points(&self.base.scene, first);
        ASSERT_OK(clustess_scene_mark_moved(self.base.scene.scene, &first, 1, NULL, &last_error));
    }
    dicing.rate = moves ? 8 : 4;
    if (frame_builds(&self, &dicing) || !strstr(stand_in.violation.message, rule))
        FAIL_TEST("\"%s\" was expected, but the stand-in said \"%s\"", rule,
                  stand_in.violation.message);
    close_cluster_rig(&self);
}

TEST(stale_freed_and_overwritten_clases_fail_the_stand_in) {
    assert_kept_frame_fails(drop_instantiations, true, "triangles differ");
    assert_kept_frame_fails(drop_blases, true, "older than");
    assert_kept_frame_fails(drop_all, false, "freed");
    assert_kept_frame_fails(overwrite_a_clas, true, "overwritten");
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clusters_hold_the_khr_triangles_under_every_kind_of_limit),
        cmocka_unit_test(tessellations_that_come_into_reserved_room_get_clusters),
        cmocka_unit_test(a_cluster_with_a_nan_collapses_and_the_others_stay),
        cmocka_unit_test(truncated_clusters_open_no_edge),
        cmocka_unit_test(templates_have_their_own_preference_and_all_other_flags),
        cmocka_unit_test(materials_are_geometry_indices_with_their_own_flags),
        cmocka_unit_test(a_kept_frame_instantiates_only_what_has_changed),
        cmocka_unit_test(corrupted_records_fail_the_stand_in),
        cmocka_unit_test(stale_freed_and_overwritten_clases_fail_the_stand_in),
    };
    require_vulkan_device();
    return cmocka_run_group_tests_name("stand-in", tests, NULL, NULL);
}
