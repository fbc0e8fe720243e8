/* The stage timers. Nothing here depends on how fast a frame is. */
#include "rig.h"

TEST(timers_are_off_until_asked_for_and_their_stages_add_up) {
    host_cage cage = load_top();
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(32);
    run_full_frame(&self, &dicing);
    clustess_timings timings = clustess_timings_defaults(), later = timings;
    ASSERT_REFUSED(clustess_scene_get_timings(self.scene, &timings, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "timing on");
    ASSERT_OK(clustess_scene_set_timing(self.scene, true, &last_error));
    run_frame(&self, &dicing);
    assert_watertight(&self);
    ASSERT_OK(clustess_scene_get_timings(self.scene, &timings, &last_error));
    double sum = 0;
    for (uint32_t stage = 0; stage < CLUSTESS_MAX_STAGES; stage++) {
        assert_int_equal(clustess_stage_name(stage) != NULL, stage <= CLUSTESS_STAGE_FINISH);
        ASSERT_BETWEEN(timings.stage_ms[stage], 0,
                       clustess_stage_name(stage) ? timings.frame_ms : 0);
        sum += timings.stage_ms[stage];
    }
    assert_true(timings.stage_ms[CLUSTESS_STAGE_FILL_IRREGULAR] > 0);
    ASSERT_BETWEEN(sum / timings.frame_ms, 0.999, 1.001);
    ASSERT_OK(clustess_scene_set_timing(self.scene, false, &last_error));
    run_frame(&self, &dicing);
    ASSERT_OK(clustess_scene_get_timings(self.scene, &later, &last_error));
    assert_memory_equal(&later, &timings, sizeof timings);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_are_off_until_asked_for_and_their_stages_add_up),
    };
    return cmocka_run_group_tests_name("timing", tests, NULL, NULL);
}
