/* Cells of every depth keep the promises of whole patches. The tests of hits, determinism, graphs,
 * Vulkan and the renderer's own displacement have nested frames of their own. */
#include "costly_cages.h"
#include "limit_frame.h"

static void assert_same_on_the_cpu(const rig *self, rig *cpu, const clustess_dicing *dicing) {
    if (backend_under_test != CLUSTESS_BACKEND_CPU)
        ASSERT_CHECK(check_same_frame(&self->frame, run_full_frame(cpu, dicing), 0, &last_error));
}

/* There the oracle for UVs corrupts its memory. */
static bool has_valence_two(const clustess_mesh *mesh) {
    const clustess_warning *warning = clustess_mesh_warning(mesh, 0);
    for (uint32_t i = 1; warning && warning->kind != CLUSTESS_WARNING_VALENCE_TWO; i++)
        warning = clustess_mesh_warning(mesh, i);
    return warning;
}

static void assert_attributes_match(const rig *self) {
    const rig_object *object = self->objects.items;
    if (has_valence_two(object->mesh))
        return;
    const size_t tiles = self->frame.counts.used.tiles;
    for (size_t i = 0; self->frame.uvs[0] && i < tiles; i += 1 + tiles / 100) {
        const tile_grid grid = grid_of_tile(&self->frame, i);
        FOR_EACH_VERTEX (at, &grid) {
            const face_position place =
                position_of_sample(grid.tile, grid_sample(&grid, at.x, at.y));
            double uv[3] = {place.u, place.v, 0};
            if (object->cage->uv_sets.count)
                evaluate_uv_limit(object->reference, 0, place, uv);
            const float *made = self->frame.uvs[0] + (size_t)2 * at.vertex;
            ASSERT_AT_MOST(hypot(made[0] - uv[0], made[1] - uv[1]),
                           (is_beside_corner(place) ? 2e-3 : 1e-5) * fmax(1, hypot(uv[0], uv[1])));
            ASSERT_BETWEEN(point_length(self->frame.normals[at.vertex]), 0.999, 1.001);
        }
    }
}

/* Bare, with attributes, and displaced. */
static void assert_cells_keep_promises(const host_cage *cage) {
    rig rigs[] = {open_rig(), open_rig_on(CLUSTESS_BACKEND_CPU)}, *self = rigs;
    const float size = cage_diagonal(cage), texels[] = {0, 1, 0.3f, 0.6f};
    const clustess_image image = float_image(texels, 2, 2, 1);
    for (int step = 0; step < 3; step++) {
        for (size_t i = 0; i < (backend_under_test == CLUSTESS_BACKEND_CPU ? 1 : 2); i++) {
            if (step == 0)
                place_cage(&rigs[i], cage);
            rigs[i].extra_outputs = step == 1 ? CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS : 0;
            if (step == 2)
                displace(&rigs[i], 0, &image, 1, scalar_displacement(3e-4f * size));
        }
        clustess_view view;
        clustess_dicing dicing = close_up_dicing(self, &view, 8);
        dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
        const host_frame *frame = run_full_frame(self, &dicing);
        ASSERT_AT_LEAST(count_cell_sizes(frame), frame->counts.used.tiles ? 2 : 0);
        assert_watertight(self);
        ASSERT_CHECK(check_on_limit_surface(diced_object(self, 0), 7,
                                            (step == 2 ? 3.1e-4 : 1e-5) * size, &last_error));
        assert_attributes_match(self);
        assert_same_on_the_cpu(self, &rigs[1], &dicing);
    }
    close_rig(&rigs[0]);
    close_rig(&rigs[1]);
}

static void cells_keep_the_promises(void **state) {
    host_cage cage = load_cage(*state);
    assert_cells_keep_promises(&cage);
    release_cage(&cage);
}

TEST(closed_cages_stay_closed_in_every_scheme_and_handedness) {
    host_cage spindle = make_spindle(5);
    project_uvs(&spindle, 3, 0);
    image_list images = load_real_map("rock058_height.png");
    for (uint32_t variant = 0; variant < 6; variant++) {
        host_cage cage = variant / 2 == CLUSTESS_SCHEME_LOOP ? triangulate_cage(&spindle)
                                                             : repeat_cage(&spindle, 1);
        cage.scheme = (clustess_scheme)(variant / 2);
        cage.flags = variant % 2 ? CLUSTESS_CAGE_LEFT_HANDED : 0;
        assert_cells_keep_promises(&cage);
        rig self = open_rig();
        place_cage(&self, &cage);
        displace(&self, 0, images.items, 1, scalar_displacement(0.02f));
        clustess_view view;
        const clustess_dicing dicing = close_up_dicing(&self, &view, 16);
        assert_int_equal(count_open_edges(run_full_frame(&self, &dicing)), 0);
        ASSERT_AT_LEAST(count_cell_sizes(&self.frame), 3);
        close_rig(&self);
        release_cage(&cage);
    }
    release_images(&images);
    release_cage(&spindle);
}

/* A plan's tree ends short of its corner, where only nested grids have samples. */
TEST(the_finest_cells_lie_on_the_surface_beside_an_irregular_vertex) {
    for (int32_t valence = 3; valence <= 7; valence += 2) {
        host_cage cage = make_star(valence);
        rig self = open_rig();
        place_cage(&self, &cage);
        double at[3];
        evaluate_limit(self.objects.items[0].reference, (face_position){0, 0, 0, 0}, at);
        const point target = {(float)at[0], (float)at[1], (float)at[2]};
        clustess_camera camera =
            camera_at(point_sum(target, 2e-4f, (point){0.48f, 0.36f, 0.8f}), target);
        camera.near_distance = 1e-5f;
        const clustess_view view = view_of(&camera, 320, 200);
        const clustess_dicing dicing = nested(screen_dicing(&view, 6));
        run_full_frame(&self, &dicing);
        ASSERT_AT_LEAST(highest_rate(&self, 0), 4 * CLUSTESS_MAX_RATE);
        assert_watertight(&self);
        assert_on_limit_surface(&self);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(one_quad_is_diced_up_to_the_nested_limit_or_the_given_one) {
    host_cage cage = make_plane(1, 1);
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_camera camera = camera_at((point){0.001f, 0, 1e-4f}, (point){0.001f, 0, 0});
    camera.near_distance = 1e-5f;
    const clustess_view view = view_of(&camera, 320, 200);
    clustess_dicing dicing = nested(screen_dicing(&view, 1));
    ASSERT_AT_MOST(run_full_frame(&self, &dicing)->counts.used.triangles, 500000);
    assert_int_equal(highest_rate(&self, 0), CLUSTESS_MAX_NESTED_RATE);
    assert_watertight(&self);
    assert_on_limit_surface(&self);
    dicing.max_rate = 300;
    run_full_frame(&self, &dicing);
    assert_int_equal(highest_rate(&self, 0), 256);
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

TEST(a_uniform_rate_becomes_the_nearest_power_of_two) {
    host_cage cage = make_cube(0);
    rig self = open_rig();
    place_cage(&self, &cage);
    const uint32_t rates[][2] = {{1, 1}, {3, 4}, {5, 4}, {6, 8}, {90, 64}, {91, 128}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const clustess_dicing dicing = nested(uniform_dicing(rates[i][0]));
        assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles,
                         12 * rates[i][1] * rates[i][1]);
    }
    close_rig(&self);
    release_cage(&cage);
}

TEST(every_kind_of_limit_is_kept_and_mostly_used) {
    host_cage cage = make_ground(4);
    const clustess_view view = view_from((point){3, 5, 1.7f}, (point){9, 12, 0}, 640, 360);
    const clustess_dicing dicing = nested(screen_dicing(&view, 1));
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_amounts demand = measure(&self, &dicing);
    for (uint32_t turn = 0; turn < 80; turn++) {
        const uint32_t which = turn % 4;
        const uint64_t limit =
            (uint64_t)((double)((const uint64_t *)&demand)[which] * pow(0.93, turn + 1));
        clustess_budget budget = clustess_budget_defaults();
        ((uint64_t *)&budget.limits)[which] = limit;
        use_budget(&self, &budget);
        const clustess_counts *counts = &run_frame(&self, &dicing)->counts;
        ASSERT_BETWEEN(((const uint64_t *)&counts->used)[which], 0.8 * (double)limit, limit);
        assert_watertight(&self);
    }
    clustess_budget least = clustess_budget_defaults();
    least.limits = info_of(&self).minimum;
    use_budget(&self, &least);
    assert_int_equal(run_frame(&self, &dicing)->counts.used.triangles, 8);
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

/* All the grounds ask for more cells than the budget's least room. */
TEST(a_tree_without_room_gives_every_mesh_larger_cells) {
    host_cage cage = make_ground(4);
    const clustess_view view = view_from((point){3, 5, 0.1f}, (point){9, 12, 0}, 1920, 1080);
    clustess_dicing dicing = nested(screen_dicing(&view, 1));
    dicing.visibility = 0;
    dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
    rig self = open_rig();
    place_cage(&self, &cage);
    const uint64_t alone = measure(&self, &dicing).triangles;
    const uint32_t copies = 100;
    for (uint32_t i = 1; i < copies; i++)
        place_cage(&self, &cage);
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 1000000;
    use_budget(&self, &budget);
    const clustess_counts *counts = &run_frame(&self, &dicing)->counts;
    ASSERT_AT_LEAST(counts->demand.triangles, 1.02 * copies * (double)alone);
    ASSERT_BETWEEN(counts->used.triangles, 800000, 1000000);
    assert_watertight(&self);
    for (uint32_t id = 0; id < copies; id++)
        ASSERT_BETWEEN(triangles_of(&self, id) * copies, 400000, 2000000);
    close_rig(&self);
    release_cage(&cage);
}

TEST(the_flag_can_change_between_frames_without_a_commit) {
    host_cage cage = load_top();
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_budget budget = clustess_budget_defaults();
    use_budget(&self, &budget);
    clustess_view view;
    const clustess_dicing close_up = close_up_dicing(&self, &view, 8), whole = world_dicing(0.03f);
    host_frame first = {0};
    run_frame(&self, &whole);
    ASSERT_CHECK(download_frame(self.context, &self.output, &first, &last_error));
    ASSERT_AT_LEAST(count_cell_sizes(run_frame(&self, &close_up)), 3);
    ASSERT_CHECK(check_same_frame(&first, run_frame(&self, &whole), 0, &last_error));
    release_frame(&first);
    close_rig(&self);
    release_cage(&cage);
}

TEST(the_check_notices_a_crack_between_cells) {
    host_cage cage = make_plane(1, 1);
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_view view;
    const clustess_dicing dicing = close_up_dicing(&self, &view, 30);
    const host_frame *frame = run_full_frame(&self, &dicing);
    for (size_t i = 0; i < frame->counts.used.tiles; i += 5) {
        const tile_grid grid = grid_of_tile(frame, i);
        const clustess_sample at = grid_sample(&grid, 0, 0);
        point *corner = &frame->vertices[grid.first_vertex];
        const float height = corner->z;
        corner->z = 1e-9f;
        assert_true(!check_watertight(diced_object(&self, 0), &last_error) || !(at.u || at.v));
        corner->z = height;
    }
    assert_watertight(&self);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    static const char *const files[] = {"examples/cages/*.obj", "tests/cages/*.obj",
                                        "data/cages/s[pu]*.obj", "data/osd/*.obj"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closed_cages_stay_closed_in_every_scheme_and_handedness),
        cmocka_unit_test(the_finest_cells_lie_on_the_surface_beside_an_irregular_vertex),
        cmocka_unit_test(one_quad_is_diced_up_to_the_nested_limit_or_the_given_one),
        cmocka_unit_test(a_uniform_rate_becomes_the_nearest_power_of_two),
        cmocka_unit_test(every_kind_of_limit_is_kept_and_mostly_used),
        cmocka_unit_test(a_tree_without_room_gives_every_mesh_larger_cells),
        cmocka_unit_test(the_flag_can_change_between_frames_without_a_commit),
        cmocka_unit_test(the_check_notices_a_crack_between_cells),
    };
    return cmocka_run_group_tests_name("nested", tests, NULL, NULL) +
           run_on_files("cells", files, COUNT_OF(files), cells_keep_the_promises);
}
