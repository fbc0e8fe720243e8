/* Random cages, tags, cameras and budgets keep the promises. Each test is named after its seed, and
 * CLUSTESS_SEEDS asks for more of them. */
#include "rig.h"

enum {
    DEFAULT_SEEDS = 150
};

static uint32_t below(uint32_t *seed, size_t count) {
    return (uint32_t)fminf(next_random(seed) * (float)count, (float)count - 1);
}

static bool one_in(uint32_t *seed, size_t count) {
    return below(seed, count) == 0;
}

static point random_point(uint32_t *seed, float radius) {
    float values[3];
    for (int i = 0; i < 3; i++)
        values[i] = radius * (2 * next_random(seed) - 1);
    return point_from(values);
}

static host_cage random_base(uint32_t *seed) {
    const int32_t size = 3 + (int32_t)below(seed, 4);
    switch (below(seed, 4)) {
    case 0:
        return make_plane(size - 2, 1);
    case 1:
        return make_torus(size);
    case 2:
        return make_cube(0);
    default:
        return make_spindle(size);
    }
}

static void add_untidy_face(host_cage *cage, const int32_t *vertices, int32_t size, bool is_flipped,
                            uint32_t *seed) {
    APPEND(cage->face_sizes, size);
    APPEND(cage->materials, below(seed, 2));
    for (int32_t i = 0; i < size; i++)
        APPEND(cage->face_vertices, vertices[is_flipped ? size - 1 - i : i]);
}

/* Drops, splits and, if `is_tangled`, flips and rewires some of a tidy cage's faces. */
static host_cage random_topology(uint32_t *seed, bool is_tangled) {
    host_cage base = random_base(seed), cage = {0};
    for (size_t i = 0; i < base.points.count; i++)
        APPEND(cage.points, point_sum(base.points.items[i], 1, random_point(seed, 0.2f)));
    int32_t *at = base.face_vertices.items;
    for (size_t face = 0; face < base.face_sizes.count; at += base.face_sizes.items[face++]) {
        const int32_t size = base.face_sizes.items[face];
        if (is_tangled && one_in(seed, 6))
            at[1] = (int32_t)below(seed, base.points.count);
        const bool is_flipped = is_tangled && one_in(seed, 8);
        if (size == 4 && one_in(seed, 5)) {
            add_untidy_face(&cage, at, 3, is_flipped, seed);
            add_untidy_face(&cage, (int32_t[]){at[0], at[2], at[3]}, 3, false, seed);
        } else if (face == 0 || !one_in(seed, 10)) {
            add_untidy_face(&cage, at, size, is_flipped, seed);
        }
    }
    release_cage(&base);
    return cage;
}

/* Between 6 and 10 the promise is looser, and the shared cages cover that. */
static float random_sharpness(uint32_t *seed) {
    return one_in(seed, 3) ? 10 : one_in(seed, 2) ? (float)below(seed, 4) : 3 * next_random(seed);
}

static void add_random_tags(host_cage *cage, uint32_t *seed) {
    cage->boundary = (clustess_boundary)(one_in(seed, 8) ? 0 : 1 + below(seed, 2));
    cage->flags = below(seed, 8);
    const int32_t *at = cage->face_vertices.items;
    for (size_t face = 0; at && face < cage->face_sizes.count;
         at += cage->face_sizes.items[face++]) {
        if (one_in(seed, 3) && at[0] != at[1])
            add_crease(cage, at[0], at[1], random_sharpness(seed));
        if (one_in(seed, 10)) {
            APPEND(cage->corners, at[2]);
            APPEND(cage->corner_sharpnesses, random_sharpness(seed));
        }
        if (one_in(seed, 12))
            APPEND(cage->holes, (int32_t)face);
    }
}

static host_cage random_cage(uint32_t *seed, bool is_tangled) {
    host_cage cage = random_topology(seed, is_tangled);
    if (one_in(seed, 4)) {
        host_cage polygons = cage;
        cage = triangulate_cage(&polygons);
        release_cage(&polygons);
    } else if (one_in(seed, 8)) {
        cage.scheme = CLUSTESS_SCHEME_BILINEAR;
    }
    add_random_tags(&cage, seed);
    return cage;
}

static clustess_dicing random_dicing(uint32_t *seed, clustess_view *view) {
    const point eye = random_point(seed, one_in(seed, 2) ? 2 : 8);
    clustess_camera camera = camera_at(eye, random_point(seed, 1));
    camera.fov_degrees = 10 + 140 * next_random(seed);
    camera.orthographic_height = one_in(seed, 5) ? 3 : 0;
    *view = view_of(&camera, 320, 200);
    clustess_dicing dicing = screen_dicing(view, 1 + 20 * next_random(seed));
    dicing.visibility = below(seed, 4);
    dicing.hidden_rate = 1 + below(seed, 3);
    dicing.flatness = one_in(seed, 4) ? 0.3f : 0;
    dicing.max_rate = 1 + below(seed, 200);
    return one_in(seed, 5) ? uniform_dicing(1 + below(seed, 40)) : dicing;
}

/* Half of them close to the surface, and with no limit to the rate. */
static clustess_dicing random_nested_dicing(const rig *self, uint32_t *seed, clustess_view *view) {
    clustess_dicing dicing = nested(random_dicing(seed, view));
    if (one_in(seed, 2) && dicing.views) {
        dicing.segment_length =
            close_up_dicing(self, view, 4 * dicing.segment_length).segment_length;
        dicing.max_rate = CLUSTESS_MAX_RATE;
    }
    return dicing;
}

static void set_up(rig *self, const host_cage *cage, uint32_t seed, bool is_displaced) {
    place_cage(self, cage);
    float texels[4 * 4 * 3];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = next_random(&seed);
    const clustess_image image = float_image(texels, 4, 4, 3);
    clustess_displacement how = scalar_displacement(0.1f);
    how.kind = (clustess_displacement_kind)below(&seed, 3);
    if (is_displaced)
        displace(self, 0, &image, 1, how);
    clustess_budget budget = clustess_budget_defaults();
    budget.min_rate = 1 + below(&seed, 3);
    budget.flags = below(&seed, 32);
    ASSERT_OK(clustess_scene_set_budget(self->scene, &budget, &last_error));
    ASSERT_OK(clustess_scene_commit(self->scene, NULL, &last_error));
    const clustess_amounts minimum = info_of(self).minimum;
    budget.limits.triangles = minimum.triangles + 1 + below(&seed, 20000);
    budget.limits.clusters = one_in(&seed, 3) ? minimum.clusters + below(&seed, 50) : 0;
    use_budget(self, &budget);
}

static void keeps_the_promises(void **state) {
    uint32_t seed = (uint32_t)strtoul(*state, NULL, 10) * 2654435761u;
    const bool is_tangled = one_in(&seed, 3), is_displaced = one_in(&seed, 4);
    host_cage cage = random_cage(&seed, is_tangled);
    clustess_context_options portable = clustess_context_defaults();
    portable.backend = CLUSTESS_BACKEND_CPU;
    portable.flags = CLUSTESS_CONTEXT_PORTABLE_CPU;
    rig self = open_rig(), reference = open_rig_with(&portable);
    set_up(&self, &cage, seed, is_displaced);
    set_up(&reference, &cage, seed, is_displaced);
    const clustess_amounts limits = info_of(&self).limits;
    for (int i = 0; i < 5; i++) {
        clustess_view view;
        const clustess_dicing dicing =
            i < 3 ? random_dicing(&seed, &view) : random_nested_dicing(&self, &seed, &view);
        const host_frame *frame = run_frame(&self, &dicing);
        ASSERT_AT_MOST(frame->counts.used.triangles, limits.triangles);
        ASSERT_AT_MOST(frame->counts.used.clusters, limits.clusters);
        assert_int_equal(frame->counts.inactive_triangles, 0);
        assert_watertight(&self);
        /* OpenSubdiv's own faces disagree about the surface of a tangle. */
        if (!is_displaced && !is_tangled)
            assert_on_limit_surface(&self);
        ASSERT_CHECK(check_same_frame(frame, run_frame(&reference, &dicing),
                                      2e-6f * cage_diagonal(&cage) + (is_displaced ? 1e-4f : 0),
                                      &last_error));
    }
    close_rig(&self);
    close_rig(&reference);
    release_cage(&cage);
}

int run_suite(void) {
    const char *wanted = getenv("CLUSTESS_SEEDS");
    const size_t count = wanted ? strtoul(wanted, NULL, 10) : DEFAULT_SEEDS;
    char(*names)[24] = allocate_zeroed(count, sizeof *names);
    struct CMUnitTest *tests = allocate_zeroed(count, sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof *names, "%zu", i + 1);
        tests[i] = (struct CMUnitTest){
            .name = names[i], .test_func = keeps_the_promises, .initial_state = names[i]};
    }
    const int failures = _cmocka_run_group_tests("properties", tests, count, NULL, NULL);
    free(tests);
    free(names);
    return failures;
}
