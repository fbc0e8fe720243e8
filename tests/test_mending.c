/* A cage with bad parts or unshared UVs gives the clean cage's frame, if it asks for that. */
#include "rig.h"

enum {
    OUTPUTS = CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_NORMALS,
    CLEAN_HOLE = 7
};

/* Uneven, so that a seam moves its UVs. */
static host_cage make_clean(void) {
    host_cage cage = make_plane(4, 1);
    jiggle_cage(&cage, 0.2f, 1);
    project_uvs(&cage, 0.5f, 0.5f);
    cage.materials.count = 0;
    for (uint32_t face = 0; face < cage.face_sizes.count; face++)
        APPEND(cage.materials, face % 3);
    add_crease(&cage, 6, 7, 1.5f);
    add_crease(&cage, 12, 13, 1.5f);
    APPEND(cage.corners, 16);
    APPEND(cage.corner_sharpnesses, 2);
    APPEND(cage.holes, CLEAN_HOLE);
    return cage;
}

static rig dice(const host_cage *cage) {
    rig self = open_rig();
    self.extra_outputs = OUTPUTS;
    place_cage(&self, cage);
    clustess_dicing dicing = uniform_dicing(5);
    dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
    run_full_frame(&self, &dicing);
    return self;
}

static bool has_same_uvs(const host_frame *made, const host_frame *clean) {
    return memcmp((const void *)made->uvs[0], (const void *)clean->uvs[0],
                  clean->counts.used.vertices * sizeof(float[2])) == 0;
}

/* The tables for hits list all the faces as they were given, in two aligned arrays. */
static size_t bytes_of_faces(const host_cage *cage) {
    return 16 * ((cage->face_sizes.count + 4) / 4 + (cage->face_vertices.count + 3) / 4);
}

/* Its faces have numbers that are higher by `shift`. */
static void assert_is_clean(const rig *made, uint32_t shift) {
    host_cage cage = make_clean();
    rig clean = dice(&cage);
    const host_frame *expected = &clean.frame;
    const clustess_amounts *used = &expected->counts.used;
    assert_memory_equal(&made->frame.counts.used, used, sizeof *used);
    assert_memory_equal(made->frame.vertices, expected->vertices, used->vertices * sizeof(point));
    assert_memory_equal(made->frame.normals, expected->normals, used->vertices * sizeof(point));
    assert_memory_equal(made->frame.clusters, expected->clusters,
                        used->clusters * sizeof(clustess_cluster));
    assert_true(has_same_uvs(&made->frame, expected));
    for (size_t i = 0; i < used->tiles; i++)
        assert_int_equal(made->frame.tiles[i].face, expected->tiles[i].face + shift);
    clustess_span tables[2];
    ASSERT_OK(clustess_mesh_get_tables(made->objects.items->mesh, CLUSTESS_TABLE_FORMAT, &tables[0],
                                       &last_error));
    ASSERT_OK(clustess_mesh_get_tables(clean.objects.items->mesh, CLUSTESS_TABLE_FORMAT, &tables[1],
                                       &last_error));
    const size_t more_uvs =
        made->objects.items->cage->uv_sets.items->values.count - cage.uv_sets.items->values.count;
    assert_int_equal(tables[0].bytes - bytes_of_faces(made->objects.items->cage),
                     tables[1].bytes - bytes_of_faces(&cage) + more_uvs / 2 * sizeof(point));
    close_rig(&clean);
    release_cage(&cage);
}

static void assert_warns(const rig *self, uint32_t index, clustess_warning_kind kind,
                         uint32_t count, uint32_t first) {
    const clustess_warning *warning = clustess_mesh_warning(self->objects.items->mesh, index);
    if (!warning)
        FAIL_TEST("there is no warning of kind %d", kind);
    assert_int_equal(warning->kind, kind);
    assert_int_equal(warning->count, count);
    assert_int_equal(warning->first, first);
}

static void assert_refused(const host_cage *cage, const char *words) {
    rig self = open_rig();
    const clustess_cage topology = describe_cage(cage);
    clustess_mesh *mesh = NULL;
    ASSERT_REFUSED(clustess_mesh_create(self.context, &topology, &mesh, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, words);
    close_rig(&self);
}

/* Takes the cage. It is refused without the flag. */
static void assert_skips(host_cage cage, const char *refusal, clustess_warning_kind kind,
                         uint32_t count, uint32_t first) {
    assert_refused(&cage, refusal);
    cage.flags = CLUSTESS_CAGE_SKIP_BAD_PARTS;
    rig self = dice(&cage);
    assert_is_clean(&self, kind == CLUSTESS_WARNING_SKIPPED_FACE ? count : 0);
    assert_warns(&self, 0, kind, count, first);
    assert_null(clustess_mesh_warning(self.objects.items->mesh, 1));
    close_rig(&self);
    release_cage(&cage);
}

static void put_first(index_list *list, int32_t value) {
    APPEND(*list, 0);
    memmove(list->items + 1, list->items, (list->count - 1) * sizeof value);
    list->items[0] = value;
}

static void put_short_faces_first(host_cage *cage) {
    for (int32_t size = 0; size < 3; size++) {
        put_first(&cage->face_sizes, size);
        APPEND(cage->materials, 0);
        for (int32_t i = 0; i < size; i++) {
            put_first(&cage->face_vertices, 3 * i);
            put_first(&cage->uv_sets.items->indices, i);
        }
    }
    for (uint32_t face = 3; face < cage->materials.count; face++)
        cage->materials.items[face] = (face - 3) % 3;
    cage->holes.items[0] += 3;
    APPEND(cage->holes, 1);
}

TEST(short_faces_are_skipped_and_the_others_keep_their_numbers) {
    host_cage cage = make_clean();
    put_short_faces_first(&cage);
    assert_skips(cage, "at least 3", CLUSTESS_WARNING_SKIPPED_FACE, 3, 0);

    cage = make_clean();
    put_short_faces_first(&cage);
    cage.flags = CLUSTESS_CAGE_SKIP_BAD_PARTS;
    cage.face_vertices.items[3 + 4 * 15] = cage.face_vertices.items[3 + 4 * 15 + 1];
    rig self = dice(&cage);
    assert_warns(&self, 0, CLUSTESS_WARNING_REPEATED_VERTEX, 1, 3 + 15);
    close_rig(&self);
    cage.face_sizes.count = cage.face_vertices.count = 3;
    assert_refused(&cage, "no face of three");
    release_cage(&cage);
}

TEST(bad_creases_are_skipped) {
    static const struct {
        int32_t from, to;
        float sharpness;
        const char *refusal;
    } cases[] = {{0, 24, 1, "share no edge"}, {8, 8, 1, "share no edge"}, {0, 25, 1, "25 points"},
                 {-1, 0, 1, "25 points"},     {0, 1, -1, "0 or more"},    {0, 1, NAN, "0 or more"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        host_cage cage = make_clean();
        add_crease(&cage, cases[i].from, cases[i].to, cases[i].sharpness);
        assert_skips(cage, cases[i].refusal, CLUSTESS_WARNING_SKIPPED_CREASE, 1, 2);
    }
    host_cage cage = make_clean();
    APPEND(cage.crease_lengths, 1);
    APPEND(cage.crease_vertices, 8);
    APPEND(cage.crease_sharpnesses, 3);
    assert_skips(cage, "at least 2", CLUSTESS_WARNING_SKIPPED_CREASE, 1, 2);
}

TEST(a_chain_keeps_its_good_edges) {
    for (size_t sharpnesses = 1; sharpnesses <= 4; sharpnesses += 3) {
        host_cage cage = make_clean();
        const int32_t chain[] = {6, 7, 24, 12, 13};
        cage.crease_lengths.count = cage.crease_vertices.count = cage.crease_sharpnesses.count = 0;
        APPEND(cage.crease_lengths, COUNT_OF(chain));
        for (size_t i = 0; i < COUNT_OF(chain); i++)
            APPEND(cage.crease_vertices, chain[i]);
        for (size_t i = 0; i < sharpnesses; i++)
            APPEND(cage.crease_sharpnesses, i % 3 ? 9 : 1.5f);
        assert_skips(cage, "share no edge", CLUSTESS_WARNING_SKIPPED_CREASE, 1, 0);
    }
}

TEST(crease_arrays_that_disagree_are_skipped_whole) {
    for (int i = 0; i < 2; i++) {
        host_cage cage = make_clean(), smooth = make_clean();
        smooth.crease_lengths.count = smooth.crease_vertices.count =
            smooth.crease_sharpnesses.count = 0;
        --*(i ? &cage.crease_sharpnesses.count : &cage.crease_vertices.count);
        cage.flags = CLUSTESS_CAGE_SKIP_BAD_PARTS;
        rig made = dice(&cage), expected = dice(&smooth);
        assert_warns(&made, 0, CLUSTESS_WARNING_SKIPPED_CREASE, 2, 0);
        ASSERT_CHECK(check_same_frame(&made.frame, &expected.frame, 0, &last_error));
        close_rig(&made);
        close_rig(&expected);
        release_cage(&cage);
        release_cage(&smooth);
    }
}

TEST(bad_corners_and_holes_are_skipped) {
    host_cage cage = make_clean();
    const size_t good = cage.corners.count;
    for (int32_t i = 0; i < 4; i++) {
        APPEND(cage.corners, (int32_t[]){25, -1, 16, 16}[i]);
        APPEND(cage.corner_sharpnesses, (float[]){1, 1, -1, NAN}[i]);
    }
    assert_skips(cage, "corner_indices", CLUSTESS_WARNING_SKIPPED_CORNER, 4, (uint32_t)good);
    cage = make_clean();
    APPEND(cage.holes, 16);
    APPEND(cage.holes, -1);
    assert_skips(cage, "hole_indices", CLUSTESS_WARNING_SKIPPED_HOLE, 2, 1);
}

/* Gives the first corners UVs of their own. */
static void unshare_uvs(host_cage *cage, size_t corners) {
    host_uv_set *set = cage->uv_sets.items;
    for (size_t corner = 0; corner < corners; corner++) {
        const size_t shared = (size_t)set->indices.items[corner];
        set->indices.items[corner] = (int32_t)(set->values.count / 2);
        for (size_t axis = 0; axis < 2; axis++) {
            const float value = set->values.items[2 * shared + axis];
            APPEND(set->values, value);
        }
    }
}

TEST(unshared_uvs_are_welded_or_else_warned_of) {
    host_cage cage = make_clean(), shared = make_clean();
    unshare_uvs(&cage, cage.face_vertices.count);
    rig made = dice(&cage), clean = dice(&shared);
    assert_warns(&made, 0, CLUSTESS_WARNING_UNWELDED_UVS, 64 - 25, 1);
    assert_false(has_same_uvs(&made.frame, &clean.frame));
    close_rig(&made);
    close_rig(&clean);

    cage.flags = CLUSTESS_CAGE_WELD_UVS;
    made = dice(&cage);
    assert_is_clean(&made, 0);
    assert_null(clustess_mesh_warning(made.objects.items->mesh, 0));
    close_rig(&made);

    put_short_faces_first(&cage);
    cage.flags |= CLUSTESS_CAGE_SKIP_BAD_PARTS;
    made = dice(&cage);
    assert_is_clean(&made, 3);
    close_rig(&made);

    unshare_uvs(&shared, 4);
    made = dice(&shared);
    assert_null(clustess_mesh_warning(made.objects.items->mesh, 0));
    close_rig(&made);
    release_cage(&cage);
    release_cage(&shared);
}

TEST(welding_keeps_the_seams_between_islands) {
    host_cage cage = load_cage("tests/cages/fvar_islands.obj");
    rig given = dice(&cage);
    unshare_uvs(&cage, cage.face_vertices.count);
    cage.flags |= CLUSTESS_CAGE_WELD_UVS;
    rig welded = dice(&cage);
    ASSERT_CHECK(check_same_frame(&welded.frame, &given.frame, 1e-6f, &last_error));
    close_rig(&given);
    close_rig(&welded);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_faces_are_skipped_and_the_others_keep_their_numbers),
        cmocka_unit_test(bad_creases_are_skipped),
        cmocka_unit_test(a_chain_keeps_its_good_edges),
        cmocka_unit_test(crease_arrays_that_disagree_are_skipped_whole),
        cmocka_unit_test(bad_corners_and_holes_are_skipped),
        cmocka_unit_test(unshared_uvs_are_welded_or_else_warned_of),
        cmocka_unit_test(welding_keeps_the_seams_between_islands)};
    return cmocka_run_group_tests_name("mending", tests, NULL, NULL);
}
