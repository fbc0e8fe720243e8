/* Displacement, the library's and the renderer's, leaves no crack. */
#include "rig.h"

#ifdef CLUSTESS_HAS_CUDA
#include "kernels.h"
#endif

static const float one = 1, ramp[] = {0, 0.25f, 0.5f, 0.75f, 1};

TEST(a_cube_displaced_by_a_constant) {
    const clustess_image image = float_image(&one, 1, 1, 1);
    for (int is_sharp = 0; is_sharp < 2; is_sharp++) {
        host_cage cage = make_cube(is_sharp ? 10 : 0);
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_NORMALS;
        place_cage(&self, &cage);
        clustess_dicing dicing = uniform_dicing(20);
        dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
        host_frame plain = {0};
        run_full_frame(&self, &dicing);
        ASSERT_CHECK(download_frame(self.context, &self.output, &plain, &last_error));
        displace(&self, 0, &image, 1, scalar_displacement(0.4f));
        assert_int_equal(count_open_edges(run_full_frame(&self, &dicing)), 0);
        assert_watertight(&self);
        for (size_t i = 0; i < plain.counts.used.vertices; i++) {
            const point moved = point_difference(self.frame.vertices[i], plain.vertices[i]);
            ASSERT_BETWEEN(point_length(moved), 0.4 - 1e-5, 0.4 + 1e-5);
            ASSERT_AT_LEAST(point_dot(moved, is_sharp ? plain.vertices[i] : plain.normals[i]),
                            0.4 - 1e-5);
        }
        ASSERT_OK(clustess_scene_set_displacement(self.scene, 0, NULL, &last_error));
        ASSERT_CHECK(check_same_frame(&plain, run_full_frame(&self, &dicing), 0, &last_error));
        release_frame(&plain);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(two_triangles_whose_rates_are_3_6_6_and_6_3_6) {
    /* The shared side is the first's last, and the second's first. */
    host_cage cage = cage_from_text(
        "v 0 0 0\nv 2.9 0 0\nv 1.45 5.7 0\nv -1.4 5.7 0.3\nvt 0 0\nvt 0.6 0.2\nvt 1 1\nvt 0.1 0.9\n"
        "f 1/1 2/2 3/3\nf 1/1 3/3 4/4\nt corner 4/1/0 0 1 2 3 10\nt crease 2/1/0 0 2 10\n");
    cage.scheme = CLUSTESS_SCHEME_LOOP;
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_image image = float_image(ramp, COUNT_OF(ramp), 1, 1);
    displace(&self, 0, &image, 1, scalar_displacement(0.7f));
    const clustess_dicing dicing = world_dicing(1);
    const host_frame *frame = run_full_frame(&self, &dicing);
    assert_int_equal(frame->counts.used.tiles, 2);
    for (const clustess_tile *tile = frame->tiles; tile < frame->tiles + 2; tile++)
        assert_memory_equal(tile->rates,
                            tile->face ? ((uint16_t[]){6, 3, 6, 0}) : ((uint16_t[]){3, 6, 6, 0}),
                            sizeof tile->rates);
    assert_watertight(&self);
    assert_int_equal(count_open_edges(frame), 3 + 6 + 3 + 6);
    ASSERT_AT_LEAST(bounds_of(frame->vertices, frame->counts.used.vertices).high.z, 0.5);
    close_rig(&self);
    release_cage(&cage);
}

#define TWO_QUADS                                                                                  \
    "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 0\nv 2 1 0\nt interpolateboundary 1/0/0 1\n"

/* Checks that the shared edge is closed, and the heights in the middle of both quads. */
static void assert_closed_step(rig *self, float left_height, float right_height) {
    const clustess_dicing dicing = uniform_dicing(20);
    const host_frame *frame = run_full_frame(self, &dicing);
    assert_watertight(self);
    assert_int_equal(count_open_edges(frame), 6 * 20);
    size_t middles = 0;
    for (const point *at = frame->vertices; at < frame->vertices + frame->counts.used.vertices;
         at++) {
        if (fabsf(fabsf(at->x - 1) - 0.5f) < 1e-4f) {
            ASSERT_AT_MOST(fabsf(at->z - (at->x < 1 ? left_height : right_height)), 1e-4);
            middles++;
        }
    }
    ASSERT_AT_LEAST(middles, 42);
}

TEST(two_quads_on_separate_islands_under_a_ramp) {
    host_cage cage = cage_from_text(
        TWO_QUADS "vt 0.2 0\nvt 0.4 0\nvt 0.4 1\nvt 0.2 1\nvt 0.8 0\nvt 0.6 0\nvt 0.6 1\nvt 0.8 1\n"
                  "f 1/1 2/2 5/3 4/4\nf 2/5 3/6 6/7 5/8\n");
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_image image = float_image(ramp, COUNT_OF(ramp), 1, 1);
    displace(&self, 0, &image, 1, scalar_displacement(1));
    assert_closed_step(&self, 0.25f, 0.75f);
    close_rig(&self);
    release_cage(&cage);
}

TEST(two_materials_with_different_amplitudes) {
    host_cage cage = cage_from_text(TWO_QUADS "f 1 2 5 4\nf 2 3 6 5\n");
    cage.materials.items[0] = 900;
    cage.materials.items[1] = 4;
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_image image = float_image(&one, 1, 1, 1);
    displace(&self, 900, &image, 1, scalar_displacement(0.1f));
    displace(&self, 50, &image, 1, scalar_displacement(9));
    assert_closed_step(&self, 0.1f, 0);
    displace(&self, 4, &image, 1, scalar_displacement(-0.3f));
    assert_closed_step(&self, 0.1f, -0.3f);
    displace(&self, 4, &image, 1, scalar_displacement(0.6f));
    ASSERT_OK(clustess_scene_set_displacement(self.scene, 50, NULL, &last_error));
    assert_closed_step(&self, 0.1f, 0.6f);
    close_rig(&self);
    release_cage(&cage);
}

TEST(real_cages_under_real_maps_on_both_back_ends) {
    static const char *const cages[] = {"spot.obj", "osd_car.obj"}, *const maps[] = {
                                                                        "rock058_height.png",
                                                                        "facade005_height.png"};
    for (size_t i = 0; i < 4; i++) {
        host_cage cage = load_real_cage(cages[i / 2]);
        image_list images = load_real_map(maps[i % 2]);
        const float size = cage_diagonal(&cage), amplitude = 0.01f * size;
        const point centre = centre_of_bounds(cage_bounds(&cage));
        const clustess_view view = view_from(
            point_sum(centre, 0.6f * size, (point){0.48f, 0.36f, 0.8f}), centre, 640, 360);
        const clustess_dicing dicings[] = {uniform_dicing(1), uniform_dicing(3), uniform_dicing(16),
                                           screen_dicing(&view, 1),
                                           nested(screen_dicing(&view, 2))};
        rig rigs[] = {open_rig(), open_rig_on(CLUSTESS_BACKEND_CPU)};
        const size_t count = backend_under_test == CLUSTESS_BACKEND_CPU ? 1 : 2;
        for (size_t k = 0; k < count; k++) {
            place_cage(&rigs[k], &cage);
            displace(&rigs[k], 0, images.items, 1, scalar_displacement(amplitude));
        }
        for (size_t k = 0; k < COUNT_OF(dicings); k++) {
            const size_t open_edges = count_open_edges(run_full_frame(&rigs[0], &dicings[k]));
            assert_true(i >= 2 || open_edges == 0); /* the car has borders */
            assert_watertight(&rigs[0]);
            assert_false(check_on_limit_surface(diced_object(&rigs[0], 0), 1, 0.05 * amplitude,
                                                &last_error));
            ASSERT_CHECK(check_on_limit_surface(diced_object(&rigs[0], 0), 3, 1.001 * amplitude,
                                                &last_error));
            if (count == 2)
                ASSERT_CHECK(check_same_frame(&rigs[0].frame, run_full_frame(&rigs[1], &dicings[k]),
                                              2e-6f * size + 1e-3f * amplitude, &last_error));
        }
        close_rig(&rigs[0]);
        close_rig(&rigs[1]);
        release_images(&images);
        release_cage(&cage);
    }
}

TEST(a_map_widens_the_bound_that_visibility_tests) {
    host_cage cage = make_plane(1, 1);
    rig self = open_rig();
    add_instance(&self, instance_at(add_cage(&self, &cage), 1, (point){0, 0, 3}));
    const clustess_view view = view_from((point){0}, (point){0, 0, -1}, 64, 64);
    clustess_dicing dicing = uniform_dicing(8);
    dicing.views = &view;
    dicing.view_count = 1;
    const clustess_image image = float_image(&one, 1, 1, 1);
    displace(&self, 0, &image, 1, scalar_displacement(-2));
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles, 2);
    displace(&self, 0, &image, 1, scalar_displacement(-4));
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles, 128);
    close_rig(&self);
    release_cage(&cage);
}

/* As the test kernel does: along the normal, by the UV, the face and the vertex's own index. */
static void move_unevenly(void *user, const clustess_vertex_batch *batch) {
    const float noise = *(const float *)user;
    for (size_t i = 0; i < batch->cluster->vertex_count; i++) {
        const float height =
            0.1f * batch->uvs[0][2 * i] +
            noise * (float)((batch->faces[i] + batch->cluster->first_vertex + i) % 7);
        for (size_t axis = 3 * i; axis < 3 * i + 3; axis++) {
            batch->vertices[axis] += height * batch->normals[axis];
            batch->previous_vertices[axis] += height * batch->normals[axis];
        }
    }
}

static void move_and_close(rig *self, float noise) {
    const uint32_t flags = CLUSTESS_CLOSE_WITH_NEW_NORMALS;
    if (backend_under_test == CLUSTESS_BACKEND_CPU) {
        ASSERT_OK(clustess_scene_move_vertices(self->scene, &self->output, move_unevenly, &noise,
                                               flags, &last_error));
        return;
    }
#ifdef CLUSTESS_HAS_CUDA
    ASSERT_REFUSED(clustess_scene_move_vertices(self->scene, &self->output, move_unevenly, &noise,
                                                0, &last_error),
                   CLUSTESS_UNSUPPORTED, "kernel");
    assert_true(move_vertices_on_gpu(&self->output, noise));
    ASSERT_OK(clustess_scene_close_borders(self->scene, &self->output, flags, NULL, &last_error));
#endif
}

TEST(the_renderer_moves_every_vertex_as_it_likes) {
    host_cage cube = make_cube(10),
              cages[] = {load_top(), triangulate_cage(&cube), load_top(), triangulate_cage(&cube)};
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        project_uvs(&cages[i], 0.3f, 0.5f);
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_FACES |
                             CLUSTESS_BUDGET_PREVIOUS_VERTICES;
        place_cage(&self, &cages[i]);
        clustess_view view = view_from((point){1.5f, 1, 2}, (point){0}, 640, 360);
        const clustess_dicing dicing =
            i < 2 ? screen_dicing(&view, 5) : close_up_dicing(&self, &view, 10);
        ASSERT_AT_LEAST(run_full_frame(&self, &dicing)->counts.collapsed_triangles, 10);
        for (size_t tile = 0; tile < self.frame.counts.used.tiles; tile++) {
            const tile_grid grid = grid_of_tile(&self.frame, tile);
            FOR_EACH_VERTEX (at, &grid)
                assert_int_equal(self.frame.faces[at.vertex], grid.tile->face);
        }
        move_and_close(&self, 0.01f);
        const host_frame *frame = fetch_frame(&self);
        assert_false(check_on_limit_surface(diced_object(&self, 0), 1, 0.05, &last_error));
        assert_watertight(&self);
        assert_int_equal(count_open_edges(frame), 0);
        assert_memory_equal(frame->vertices, frame->previous_vertices,
                            frame->counts.used.vertices * sizeof(point));
        close_rig(&self);
        release_cage(&cages[i]);
    }
    release_cage(&cube);
}

TEST(closing_can_renew_the_normals) {
    host_cage plane = make_plane(2, 1),
              cages[] = {repeat_cage(&plane, 1), triangulate_cage(&plane), repeat_cage(&plane, 1),
                         triangulate_cage(&plane)};
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        project_uvs(&cages[i], 5, 0);
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_FACES |
                             CLUSTESS_BUDGET_PREVIOUS_VERTICES;
        place_cage(&self, &cages[i]);
        const clustess_view view = view_from((point){0.2f, 0.3f, 0.1f}, (point){0}, 160, 100);
        const clustess_dicing dicing = i < 2 ? uniform_dicing(25) : nested(screen_dicing(&view, 5));
        assert_int_equal(count_cell_sizes(run_full_frame(&self, &dicing)) != 0, i >= 2);
        move_and_close(&self, 0); /* to z = x / 2 */
        const host_frame *frame = fetch_frame(&self);
        for (size_t k = 0; k < frame->counts.used.vertices; k++)
            ASSERT_AT_MOST(
                point_distance(frame->normals[k], point_normalized((point){-0.5f, 0, 1})), 1e-3);
        close_rig(&self);
        release_cage(&cages[i]);
    }
    release_cage(&plane);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_displaced_by_a_constant),
        cmocka_unit_test(two_triangles_whose_rates_are_3_6_6_and_6_3_6),
        cmocka_unit_test(two_quads_on_separate_islands_under_a_ramp),
        cmocka_unit_test(two_materials_with_different_amplitudes),
        cmocka_unit_test(real_cages_under_real_maps_on_both_back_ends),
        cmocka_unit_test(a_map_widens_the_bound_that_visibility_tests),
        cmocka_unit_test(the_renderer_moves_every_vertex_as_it_likes),
        cmocka_unit_test(closing_can_renew_the_normals),
    };
    return cmocka_run_group_tests_name("displaced borders", tests, NULL, NULL);
}
