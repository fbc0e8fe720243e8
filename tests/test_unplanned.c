/* Patches that have no plan. Other programs also run with CLUSTESS_NO_PLANS set, which checks their
 * attributes, bounds and displacement. */
#include "costly_cages.h"
#include "rig.h"
#include "tangles.h"

static rig open_planless_rig(clustess_backend backend, uint32_t flags) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend;
    options.flags = flags;
    options.plan_bytes = 0;
    return open_rig_with(&options);
}

static host_cage with_rules(host_cage cage, clustess_scheme scheme, uint32_t flags) {
    cage.scheme = scheme;
    cage.flags = flags;
    return cage;
}

static host_cage creased_at_random(host_cage cage, float sharpest) {
    paint_creases(&cage, 0.4f, sharpest, 7);
    return cage;
}

enum {
    SUBJECTS = 11
};

static host_cage make_subject(int which) {
    const uint32_t chaikin = CLUSTESS_CAGE_CHAIKIN_CREASES;
    switch (which) {
    case 0:
        return make_creased(25);
    case 1:
        return make_loop_creased(32);
    case 2:
        return with_rules(creased_at_random(make_decimated(32), 4), CLUSTESS_SCHEME_CATMULL_CLARK,
                          CLUSTESS_CAGE_SMOOTH_TRIANGLES);
    case 3:
        return creased_at_random(make_loop_decimated(50), 4);
    case 4:
        return creased_at_random(make_capped(70), 3);
    case 5:
        return with_rules(make_capped(20), CLUSTESS_SCHEME_BILINEAR, 0);
    case 6:
        return make_fan(40);
    case 7:
        return with_rules(creased_at_random(make_fan(70), 3), CLUSTESS_SCHEME_LOOP, 0);
    case 8:
        return with_rules(creased_at_random(make_spindle(5), 4), CLUSTESS_SCHEME_CATMULL_CLARK,
                          chaikin);
    case 9:
        return with_rules(creased_at_random(make_loop_decimated(32), 4), CLUSTESS_SCHEME_LOOP,
                          chaikin);
    default:
        return make_crate(1);
    }
}

TEST(they_are_closed_and_on_the_limit_surface) {
    for (int which = 0; which < SUBJECTS; which++) {
        host_cage cage = make_subject(which);
        rig self = open_planless_rig(backend_under_test, 0);
        place_cage(&self, &cage);
        const clustess_dicing dicings[] = {uniform_dicing(1), uniform_dicing(7),
                                           world_dicing(0.11f)};
        for (size_t i = 0; i < COUNT_OF(dicings); i++) {
            run_full_frame(&self, &dicings[i]);
            assert_watertight(&self);
            assert_on_limit_surface(&self);
        }
        close_rig(&self);
        release_cage(&cage);
    }
}

static point value_of(clustess_jet jet) {
    return (point){jet.value[0], jet.value[1], jet.value[2]};
}

/* In the tables for hits, every irregular patch has a plan. */
static void assert_as_decoded(const rig *self, const host_cage *cage, bool with_borders) {
    clustess_span span;
    ASSERT_OK(clustess_mesh_get_tables(self->objects.items[0].mesh, CLUSTESS_TABLE_FORMAT, &span,
                                       &last_error));
    void *tables = allocate_zeroed(span.bytes, 1);
    ASSERT_OK(
        clustess_buffer_download(self->context, tables, span.data, span.bytes, NULL, &last_error));
    const host_frame *frame = &self->frame;
    const float tolerance = 1e-5f * cage_diagonal(cage);
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        FOR_EACH_VERTEX (at, &grid) {
            const clustess_sample sample = grid_sample(&grid, at.x, at.y);
            const face_position place = position_of_sample(grid.tile, sample);
            const clustess_hit hit = {.u = (float)place.u,
                                      .v = (float)place.v,
                                      .patch_index = grid.tile->patch,
                                      .tile_flags = grid.tile->flags};
            if (!with_borders &&
                (!sample.u || !sample.v || sample.v == sample.v_steps ||
                 sample.u + (clustess_is_triangle(hit) ? sample.v : 0) == sample.u_steps))
                continue;
            const clustess_jet planned = clustess_hit_surface(
                CLUSTESS_ADDRESS(tables), hit, CLUSTESS_ADDRESS(cage->points.items), sizeof(point));
            ASSERT_AT_MOST(point_distance(frame->vertices[at.vertex], value_of(planned)),
                           tolerance);
        }
    }
    free(tables);
}

/* One long and thin face, so that its grid reaches the last ring with few vertices. OpenSubdiv has
 * not converged there. */
TEST(the_highest_rate_has_the_surface_that_a_plan_gives) {
    host_cage cage = make_star(5);
    for (int32_t sector = 1; sector < 5; sector++)
        APPEND(cage.holes, 4 * sector);
    add_crease(&cage, (int32_t)cage.points.count - 1, 0, 9.5f);
    for (size_t i = 0; i < cage.points.count; i++)
        cage.points.items[i] = (point){cage.points.items[i].x, 0.002f * cage.points.items[i].y,
                                       0.002f * cage.points.items[i].z};
    const int32_t *face = cage.face_vertices.items;
    const float skew = cage.points.items[face[3]].x / cage.points.items[face[3]].z;
    for (size_t i = 0; i < cage.points.count; i++)
        cage.points.items[i].x -= skew * cage.points.items[i].z;
    rig self = open_planless_rig(backend_under_test, 0);
    place_cage(&self, &cage);
    const clustess_dicing dicing = world_dicing(0.0002f);
    run_full_frame(&self, &dicing);
    assert_int_equal(highest_rate(&self, 0), CLUSTESS_MAX_RATE);
    assert_as_decoded(&self, &cage, true);
    close_rig(&self);
    release_cage(&cage);
}

static const host_frame *run_shaded_frame(rig *self, const host_cage *cage, bool is_displaced,
                                          const clustess_dicing *dicing) {
    const float texels[] = {0, 1, 0.3f, 0.6f};
    const clustess_image image = float_image(texels, 2, 2, 1);
    place_cage(self, cage);
    self->extra_outputs =
        CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_PREVIOUS_VERTICES;
    if (is_displaced)
        displace(self, 0, &image, 1, scalar_displacement(0.05f));
    return run_full_frame(self, dicing);
}

/* The forms differ in which samples they take from a cache, and in which they descend to. */
TEST(every_back_end_gives_the_same_bits) {
    for (int which = 0; which < 2 * SUBJECTS; which++) {
        host_cage cage = make_subject(which / 2);
        if (!cage.uv_sets.count)
            project_uvs(&cage, 1, 0);
        const clustess_dicing dicing =
            world_dicing(backend_under_test == CLUSTESS_BACKEND_CPU ? 0.1f : 0.008f);
        rig own = open_planless_rig(backend_under_test, 0),
            portable = open_planless_rig(CLUSTESS_BACKEND_CPU, CLUSTESS_CONTEXT_PORTABLE_CPU);
        const host_frame *frame = run_shaded_frame(&own, &cage, which % 2, &dicing);
        ASSERT_CHECK(check_same_frame(frame, run_shaded_frame(&portable, &cage, which % 2, &dicing),
                                      0, &last_error));
        assert_memory_equal(frame->vertices, frame->previous_vertices,
                            frame->counts.used.vertices * sizeof(point));
        close_rig(&own);
        close_rig(&portable);
        release_cage(&cage);
    }
}

/* Bare quads have a fill of their own on the CPU, which carries sums from row to row. */
TEST(positions_have_the_same_bits_with_and_without_normals) {
    for (int which = 0; which < SUBJECTS; which++) {
        host_cage cage = make_subject(which);
        const bool is_portable = which % 2 && backend_under_test == CLUSTESS_BACKEND_CPU;
        rig bare = open_planless_rig(backend_under_test,
                                     is_portable ? CLUSTESS_CONTEXT_PORTABLE_CPU : 0),
            shaded = open_planless_rig(backend_under_test, 0);
        place_cage(&bare, &cage);
        place_cage(&shaded, &cage);
        shaded.extra_outputs = CLUSTESS_BUDGET_NORMALS;
        clustess_view view;
        const clustess_dicing dicings[] = {uniform_dicing(2), uniform_dicing(7), uniform_dicing(16),
                                           world_dicing(0.05f), close_up_dicing(&bare, &view, 16)};
        for (size_t i = 0; i < COUNT_OF(dicings); i++) {
            const host_frame *frame = run_full_frame(&bare, &dicings[i]),
                             *expected = run_full_frame(&shaded, &dicings[i]);
            assert_int_equal(frame->counts.used.vertices, expected->counts.used.vertices);
            assert_memory_equal(frame->vertices, expected->vertices,
                                frame->counts.used.vertices * sizeof(point));
        }
        close_rig(&bare);
        close_rig(&shaded);
        release_cage(&cage);
    }
}

/* OpenSubdiv is no oracle for these. The stitch may take a border from another sheet. */
TEST(tangles_have_the_surface_that_plans_give) {
    host_cage tidy[] = {load_top(), make_torus(5), make_spindle(5)};
    const char *seeds = getenv("CLUSTESS_SEEDS");
    for (uint32_t seed = 1; seed <= (seeds ? strtoul(seeds, NULL, 10) : 100); seed++) {
        uint32_t state_of_seed = seed * 2654435761u;
        host_cage cage = make_tangle(&tidy[seed % COUNT_OF(tidy)], random_choices(&state_of_seed));
        rig self = open_planless_rig(backend_under_test, 0);
        place_cage(&self, &cage);
        const clustess_dicing dicing = uniform_dicing(5 + seed % 9);
        run_full_frame(&self, &dicing);
        assert_watertight(&self);
        assert_as_decoded(&self, &cage, false);
        close_rig(&self);
        release_cage(&cage);
    }
    for (size_t i = 0; i < COUNT_OF(tidy); i++)
        release_cage(&tidy[i]);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_are_closed_and_on_the_limit_surface),
        cmocka_unit_test(the_highest_rate_has_the_surface_that_a_plan_gives),
        cmocka_unit_test(every_back_end_gives_the_same_bits),
        cmocka_unit_test(positions_have_the_same_bits_with_and_without_normals),
        cmocka_unit_test(tangles_have_the_surface_that_plans_give),
    };
    return cmocka_run_group_tests_name("unplanned", tests, NULL, NULL);
}
