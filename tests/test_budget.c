/* Limits, and how the rate scale moves. */
#include "rig.h"

static clustess_view view_at_distance(float distance) {
    return view_from(point_sum((point){0}, distance, (point){0.48f, 0.36f, 0.8f}), (point){0}, 1280,
                     720);
}

static uint64_t *field_of(clustess_amounts *amounts, size_t index) {
    uint64_t *const fields[] = {&amounts->triangles, &amounts->vertices, &amounts->clusters,
                                &amounts->tiles, &amounts->bytes};
    return fields[index];
}

static uint64_t bytes_of(const host_frame *frame, const uint32_t *cluster_bytes) {
    const clustess_amounts *used = &frame->counts.used;
    uint64_t bytes = 12 * used->vertices + 32 * used->clusters + 32 * used->tiles +
                     (frame->indices ? 12 * used->triangles : 0);
    for (size_t i = 0; i < used->clusters; i++)
        bytes += cluster_bytes[frame->clusters[i].topology];
    return bytes;
}

TEST(each_limit_binds_in_the_same_frame_and_is_mostly_used) {
    host_cage cage = load_real_cage("spot.obj");
    rig self = open_rig();
    place_cage(&self, &cage);
    uint32_t cluster_bytes[4096];
    for (uint32_t i = 0; i < COUNT_OF(cluster_bytes); i++)
        cluster_bytes[i] = 500 + i * 37 % 4000;
    const clustess_view view = view_at_distance(3);
    const clustess_dicing dicing = screen_dicing(&view, 1);
    for (size_t field = 0; field < 5; field++) {
        clustess_budget budget = clustess_budget_defaults();
        budget.cluster_bytes = cluster_bytes;
        budget.flags = CLUSTESS_BUDGET_INDICES;
        ASSERT_OK(clustess_scene_set_budget(self.scene, &budget, &last_error));
        clustess_amounts demand = measure(&self, &dicing);
        const uint64_t limit = *field_of(&budget.limits, field) = *field_of(&demand, field) / 5;
        use_budget(&self, &budget);
        clustess_counts counts = run_frame(&self, &dicing)->counts;
        assert_watertight(&self);
        assert_memory_equal(&counts.demand, &demand, sizeof demand);
        ASSERT_BETWEEN(*field_of(&counts.used, field), 0.8 * (double)limit, limit);
        ASSERT_BETWEEN(counts.rate_scale, 0.3, 0.5);
        assert_int_equal(counts.used.bytes, bytes_of(&self.frame, cluster_bytes));
    }
    close_rig(&self);
    release_cage(&cage);
}

TEST(a_budget_below_the_minimum_is_refused_and_one_at_it_is_met) {
    host_cage cage = make_torus(10);
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_budget budget = clustess_budget_defaults();
    budget.min_rate = 2;
    budget.limits.triangles = 799;
    ASSERT_OK(clustess_scene_set_budget(self.scene, &budget, &last_error));
    ASSERT_REFUSED(clustess_scene_commit(self.scene, NULL, &last_error), CLUSTESS_BUDGET_TOO_SMALL,
                   "799 triangles, but the scene needs a minimum of 800");
    clustess_amounts minimum = info_of(&self).minimum;
    for (size_t field = 0; field < 5; field++) {
        budget.limits = minimum;
        --*field_of(&budget.limits, field);
        ASSERT_OK(clustess_scene_set_budget(self.scene, &budget, &last_error));
        ASSERT_REFUSED(clustess_scene_commit(self.scene, NULL, &last_error),
                       CLUSTESS_BUDGET_TOO_SMALL, "minimum");
    }
    budget.limits = minimum;
    use_budget(&self, &budget);
    const clustess_dicing dicing = uniform_dicing(CLUSTESS_MAX_RATE);
    assert_memory_equal(&run_frame(&self, &dicing)->counts.used, &minimum, sizeof minimum);
    assert_int_equal(self.frame.counts.demand.triangles,
                     (uint64_t)200 * CLUSTESS_MAX_RATE * CLUSTESS_MAX_RATE);
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

TEST(a_short_buffer_is_a_limit_and_nothing_is_written_past_it) {
    host_cage cage = load_top();
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = world_dicing(0.01f);
    run_full_frame(&self, &dicing);
    clustess_span *const spans[] = {&self.output.vertices, &self.output.clusters,
                                    &self.output.tiles, &self.output.indices};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        const clustess_span whole = *spans[i];
        unsigned char *bytes = memset(allocate_zeroed(whole.bytes, 1), 0xa5, whole.bytes);
        ASSERT_OK(clustess_buffer_upload(self.context, whole.data, bytes, whole.bytes, NULL,
                                         &last_error));
        spans[i]->bytes = 40;
        ASSERT_REFUSED(clustess_scene_tessellate(self.scene, &self.output, NULL, &last_error),
                       CLUSTESS_BUDGET_TOO_SMALL, "has 40 bytes");
        spans[i]->bytes = whole.bytes / 3;
        ASSERT_BETWEEN(run_frame(&self, &dicing)->counts.rate_scale, 0.3, 0.7);
        assert_watertight(&self);
        ASSERT_OK(clustess_buffer_download(self.context, bytes, whole.data, whole.bytes, NULL,
                                           &last_error));
        for (size_t at = spans[i]->bytes; at < whole.bytes; at++)
            assert_int_equal(bytes[at], 0xa5);
        *spans[i] = whole;
        free(bytes);
    }
    close_rig(&self);
    release_cage(&cage);
}

/* Returns the scale at the end. It may move only in one direction. */
static float dolly(rig *self, float from, float to, float scale) {
    int changes = 0;
    for (int step = 0; step <= 300; step++) {
        const clustess_view view = view_at_distance(from * powf(to / from, (float)step / 300));
        clustess_dicing dicing = screen_dicing(&view, 1);
        const float next = run_frame(self, &dicing)->counts.rate_scale;
        ASSERT_BETWEEN(next, to < from ? 0 : scale, to < from ? scale : 1);
        changes += next != scale;
        scale = next;
    }
    ASSERT_BETWEEN(changes, 5, 150);
    return scale;
}

TEST(a_slow_dolly_moves_the_scale_one_way) {
    static const char *const names[] = {"spot.obj", "osd_car.obj"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        host_cage cage = load_real_cage(names[i / 2]);
        move_cage(&cage, 1, point_difference((point){0}, centre_of_bounds(cage_bounds(&cage))));
        move_cage(&cage, 1 / cage_diagonal(&cage), (point){0});
        rig self = open_rig();
        place_cage(&self, &cage);
        clustess_budget budget = clustess_budget_defaults();
        budget.limits =
            i % 2 ? (clustess_amounts){.clusters = 400} : (clustess_amounts){.triangles = 60000};
        use_budget(&self, &budget);
        const float closest = dolly(&self, 40, 1.3f, 1);
        ASSERT_AT_MOST(closest, 0.7);
        ASSERT_BETWEEN(dolly(&self, 1.3f, 40, closest), 1, 1);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(a_still_scene_keeps_its_rates_and_a_trembling_one_its_scale) {
    host_cage cage = load_real_cage("suzanne.obj");
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 50000;
    use_budget(&self, &budget);
    for (int stop = 0; stop < 30; stop++) {
        const float distance = 4 + fabsf((float)stop - 15) / 4;
        const clustess_view view = view_at_distance(distance);
        const clustess_dicing dicing = screen_dicing(&view, 1);
        ASSERT_AT_MOST(run_frame(&self, &dicing)->counts.rate_scale, 0.99);
        host_frame first = {0};
        ASSERT_CHECK(download_frame(self.context, &self.output, &first, &last_error));
        for (int frame = 0; frame < 3; frame++)
            ASSERT_CHECK(check_same_frame(&first, run_frame(&self, &dicing), 0, &last_error));
        release_frame(&first);
        float settled = 0;
        for (int frame = 0; frame < 8; frame++) {
            const clustess_view shaken = view_at_distance(distance * (frame % 2 ? 1.005f : 0.995f));
            const clustess_dicing again = screen_dicing(&shaken, 1);
            const float scale = run_frame(&self, &again)->counts.rate_scale;
            settled = frame < 3 ? scale : settled;
            ASSERT_BETWEEN(scale, settled, settled);
        }
    }
    close_rig(&self);
    release_cage(&cage);
}

TEST(forgetting_the_scale_makes_a_frame_independent_of_the_last) {
    host_cage cage = load_top();
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 50000;
    use_budget(&self, &budget);
    const clustess_dicing closer = world_dicing(0.0096f);
    clustess_dicing dicing = world_dicing(0.01f);
    const float fresh = run_frame(&self, &dicing)->counts.rate_scale;
    run_frame(&self, &closer);
    ASSERT_AT_MOST(run_frame(&self, &dicing)->counts.rate_scale, 0.999f * fresh);
    dicing.flags = CLUSTESS_DICING_FORGET_SCALE;
    ASSERT_BETWEEN(run_frame(&self, &dicing)->counts.rate_scale, fresh, fresh);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_binds_in_the_same_frame_and_is_mostly_used),
        cmocka_unit_test(a_budget_below_the_minimum_is_refused_and_one_at_it_is_met),
        cmocka_unit_test(a_short_buffer_is_a_limit_and_nothing_is_written_past_it),
        cmocka_unit_test(a_slow_dolly_moves_the_scale_one_way),
        cmocka_unit_test(a_still_scene_keeps_its_rates_and_a_trembling_one_its_scale),
        cmocka_unit_test(forgetting_the_scale_makes_a_frame_independent_of_the_last),
    };
    return cmocka_run_group_tests_name("budget", tests, NULL, NULL);
}
