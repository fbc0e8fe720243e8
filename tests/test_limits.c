/* What passes a limit is refused before it costs memory or time, and what reaches one works. */
#include "costly_cages.h"
#include "rig.h"

#include <unistd.h>

enum {
    MEMORY_CAP = 16 << 20, /* of all that a refused call allocates */
    SECONDS_CAP = 60       /* the alarm ends a call that starts on the work instead */
};

static size_t allocated;

static void *allocate_within_cap(void *user, size_t bytes) {
    (void)user;
    allocated += bytes;
    return allocated <= MEMORY_CAP ? malloc(bytes) : NULL;
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static rig open_capped_rig(void) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend_under_test;
    options.host_allocator = (clustess_allocator){allocate_within_cap, release, NULL};
    allocated = 0;
    alarm(SECONDS_CAP);
    return open_rig_with(&options);
}

static void close_capped_rig(rig *self) {
    alarm(0);
    close_rig(self);
}

static void assert_cage_refused(const clustess_cage *cage, const char *words) {
    rig self = open_capped_rig();
    clustess_mesh *mesh = NULL;
    ASSERT_REFUSED(clustess_mesh_create(self.context, cage, &mesh, &last_error),
                   CLUSTESS_UNSUPPORTED, words);
    close_capped_rig(&self);
}

static void assert_shape_refused(host_cage shape, const char *words) {
    const clustess_cage cage = describe_cage(&shape);
    assert_cage_refused(&cage, words);
    release_cage(&shape);
}

static host_cage make_disc(int32_t size) {
    host_cage cage = {.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    APPEND(cage.face_sizes, size);
    for (int32_t i = 0; i < size; i++) {
        const float angle = 6.2831853f * (float)i / (float)size;
        APPEND(cage.points, (point){cosf(angle), sinf(angle), 0});
        APPEND(cage.face_vertices, i);
    }
    return cage;
}

TEST(valence_and_face_size) {
    assert_shape_refused(make_spindle(CLUSTESS_MAX_VALENCE + 1), "more than 1024 faces");
    assert_shape_refused(make_disc(CLUSTESS_MAX_VALENCE + 1), "face 0 has 1025 vertices");
}

TEST(tables_for_hits_on_an_uneven_pole) {
    host_cage creased = make_disc(CLUSTESS_MAX_VALENCE);
    APPEND(creased.corners, 0);
    APPEND(creased.corner_sharpnesses, 2);
    rig self = open_capped_rig();
    clustess_span tables;
    place_cage(&self, &creased);
    allocated = 0;
    ASSERT_REFUSED(clustess_mesh_get_tables(self.objects.items[0].mesh, CLUSTESS_TABLE_FORMAT,
                                            &tables, &last_error),
                   CLUSTESS_UNSUPPORTED, "2 GiB of tables for decoding hits");
    close_capped_rig(&self);
    release_cage(&creased);
}

TEST(counts_that_no_array_could_have) {
    host_cage cube = make_cube(1);
    const clustess_cage good = describe_cage(&cube);
    clustess_cage cages[] = {good, good, good, good, good, good, good};
    cages[0].point_count = UINT32_MAX;
    cages[1].face_count = (1 << 26) + 1;
    cages[2].face_vertex_index_count = cages[3].crease_count = cages[4].crease_index_count =
        SIZE_MAX;
    cages[5].corner_count = cages[6].hole_count = SIZE_MAX / 4 + 1;
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        assert_cage_refused(&cages[i], "the limit is 67108864");
    release_cage(&cube);
}

TEST(maps_rates_and_budgets) {
    host_cage cube = make_cube(0);
    rig self = open_capped_rig();
    place_cage(&self, &cube);
    const clustess_image image =
        float_image((float[1]){0}, CLUSTESS_MAX_MAP_SIDE + 1, CLUSTESS_MAX_MAP_SIDE, 4);
    clustess_map *map = NULL;
    ASSERT_REFUSED(clustess_map_create(self.context, &image, 1, &map, &last_error),
                   CLUSTESS_UNSUPPORTED, "the limit is 32768");
    clustess_dicing dicing = uniform_dicing(CLUSTESS_MAX_RATE + 1);
    ASSERT_REFUSED(clustess_scene_set_dicing(self.scene, &dicing, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "1 to 4096");
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 10000;
    use_budget(&self, &budget);
    dicing.rate = CLUSTESS_MAX_RATE;
    assert_int_equal(run_frame(&self, &dicing)->counts.demand.triangles, 12ull * 4096 * 4096);
    assert_watertight(&self);
    close_capped_rig(&self);
    release_cage(&cube);
}

static void assert_memory_goes_to(host_cage shape, const char *words) {
    rig self = open_capped_rig();
    const clustess_cage cage = describe_cage(&shape);
    clustess_mesh *mesh = NULL;
    ASSERT_REFUSED(clustess_mesh_create(self.context, &cage, &mesh, &last_error),
                   CLUSTESS_OUT_OF_MEMORY, words);
    close_capped_rig(&self);
    release_cage(&shape);
}

TEST(a_lack_of_memory_names_what_is_costly) {
    assert_memory_goes_to(make_torus(300), "the cage has 90000 faces");
    assert_memory_goes_to(make_few_creases(600), "with semi-sharp creases or corners");
    assert_memory_goes_to(make_decimated(500), "with irregular vertices");
    host_cage cap = make_disc(40);
    APPEND(cap.corners, 0);
    APPEND(cap.corner_sharpnesses, CLUSTESS_INFINITELY_SHARP);
    assert_memory_goes_to(repeat_cage(&cap, 4), "with vertices or faces of high valence");
    release_cage(&cap);
}

static void assert_crowd_refused(uint32_t instances, bool shares, const char *words) {
    host_cage torus = make_torus(256);
    const clustess_cage cage = describe_cage(&torus);
    rig self = open_rig();
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    void *points = upload(&self, torus.points.items, torus.points.count * sizeof(point));
    tessellation.points = points;
    ASSERT_OK(clustess_mesh_create(self.context, &cage, &tessellation.mesh, &last_error));
    clustess_instance instance = clustess_instance_defaults();
    for (uint32_t i = 0; i < instances; i++) {
        if (i == 0 || !shares)
            ASSERT_OK(clustess_scene_add_tessellation(self.scene, &tessellation,
                                                      &instance.tessellation, &last_error));
        ASSERT_OK(clustess_scene_add_instance(self.scene, &instance, NULL, &last_error));
    }
    ASSERT_REFUSED(clustess_scene_commit(self.scene, NULL, &last_error), CLUSTESS_UNSUPPORTED,
                   words);
    clustess_mesh_destroy(tessellation.mesh);
    clustess_buffer_destroy(self.context, points);
    close_rig(&self);
    release_cage(&torus);
}

TEST(a_scenes_patches_and_instances) {
    assert_crowd_refused(1 << 13, false, "rates; the limit is 2147483647");
    assert_crowd_refused(1 << 21, true, "groups of 64 patches; the limit is 2147483647");
}

TEST(the_highest_valence_works) {
    host_cage cage = make_spindle(CLUSTESS_MAX_VALENCE);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(2);
    run_full_frame(&self, &dicing);
    assert_int_equal(count_open_edges(&self.frame), 0);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valence_and_face_size),
        cmocka_unit_test(tables_for_hits_on_an_uneven_pole),
        cmocka_unit_test(counts_that_no_array_could_have),
        cmocka_unit_test(maps_rates_and_budgets),
        cmocka_unit_test(a_lack_of_memory_names_what_is_costly),
        cmocka_unit_test(a_scenes_patches_and_instances),
        cmocka_unit_test(the_highest_valence_works),
    };
    return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
