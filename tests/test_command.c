/* The clustess command, run as users run it. */
#include "io/image_file.h"
#include "io/key_ids.h"
#include "rig.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The tests run in a folder of their own, which starts with this cage. */
#define TOP "top.obj"

typedef struct file_text {
    char bytes[4096];
} file_text;

static file_text out, err;
static char folder[] = "/tmp/clustess-test-XXXXXX";
static host_cage top;
static struct rusage last_usage;

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        FAIL_TEST("%s cannot be opened", path);
    return file;
}

static file_text start_of(const char *path) {
    file_text text = {{0}};
    FILE *file = open_file(path, "rb");
    (void)fread(text.bytes, 1, sizeof text.bytes - 1, file);
    (void)fclose(file);
    return text;
}

static void write_text(const char *path, const char *text) {
    FILE *file = open_file(path, "wb");
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static void write_texel(const char *path, const void *texel, clustess_texel_format format,
                        uint32_t channels) {
    FILE *file = open_file(path, "wb");
    const clustess_image image = {
        .texels = texel, .width = 1, .height = 1, .format = format, .channels = channels};
    ASSERT_CHECK(write_image(file, strrchr(path, '.') + 1, &image, &last_error));
    assert_int_equal(fclose(file), 0);
}

/* Returns the exit status. Blanks separate the arguments. `prepare` runs in the child. */
static int run_after(bool (*prepare)(void), const char *line) {
    char *words = strdup(line), *rest = NULL, *arguments[32] = {getenv("CLUSTESS_COMMAND")};
    size_t count = 1;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        arguments[count++] = word;
    if (count > 2 && !strstr(line, "--backend")) {
        arguments[count++] = "--backend";
        arguments[count++] = backend_under_test == CLUSTESS_BACKEND_CUDA ? "cuda" : "cpu";
    }
    (void)fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        if (arguments[0] && freopen("out", "w", stdout) && freopen("err", "w", stderr) &&
            (!prepare || prepare()))
            execv(arguments[0], arguments);
        _exit(127);
    }
    int status = 0;
    assert_int_equal(wait4(child, &status, 0, &last_usage), child);
    free(words);
    out = start_of("out");
    err = start_of("err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void assert_exits(const char *line, int status, const char *words) {
    if (run_after(NULL, line) != status || !strstr(err.bytes, words) || (status && out.bytes[0]))
        FAIL_TEST("\"%s\" did not exit with %d and \"%s\": %s", line, status, words, err.bytes);
}

static double json_number(const char *name) {
    char key[64];
    (void)snprintf(key, sizeof key, "\"%s\": ", name);
    const char *found = strstr(out.bytes, key);
    if (!found)
        FAIL_TEST("%s is not in %s", key, out.bytes);
    return strtod(found + strlen(key), NULL);
}

TEST(an_unwelded_obj_holds_the_library_vertices_to_the_bit) {
    assert_exits("tessellate " TOP
                 " --edge-length 0.05 --no-weld --deterministic --json -o mesh.obj",
                 0, "");
    rig self = open_rig();
    place_cage(&self, &top);
    clustess_dicing dicing = world_dicing(0.05f);
    dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
    const clustess_counts *counts = &run_full_frame(&self, &dicing)->counts;
    host_cage mesh = load_cage("mesh.obj");
    assert_int_equal(mesh.points.count, counts->used.vertices);
    assert_memory_equal(mesh.points.items, self.frame.vertices, mesh.points.count * sizeof(point));
    assert_int_equal(mesh.face_sizes.count, counts->used.triangles - counts->collapsed_triangles);
    assert_non_null(strstr(out.bytes, backend_under_test == CLUSTESS_BACKEND_CUDA
                                          ? "{\"backend\": \"cuda\""
                                          : "{\"backend\": \"cpu\""));
    assert_int_equal(json_number("faces"), top.face_sizes.count);
    assert_int_equal(json_number("clusters"), counts->used.clusters);
    assert_int_equal(json_number("triangles"), counts->used.triangles);
    assert_int_equal(json_number("collapsed_triangles"), counts->collapsed_triangles);
    assert_int_equal(json_number("vertices"), counts->used.vertices);
    ASSERT_BETWEEN(json_number("max_cluster_triangles"), 200, 256);
    ASSERT_BETWEEN(json_number("max_cluster_vertices"), 100, 256);
    ASSERT_BETWEEN(json_number("rate_scale"), 1, 1);
    ASSERT_AT_LEAST(json_number("frame_ms"), 1e-4);
    release_cage(&mesh);
    close_rig(&self);
}

TEST(a_welded_mesh_is_a_sphere_in_both_formats) {
    assert_exits(
        "tessellate " TOP
        " --eye 1,1,3 --target 0,0,0 --size 300x200 --pixels=3 --deterministic -o mesh.obj",
        0, "");
    host_cage mesh = load_cage("mesh.obj");
    const size_t vertices = mesh.points.count, triangles = mesh.face_sizes.count;
    assert_int_equal(2 * vertices, triangles + 4); /* Euler's formula */
    assert_exits(
        "tessellate " TOP
        " --eye 1,1,3 --target 0,0,0 --size 300x200 --pixels 3 --deterministic -o mesh.PLY",
        0, "");
    const file_text ply = start_of("mesh.PLY");
    assert_int_equal(strtoul(strstr(ply.bytes, "element vertex") + 14, NULL, 10), vertices);
    assert_int_equal(strtoul(strstr(ply.bytes, "element face") + 12, NULL, 10), triangles);
    const char *body = strstr(ply.bytes, "end_header\n") + 11;
    assert_memory_equal(body, mesh.points.items, 10 * sizeof(point));
    FILE *file = open_file("mesh.PLY", "rb");
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    assert_int_equal(ftell(file) - (body - ply.bytes), 12 * vertices + 13 * triangles);
    (void)fclose(file);
    release_cage(&mesh);
}

TEST(budgets_scale_the_rates_or_name_the_minimum) {
    assert_exits("tessellate " TOP " --rate 200 --max-triangles 50000 --json", 0, "");
    ASSERT_BETWEEN(json_number("triangles"), 40000, 50000);
    ASSERT_AT_MOST(json_number("rate_scale"), 0.2);
    assert_exits("tessellate " TOP " --max-clusters 300 --json", 0, "");
    ASSERT_BETWEEN(json_number("clusters"), 240, 300);
    assert_exits("tessellate " TOP " --max-triangles 10", 1, "minimum of");
}

TEST(attributes_add_bytes_and_more_frames_change_only_the_time) {
#define RATE_9 "tessellate " TOP " --rate 9 --deterministic --json "
    assert_exits(RATE_9, 0, "");
    const double bytes = json_number("bytes"), vertices = json_number("vertices");
    assert_exits(RATE_9 "--with uvs", 0, "");
    assert_int_equal(json_number("bytes"), bytes + 8 * vertices);
    assert_exits(RATE_9 "--with uvs,normals -o one.ply", 0, "");
    assert_exits(RATE_9 "--with uvs,normals --frames 4 -o four.ply", 0, "");
    assert_int_equal(json_number("bytes"), bytes + 20 * vertices);
    ASSERT_BETWEEN(json_number("rate_scale"), 1, 1);
    ASSERT_AT_LEAST(json_number("frame_ms"), 1e-4);
    const file_text one = start_of("one.ply"), four = start_of("four.ply");
    assert_memory_equal(one.bytes, four.bytes, sizeof one.bytes);
}

TEST(a_kept_flight_ends_in_the_mesh_of_its_last_eye) {
#define WATCHED "tessellate " TOP " --size 400x300 --target 0,0,0 --deterministic --json "
    assert_exits(WATCHED "--nested --eye 0,3,7.8 -o whole.ply", 0, "");
    const double triangles = json_number("triangles");
    assert_exits(WATCHED "--keep --eye 0,3,8 --fly-to 0,3,7.8 --frames 6 -o kept.ply", 0, "");
    assert_int_equal(json_number("triangles"), triangles);
    ASSERT_BETWEEN(json_number("rewritten_triangles"), 1, triangles / 10);
    const file_text whole = start_of("whole.ply"), kept = start_of("kept.ply");
    assert_memory_equal(whole.bytes, kept.bytes, sizeof whole.bytes);
    assert_exits(WATCHED "--keep --eye 0,3,8 --frames 3", 0, "");
    assert_int_equal(json_number("rewritten_triangles"), 0);
}

static size_t count_in(const char *text, const char *words) {
    size_t count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

/* A floor and two walls, with a seam of UVs between the walls. */
TEST(meshes_carry_attributes_and_material_names) {
#define FOLD "tessellate fold.obj --scheme bilinear --rate 1 --deterministic "
    write_text("fold.obj",
               "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1 0 1\nv 1 1 1\nv 1 0 2\nv 1 1 2\n"
               "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvt 2 0\nvt 2 1\nf 1/1 2/2 3/3 4/4\n"
               "usemtl %s r\xc3\xa9 \"a\"\nf 2/2 5/5 6/6 3/3\n"
               "usemtl c:\\\nf 5/1 7/2 8/3 6/4\n");
    assert_exits(FOLD "--with normals,uvs -o mesh.obj", 0, "");
    file_text text = start_of("mesh.obj");
    assert_int_equal(count_in(text.bytes, "v "), 8);
    assert_int_equal(count_in(text.bytes, "vt "), 6);
    assert_non_null(strstr(text.bytes, "vn 0 0 1\n"));
    assert_int_equal(count_in(text.bytes, "/"), 6 * 3 * 2);
    host_cage mesh = load_cage("mesh.obj");
    assert_int_equal(mesh.material_names.count, 3);
    assert_null(mesh.material_names.items[0]);
    assert_string_equal(mesh.material_names.items[1], "%s r\xc3\xa9 \"a\"");
    assert_string_equal(mesh.material_names.items[2], "c:\\");
    assert_memory_equal(mesh.materials.items, ((uint32_t[]){0, 0, 1, 1, 2, 2}), 24);
    for (size_t i = 0; i < 18; i++) {
        const point at = mesh.points.items[mesh.face_vertices.items[i]];
        const host_uv_set *set = mesh.uv_sets.items;
        const float *uv = set->values.items + (size_t)2 * (size_t)set->indices.items[i];
        assert_true(uv[0] == at.x + at.z - (i < 12 ? 0.0f : 2.0f) && uv[1] == at.y);
    }
    release_cage(&mesh);
    assert_exits(FOLD "--with normals --no-weld -o mesh.obj", 0, "");
    text = start_of("mesh.obj");
    assert_int_equal(count_in(text.bytes, "vn "), 12);
    assert_int_equal(count_in(text.bytes, "//"), 6 * 3);

    assert_exits(FOLD "--with normals,uvs -o mesh.ply", 0, "");
    text = start_of("mesh.ply");
    assert_non_null(strstr(text.bytes, "element vertex 12\n"));
    assert_non_null(
        strstr(text.bytes, "float nz\nproperty float s\nproperty float t\nelement face 6"));
    float floor[4][8];
    memcpy(floor, strstr(text.bytes, "end_header\n") + 11, sizeof floor);
    for (int i = 0; i < 4; i++)
        assert_true(floor[i][5] == 1 && floor[i][6] == floor[i][0] && floor[i][7] == floor[i][1]);
}

/* Counts a picture's hues, coarsely, leaving out the background and greys. */
static size_t count_hues(const char *line) {
    assert_exits(line, 0, "");
    clustess_image image;
    if (!read_image("picture.png", 3, &image, &last_error))
        FAIL_TEST("%s", last_error.message);
    assert_true(image.format == CLUSTESS_TEXEL_UNORM16 && image.width == 160 &&
                image.height == 120);
    const uint16_t *pixels = image.texels;
    key_ids hues = {0};
    for (const uint16_t *at = pixels; at < pixels + (size_t)3 * 160 * 120; at += 3) {
        const uint32_t sum = (uint32_t)at[0] + at[1] + at[2];
        if (sum > 250 * 257)
            id_of_key(&hues, (id_key){{12u * at[0] / sum, 12u * at[1] / sum, 0, 0}});
    }
    const size_t count = hues.keys.count;
    release_key_ids(&hues);
    free((void *)pixels);
    return count;
}

/* The first run shows what the command takes for itself. Sanitizers add up to a quarter. */
TEST(with_no_output_file_the_buffers_are_not_copied) {
    assert_exits("tessellate " TOP " --rate 1 --with normals --json", 0, "");
    const long own_kib = last_usage.ru_maxrss;
    assert_exits("tessellate " TOP " --rate 256 --with normals --json", 0, "");
    ASSERT_AT_LEAST(json_number("bytes"), 1e8);
    ASSERT_AT_MOST(1024 * (last_usage.ru_maxrss - own_kib), 1.4 * json_number("bytes"));
}

TEST(each_view_paints_what_it_names) {
#define RENDER "render " TOP " -o picture.png --size 160x120 "
    ASSERT_BETWEEN(count_hues(RENDER), 1, 3);
    ASSERT_AT_LEAST(count_hues(RENDER "--view clusters --rate 16"), 15);
    ASSERT_BETWEEN(count_hues(RENDER "--view rates --rate 16"), 1, 4);
    ASSERT_AT_LEAST(count_hues(RENDER "--view rates --copies 3 --json"), 8);
    const double unhidden = json_number("triangles");
    ASSERT_AT_LEAST(
        count_hues(RENDER
                   "--view rates --copies 3 --json --hide back-facing,occluded --look-from 9,9,-9"),
        8);
    ASSERT_AT_MOST(json_number("triangles"), unhidden - 1);
    assert_exits(RENDER "--copies 3 --shared --json", 0, "");
    ASSERT_AT_MOST(json_number("triangles"), unhidden / 3);
    ASSERT_AT_LEAST(count_hues(RENDER "--view patch-types"), 3);
    assert_int_equal(count_hues(RENDER "--eye 0,9,0 --target 0,10,0"), 0);
}

TEST(bad_usage_exits_with_2) {
    static const char *const cases[][2] = {
        {"", "name a command"},
        {"dice " TOP, "tessellate|render"},
        {"tessellate", "no cage"},
        {"tessellate " TOP " --rate 0", "1 to 4096"},
        {"tessellate " TOP " --rate 2.5", "whole number"},
        {"tessellate " TOP " --backend cpu --rate", "needs a value"},
        {"tessellate " TOP " --pixels -1", "positive"},
        {"tessellate " TOP " --rate 2 --edge-length 1", "choose one"},
        {"tessellate " TOP " --rate 2 --eye 1,1,1 --target 0,0,0", "choose one"},
        {"tessellate " TOP " --eye 1,1,1", "go together"},
        {"tessellate " TOP " --eye 1,1 --target 0,0,0", "X,Y,Z"},
        {"tessellate " TOP " --eye 1,1,1 --target 1,1,1", "same point"},
        {"tessellate " TOP " --fov 180", "between 0 and 180"},
        {"tessellate " TOP " --size 0x5", "WxH"},
        {"tessellate " TOP " --frames 0", "whole number"},
        {"tessellate " TOP " --fly-to 1,2,3", "needs --frames"},
        {"tessellate " TOP " --with normals,colours", "normals|uvs"},
        {"tessellate " TOP " --view rates", "no option --view"},
        {"tessellate " TOP " -o mesh.stl", ".obj or .ply"},
        {"render " TOP, ".png"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_exits(cases[i][0], 2, cases[i][1]);
    assert_exits("--help", 0, "");
    assert_non_null(strstr(out.bytes, "--max-triangles"));
}

TEST(bad_input_exits_with_1_and_loses_nothing) {
    write_text("kept.obj", "kept");
    write_text("bad.obj", "v 0 0 0\nv 1,5 0 0\n");
    assert_exits("tessellate bad.obj -o kept.obj", 1, "bad.obj:2: ");
    write_text("bad.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nt crease 2/1/0 0 2 1\n");
    assert_exits("tessellate bad.obj -o kept.obj", 1, "vertices 0 and 2");
    assert_exits("tessellate missing.obj -o kept.obj", 1, "missing.obj: No such file");
    assert_exits("tessellate " TOP " --rate 2 -o missing/mesh.obj", 1, "cannot be written");
    assert_exits("tessellate kept.obj -o ./kept.obj", 1, "replace the cage");
    const file_text kept = start_of("kept.obj");
    assert_string_equal(kept.bytes, "kept");
}

TEST(hierarchical_edits_are_ignored_with_a_warning) {
    write_text("edits.obj",
               "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nt faceedit 2/0/1 1 0 hole\n");
    assert_exits("tessellate edits.obj --rate 3 --json", 0, "warning: hierarchical");
    assert_int_equal(json_number("triangles"), 18);
}

static bool limit_file_size(void) {
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, 20000}) == 0;
}

TEST(a_failed_write_leaves_the_old_output_and_no_draft) {
    write_text("kept.ply", "kept");
    assert_int_equal(run_after(limit_file_size, "tessellate " TOP " --rate 16 -o kept.ply"), 1);
    assert_non_null(strstr(err.bytes, "kept.ply: "));
    const file_text kept = start_of("kept.ply");
    assert_string_equal(kept.bytes, "kept");
    glob_t found = {0};
    assert_int_equal(glob("*kept.ply*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    globfree(&found);
}

static int terminal;

static bool report_to_terminal(void) {
    return freopen(ptsname(terminal), "w", stderr);
}

TEST(progress_shows_on_a_terminal_only) {
    terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *line = "tessellate " TOP " --rate 2 -o mesh.obj";
    assert_int_equal(run_after(report_to_terminal, line), 0);
    file_text shown = {{0}};
    assert_true(read(terminal, shown.bytes, sizeof shown.bytes - 1) > 0);
    assert_non_null(strstr(shown.bytes, "Reading the cage: "));
    close(terminal);
    assert_exits(line, 0, "");
    assert_string_equal(err.bytes, "");
}

static bool speak_german(void) {
    return setenv("LOCPATH", folder, 1) == 0 && setenv("LC_ALL", "de_DE.UTF-8", 1) == 0;
}

TEST(a_locale_with_decimal_commas_changes_nothing) {
    // NOLINTNEXTLINE(cert-env33-c): a fixed command, which makes the locale in this folder
    if (system("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 2>/dev/null") != 0)
        skip();
    const char *line = "tessellate " TOP " --edge-length 0.25 --deterministic --json -o mesh.obj";
    assert_exits(line, 0, "");
    const file_text expected = start_of("mesh.obj");
    assert_int_equal(run_after(speak_german, line), 0);
    const file_text found = start_of("mesh.obj");
    assert_string_equal(found.bytes, expected.bytes);
    ASSERT_AT_LEAST(json_number("frame_ms"), 1e-4);
}

TEST(untidy_cages_work_with_a_warning) {
    write_text("spare.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 9 9 9\nf 1 2 3 4\n");
    assert_exits("tessellate spare.obj --rate 3 --json", 0, "spare.obj: warning: ");
    assert_non_null(strstr(err.bytes, "vertex 4"));
    assert_int_equal(json_number("triangles"), 18);
}

TEST(faults_in_uvs_matter_only_where_uvs_are_used) {
#define SHEET "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
#define DISPLACED " --displace grey.png --amplitude 1"
    write_texel("grey.png", (uint8_t[]){51}, CLUSTESS_TEXEL_UNORM8, 1);
    write_text("uvs.obj", SHEET "vt nan 0\nf 1/1 3/1 4/2\n");
    assert_exits("tessellate uvs.obj --rate 2", 0, "");
    assert_string_equal(err.bytes, "");
    assert_exits("tessellate uvs.obj --rate 2" DISPLACED, 1, "uvs.obj:7: \"nan\"");
    write_text("uvs.obj", SHEET "f 1 3 4\n");
    assert_exits("tessellate uvs.obj --rate 2", 0, "");
    assert_string_equal(err.bytes, "");
    assert_exits("tessellate uvs.obj --rate 2" DISPLACED, 0,
                 "uvs.obj:7: warning: a face has no UVs");
    write_text("uvs.obj", SHEET "vt 0 0\nf 1/2 3/2 4/2\nf 2 4\n");
    assert_exits("tessellate uvs.obj --rate 2" DISPLACED, 0, "uvs.obj:9: warning: a face of under");
    assert_null(strstr(err.bytes, "seams"));
}

static void assert_displaces_to(const char *line, point expected) {
    assert_exits(line, 0, "");
    host_cage mesh = load_cage("mesh.obj");
    ASSERT_AT_MOST(point_distance(bounds_of(mesh.points.items, mesh.points.count).low, expected),
                   1e-5);
    release_cage(&mesh);
}

TEST(png_exr_and_udim_maps_displace) {
#define QUAD "tessellate quad.obj --rate 4 -o mesh.obj --amplitude 2 "
    write_text("quad.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 1 0\nvt 2 0\nvt 2 1\nvt 1 "
                           "1\nusemtl a\nf 1/1 2/2 3/3 4/4\nt interpolateboundary 1/0/0 1\n");
    write_texel("map.1002.png", (uint8_t[]){51}, CLUSTESS_TEXEL_UNORM8, 1);
    write_texel("map.exr", (float[]){-1.5f, 0.25f, 3}, CLUSTESS_TEXEL_FLOAT, 3);
    assert_displaces_to(QUAD "--displace map.1002.png --bias 1", (point){0, 0, 1.4f});
    assert_displaces_to(QUAD "--displace map.<UDIM>.png", (point){0, 0, 0.4f});
    assert_displaces_to(QUAD "--displace map.exr", (point){0, 0, -3});
    assert_displaces_to(QUAD "--displace map.exr --along object", (point){-3, 0.5f, 6});
    assert_displaces_to(QUAD "--displace map.exr --along tangent --left-handed",
                        (point){-3, 0.5f, -6});
    /* U runs from 1 to 2, and V's ends are half a texel from the black. */
    assert_displaces_to(QUAD "--displace map.1002.png --wrap black,clamp", (point){0, 0, 0});
    assert_displaces_to(QUAD "--displace map.1002.png --wrap clamp,black", (point){0, 0, 0.2f});
    assert_exits(QUAD "--displace map.exr --wrap clamp,black,mirror", 2, "black,mirror");
    assert_exits(QUAD "--displace quad.obj", 1, "cannot be read as PNG");
    write_text("bad.exr", "no picture");
    assert_exits(QUAD "--displace bad.exr", 1, "cannot be read as EXR");
    assert_exits(QUAD "--displace gone.<UDIM>.png", 1, "no tile");
    assert_exits(QUAD, 2, "go together");
    assert_exits("tessellate " TOP " --rate 2 --displace map.exr --amplitude 1", 0, "no UVs");
}

TEST(schemes_are_chosen_by_name) {
    write_text("pair.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nf 1 2 3\nf 1 3 4\n");
    assert_exits("tessellate pair.obj --scheme loop --rate 25 --json", 0, "");
    assert_int_equal(json_number("triangles"), 2 * 25 * 25);
    assert_exits("tessellate " TOP " --scheme loop", 1, "face 0 has 6 vertices");
    assert_displaces_to("tessellate " TOP " --scheme bilinear --rate 2 -o mesh.obj",
                        cage_bounds(&top).low);
}

TEST(a_polygon_mesh_is_displaced_along_the_normals_of_its_file) {
#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
#define PUSHED "tessellate flat.obj --rate 1 --json -o mesh.obj --displace white.png --amplitude 1"
    write_texel("white.png", (uint8_t[]){255}, CLUSTESS_TEXEL_UNORM8, 1);
    write_text("flat.obj", CORNERS "vn nan 0 0\nvn 3 0 4\nf 1/1/2 2/1/-1 3/1/2\n");
    assert_displaces_to(PUSHED " --scheme none", (point){0.6f, 0, 0.8f});
    assert_int_equal(json_number("triangles"), 1);
    write_text("flat.obj", CORNERS "f 1/1 2/1 3/1\n");
    assert_displaces_to(PUSHED " --scheme none", (point){0, 0, 1});
    assert_string_equal(err.bytes, "");
    write_text("flat.obj", CORNERS "vn 3 0 4\nf 1/1/1 2/1 3/1\n");
    assert_exits(PUSHED " --scheme none", 0, "flat.obj:6: warning: a face lacks normals");
    write_text("flat.obj", CORNERS "vn 0 0 1\nf 1/1/1 2/1/1 3/1/2\n");
    assert_exits(PUSHED " --scheme none", 1, "flat.obj:6: ");
    assert_displaces_to(PUSHED " --scheme bilinear", (point){0, 0, 1});
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unwelded_obj_holds_the_library_vertices_to_the_bit),
        cmocka_unit_test(a_welded_mesh_is_a_sphere_in_both_formats),
        cmocka_unit_test(budgets_scale_the_rates_or_name_the_minimum),
        cmocka_unit_test(attributes_add_bytes_and_more_frames_change_only_the_time),
        cmocka_unit_test(a_kept_flight_ends_in_the_mesh_of_its_last_eye),
        cmocka_unit_test(meshes_carry_attributes_and_material_names),
        cmocka_unit_test(with_no_output_file_the_buffers_are_not_copied),
        cmocka_unit_test(each_view_paints_what_it_names),
        cmocka_unit_test(png_exr_and_udim_maps_displace),
        cmocka_unit_test(schemes_are_chosen_by_name),
        cmocka_unit_test(a_polygon_mesh_is_displaced_along_the_normals_of_its_file),
        cmocka_unit_test(bad_usage_exits_with_2),
        cmocka_unit_test(bad_input_exits_with_1_and_loses_nothing),
        cmocka_unit_test(hierarchical_edits_are_ignored_with_a_warning),
        cmocka_unit_test(a_failed_write_leaves_the_old_output_and_no_draft),
        cmocka_unit_test(progress_shows_on_a_terminal_only),
        cmocka_unit_test(a_locale_with_decimal_commas_changes_nothing),
        cmocka_unit_test(faults_in_uvs_matter_only_where_uvs_are_used),
        cmocka_unit_test(untidy_cages_work_with_a_warning),
    };
    top = load_top();
    char *top_path = realpath("examples/cages/" TOP, NULL);
    int failures =
        !top_path || !mkdtemp(folder) || chdir(folder) != 0 || symlink(top_path, TOP) != 0;
    if (!failures)
        failures = cmocka_run_group_tests_name("command", tests, NULL, NULL);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(top_path);
    release_cage(&top);
    return failures;
}
