/* Per-vertex normals. */
#include "cage_files.h"
#include "io/key_ids.h"
#include "limit_frame.h"

static rig rig_with_normals(const host_cage *cage, uint32_t rate) {
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS;
    place_cage(&self, cage);
    const clustess_dicing dicing = uniform_dicing(rate);
    run_full_frame(&self, &dicing);
    for (size_t i = 0; i < self.frame.counts.used.vertices; i++)
        ASSERT_BETWEEN(point_length(self.frame.normals[i]), 1 - 1e-6, 1 + 1e-6);
    return self;
}

/* Where the surface is close to pinched, floats cannot hold its normal. */
static bool is_well_shaped(const exact_jet *jet, double diagonal) {
    const exact across = exact_cross(jet->du, jet->dv);
    const double size = exact_dot(jet->du, jet->du) + exact_dot(jet->dv, jet->dv);
    return sqrt(exact_dot(across, across)) > 0.02 * size && size > 1e-8 * diagonal * diagonal;
}

static void normals_are_those_of_the_limit_surface(void **state) {
    host_cage cage = load_cage(*state);
    rig self = rig_with_normals(&cage, cage.face_sizes.count < 2000 ? 6 : 3);
    assert_watertight(&self);
    assert_on_limit_surface(&self);
    const double diagonal = cage_diagonal(&cage);
    for (size_t i = 0; i < self.frame.counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(&self.frame, i);
        FOR_EACH_VERTEX (vertex, &grid) {
            const clustess_sample sample = grid_sample(&grid, vertex.x, vertex.y);
            const face_position at = position_of_sample(grid.tile, sample);
            /* At its corners, the oracle's own patches are approximate. */
            if (sample.u % sample.u_steps == 0 && sample.v % sample.v_steps == 0)
                continue;
            const exact_jet jet = limit_jet(&self.objects.items[0], POSITIONS, at);
            const double error = exact_distance(exact_of(self.frame.normals[vertex.vertex]),
                                                limit_normal(&self.objects.items[0], at));
            if (is_well_shaped(&jet, diagonal) && !(error < 2e-3))
                FAIL_TEST("face %u.%u at (%g, %g) has a normal that is %g off", at.face, at.subface,
                          at.u, at.v, error);
        }
    }
    close_rig(&self);
    release_cage(&cage);
}

static id_key key_of(point value) {
    id_key key = {{0}};
    memcpy(key.words, &value, sizeof value);
    return key;
}

/* The largest difference between the normals of vertices that share a position. */
static float widest_split(const host_frame *frame) {
    key_ids positions = {0};
    point *first_normals = allocate_zeroed(frame->counts.used.vertices, sizeof *first_normals);
    float widest = 0;
    for (size_t i = 0; i < frame->counts.used.vertices; i++) {
        const size_t known = positions.keys.count,
                     id = id_of_key(&positions, key_of(frame->vertices[i]));
        if (id == known)
            first_normals[id] = frame->normals[i];
        widest = fmaxf(widest, point_distance(first_normals[id], frame->normals[i]));
    }
    free(first_normals);
    release_key_ids(&positions);
    return widest;
}

TEST(a_sharp_cube_has_six_normals_over_shared_positions) {
    host_cage cage = make_cube(10);
    rig self = rig_with_normals(&cage, 7);
    key_ids normals = {0};
    for (size_t i = 0; i < self.frame.counts.used.vertices; i++) {
        id_of_key(&normals, key_of(self.frame.normals[i]));
        ASSERT_BETWEEN(point_dot(self.frame.normals[i], self.frame.vertices[i]), 1 - 1e-6,
                       1 + 1e-6);
    }
    assert_int_equal(normals.keys.count, 6);
    assert_int_equal(count_open_edges(&self.frame), 0);
    ASSERT_AT_LEAST(widest_split(&self.frame), 1.41);
    release_key_ids(&normals);
    close_rig(&self);
    release_cage(&cage);
}

TEST(smooth_and_semi_sharp_surfaces_have_one_normal_at_each_position) {
    host_cage cube = make_cube(0), cages[] = {make_cube(2.5f), make_spindle(24), make_spindle(90),
                                              triangulate_cage(&cube)};
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        jiggle_cage(&cages[i], 0.01f, 5);
        rig self = rig_with_normals(&cages[i], 8);
        ASSERT_AT_MOST(widest_split(&self.frame), 1e-3);
        for (size_t k = 0; k < self.frame.counts.used.vertices; k++)
            ASSERT_AT_LEAST(
                point_dot(self.frame.normals[k], point_normalized(self.frame.vertices[k])), 0.5);
        close_rig(&self);
        release_cage(&cages[i]);
    }
    release_cage(&cube);
}

static void assert_all_normals_near(host_cage cage, point expected, float tolerance) {
    rig self = rig_with_normals(&cage, 8);
    for (size_t i = 0; i < self.frame.counts.used.vertices; i++)
        ASSERT_AT_MOST(point_distance(self.frame.normals[i], point_normalized(expected)),
                       tolerance);
    close_rig(&self);
    release_cage(&cage);
}

TEST(the_corners_of_a_lone_edge_only_face_have_its_normal) {
    assert_all_normals_near(cage_from_text("v 0 0 0\nv 2 0 2\nv 2 1 2\nv 0 1 0\nf 1 2 3 4\n"),
                            (point){-1, 0, 1}, 1e-3f);
    host_cage triangle = cage_from_text("v 0 0 0\nv 2 0 2\nv 0 1 0\nf 1 2 3\n");
    triangle.scheme = CLUSTESS_SCHEME_LOOP;
    assert_all_normals_near(triangle, (point){-1, 0, 1}, 1e-3f);
}

TEST(a_pole_of_collapsed_edges_has_the_normal_around_it) {
#define RIM "v 1 -0.1 0\nv 0 -0.1 -1\nv -1 -0.1 0\nv 0 -0.1 1\n"
    /* Faces that repeat the pole's vertex, and faces whose own vertices coincide there. */
    assert_all_normals_near(
        cage_from_text(RIM "v 0 0 0\nf 5 1 2 5\nf 5 2 3 5\nf 5 3 4 5\nf 5 4 1 5\n"),
        (point){0, 1, 0}, 0.25f);
    assert_all_normals_near(
        cage_from_text(
            RIM "v 0 0 0\nv 0 0 0\nv 0 0 0\nv 0 0 0\nf 5 1 2 6\nf 6 2 3 7\nf 7 3 4 8\nf 8 4 1 5\n"),
        (point){0, 1, 0}, 0.25f);
}

TEST(even_a_point_and_cages_of_extreme_size_have_unit_normals) {
    assert_all_normals_near(cage_from_text("v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n"),
                            (point){0, 0, 1}, 0);
    assert_all_normals_near(cage_from_text("v 0 0 0\nv 0 1e-25 0\nv 0 0 1e-25\nf 1 2 3\n"),
                            (point){1, 0, 0}, 1e-6f);
    assert_all_normals_near(cage_from_text("v 0 0 0\nv 0 1e25 0\nv 0 0 1e25\nf 1 2 3\n"),
                            (point){1, 0, 0}, 1e-6f);
}

/* Of the triangles' own normals, the mean distance to those of their corners. */
static double mean_facet_error(const host_frame *frame) {
    double sum = 0;
    for (size_t i = 0; i < frame->counts.used.triangles; i++) {
        const uint32_t *at = frame->indices + 3 * i;
        const point facet =
            point_cross(point_difference(frame->vertices[at[1]], frame->vertices[at[0]]),
                        point_difference(frame->vertices[at[2]], frame->vertices[at[0]]));
        const point blend = point_sum(point_sum(frame->normals[at[0]], 1, frame->normals[at[1]]), 1,
                                      frame->normals[at[2]]);
        sum += point_distance(point_normalized(facet), point_normalized(blend));
    }
    return sum / (double)frame->counts.used.triangles;
}

enum {
    WAVES_SIDE = 64
};

/* Three channels from 0 to 2, which repeat. */
static clustess_image wavy_image(float periods) {
    static float waves[3 * WAVES_SIDE * WAVES_SIDE];
    const float step = 6.2831853f * periods / (float)WAVES_SIDE;
    for (int i = 0; i < 3 * WAVES_SIDE * WAVES_SIDE; i++) {
        const int x = i / 3 % WAVES_SIDE, y = i / 3 / WAVES_SIDE;
        waves[i] = 1 + sinf((float)(x + 9 * (i % 3)) * step) * cosf((float)y * step);
    }
    return float_image(waves, WAVES_SIDE, WAVES_SIDE, 3);
}

/* For every kind of displacement, on the quads and on Loop triangles made of them. */
static void assert_normals_follow(const host_cage *quads, float periods, float amplitude) {
    const clustess_image image = wavy_image(periods);
    for (int variant = 0; variant < 6; variant++) {
        host_cage cage = variant % 2 ? triangulate_cage(quads) : repeat_cage(quads, 1);
        project_uvs(&cage, 0.4f, 0.5f);
        rig self = rig_with_normals(&cage, 80);
        const point *kept = self.frame.normals;
        self.frame.normals = NULL;
        clustess_displacement how = scalar_displacement(amplitude);
        how.kind = (clustess_displacement_kind)(variant / 2);
        displace(&self, 0, &image, 1, how);
        clustess_dicing dicing = uniform_dicing(80);
        ASSERT_AT_MOST(mean_facet_error(run_full_frame(&self, &dicing)), 0.01);
        /* The undisplaced normals would not do. */
        free(self.frame.normals);
        self.frame.normals = (point *)kept;
        ASSERT_AT_LEAST(mean_facet_error(&self.frame), 0.1);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(displaced_normals_follow_the_displaced_surface) {
    host_cage plane = make_plane(3, 1);
    jiggle_cage(&plane, 0.12f, 2);
    assert_normals_follow(&plane, 2, 0.06f);
    release_cage(&plane);
}

/* The offset reaches half the dome's radius, so the turning of its axes counts. */
TEST(displaced_normals_hold_at_large_amplitudes_on_a_curved_surface) {
    host_cage dome = make_plane(3, 1);
    for (size_t i = 0; i < dome.points.count; i++) {
        point *at = &dome.points.items[i];
        at->z = -0.5f * (at->x * at->x + at->y * at->y);
    }
    assert_normals_follow(&dome, 1, 0.25f);
    release_cage(&dome);
}

/* Under a camera, so that neighbours have different rates. */
static float widest_displaced_split(const host_cage *cage, clustess_displacement_kind kind) {
    const clustess_image image = wavy_image(16);
    const float diagonal = cage_diagonal(cage);
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS;
    place_cage(&self, cage);
    clustess_displacement how = scalar_displacement(0.02f * diagonal);
    how.kind = kind;
    displace(&self, 0, &image, 1, how);
    const point centre = centre_of_bounds(cage_bounds(cage));
    const clustess_view view =
        view_from(point_sum(centre, diagonal, (point){0.3f, 0.4f, 0.8f}), centre, 640, 360);
    clustess_dicing dicing = screen_dicing(&view, 2);
    dicing.visibility = 0;
    const float widest = widest_split(run_full_frame(&self, &dicing));
    assert_watertight(&self);
    close_rig(&self);
    return widest;
}

TEST(displaced_normals_agree_across_smooth_borders_and_split_at_infinite_creases) {
    host_cage cube = make_cube(0), sharp_cube = make_cube(10);
    host_cage smooth[] = {make_cube(2.5f), make_torus(5), make_spindle(40),
                          triangulate_cage(&cube)};
    for (int kind = 0; kind < 3; kind++) {
        for (size_t i = 0; i < COUNT_OF(smooth); i++)
            ASSERT_AT_MOST(widest_displaced_split(&smooth[i], (clustess_displacement_kind)kind), 0);
        ASSERT_AT_LEAST(widest_displaced_split(&sharp_cube, (clustess_displacement_kind)kind), 1);
    }
    for (size_t i = 0; i < COUNT_OF(smooth); i++)
        release_cage(&smooth[i]);
    release_cage(&cube);
    release_cage(&sharp_cube);
}

TEST(displaced_normals_agree_across_the_seams_of_a_real_cage) {
    require_real_data();
    host_cage cage = load_real_cage("spot.obj");
    ASSERT_AT_MOST(widest_displaced_split(&cage, CLUSTESS_DISPLACE_ALONG_NORMAL), 0);
    release_cage(&cage);
}

/* All the slope comes from the black around the map, since its own texels are equal. */
TEST(displaced_normals_follow_the_fade_to_black) {
    const clustess_image image = float_image((float[]){1, 1, 1, 1}, 2, 2, 1);
    host_cage cage = make_plane(3, 1);
    project_uvs(&cage, 0.7f, 0.5f);
    rig self = rig_with_normals(&cage, 80);
    clustess_displacement how = scalar_displacement(0.3f);
    how.wrap_u = how.wrap_v = CLUSTESS_WRAP_BLACK;
    displace(&self, 0, &image, 1, how);
    const clustess_dicing dicing = uniform_dicing(80);
    const host_frame *frame = run_full_frame(&self, &dicing);
    ASSERT_AT_MOST(mean_facet_error(frame), 0.01);
    float least_upright = 1;
    for (size_t i = 0; i < frame->counts.used.vertices; i++)
        least_upright = fminf(least_upright, frame->normals[i].z);
    ASSERT_AT_MOST(least_upright, 0.95);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sharp_cube_has_six_normals_over_shared_positions),
        cmocka_unit_test(smooth_and_semi_sharp_surfaces_have_one_normal_at_each_position),
        cmocka_unit_test(the_corners_of_a_lone_edge_only_face_have_its_normal),
        cmocka_unit_test(a_pole_of_collapsed_edges_has_the_normal_around_it),
        cmocka_unit_test(even_a_point_and_cages_of_extreme_size_have_unit_normals),
        cmocka_unit_test(displaced_normals_follow_the_displaced_surface),
        cmocka_unit_test(displaced_normals_hold_at_large_amplitudes_on_a_curved_surface),
        cmocka_unit_test(
            displaced_normals_agree_across_smooth_borders_and_split_at_infinite_creases),
        cmocka_unit_test(displaced_normals_agree_across_the_seams_of_a_real_cage),
        cmocka_unit_test(displaced_normals_follow_the_fade_to_black),
    };
    return cmocka_run_group_tests_name("normals", tests, NULL, NULL) +
           run_on_files("limit normals", cage_files, COUNT_OF(cage_files),
                        normals_are_those_of_the_limit_surface);
}
