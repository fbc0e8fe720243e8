/* Rates from lengths, views and limits. */
#include "rig.h"
#include "screen.h"

typedef struct segment_census {
    size_t count, too_long;
} segment_census;

static void count_segment(const clustess_view *view, point from, point to, float longest,
                          segment_census *census) {
    if (same_bits(from, to) || (view && !(project(view, from, &from) && project(view, to, &to))))
        return;
    census->count++;
    census->too_long += point_distance(from, to) > longest;
}

/* The share of grid segments that are within 1.5 times `length`: of those in the view, in pixels,
 * or with no view, of all, in world units. */
static double share_of_short_segments(const rig *self, const clustess_view *view, float length) {
    const clustess_instance *instance = &self->instances.items[0];
    segment_census census = {0};
    for (size_t i = 0; i < self->frame.counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(&self->frame, i);
        for (uint32_t y = 0; y <= grid.height; y++) {
            for (uint32_t x = 0; x <= grid.width; x++) {
                const point from = in_world(instance, grid_point(&grid, x, y));
                if (x < grid.width)
                    count_segment(view, from, in_world(instance, grid_point(&grid, x + 1, y)),
                                  1.5f * length, &census);
                if (y < grid.height)
                    count_segment(view, from, in_world(instance, grid_point(&grid, x, y + 1)),
                                  1.5f * length, &census);
            }
        }
    }
    ASSERT_AT_LEAST(census.count, 10);
    return 1 - (double)census.too_long / (double)census.count;
}

static void segments_have_the_length_asked_for(void **state) {
    host_cage cage = load_cage(*state);
    const float size = cage_diagonal(&cage);
    const point centre = centre_of_bounds(cage_bounds(&cage));
    static const struct {
        float distance, fov, orthographic_height, pixels;
    } shots[] = {
        {1.2f, 45, 0, 2}, {0.45f, 90, 0, 4}, {6, 10, 0, 1}, {8, 45, 0, 1}, {2, 45, 0.8f, 3}};
    rig self = open_rig();
    place_cage(&self, &cage);
    for (size_t i = 0; i < COUNT_OF(shots); i++) {
        clustess_camera camera = camera_at(
            point_sum(centre, shots[i].distance * size, (point){0.48f, 0.36f, 0.8f}), centre);
        camera.fov_degrees = shots[i].fov;
        camera.orthographic_height = shots[i].orthographic_height * size;
        camera.near_distance = 1e-3f * size;
        const clustess_view view = view_of(&camera, 640, 360);
        const clustess_dicing dicing = screen_dicing(&view, shots[i].pixels);
        assert_int_equal(run_full_frame(&self, &dicing)->counts.max_rate_edges, 0);
        ASSERT_AT_LEAST(share_of_short_segments(&self, &view, shots[i].pixels), 0.95);
    }
    const clustess_dicing dicing = world_dicing(size / 200);
    run_full_frame(&self, &dicing);
    ASSERT_AT_LEAST(share_of_short_segments(&self, NULL, size / 200), 0.95);
    close_rig(&self);
    release_cage(&cage);
}

TEST(a_facing_plane_gets_at_most_twice_the_ideal_count) {
    static const int32_t sides[] = {1, 3, 16, 60};
    static const float fovs[] = {10, 45, 120}, pixel_sizes[] = {1, 1.7f, 2.4f, 4, 5};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        host_cage cage = make_plane(sides[i], 1);
        rig self = open_rig();
        place_cage(&self, &cage);
        for (size_t j = 0; j < COUNT_OF(fovs) * COUNT_OF(pixel_sizes); j++) {
            const float fov = fovs[j % COUNT_OF(fovs)], pixels = pixel_sizes[j / COUNT_OF(fovs)];
            /* The plane is 300 of the image's 360 pixels high. */
            clustess_camera camera =
                camera_at((point){0, 0, 1.2f / tanf(fov * acosf(-1) / 360)}, (point){0});
            camera.fov_degrees = fov;
            const clustess_view view = view_of(&camera, 640, 360);
            const clustess_dicing dicing = screen_dicing(&view, pixels);
            const double ideal = 2 * pow(300 / pixels, 2);
            ASSERT_BETWEEN(run_full_frame(&self, &dicing)->counts.used.triangles, ideal / 2.25,
                           2 * ideal);
            ASSERT_AT_LEAST(share_of_short_segments(&self, &view, pixels), 0.95);
        }
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(a_quad_with_all_its_edges_off_screen_is_diced) {
    host_cage cage = make_plane(1, 4);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_view view = view_from((point){0.3f, 0.2f, 1}, (point){0.3f, 0.2f, 0}, 320, 180);
    const clustess_dicing dicing = screen_dicing(&view, 4);
    run_full_frame(&self, &dicing);
    ASSERT_AT_LEAST(share_of_short_segments(&self, &view, 4), 0.95);
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

TEST(edges_through_and_behind_the_camera_get_sane_rates) {
    host_cage cage = make_plane(4, 2);
    rig self = open_rig();
    place_cage(&self, &cage);
    /* Just above an edge of the plane, and looking along it. */
    clustess_camera camera = camera_at((point){0, 0.5f, 0.2f}, (point){0, 2, 0});
    store_point(camera.up, (point){0, 0, 1});
    const clustess_view view = view_of(&camera, 320, 180);
    clustess_dicing dicing = screen_dicing(&view, 8);
    dicing.visibility = 0;
    run_full_frame(&self, &dicing);
    ASSERT_AT_LEAST(share_of_short_segments(&self, &view, 8), 0.95);
    /* A unit edge at the closest distance, 0.2, would be 136 segments. */
    ASSERT_BETWEEN(highest_rate(&self, 0), 68, 272);
    ASSERT_AT_LEAST(lowest_rate(&self, 0), 2);

    store_point(camera.eye, (point){0, 0.5f, 0});
    const clustess_view touching = view_of(&camera, 320, 180);
    dicing = screen_dicing(&touching, 64);
    run_full_frame(&self, &dicing);
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

TEST(world_lengths_follow_the_transform_and_the_rate_scale) {
    host_cage cage = make_plane(1, 0.5f);
    rig self = open_rig();
    clustess_instance stretched = instance_at(add_cage(&self, &cage), 1, (point){5, 6, 7});
    stretched.object_to_world[0] = 3;
    add_instance(&self, stretched);
    clustess_instance finer = instance_at(add_cage(&self, &cage), 1, (point){0});
    finer.rate_scale = 2;
    add_instance(&self, finer);
    clustess_dicing dicing = world_dicing(0.1f);
    run_full_frame(&self, &dicing);
    assert_int_equal(triangles_of(&self, 0), 2 * 30 * 10);
    assert_int_equal(triangles_of(&self, 1), 2 * 20 * 20);
    dicing = uniform_dicing(5);
    run_full_frame(&self, &dicing);
    assert_int_equal(triangles_of(&self, 0), 2 * 5 * 5);
    assert_int_equal(triangles_of(&self, 1), 2 * 10 * 10);
    close_rig(&self);
    release_cage(&cage);
}

TEST(four_views_each_get_their_rates) {
    host_cage cage = make_torus(12);
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_camera flat = camera_at((point){0, 9, 1}, (point){0});
    flat.orthographic_height = 8;
    const clustess_view views[] = {view_from((point){4.5f, 0, 0}, (point){0}, 320, 180),
                                   view_from((point){-4.5f, 0, 0}, (point){0}, 320, 180),
                                   view_from((point){0, 1, 5}, (point){0}, 200, 400),
                                   view_of(&flat, 320, 320)};
    clustess_dicing dicing = screen_dicing(views, 2);
    run_full_frame(&self, &dicing);
    ASSERT_AT_MOST(share_of_short_segments(&self, &views[1], 2), 0.95);
    dicing.view_count = COUNT_OF(views);
    run_full_frame(&self, &dicing);
    assert_watertight(&self);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        ASSERT_AT_LEAST(share_of_short_segments(&self, &views[i], 2), 0.99);
    close_rig(&self);
    release_cage(&cage);
}

TEST(orthographic_rates_ignore_distance) {
    host_cage cage = make_plane(1, 1);
    rig self = open_rig();
    for (int i = 0; i < 2; i++)
        add_instance(&self, instance_at(add_cage(&self, &cage), 1, (point){0, 0, i ? -500 : 0}));
    clustess_camera camera = camera_at((point){0, 0, 1}, (point){0});
    camera.orthographic_height = 4;
    const clustess_view view = view_of(&camera, 400, 200);
    const clustess_dicing dicing = screen_dicing(&view, 5);
    run_full_frame(&self, &dicing);
    assert_int_equal(triangles_of(&self, 0), 2 * 20 * 20);
    assert_int_equal(triangles_of(&self, 1), 2 * 20 * 20);
    close_rig(&self);
    release_cage(&cage);
}

TEST(the_minimum_rate_holds_and_rounds_up_beside_a_triangle) {
    host_cage cage = load_cage("tests/cages/triangle_beside_quad.obj");
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_budget budget = clustess_budget_defaults();
    budget.min_rate = 3;
    budget.limits.triangles = 1000;
    use_budget(&self, &budget);
    const clustess_dicing dicing = world_dicing(100);
    /* The quad is 3 by 4, and the triangle has three sub-quads of 2 by 2. */
    assert_int_equal(run_frame(&self, &dicing)->counts.used.triangles, 2 * (12 + 12));
    assert_int_equal(self.frame.counts.collapsed_triangles, 1);
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

TEST(edges_that_reach_the_maximum_rate_are_counted) {
    host_cage cage = make_plane(2, 1);
    rig self = open_rig();
    clustess_instance ribbon = instance_at(add_cage(&self, &cage), 1, (point){0});
    ribbon.object_to_world[0] = 5000;
    add_instance(&self, ribbon);
    clustess_dicing dicing = world_dicing(0.5f);
    assert_int_equal(run_full_frame(&self, &dicing)->counts.max_rate_edges, 6);
    assert_int_equal(triangles_of(&self, 0), 4 * 2 * CLUSTESS_MAX_RATE * 2);
    assert_watertight(&self);
    assert_on_limit_surface(&self);
    dicing.max_rate = 2;
    assert_int_equal(run_full_frame(&self, &dicing)->counts.max_rate_edges, 12);
    assert_int_equal(highest_rate(&self, 0), 2);
    close_rig(&self);
    release_cage(&cage);
}

TEST(the_maximum_rate_reaches_an_irregular_corner) {
    host_cage cage = make_cube(0);
    for (int32_t face = 1; face < 6; face++)
        APPEND(cage.holes, face);
    rig self = open_rig();
    clustess_instance needle = instance_at(add_cage(&self, &cage), 1, (point){0});
    needle.object_to_world[0] = 1e4f;
    add_instance(&self, needle);
    const clustess_dicing dicing = world_dicing(2);
    run_full_frame(&self, &dicing);
    assert_int_equal(highest_rate(&self, 0), CLUSTESS_MAX_RATE);
    assert_watertight(&self);
    assert_on_limit_surface(&self);
    close_rig(&self);
    release_cage(&cage);
}

/* How far the middles of the grid's quads are from the surface, along their normals. */
static float worst_chord_error(const rig *self, uint32_t id) {
    float worst = 0;
    const clustess_range *range = &self->frame.ranges[id];
    for (uint32_t i = 0; i < range->tile_count; i++) {
        const tile_grid grid = grid_of_tile(&self->frame, range->first_tile + i);
        for (uint32_t quad = 0; quad < grid.width * grid.height; quad++) {
            const uint32_t x = quad % grid.width, y = quad / grid.width;
            face_position at = position_of_sample(grid.tile, grid_sample(&grid, x, y));
            const face_position opposite =
                position_of_sample(grid.tile, grid_sample(&grid, x + 1, y + 1));
            at.u = (at.u + opposite.u) / 2;
            at.v = (at.v + opposite.v) / 2;
            double limit[3];
            evaluate_limit(self->objects.items[id].reference, at, limit);
            const point corner = grid_point(&grid, x, y);
            const point normal = point_normalized(point_cross(
                point_difference(grid_point(&grid, x + 1, y + 1), corner),
                point_difference(grid_point(&grid, x, y + 1), grid_point(&grid, x + 1, y))));
            const point off = point_difference(
                (point){(float)limit[0], (float)limit[1], (float)limit[2]}, corner);
            worst = fmaxf(worst, fabsf(point_dot(off, normal)));
        }
    }
    return worst;
}

TEST(flatness_spares_a_wall_but_not_a_curved_or_displaced_surface) {
    host_cage wall = make_plane(2, 1), torus = make_torus(8), top = load_top();
    rig self = open_rig();
    place_cage(&self, &wall);
    place_cage(&self, &wall);
    place_cage(&self, &torus);
    place_cage(&self, &top);
    clustess_tessellation displaced = tessellation_of(&self, 1);
    displaced.displacement_bound = 0.01f;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 1, &displaced, &last_error));
    clustess_dicing dicing = world_dicing(0.01f);
    run_full_frame(&self, &dicing);
    const uint32_t full_wall = triangles_of(&self, 0), full_torus = triangles_of(&self, 2);
    dicing.flatness = 0.002f;
    run_full_frame(&self, &dicing);
    assert_watertight(&self);
    assert_int_equal(triangles_of(&self, 0), 8);
    assert_int_equal(triangles_of(&self, 1), full_wall);
    ASSERT_AT_MOST(triangles_of(&self, 2), 0.1 * full_torus);
    ASSERT_BETWEEN(worst_chord_error(&self, 2), 0.0002, 0.002);
    ASSERT_AT_MOST(worst_chord_error(&self, 3), 0.002);

    const clustess_view view = view_from((point){1, 2, 8}, (point){0}, 640, 360);
    dicing = screen_dicing(&view, 1);
    dicing.flatness = 0.25f;
    run_full_frame(&self, &dicing);
    assert_int_equal(triangles_of(&self, 0), 8);
    ASSERT_AT_LEAST(triangles_of(&self, 1), 10000);
    close_rig(&self);
    release_cage(&wall);
    release_cage(&torus);
    release_cage(&top);
}

int run_suite(void) {
    static const char *const files[] = {"examples/cages/*.obj", "data/cages/*.obj"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_facing_plane_gets_at_most_twice_the_ideal_count),
        cmocka_unit_test(a_quad_with_all_its_edges_off_screen_is_diced),
        cmocka_unit_test(edges_through_and_behind_the_camera_get_sane_rates),
        cmocka_unit_test(world_lengths_follow_the_transform_and_the_rate_scale),
        cmocka_unit_test(four_views_each_get_their_rates),
        cmocka_unit_test(orthographic_rates_ignore_distance),
        cmocka_unit_test(the_minimum_rate_holds_and_rounds_up_beside_a_triangle),
        cmocka_unit_test(edges_that_reach_the_maximum_rate_are_counted),
        cmocka_unit_test(the_maximum_rate_reaches_an_irregular_corner),
        cmocka_unit_test(flatness_spares_a_wall_but_not_a_curved_or_displaced_surface),
    };
    return run_on_files("segment lengths", files, COUNT_OF(files),
                        segments_have_the_length_asked_for) +
           cmocka_run_group_tests_name("rates", tests, NULL, NULL);
}
