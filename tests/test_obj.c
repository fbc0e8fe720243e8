/* The OBJ reader. */
#include "io/obj_reader.h"
#include "testing.h"

#define POINTS "v 0 0 0\nv 1 0 0\nv 1 1.5 0\nv 0 1 -2e-1\n"

static const char clean[] = POINTS "f 1 2 3 4\nf 3 2 1\n";

TEST(files_as_programs_and_people_save_them_read_like_the_clean_one) {
    static const char *const variants[] = {
        "v 0 0 0\r\nv 1 0 0\r\nv 1 1.5 0\r\nv 0 1 -.2\r\nf 1 2 3 4\r\nf 3 2 1\r\n",
        "v 0 0 0\rv 1 0 0\rv 1 1.5 0\rv 0 1 -.2\rf 1 2 3 4\rf 3 2 1\r",
        "\xef\xbb\xbf" POINTS "f 1 2 3 4\nf 3 2 1",
        POINTS "\n  f\t1  2\t3 4 \t\n\nf 3 2 1 # the \xe9nd\n#t hole 1/0/0 0\n",
        POINTS "# from C:\\cages\\\nf 1 2 \\\r\n 3\\\n4\nf 3 2 1\n",
        POINTS "f -4 -3 -2 -1\nf -2 -3 1\n",
        POINTS "vt 0 0\nvn 0 0 1\nf 1/1 2/1 3/1 4/1\nf 3//1 2//1 1//1\n",
        POINTS "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 4/1/1\nf 3/-1/-1 2/1/1 1/1/1\n",
        "v 0 0 0 1\nv +1 0 0 0.5 0.5 0.5\nv 1 1.5 0 1 1 1 1\nv 0 1 -0.2\nf 1 2 3 4\nf 3 2 1\n",
        ("mtllib gone.mtl\no a\n" POINTS
         "g b c\ns off\nusemtl d\nl 1 2\np 1\nf 1 2 3 4\ng\nf 3 2 1\n"),
        "f 1 2 3 4\nf 3 2 1\n" POINTS,
        POINTS "g parts\\\nf 1 2 3 4\no C:\\ \nf 3 2 1\nmtllib \\",
        " usemtl a\\\n" POINTS "g f 1 2 3\nf 1 2 3 4\nf 3 2 1\n",
        POINTS "f\xc2\xa0 1\xc2\xa0 2 3 4\n\xef\xbb\xbf"
               "f 3 2 1#last\n",
        POINTS "f 1// 2// 3// 4//\nf 3/ 2/ 1/\n",
        POINTS "vn 1.#QNAN -1.#IND\nvn\nf 1//0 2//-7 3 4//nan\nf 3/0/0 2/0/0 1/0/0\n",
        POINTS "vt nan\nvt\nvt 0,5 1 x\nf 1/1 2/2 3/3 4/9\nf 3/x 2/-9 1\n",
        "v 0 0 0 nan\nv 1 0 0 red\nv 1 1.5 0 0,5\nv 0 1 -0.2 1.#INF\nf 1 2 3 4\nf 3 2 1\n",
        POINTS
        "f\nf 1 2 3 4\nf 9\nf 1 2\nl 1 \\\n2\nshading flat\nf 3 2 1\nt hole 2/0/0 0 3\n\x1a"};
    host_cage expected = cage_from_text(clean);
    assert_int_equal(expected.face_vertices.count, 7);
    ASSERT_BETWEEN(expected.points.items[3].z, -0.2f, -0.2f);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        host_cage cage = cage_from_text(variants[i]);
        assert_int_equal(cage.points.count, 4);
        assert_int_equal(cage.face_sizes.count, 2);
        assert_int_equal(cage.holes.count, 0);
        assert_memory_equal(cage.points.items, expected.points.items, 4 * sizeof(point));
        assert_memory_equal(cage.face_sizes.items, expected.face_sizes.items, 2 * sizeof(int32_t));
        assert_memory_equal(cage.face_vertices.items, expected.face_vertices.items,
                            7 * sizeof(int32_t));
        assert_memory_equal(cage.materials.items, expected.materials.items, 2 * sizeof(uint32_t));
        release_cage(&cage);
    }
    release_cage(&expected);
}

static bool reads(const char *text, size_t length, obj_report *error) {
    FILE *file = fmemopen((void *)text, length, "r");
    host_cage cage;
    const bool ok = read_obj(file, &cage, error);
    (void)fclose(file);
    release_cage(&cage);
    return ok;
}

TEST(faults_are_named_with_their_line) {
    static const struct {
        const char *text;
        size_t line;
        const char *words;
    } faults[] = {{POINTS "v 1,5 0 0\nf 1 2 5\n", 5, "decimal point"},
                  {"v 0 nan 0\n" POINTS "f 1 2 3\n", 1, "finite"},
                  {"f 1 2 3\nv 0 1e60 0\n" POINTS, 2, "finite"},
                  {POINTS "v 1 -1 1.#QNAN0\nf 1 2 5\n", 5, "1.#QNAN0"},
                  {POINTS "v 1 2\nf 1 2 5\n", 5, "three coordinates"},
                  {POINTS "V 1 2 3\n", 5, "may be a vertex"},
                  {POINTS "v1 2 3\n", 5, "may be a vertex"},
                  {POINTS "f\xa0 1 2 3\n", 5, "may be a vertex"},
                  {POINTS "\xe2\x80\x83 f 1 2 3\n", 5, "another statement"},
                  {POINTS "f 1 2 3\n4\n", 6, "may be a vertex"},
                  {POINTS "v 1 2 3 v 4 5 6\n", 5, "line break"},
                  {POINTS "vn 0 0 1f 1 2 3\n", 5, "line break"},
                  {POINTS "s off f 1 2 3\n", 5, "line break"},
                  {POINTS "v 1 2", 5, "three coordinates"},
                  {POINTS "f 0 1 2\n", 5, "counts from 1"},
                  {POINTS "f 1 2", 5, "ends inside a face"},
                  {POINTS "f 1/1 2/1 3/", 5, "ends inside a face"},
                  {POINTS "f 1/1 2/1 3", 5, "ends inside a face"},
                  {POINTS "f 1 2 3 \\\n", 5, "continued"},
                  {POINTS "f 1 2 x\n", 5, "whole number"},
                  {POINTS "f 1 2 99999999999\n", 5, "whole number"},
                  {POINTS "f 1 2 -5\n", 5, "before the first"},
                  {POINTS "f 1 2 5\nf 1 2 3\n", 5, "vertex 5, but the file has 4"},
                  {POINTS, 4, "no faces"},
                  {POINTS "f 1 2 3\nvn 0 0.", 6, "three coordinates"},
                  {POINTS "t crease 2/1/0 0 1\n", 5, "announces 3"},
                  {POINTS "t crease 3/1/0 0 1 2 1\n", 5, "pairs"},
                  {POINTS "t crease 2 0 1 1\n", 5, "2/1/0"},
                  {POINTS "t interpolateboundary 1/0/0 3\n", 5, "0 to 2"},
                  {POINTS "t creasemethod 0/0/1 other\n", 5, "normal or chaikin"},
                  {POINTS "t creese 2/1/0 0 1 1\n", 5, "creese"}};
    obj_report error;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (reads(faults[i].text, strlen(faults[i].text), &error) || error.line != faults[i].line ||
            !strstr(error.cause.message, faults[i].words))
            FAIL_TEST("fault %zu gave line %zu: %s", i, error.line, error.cause.message);
}

TEST(what_is_skipped_or_spoils_the_uvs_is_noted_with_its_line) {
#define SQUARE POINTS "vt 0 0\nf 1/1 2/1 3/1\n"
    static const struct {
        const char *text;
        obj_note_kind kind;
        size_t line;
        const char *words;
    } cases[] = {
        {SQUARE "f 1 2\n", OBJ_SHORT_FACES, 7, "under three"},
        {SQUARE "surf 0 1\n", OBJ_UNKNOWN_STATEMENTS, 7, "surf"},
        {SQUARE "f 1 3 4\n", OBJ_FACES_WITHOUT_UVS, 7, "no UVs"},
        {SQUARE "f 1/1 3/2 4/1\n", OBJ_BAD_UVS, 7, "UV 2, but the file has 1"},
        {SQUARE "f 1/1 3/0 4/1\n", OBJ_BAD_UVS, 7, "counts from 1"},
        {SQUARE "f 1/1 3 4/1\n", OBJ_BAD_UVS, 7, "only some"},
        {SQUARE "vt 0 nan\nf 1/1 3/2 4/1\n", OBJ_BAD_UVS, 7, "finite"},
        {SQUARE "vt nan nan\nv nan 0\nvt 0 0 nan\nf 1/3 3/3 4/3\n", OBJ_NOTE_KINDS, 0, ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        obj_report report;
        assert_true(reads(cases[i].text, strlen(cases[i].text), &report));
        for (size_t kind = 0; kind < OBJ_NOTE_KINDS; kind++) {
            const obj_note *note = &report.notes[kind];
            if (kind == cases[i].kind ? !note->count || note->line != cases[i].line ||
                                            !strstr(note->cause.message, cases[i].words)
                                      : note->count)
                FAIL_TEST("case %zu has %zu of kind %zu, at line %zu: %s", i, note->count, kind,
                          note->line, note->cause.message);
        }
    }
}

TEST(a_hole_counts_the_faces_that_are_skipped) {
    host_cage cage = cage_from_text(POINTS "f 1 2\nf 1 2 3\nf 1\nf 1 3 4\nt hole 2/0/0 2 3\n");
    assert_int_equal(cage.holes.count, 1);
    assert_int_equal(cage.holes.items[0], 1);
    release_cage(&cage);
}

TEST(a_zero_byte_may_only_end_the_file) {
    static const char wide[] = "\xff\xfev\0 \0";
    obj_report error;
    assert_true(reads(clean, sizeof clean, &error));
    assert_false(reads(wide, sizeof wide, &error));
    assert_non_null(strstr(error.cause.message, "UTF-8"));
}

TEST(tags_and_materials_reach_the_cage) {
    host_cage cage = cage_from_text(
        POINTS "f 1 2 3\nusemtl red paint\nf 1 3 4\nusemtl red paint#2 # new\nf 4 3 2\nusemtl red "
               "paint\nf 1 4 2\n"
               "t crease 4/2/0 0 1 1 2 1.5 10\nt corner 2/1/0 3 0 2\nt hole 1/0/0 1\n"
               "t interpolateboundary 1/0/0 1\nt creasemethod 0/0/1 chaikin\n"
               "t smoothtriangles 0/0/1 smooth\nt faceedit 1/0/1 0 hole\n");
    assert_memory_equal(cage.materials.items, ((uint32_t[]){0, 1, 2, 1}), 4 * sizeof(uint32_t));
    assert_memory_equal(cage.crease_vertices.items, ((int32_t[]){0, 1, 1, 2}), 4 * sizeof(int32_t));
    assert_memory_equal(cage.crease_sharpnesses.items, ((float[]){1.5f, 10}), 2 * sizeof(float));
    assert_memory_equal(cage.corners.items, ((int32_t[]){3, 0}), 2 * sizeof(int32_t));
    assert_memory_equal(cage.corner_sharpnesses.items, ((float[]){2, 2}), 2 * sizeof(float));
    assert_int_equal(cage.holes.items[0], 1);
    assert_int_equal(cage.boundary, CLUSTESS_BOUNDARY_EDGE_AND_CORNER);
    assert_int_equal(cage.flags, CLUSTESS_CAGE_CHAIKIN_CREASES | CLUSTESS_CAGE_SMOOTH_TRIANGLES);
    assert_int_equal(cage.ignored_edits, 1);
    release_cage(&cage);
    cage = cage_from_text(clean);
    assert_int_equal(cage.boundary, CLUSTESS_BOUNDARY_EDGE_ONLY);
    release_cage(&cage);
}

TEST(many_materials_keep_the_order_of_their_first_use) {
    const uint32_t names = 200000;
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    (void)fputs(POINTS, file);
    for (uint32_t face = 0; face < 2 * names; face++)
        (void)fprintf(file, "usemtl paint %u\nf 1 2 3\n", face % names);
    assert_int_equal(fclose(file), 0);
    host_cage cage = cage_from_text(text);
    assert_int_equal(cage.materials.count, 2 * names);
    for (uint32_t face = 0; face < 2 * names; face++)
        assert_int_equal(cage.materials.items[face], face % names);
    release_cage(&cage);
    free(text);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_programs_and_people_save_them_read_like_the_clean_one),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(what_is_skipped_or_spoils_the_uvs_is_noted_with_its_line),
        cmocka_unit_test(a_hole_counts_the_faces_that_are_skipped),
        cmocka_unit_test(a_zero_byte_may_only_end_the_file),
        cmocka_unit_test(tags_and_materials_reach_the_cage),
        cmocka_unit_test(many_materials_keep_the_order_of_their_first_use),
    };
    return cmocka_run_group_tests_name("obj", tests, NULL, NULL);
}
