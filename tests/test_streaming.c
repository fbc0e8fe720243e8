/* Frames go on while a scene changes, and in the buffers that it had. */
#include "failing_new.h"
#include "rig.h"

static const float bumps[] = {0.1f, 0.9f, 0.4f, 0.6f};

static clustess_dicing steady_dicing(void) {
    clustess_dicing dicing = uniform_dicing(6);
    dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
    return dicing;
}

static void assert_frame_is(rig *self, const host_frame *expected) {
    const clustess_dicing dicing = steady_dicing();
    const host_frame *frame = run_frame(self, &dicing);
    const size_t bytes = expected->counts.used.vertices * sizeof(point);
    assert_memory_equal(&frame->counts.used, &expected->counts.used, sizeof frame->counts.used);
    assert_memory_equal(frame->vertices, expected->vertices, bytes);
    assert_memory_equal(frame->normals, expected->normals, bytes);
}

TEST(frames_show_the_last_commit_until_another_succeeds) {
    ledger book = {0};
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend_under_test;
    options.host_allocator = (clustess_allocator){allocate_on_host, release_on_host, &book};
    host_cage cube = make_cube(1), torus = make_torus(12);
    rig self = open_rig_with(&options);
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS;
    place_cage(&self, &cube);
    ASSERT_REFUSED(clustess_scene_tessellate(self.scene, &self.output, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "not committed");
    const clustess_image image = float_image(bumps, 2, 2, 1);
    displace(&self, 0, &image, 1, scalar_displacement(0.2f));
    const clustess_dicing dicing = steady_dicing();
    host_frame before = *run_full_frame(&self, &dicing);
    self.frame = (host_frame){0};

    /* Now only the commit holds the cube's mesh and its map. */
    place_cage(&self, &torus);
    const size_t live = book.live;
    ASSERT_OK(clustess_scene_remove_instance(self.scene, 0, &last_error));
    ASSERT_OK(clustess_scene_remove_tessellation(self.scene, 0, &last_error));
    clustess_mesh_destroy(self.objects.items[0].mesh);
    self.objects.items[0].mesh = NULL;
    self.objects.items[0].cage = NULL;
    ASSERT_OK(clustess_scene_set_displacement(self.scene, 0, NULL, &last_error));
    assert_int_equal(book.live, live);
    clustess_budget budget = clustess_budget_defaults();
    budget.flags = CLUSTESS_BUDGET_FACES;
    budget.limits.triangles = 10;
    ASSERT_OK(clustess_scene_set_budget(self.scene, &budget, &last_error));
    assert_frame_is(&self, &before);
    clustess_output sizes = clustess_output_defaults();
    ASSERT_REFUSED(clustess_output_get_sizes(self.scene, &sizes, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "edits that are not committed");

    ASSERT_REFUSED(clustess_scene_commit(self.scene, NULL, &last_error), CLUSTESS_BUDGET_TOO_SMALL,
                   "minimum of 288");
    assert_int_equal(info_of(&self).minimum.triangles, 288);
    assert_frame_is(&self, &before);

    budget.limits.triangles = 20000;
    ASSERT_OK(clustess_scene_set_budget(self.scene, &budget, &last_error));
    size_t refusals = 0;
    for (;; refusals++) {
        book.failing_call = book.calls + 1 + refusals;
        if (clustess_scene_commit(self.scene, NULL, &last_error) != CLUSTESS_OUT_OF_MEMORY)
            break;
        assert_frame_is(&self, &before);
    }
    ASSERT_AT_LEAST(refusals, 2);
    ASSERT_AT_MOST(book.live, live - 4);
    book.failing_call = 0;
    run_full_frame(&self, &dicing);
    assert_int_equal(triangles_of(&self, 0), 0);
    assert_on_limit_surface(&self);
    release_frame(&before);
    close_rig(&self);
    assert_int_equal(book.live, 0);
    release_cage(&cube);
    release_cage(&torus);
}

TEST(reserved_room_takes_more_tessellations_in_the_same_output) {
    host_cage cube = make_cube(1), torus = make_torus(12);
    rig self = open_rig();
    place_cage(&self, &cube);
    ASSERT_REFUSED(clustess_scene_reserve(self.scene, UINT32_MAX, 0, &last_error),
                   CLUSTESS_UNSUPPORTED, "the limit is 16777216");
    ASSERT_OK(clustess_scene_reserve(self.scene, 5, 6 + 4 * 144, &last_error));
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = (uint64_t)8 * (6 + 4 * 144);
    budget.flags = CLUSTESS_BUDGET_INDICES | CLUSTESS_BUDGET_INSTANCES;
    use_budget(&self, &budget);
    const clustess_scene_info reserved = info_of(&self);
    assert_int_equal(reserved.range_count, 5);
    const clustess_dicing dicing = uniform_dicing(2);
    for (uint32_t id = 1; id < 5; id++) {
        assert_int_equal(place_cage(&self, &torus), id);
        ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
        const clustess_scene_info info = info_of(&self);
        assert_memory_equal(&info.limits, &reserved.limits, sizeof info.limits);
        assert_int_equal(run_frame(&self, &dicing)->counts.used.triangles, 8 * (6 + id * 144));
        assert_watertight(&self);
    }
    place_cage(&self, &cube);
    ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
    ASSERT_REFUSED(clustess_scene_tessellate(self.scene, &self.output, NULL, &last_error),
                   CLUSTESS_BUDGET_TOO_SMALL, "output.ranges");
    close_rig(&self);
    release_cage(&cube);
    release_cage(&torus);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_show_the_last_commit_until_another_succeeds),
        cmocka_unit_test(reserved_room_takes_more_tessellations_in_the_same_output),
    };
    return cmocka_run_group_tests_name("streaming", tests, NULL, NULL);
}
