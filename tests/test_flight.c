/* A camera flight over instanced cages and a ground quad, in fixed budgets. */
#include "rig.h"

enum {
    FRAMES = 200,
    INSTANCES_OF_EACH = 2
};

static const char *const cage_names[] = {"spot.obj",
                                         "suzanne.obj",
                                         "mh_base.obj",
                                         "mh_casualsuit05.obj",
                                         "zbrush_polygroups.obj",
                                         "shaderball.obj",
                                         "teapot_fancy.obj",
                                         "teapot_utah.obj",
                                         "chess_knight.obj",
                                         "chess_pawn.obj",
                                         "osd_car.obj",
                                         "osd_bishop.obj"};

typedef struct flight {
    rig set;
    host_cage cages[COUNT_OF(cage_names) + 1];
    uint64_t peak;
} flight;

/* Between two rows of objects, low over the ground, with the head turning. */
static clustess_view view_at(int frame) {
    const float time = (float)frame / (float)FRAMES, turn = 1.2f * sinf(9 * time);
    const point eye = {0.3f * sinf(13 * time), 0.35f + 2 * powf(1 - time, 6), 4 - 12 * time};
    return view_from(eye, point_sum(eye, 1, (point){sinf(turn), -0.2f, -cosf(turn)}), 1920, 1080);
}

static int build_flight(void **state) {
    flight *self = *state = allocate_zeroed(1, sizeof *self);
    self->set = open_rig();
    for (size_t i = 0; i < COUNT_OF(cage_names); i++) {
        host_cage *cage = &self->cages[i];
        *cage = load_real_cage(cage_names[i]);
        const uint32_t id = add_cage(&self->set, cage);
        const float scale = 1.2f / cage_diagonal(cage);
        for (size_t copy = 0; copy < INSTANCES_OF_EACH; copy++) {
            const point place = {(i % 2 ? 0.9f : -0.9f) * (float)(1 + 2 * copy), 0.5f,
                                 -0.6f * (float)i};
            add_instance(&self->set, instance_at(id, scale,
                                                 point_sum(place, -scale,
                                                           centre_of_bounds(cage_bounds(cage)))));
        }
    }
    host_cage *ground = &self->cages[COUNT_OF(cage_names)];
    *ground = make_plane(1, 10);
    for (size_t i = 0; i < ground->points.count; i++)
        ground->points.items[i] = (point){ground->points.items[i].x, 0, -ground->points.items[i].y};
    place_cage(&self->set, ground);
    for (int frame = 0; frame < FRAMES; frame++) {
        const clustess_view view = view_at(frame);
        const clustess_dicing dicing = nested(screen_dicing(&view, 1));
        const uint64_t demand = measure(&self->set, &dicing).triangles;
        self->peak = demand > self->peak ? demand : self->peak;
    }
    return 0;
}

static int release_flight(void **state) {
    flight *self = *state;
    close_rig(&self->set);
    for (size_t i = 0; i < COUNT_OF(self->cages); i++)
        release_cage(&self->cages[i]);
    free(self);
    return 0;
}

static void fly(flight *self, uint64_t percent) {
    clustess_budget budget = clustess_budget_defaults();
    const uint64_t limit = budget.limits.triangles = self->peak * percent / 100;
    use_budget(&self->set, &budget);
    const uint64_t minimum = info_of(&self->set).minimum.triangles;
    ASSERT_AT_LEAST(self->peak, 100 * minimum);
    int bitten_frames = 0;
    double least_share = 1;
    for (int frame = 0; frame < FRAMES; frame++) {
        const clustess_view view = view_at(frame);
        const clustess_dicing dicing = nested(screen_dicing(&view, 1));
        const clustess_counts *counts = &run_frame(&self->set, &dicing)->counts;
        assert_watertight(&self->set);
        ASSERT_AT_MOST(counts->used.triangles, limit);
        if (counts->rate_scale < 1 || counts->demand.triangles > limit) {
            bitten_frames++;
            least_share = fmin(least_share, (double)counts->used.triangles / (double)limit);
        }
    }
    print_message("Peak %llu triangles, minimum %llu; scaled in %d frames, using at least %.1f%%\n",
                  (unsigned long long)self->peak, (unsigned long long)minimum, bitten_frames,
                  100 * least_share);
    ASSERT_AT_LEAST(least_share, 0.8);
    ASSERT_BETWEEN(bitten_frames, percent == 100 ? 0 : 20, percent == 100 ? 0 : FRAMES);
}

static void at_its_peak_demand(void **state) {
    fly(*state, 100);
}

static void at_a_quarter_of_its_peak(void **state) {
    fly(*state, 25);
}

static void at_a_twentieth_of_its_peak(void **state) {
    fly(*state, 5);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_its_peak_demand),
        cmocka_unit_test(at_a_quarter_of_its_peak),
        cmocka_unit_test(at_a_twentieth_of_its_peak),
    };
    return cmocka_run_group_tests_name("flight", tests, build_flight, release_flight);
}
