/* Untidy cages keep the promises, and say what is untidy. */
#include "rig.h"

#define PAIR "v 0 0 0\nv 1 0 0\nv 1 1 0.2\nv 0 1 0\nv 2 0 0.3\nv 2 1 0\nf 1 2 3 4\n"

static void assert_works_and_warns(host_cage cage, clustess_warning_kind kind, uint32_t count,
                                   uint32_t first) {
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_mesh *mesh = self.objects.items[0].mesh;
    const clustess_warning *warning = clustess_mesh_warning(mesh, 0);
    if (!warning)
        FAIL_TEST("there is no warning of kind %d", kind);
    assert_int_equal(warning->kind, kind);
    assert_int_equal(warning->count, count);
    assert_int_equal(warning->first, first);
    char words[32];
    (void)snprintf(words, sizeof words, ": %u; the first is", count);
    assert_non_null(strstr(warning->message, words));
    assert_null(clustess_mesh_warning(mesh, 1));
    const clustess_dicing dicings[] = {uniform_dicing(3), world_dicing(0.15f)};
    for (size_t i = 0; i < COUNT_OF(dicings); i++) {
        assert_int_equal(run_full_frame(&self, &dicings[i])->counts.inactive_triangles, 0);
        assert_watertight(&self);
    }
    assert_on_limit_surface(&self);
    close_rig(&self);
    release_cage(&cage);
}

TEST(each_fault_alone) {
    static const struct {
        const char *text;
        clustess_warning_kind kind;
        uint32_t count, first;
    } cases[] = {{PAIR "f 2 5 5 6 3\n", CLUSTESS_WARNING_REPEATED_VERTEX, 1, 1},
                 {PAIR "f 2 5 6 3\nv 3 0 0.6\nf 5 2 7\n", CLUSTESS_WARNING_ZERO_AREA, 1, 2},
                 {PAIR, CLUSTESS_WARNING_UNUSED_VERTEX, 2, 4},
                 {PAIR "f 3 6 5 2\n", CLUSTESS_WARNING_OPPOSED_WINDING, 1, 1},
                 {PAIR "f 2 5 6 3\nv 1 0 1\nf 2 3 7\n", CLUSTESS_WARNING_NON_MANIFOLD_EDGE, 1, 2},
                 {"v 0 0 0\nv 1 -1 0\nv 2 0 0\nv 1 1 0\nv 1 0 0.5\nf 1 2 3 5\nf 3 4 1 5\n",
                  CLUSTESS_WARNING_VALENCE_TWO, 1, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_works_and_warns(cage_from_text(cases[i].text), cases[i].kind, cases[i].count,
                               cases[i].first);
}

TEST(poles_of_valence_360) {
    assert_works_and_warns(make_spindle(360), CLUSTESS_WARNING_HIGH_VALENCE, 2 * 360 * 3, 0);
}

TEST(a_tidy_cage_has_no_warning) {
    host_cage cages[] = {load_top(), make_plane(3, 1)};
    rig self = open_rig();
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        add_cage(&self, &cages[i]);
        assert_null(clustess_mesh_warning(self.objects.items[i].mesh, 0));
        release_cage(&cages[i]);
    }
    assert_null(clustess_mesh_warning(NULL, 0));
    close_rig(&self);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_alone),
        cmocka_unit_test(poles_of_valence_360),
        cmocka_unit_test(a_tidy_cage_has_no_warning),
    };
    return cmocka_run_group_tests_name("untidy", tests, NULL, NULL);
}
