/* Watertightness in hard cases, and proof that the checks can fail. */
#include "cli/tracer.h"
#include "io/triangle_mesh.h"
#include "rig.h"

TEST(holds_ten_thousand_units_from_the_origin) {
    host_cage cage = load_real_cage("spot.obj");
    const point far_away = {10000, -10000, 10000};
    move_cage(&cage, 1, far_away);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_view view =
        view_from(point_sum(far_away, 1, (point){1, 1, 2}), far_away, 640, 360);
    const clustess_dicing dicings[] = {uniform_dicing(1), uniform_dicing(7), world_dicing(0.02f),
                                       screen_dicing(&view, 3)};
    for (size_t i = 0; i < COUNT_OF(dicings); i++) {
        assert_int_equal(count_open_edges(run_full_frame(&self, &dicings[i])), 0);
        assert_watertight(&self);
        /* Floats there are 0.001 apart, so this is four of them in each coordinate. */
        ASSERT_CHECK(check_on_limit_surface(diced_object(&self, 0), 1, 0.007, &last_error));
    }
    close_rig(&self);
    release_cage(&cage);
}

/* Unequal rates, so that the shared edge's samples are snapped from both sides. */
static void assert_one_border_when_welded(const char *path, size_t open_per_unit_rate) {
    host_cage cage = load_cage(path);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing uniform = uniform_dicing(6);
    assert_int_equal(count_open_edges(run_full_frame(&self, &uniform)), 6 * open_per_unit_rate);
    for (int step = 1; step <= 40; step++) {
        const clustess_dicing dicing = world_dicing(1.3f / (float)step);
        run_full_frame(&self, &dicing);
        assert_watertight(&self);
        assert_on_limit_surface(&self);
    }
    ASSERT_AT_LEAST(self.frame.counts.collapsed_triangles, 1);
    close_rig(&self);
    release_cage(&cage);
}

TEST(holds_whichever_way_neighbours_run_their_edge) {
    /* Eight outer edges, and the one that both its faces run the same way counts twice. */
    assert_one_border_when_welded("tests/cages/opposed_winding.obj", 10);
}

TEST(holds_for_a_triangle_beside_a_quad) {
    assert_one_border_when_welded("tests/cages/triangle_beside_quad.obj", 5);
}

static point random_direction(uint32_t *seed) {
    const float z = 2 * next_random(seed) - 1, angle = 2 * acosf(-1) * next_random(seed);
    return (point){sqrtf(1 - z * z) * cosf(angle), sqrtf(1 - z * z) * sinf(angle), z};
}

static size_t count_escapes(const rig *self, point inside) {
    tracer *scene = create_tracer(&self->frame, self->instances.items, 1, &last_error);
    assert_non_null(scene);
    size_t escapes = 0;
    uint32_t seed = 1;
    ray_hit hit;
    for (int i = 0; i < 200000; i++)
        escapes += !trace(scene, (ray){inside, random_direction(&seed)}, &hit);
    /* Cracks would be along the tiles' borders, so aim there too. */
    for (size_t i = 0; i < self->frame.counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(&self->frame, i);
        for (uint32_t step = 0; step < grid.width + grid.height; step++) {
            const bool is_up = step >= grid.width;
            const uint32_t x = is_up ? 0 : step, y = is_up ? step - grid.width : 0;
            const point from = grid_point(&grid, x, y),
                        to = grid_point(&grid, x + !is_up, y + is_up);
            const point aim = point_sum(from, 0.4f, point_difference(to, from));
            escapes += !same_bits(from, to) &&
                       !trace(scene, (ray){inside, point_difference(aim, inside)}, &hit);
        }
    }
    destroy_tracer(scene);
    return escapes;
}

TEST(rays_from_inside_never_escape) {
    host_cage cage = load_real_cage("spot.obj");
    const point inside = {0.01f, 0.02f, 0.15f};
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_view outer = view_from((point){0.9f, 0.4f, 1.2f}, inside, 640, 360);
    const clustess_view inner = view_from(inside, (point){1, 0, 0}, 640, 360);
    const clustess_dicing dicings[] = {uniform_dicing(1), uniform_dicing(3), uniform_dicing(16),
                                       screen_dicing(&outer, 2), screen_dicing(&inner, 2)};
    for (size_t i = 0; i < COUNT_OF(dicings); i++) {
        assert_int_equal(count_open_edges(run_full_frame(&self, &dicings[i])), 0);
        assert_int_equal(count_escapes(&self, inside), 0);
    }
    close_rig(&self);
    release_cage(&cage);
}

/* Six times the enclosed volume: positive if triangles face outwards. */
static double signed_volume(const host_frame *frame) {
    double volume = 0;
    for (const uint32_t *at = frame->indices;
         at < frame->indices + 3 * frame->counts.used.triangles; at += 3)
        volume += point_dot(frame->vertices[at[0]],
                            point_cross(frame->vertices[at[1]], frame->vertices[at[2]]));
    return volume;
}

TEST(a_left_handed_cage_faces_the_other_way) {
    host_cage cage = load_top();
    const clustess_dicing dicing = world_dicing(0.03f);
    double volumes[2];
    for (uint32_t is_left = 0; is_left < 2; is_left++) {
        cage.flags = is_left ? CLUSTESS_CAGE_LEFT_HANDED : 0;
        rig self = open_rig();
        place_cage(&self, &cage);
        volumes[is_left] = signed_volume(run_full_frame(&self, &dicing));
        assert_watertight(&self);
        assert_on_limit_surface(&self);
        close_rig(&self);
    }
    ASSERT_AT_LEAST(volumes[0], 1);
    ASSERT_BETWEEN(-volumes[1] / volumes[0], 0.999, 1.001);
    release_cage(&cage);
}

TEST(the_checks_notice_damage) {
    host_cage cage = make_cube(0);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(3);
    host_frame *frame = &self.frame;
    const diced_cage diced = diced_object(&self, 0);

    run_full_frame(&self, &dicing);
    frame->vertices[1].x = nextafterf(frame->vertices[1].x, 2);
    assert_false(check_watertight(diced, &last_error));
    assert_int_equal(count_open_edges(frame), 4);
    assert_on_limit_surface(&self);
    frame->vertices[5].x += 1e-4f;
    assert_false(check_on_limit_surface(diced, 1, 1e-5 * cage_diagonal(&cage), &last_error));

    run_full_frame(&self, &dicing);
    frame->ranges[0].tile_count--;
    assert_false(check_watertight(diced, &last_error));
    assert_false(check_records(frame, &last_error));

    /* A T-junction: one side skips samples that its neighbour keeps. */
    run_full_frame(&self, &dicing);
    frame->tiles[0].rates[0] = 1;
    frame->vertices[1] = frame->vertices[0];
    frame->vertices[2] = frame->vertices[3];
    assert_false(check_watertight(diced, &last_error));
    assert_non_null(strstr(last_error.message, "segment"));
    /* The gap is open to one side of its plane. */
    ASSERT_AT_LEAST(count_escapes(&self, (point){0.3f, 0.1f, -0.2f}) +
                        count_escapes(&self, (point){-0.3f, -0.1f, 0.2f}),
                    1);
    close_rig(&self);
    release_cage(&cage);
}

static uint32_t count_flat_triangles(uint32_t width, uint32_t height, const uint16_t rates[4]) {
    if (!width || !height)
        FAIL_TEST("the grid is empty");
    uint32_t flat = 0;
    for (uint32_t i = 0; i < clustess_tile_triangles(width, rates[3] ? height : 0); i++) {
        const clustess_triangle corners =
            clustess_cluster_triangle(width, rates[3] ? height : 0, i);
        int64_t u[3], v[3];
        for (int k = 0; k < 3; k++) {
            const clustess_sample at =
                clustess_grid_sample(width, height, rates, corners.x[k], corners.y[k]);
            u[k] = lrint(840.0 * at.u / at.u_steps); /* a multiple of every rate to 8 */
            v[k] = lrint(840.0 * at.v / at.v_steps);
        }
        bool is_collapsed = false;
        for (int k = 0; k < 3; k++)
            is_collapsed |= u[k] == u[(k + 1) % 3] && v[k] == v[(k + 1) % 3];
        const int64_t area = (u[1] - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (v[1] - v[0]);
        if (area <= 0 && !is_collapsed)
            FAIL_TEST("%ux%u with rates %u %u %u %u flips triangle %u", width, height, rates[0],
                      rates[1], rates[2], rates[3], i);
        flat += is_collapsed;
    }
    return flat;
}

TEST(snapping_never_flips_a_triangle_and_collapses_one_for_each_lost_segment) {
    for (uint32_t code = 0; code < 1 << 18; code++) {
        uint16_t values[6]; /* four rates, the width and the height, each from 1 to 8 */
        for (int i = 0; i < 6; i++)
            values[i] = (uint16_t)((code >> 3 * i & 7) + 1);
        const uint32_t width = values[4], height = values[5];
        if (values[0] <= width && values[2] <= width && values[1] <= height && values[3] <= height)
            assert_int_equal(count_flat_triangles(width, height, values),
                             2 * (width + height) - values[0] - values[1] - values[2] - values[3]);
        if (values[3] == 1 && width == height && values[0] <= width && values[1] <= width &&
            values[2] <= width) {
            values[3] = 0;
            assert_int_equal(count_flat_triangles(width, width, values),
                             3 * width - values[0] - values[1] - values[2]);
        }
    }
}

TEST(collapsed_triangles_are_those_with_equal_corners) {
    host_cage cage = load_real_cage("spot.obj");
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = world_dicing(0.01f);
    const host_frame *frame = run_full_frame(&self, &dicing);
    triangle_mesh mesh = {.welds = false};
    add_frame(&mesh, frame);
    ASSERT_AT_LEAST(frame->counts.collapsed_triangles, 100);
    assert_int_equal(frame->counts.used.triangles - mesh.triangles.count,
                     frame->counts.collapsed_triangles);
    release_triangle_mesh(&mesh);
    close_rig(&self);
    release_cage(&cage);
}

TEST(a_pole_too_big_for_shared_memory_holds_at_unequal_rates) {
    host_cage cage = make_spindle(90);
    jiggle_cage(&cage, 0.01f, 3);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = world_dicing(0.015f);
    assert_int_equal(count_open_edges(run_full_frame(&self, &dicing)), 0);
    assert_watertight(&self);
    assert_on_limit_surface(&self);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holds_ten_thousand_units_from_the_origin),
        cmocka_unit_test(holds_whichever_way_neighbours_run_their_edge),
        cmocka_unit_test(holds_for_a_triangle_beside_a_quad),
        cmocka_unit_test(rays_from_inside_never_escape),
        cmocka_unit_test(a_left_handed_cage_faces_the_other_way),
        cmocka_unit_test(the_checks_notice_damage),
        cmocka_unit_test(snapping_never_flips_a_triangle_and_collapses_one_for_each_lost_segment),
        cmocka_unit_test(collapsed_triangles_are_those_with_equal_corners),
        cmocka_unit_test(a_pole_too_big_for_shared_memory_holds_at_unequal_rates),
    };
    return cmocka_run_group_tests_name("watertight", tests, NULL, NULL);
}
