/* Real neighbourhoods, welded, doubled, flipped and creased at random, have closed and finite
 * surfaces. CLUSTESS_SEEDS asks for more of them, and CLUSTESS_FIRST_SEED for others. */
#include "costly_cages.h"
#include "rig.h"
#include "tangles.h"

enum {
    DEFAULT_SEEDS = 400
};

static uint32_t setting_or(const char *name, uint32_t otherwise) {
    const char *given = getenv(name);
    return given ? (uint32_t)strtoul(given, NULL, 10) : otherwise;
}

static const host_frame *dice_closed(rig *self, const host_cage *cage, uint32_t rate) {
    const clustess_dicing dicing = uniform_dicing(rate);
    place_cage(self, cage);
    self->extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS;
    const host_frame *frame = run_full_frame(self, &dicing);
    assert_int_equal(frame->counts.inactive_triangles, 0);
    assert_watertight(self);
    return frame;
}

static void assert_on_limit(const rig *self, const tile_grid *grid, uint32_t x, uint32_t y) {
    double limit[3];
    evaluate_limit(self->objects.items[0].reference,
                   position_of_sample(grid->tile, grid_sample(grid, x, y)), limit);
    const point expected = {(float)limit[0], (float)limit[1], (float)limit[2]};
    ASSERT_AT_MOST(point_distance(grid_point(grid, x, y), expected),
                   1e-5 * cage_diagonal(self->objects.items[0].cage));
}

/* The limit's weights are positive, so a wrong one shows as a vertex outside the points' box. Only
 * Chaikin creases can leave it: where an edge sharper than 1 has a smooth half, OpenSubdiv's blend
 * of rules overshoots. Returns how many vertices did. */
static uint32_t assert_within_cage(const rig *self, const host_cage *cage) {
    const bounds box = cage_bounds(cage);
    const float rounding = 1e-5f * (cage_diagonal(cage) + point_length(box.low));
    uint32_t outside = 0;
    for (size_t tile = 0; tile < self->frame.counts.used.tiles; tile++) {
        const tile_grid grid = grid_of_tile(&self->frame, tile);
        FOR_EACH_VERTEX (at, &grid) {
            const point vertex = grid_point(&grid, at.x, at.y),
                        below = point_difference(box.low, vertex),
                        above = point_difference(vertex, box.high);
            if (fmaxf(fmaxf(fmaxf(below.x, below.y), below.z),
                      fmaxf(fmaxf(above.x, above.y), above.z)) <= rounding)
                continue;
            assert_true(cage->flags & CLUSTESS_CAGE_CHAIKIN_CREASES);
            assert_on_limit(self, &grid, at.x, at.y);
            outside++;
        }
    }
    return outside;
}

static uint32_t current_seed;

static int name_failed_seed(void **state) {
    (void)state;
    if (current_seed)
        print_error("The seed was %u\n", current_seed);
    return 0;
}

static uint32_t try_seeds(uint32_t first, uint32_t count) {
    host_cage tidy[] = {load_real_cage("spot.obj"), load_real_cage("suzanne.obj"), make_torus(5),
                        make_spindle(5)};
    uint32_t outside = 0;
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend_under_test;
    options.thread_count = 1;
    const uint64_t allowances[] = {options.plan_bytes, 0};
    for (current_seed = first; current_seed < first + count; current_seed++) {
        options.plan_bytes = allowances[current_seed / COUNT_OF(tidy) % 2];
        uint32_t state_of_seed = current_seed * 2654435761u;
        host_cage cage =
            make_tangle(&tidy[current_seed % COUNT_OF(tidy)], random_choices(&state_of_seed));
        rig self = open_rig_with(&options);
        dice_closed(&self, &cage, 2 + current_seed % 5);
        outside += assert_within_cage(&self, &cage);
        if (current_seed % 3 == 0) {
            clustess_view view;
            const clustess_dicing close_up = close_up_dicing(&self, &view, 40);
            assert_int_equal(run_full_frame(&self, &close_up)->counts.inactive_triangles, 0);
            assert_watertight(&self);
        }
        close_rig(&self);
        release_cage(&cage);
    }
    current_seed = 0;
    for (size_t i = 0; i < COUNT_OF(tidy); i++)
        release_cage(&tidy[i]);
    return outside;
}

TEST(random_tangles_stay_closed) {
    try_seeds(setting_or("CLUSTESS_FIRST_SEED", 1), setting_or("CLUSTESS_SEEDS", DEFAULT_SEEDS));
}

TEST(chaikin_creases_overshoot_as_in_opensubdiv) {
    ASSERT_AT_LEAST(try_seeds(7903, 1), 1);
    ASSERT_AT_LEAST(try_seeds(45867, 1), 1); /* beside an edge that has one end */
    ASSERT_AT_LEAST(try_seeds(89779, 1), 1);
}

/* The first vertex is the tip of a closed fan. In a second fan, it lies between two edges that a
 * doubled face makes sharp. OpenSubdiv gives it a limit in each fan, so all other vertices are
 * compared. */
TEST(two_fans_at_one_vertex_keep_their_surfaces_under_any_crease) {
    const struct {
        int32_t far_end;
        float sharpness;
    } creases[] = {{5, 0}, {5, 0.5f}, {5, 2.5f}, {1, 1.5f}};
    for (size_t i = 0; i < COUNT_OF(creases); i++) {
        host_cage cage = cage_from_text(
            "v 0 0 0\nv 1 0 1\nv -1 1 1\nv -1 -1 1\nv 1 0 -1\nv 0 1 -1\nv -1 0 -1\nv 0 -1 -2\n"
            "f 1 2 3\nf 1 3 4\nf 1 4 2\nf 1 6 5\nf 1 7 6\nf 1 8 7\nf 1 5 8\nf 1 5 8\n");
        add_crease(&cage, 0, creases[i].far_end, creases[i].sharpness);
        rig self = open_rig();
        const host_frame *frame = dice_closed(&self, &cage, 8);
        for (size_t tile = 0; tile < frame->counts.used.tiles; tile++) {
            const tile_grid grid = grid_of_tile(frame, tile);
            FOR_EACH_VERTEX (at, &grid)
                if (grid.tile->subface || at.x || at.y)
                    assert_on_limit(&self, &grid, at.x, at.y);
        }
        close_rig(&self);
        release_cage(&cage);
    }
}

/* OpenSubdiv takes vertex 0 for manifold, and lists only the edges of its second fan. */
TEST(every_edge_can_be_creased_where_a_face_meets_a_fan_twice) {
    static const int32_t faces[][7] = {{4, 0, 1, 2, 3},          {4, 4, 1, 0, 5},
                                       {4, 5, 0, 3, 6},          {4, 0, 7, 8, 9},
                                       {6, 9, 10, 0, 11, 12, 0}, {4, 12, 13, 7, 0}};
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY, .flags = CLUSTESS_CAGE_LEFT_HANDED};
    uint32_t seed = 1;
    for (int i = 0; i < 14; i++)
        APPEND(cage.points, (point){next_random(&seed), next_random(&seed), next_random(&seed)});
    for (size_t i = 0; i < COUNT_OF(faces); i++)
        add_face(&cage, faces[i] + 1, faces[i][0]);
    paint_creases(&cage, 1, 3, 1);
    rig self = open_rig();
    dice_closed(&self, &cage, 4);
    assert_within_cage(&self, &cage);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_fans_at_one_vertex_keep_their_surfaces_under_any_crease),
        cmocka_unit_test(every_edge_can_be_creased_where_a_face_meets_a_fan_twice),
        cmocka_unit_test(chaikin_creases_overshoot_as_in_opensubdiv),
        cmocka_unit_test_teardown(random_tangles_stay_closed, name_failed_seed),
    };
    return cmocka_run_group_tests_name("tangles", tests, NULL, NULL);
}
