/* Face-varying data, against OpenSubdiv's. */
#include "limit_frame.h"

static void assert_uvs_match(const rig *self, uint32_t set) {
    for (size_t i = 0; i < self->frame.counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(&self->frame, i);
        FOR_EACH_VERTEX (vertex, &grid) {
            const face_position at =
                position_of_sample(grid.tile, grid_sample(&grid, vertex.x, vertex.y));
            const float *made = self->frame.uvs[set] + (size_t)2 * vertex.vertex;
            double uv[3];
            evaluate_uv_limit(self->objects.items[0].reference, set, at, uv);
            if (!(hypot(made[0] - uv[0], made[1] - uv[1]) <= 1e-5))
                FAIL_TEST("in mode %d, face %u.%u at (%g, %g) has UV (%g, %g), and not (%g, %g)",
                          self->objects.items[0].cage->uv_interpolation, at.face, at.subface, at.u,
                          at.v, (double)made[0], (double)made[1], uv[0], uv[1]);
        }
    }
}

static void assert_all_modes_match(host_cage *cage) {
    for (int mode = CLUSTESS_UV_LINEAR_NONE; mode <= CLUSTESS_UV_LINEAR_ALL; mode++) {
        cage->uv_interpolation = (clustess_uv_interpolation)mode;
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_UVS;
        place_cage(&self, cage);
        const bool is_small = cage->face_sizes.count < 200;
        const clustess_dicing dicings[] = {uniform_dicing(is_small ? 16 : 3),
                                           world_dicing(cage_diagonal(cage) / 90)};
        for (size_t i = 0; i < COUNT_OF(dicings); i++) {
            run_full_frame(&self, &dicings[i]);
            assert_uvs_match(&self, 0);
        }
        assert_watertight(&self);
        if (mode == CLUSTESS_UV_LINEAR_NONE)
            assert_on_limit_surface(&self);
        close_rig(&self);
    }
}

static void uvs_match_in_all_six_modes(void **state) {
    host_cage cage = load_cage(*state);
    assert_int_equal(cage.uv_sets.count, 1);
    assert_all_modes_match(&cage);
    release_cage(&cage);
}

TEST(bilinear_and_left_handed_cages_have_their_uvs_too) {
    host_cage cage = load_cage("tests/cages/fvar_islands.obj");
    cage.flags = CLUSTESS_CAGE_LEFT_HANDED;
    assert_all_modes_match(&cage);
    release_cage(&cage);
    cage = load_cage("tests/cages/loop_dome.obj");
    cage.flags = CLUSTESS_CAGE_LEFT_HANDED;
    assert_all_modes_match(&cage);
    release_cage(&cage);
    cage = load_cage("tests/cages/bilinear_house.obj");
    project_uvs(&cage, 0.5f, 0.1f);
    assert_all_modes_match(&cage);
    release_cage(&cage);
}

TEST(each_set_has_its_own_output_and_a_missing_one_is_the_patch_position) {
    host_cage cage = load_cage("tests/cages/fvar_islands.obj");
    project_uvs(&cage, 0.2f, 0);
    project_uvs(&cage, -0.1f, 1);
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_UVS << 2 | CLUSTESS_BUDGET_UVS << 7;
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(4);
    const clustess_amounts *used = &run_full_frame(&self, &dicing)->counts.used;
    assert_uvs_match(&self, 0);
    assert_null(self.frame.uvs[1]);
    assert_uvs_match(&self, 2);
    assert_memory_equal(self.frame.uvs[7] + 14, ((float[]){0.5f, 0.25f}), sizeof(float[2]));
    assert_int_equal(used->bytes, 36 * used->vertices + 12 * used->triangles +
                                      32 * (used->clusters + used->tiles));
    close_rig(&self);
    release_cage(&cage);
}

TEST(every_vertex_names_its_face_at_any_rate_displaced_or_not) {
    static const float one = 1;
    const clustess_image image = float_image(&one, 1, 1, 1);
    host_cage cages[] = {load_cage("tests/cages/fvar_islands.obj"),
                         load_cage("tests/cages/loop_dome.obj"),
                         load_cage("tests/cages/bilinear_house.obj")};
    for (size_t i = 0; i < 2 * COUNT_OF(cages); i++) {
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_FACES;
        place_cage(&self, &cages[i / 2]);
        if (i % 2)
            displace(&self, 0, &image, 1, scalar_displacement(0.1f));
        const clustess_dicing dicings[] = {uniform_dicing(1), uniform_dicing(5),
                                           uniform_dicing(101),
                                           world_dicing(cage_diagonal(&cages[i / 2]) / 90)};
        for (size_t k = 0; k < COUNT_OF(dicings); k++) {
            const host_frame *frame = run_full_frame(&self, &dicings[k]);
            ASSERT_AT_LEAST(frame->counts.used.tiles, 2);
            for (size_t tile = 0; tile < frame->counts.used.tiles; tile++) {
                const tile_grid grid = grid_of_tile(frame, tile);
                FOR_EACH_VERTEX (at, &grid)
                    assert_int_equal(frame->faces[at.vertex], grid.tile->face);
            }
        }
        close_rig(&self);
    }
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        release_cage(&cages[i]);
}

int run_suite(void) {
    static const char *const files[] = {
        "tests/cages/fvar_*.obj",        "tests/cages/loop_dome.obj",
        "data/osd/*fvar*.obj",           "data/osd/*cubes_*sharp.obj",
        "data/osd/catmark_dart*.obj",    "data/osd/catmark_nonman_[ev][de][gr][et]s.obj",
        "data/osd/catmark_nonquads.obj", "data/osd/catmark_helmet.obj",
        "data/osd/catmark_chaikin0.obj", "data/cages/s[pu]*.obj",
        "data/cages/osd_*.obj",          "data/cages/teapot_utah.obj",
        "data/cages/mh_casual*.obj"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bilinear_and_left_handed_cages_have_their_uvs_too),
        cmocka_unit_test(each_set_has_its_own_output_and_a_missing_one_is_the_patch_position),
        cmocka_unit_test(every_vertex_names_its_face_at_any_rate_displaced_or_not),
    };
    return run_on_files("uv modes", files, COUNT_OF(files), uvs_match_in_all_six_modes) +
           cmocka_run_group_tests_name("uvs", tests, NULL, NULL);
}
