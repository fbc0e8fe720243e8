/* Hidden things drop to the hidden rate, and nothing visible does. */
#include "cli/tracer.h"
#include "rig.h"

enum {
    WIDTH = 320,
    HEIGHT = 200,
    RATE = 8,
    HIDDEN_RATE = 2
};

static clustess_dicing hiding_dicing(const clustess_view *view, uint32_t tests) {
    clustess_dicing dicing = uniform_dicing(RATE);
    dicing.views = view;
    dicing.view_count = 1;
    dicing.visibility = tests;
    dicing.hidden_rate = HIDDEN_RATE;
    return dicing;
}

static tracer *trace_rig(const rig *self) {
    tracer *scene =
        create_tracer(&self->frame, self->instances.items, self->instances.count, &last_error);
    assert_non_null(scene);
    return scene;
}

/* Draws the scene at full rate, and returns a pyramid of its depth. Rows are padded with zeros. */
static clustess_depth_pyramid *draw_occluders(rig *self, const clustess_camera *camera,
                                              const clustess_view *view) {
    const clustess_dicing dicing = uniform_dicing(RATE);
    run_full_frame(self, &dicing);
    tracer *scene = trace_rig(self);
    float *depths = trace_depth(scene, camera, view);
    const size_t row = view->width + 3;
    float *padded = allocate_zeroed(row * view->height, sizeof *padded);
    for (size_t y = 0; y < view->height; y++)
        memcpy(padded + y * row, depths + y * view->width, view->width * sizeof *depths);
    void *buffer = upload(self, padded, row * view->height * sizeof *padded);
    clustess_depth_pyramid *pyramid = NULL;
    ASSERT_OK(clustess_depth_pyramid_create(self->context, view->width, view->height, &pyramid,
                                            &last_error));
    ASSERT_OK(clustess_depth_pyramid_build(pyramid, buffer, row * sizeof *padded, view, NULL,
                                           &last_error));
    measure(self, &dicing); /* waits */
    clustess_buffer_destroy(self->context, buffer);
    free(depths);
    free(padded);
    destroy_tracer(scene);
    return pyramid;
}

static clustess_view view_with_depth(const clustess_camera *camera, bool is_reversed) {
    clustess_view view = view_of(camera, WIDTH + 1, HEIGHT - 1);
    view.reversed_z = is_reversed;
    ASSERT_OK(clustess_view_look_at(&view, camera, &last_error));
    return view;
}

TEST(an_object_behind_a_wall_is_hidden_unless_it_may_be_displaced_into_view) {
    enum {
        WALL,
        BEHIND,
        IN_FRONT,
        PEEKING,
        DISPLACED
    };
    host_cage wall = make_plane(1, 2), top = load_top();
    rig self = open_rig();
    place_cage(&self, &wall);
    const point places[] = {{0, 0, -2}, {-1.2f, 0, 1}, {2.4f, 0, -2}, {0, -1, -1}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        add_instance(&self, instance_at(add_cage(&self, &top), 0.5f, places[i]));
    clustess_tessellation displaced = tessellation_of(&self, DISPLACED);
    displaced.displacement_bound = 3.5f;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, DISPLACED, &displaced, &last_error));
    for (int variant = 0; variant < 4; variant++) {
        clustess_camera camera = camera_at((point){0, 0, 8}, (point){0});
        camera.orthographic_height = variant / 2 ? 7 : 0;
        camera.near_distance = 0.1f;
        camera.far_distance = 100;
        clustess_view view = view_with_depth(&camera, variant % 2);
        clustess_depth_pyramid *pyramid = draw_occluders(&self, &camera, &view);
        view.occluders = pyramid;
        clustess_dicing dicing = hiding_dicing(&view, CLUSTESS_HIDE_OCCLUDED);
        run_full_frame(&self, &dicing);
        assert_watertight(&self);
        assert_int_equal(lowest_rate(&self, WALL), RATE);
        assert_int_equal(highest_rate(&self, BEHIND), HIDDEN_RATE);
        assert_int_equal(highest_rate(&self, IN_FRONT), RATE);
        assert_int_equal(highest_rate(&self, PEEKING), RATE);
        assert_int_equal(lowest_rate(&self, DISPLACED), RATE);
        dicing.visibility = CLUSTESS_HIDE_OUTSIDE_FRUSTUM;
        run_full_frame(&self, &dicing);
        assert_int_equal(lowest_rate(&self, BEHIND), RATE);
        clustess_depth_pyramid_destroy(pyramid);
    }
    close_rig(&self);
    release_cage(&wall);
    release_cage(&top);
}

TEST(rates_fade_across_the_margin_of_the_frustum) {
    /* At this depth the frustum's side is at x = 10, and the margin ends at 12.5. */
    const point places[] = {
        {9.9f, 0, -10}, {11.25f, 0, -10}, {12.7f, 0, -10}, {0, -12.7f, -10}, {0, 0, 10}};
    host_cage cage = make_plane(1, 0.01f);
    rig self = open_rig();
    for (size_t i = 0; i < COUNT_OF(places); i++)
        add_instance(&self, instance_at(add_cage(&self, &cage), 1, places[i]));
    clustess_camera camera = clustess_camera_defaults();
    camera.fov_degrees = 90;
    const clustess_view views[] = {view_of(&camera, 100, 100),
                                   view_from((point){0}, places[4], 100, 100)};
    clustess_dicing dicing = hiding_dicing(views, CLUSTESS_HIDE_OUTSIDE_FRUSTUM);
    run_full_frame(&self, &dicing);
    assert_int_equal(lowest_rate(&self, 0), RATE);
    ASSERT_BETWEEN(lowest_rate(&self, 1), 5, 6);
    for (uint32_t id = 2; id < COUNT_OF(places); id++)
        assert_int_equal(triangles_of(&self, id), 2 * HIDDEN_RATE * HIDDEN_RATE);

    dicing.frustum_margin = 0;
    dicing.view_count = 2;
    run_full_frame(&self, &dicing);
    assert_int_equal(highest_rate(&self, 1), HIDDEN_RATE);
    assert_int_equal(lowest_rate(&self, 4), RATE);

    dicing.visibility = 0;
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles,
                     COUNT_OF(places) * 2 * RATE * RATE);
    close_rig(&self);
    release_cage(&cage);
}

TEST(back_faces_are_hidden_with_mirrors_and_handedness_in_mind) {
    enum {
        FACING,
        TURNED,
        MIRRORED,
        LEFT_HANDED,
        TURNED_AND_DISPLACED
    };
    host_cage cage = make_plane(3, 1), left = make_plane(3, 1);
    left.flags = CLUSTESS_CAGE_LEFT_HANDED;
    rig self = open_rig();
    for (int i = FACING; i <= TURNED_AND_DISPLACED; i++) {
        const bool is_turned = i == TURNED || i == TURNED_AND_DISPLACED;
        clustess_instance instance =
            instance_at(add_cage(&self, i == LEFT_HANDED ? &left : &cage), 1, (point){0});
        instance.object_to_world[0] = is_turned || i == MIRRORED ? -1 : 1;
        instance.object_to_world[10] = is_turned ? -1 : 1;
        add_instance(&self, instance);
    }
    clustess_tessellation displaced = tessellation_of(&self, TURNED_AND_DISPLACED);
    displaced.displacement_bound = 0.1f;
    ASSERT_OK(
        clustess_scene_set_tessellation(self.scene, TURNED_AND_DISPLACED, &displaced, &last_error));
    const clustess_view view = view_from((point){0.5f, 0.5f, 5}, (point){0}, WIDTH, HEIGHT);
    const clustess_dicing dicing = hiding_dicing(&view, CLUSTESS_HIDE_BACK_FACING);
    run_full_frame(&self, &dicing);
    assert_int_equal(lowest_rate(&self, FACING), RATE);
    assert_int_equal(highest_rate(&self, TURNED), HIDDEN_RATE);
    assert_int_equal(lowest_rate(&self, MIRRORED), RATE);
    assert_int_equal(highest_rate(&self, LEFT_HANDED), HIDDEN_RATE);
    assert_int_equal(lowest_rate(&self, TURNED_AND_DISPLACED), RATE);
    close_rig(&self);
    release_cage(&cage);
    release_cage(&left);
}

/* Marks the patches whose front a camera ray meets first, by tessellation and patch. */
static bool *find_seen_patches(const rig *self, const clustess_camera *camera,
                               const clustess_view *view, size_t stride) {
    bool *is_seen = allocate_zeroed(stride * self->objects.count, sizeof *is_seen);
    tracer *scene = trace_rig(self);
    for (uint32_t y = 0; y < view->height; y++) {
        for (uint32_t x = 0; x < view->width; x++) {
            const ray path = camera_ray(camera, view, (float)x + 0.5f, (float)y + 0.5f);
            ray_hit hit;
            if (trace(scene, path, &hit) && hit.distance > camera->near_distance &&
                point_dot(hit.normal, path.direction) < 0)
                is_seen[stride * hit.instance + self->frame.tiles[hit.tile].patch] = true;
        }
    }
    destroy_tracer(scene);
    return is_seen;
}

static void assert_seen_patches_have_full_rates(const host_frame *frame, const bool *is_seen,
                                                size_t stride) {
    size_t seen_count = 0;
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        if (!is_seen[stride * grid.cluster->tessellation + grid.tile->patch])
            continue;
        seen_count++;
        for (int side = 0; side < 4; side++) {
            const bool is_a_point = same_bits(
                grid_point(&grid, side > 1 ? 0 : grid.width, side > 1 ? grid.height : 0),
                side % 3 ? grid_point(&grid, grid.width, grid.height) : grid_point(&grid, 0, 0));
            if (!is_a_point && grid.tile->rates[side] !=
                                   (grid.tile->flags & CLUSTESS_TILE_SUBFACE ? RATE / 2 : RATE))
                FAIL_TEST("face %u can be seen, but has rate %u", grid.tile->face,
                          grid.tile->rates[side]);
        }
    }
    ASSERT_AT_LEAST(seen_count, 5);
}

static void nothing_visible_is_lowered(void **state) {
    host_cage cage = load_cage(*state);
    move_cage(&cage, 1, point_difference((point){0}, centre_of_bounds(cage_bounds(&cage))));
    move_cage(&cage, 1 / cage_diagonal(&cage), (point){0});
    const size_t stride = cage.face_vertices.count;
    rig self = open_rig();
    place_cage(&self, &cage);
    add_instance(&self, instance_at(add_cage(&self, &cage), 0.7f, (point){-0.3f, -0.1f, -0.6f}));
    const point eyes[] = {{0.5f, 0.3f, 1.1f}, {-0.35f, -0.2f, 0.3f}};
    for (size_t i = 0; i < COUNT_OF(eyes); i++) {
        const clustess_camera camera = camera_at(eyes[i], (point){0});
        clustess_view view = view_with_depth(&camera, i % 2);
        clustess_depth_pyramid *pyramid = draw_occluders(&self, &camera, &view);
        bool *is_seen = find_seen_patches(&self, &camera, &view, stride);
        const uint64_t all = self.frame.counts.used.triangles;
        view.occluders = pyramid;
        clustess_dicing dicing =
            hiding_dicing(&view, CLUSTESS_HIDE_OUTSIDE_FRUSTUM | CLUSTESS_HIDE_BACK_FACING |
                                     CLUSTESS_HIDE_OCCLUDED);
        dicing.frustum_margin = 0;
        ASSERT_AT_MOST(run_full_frame(&self, &dicing)->counts.used.triangles, all - 1);
        assert_seen_patches_have_full_rates(&self.frame, is_seen, stride);
        assert_watertight(&self);
        free(is_seen);
        clustess_depth_pyramid_destroy(pyramid);
    }
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    static const char *const files[] = {"examples/cages/*.obj", "data/cages/*.obj"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_behind_a_wall_is_hidden_unless_it_may_be_displaced_into_view),
        cmocka_unit_test(rates_fade_across_the_margin_of_the_frustum),
        cmocka_unit_test(back_faces_are_hidden_with_mirrors_and_handedness_in_mind),
    };
    return cmocka_run_group_tests_name("visibility", tests, NULL, NULL) +
           run_on_files("visible patches", files, COUNT_OF(files), nothing_visible_is_lowered);
}
