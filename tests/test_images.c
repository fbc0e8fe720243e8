/* Maps are read as their files store them. oiiotool makes the files that are not written here. */
#include "io/image_file.h"
#include "testing.h"

#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/clustess-test-XXXXXX";

/* Two rows of three texels, whose first three channels are 0.2, 0.4 and 0.8 above, and half that
 * below. */
#define RAMP "--pattern fill:top=0.2,0.4,0.8,0.5:bottom=0.1,0.2,0.4,0.5 3x2 4 "

/* OpenImageIO 2.4 leaks a message when it jumps out of libpng's error callback. Only the slow
 * unwinder sees that library on the stack. */
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers choose these names
const char *__asan_default_options(void) {
    return "fast_unwind_on_malloc=0";
}

const char *__lsan_default_suppressions(void) {
    return "leak:libpng";
}
// NOLINTEND(bugprone-reserved-identifier)

static void run_oiiotool(const char *arguments) {
    char line[2048];
    (void)snprintf(line, sizeof line, "oiiotool %s", arguments);
    assert_int_equal(system(line), 0); // NOLINT(cert-env33-c): the arguments are this file's
}

static void write_bytes(const char *path, const char *bytes, size_t count) {
    FILE *file = fopen(path, "wb");
    if (!file)
        FAIL_TEST("%s cannot be written", path);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

#define WRITE_BYTES(path, literal) write_bytes(path, literal, sizeof(literal) - 1)

/* It removes the file. */
static void assert_reads(const char *path, uint32_t width, uint32_t height, uint32_t channels,
                         const float *expected, float tolerance) {
    clustess_image image;
    if (!read_image(path, channels, &image, &last_error))
        FAIL_TEST("%s: %s", path, last_error.message);
    if (image.width != width || image.height != height || image.channels != channels)
        FAIL_TEST("%s is read as %u by %u", path, image.width, image.height);
    for (uint32_t i = 0; i < width * height * channels; i++) {
        const float value = image.format == CLUSTESS_TEXEL_FLOAT
                                ? ((const float *)image.texels)[i]
                                : (float)((const uint16_t *)image.texels)[i] / 65535;
        if (!(fabsf(value - expected[i]) <= tolerance))
            FAIL_TEST("%s: value %u is %g, and not %g", path, i, (double)value,
                      (double)expected[i]);
    }
    free((void *)image.texels);
    assert_int_equal(remove(path), 0);
}

static void assert_refused(const char *path, const char *words) {
    clustess_image image;
    last_error.message[0] = '\0';
    if (read_image(path, 1, &image, &last_error) || !strstr(last_error.message, words))
        FAIL_TEST("%s is not refused with \"%s\": %s", path, words, last_error.message);
    assert_int_equal(remove(path), 0);
}

static const float heights[] = {0.2f, 0.2f, 0.2f, 0.1f, 0.1f, 0.1f};

TEST(every_format_gives_its_first_channel_unconverted) {
    run_oiiotool(RAMP "--attrib oiio:UnassociatedAlpha 1 -o:type=uint16 alpha.png "
                      "-o:type=uint16 alpha.tif --ch R,G,B --attrib oiio:ColorSpace sRGB "
                      "-o:type=uint8 srgb.png -o:type=float float.tif -o rgbe.hdr "
                      "-otex:type=uint16 tiled.tx -o:type=half:compression=dwaa dwa.exr "
                      "--dup --dup --mulc 3 --siappend -o parts.exr --pop "
                      "--dup --ch R,G=0,B=0 -o:type=uint16 red.png --pop "
                      "--dup --ch A=1,Z=R -o depth.exr --pop "
                      "--dup --ch bump.A=1,height.Y=R -o layers.exr --pop "
                      "--origin +5+7 --noautocrop -o:type=uint16 offset.tif");
    static const struct {
        const char *path;
        float tolerance; /* of the format's own rounding */
    } files[] = {{"alpha.png", 1e-5f},  {"alpha.tif", 1e-5f}, {"srgb.png", 2e-3f},
                 {"float.tif", 1e-7f},  {"rgbe.hdr", 4e-3f},  {"tiled.tx", 1e-5f},
                 {"dwa.exr", 4e-3f},    {"parts.exr", 1e-7f}, {"red.png", 1e-5f},
                 {"offset.tif", 1e-5f}, {"depth.exr", 1e-7f}, {"layers.exr", 1e-7f}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads(files[i].path, 3, 2, 1, heights, files[i].tolerance);
    WRITE_BYTES("deep.pgm", "P5 2 1 65535\n\x40\x01\xc0\x02");
    /* OpenImageIO 2.4 reads the upper half of this range one step low: see docs/limits.md. */
    assert_reads("deep.pgm", 2, 1, 1, (float[]){0x4001 / 65535.0f, 0xc002 / 65535.0f}, 1.6e-5f);
    WRITE_BYTES("ten_bits.pgm", "P5 2 1 1023\n\x03\xff\x01\x55");
    assert_reads("ten_bits.pgm", 2, 1, 1, (float[]){1, 1 / 3.0f}, 2e-5f);
}

TEST(a_data_window_takes_its_place_in_the_display_window) {
    run_oiiotool(RAMP "--dup --crop 2x1+1+1 -o cropped.exr --pop "
                      "--dup --fullsize 1x2+1+0 -o overscan.exr --pop "
                      "--origin +1+0 --fullsize 3x2+0+0 -o shifted.exr");
    assert_reads("cropped.exr", 3, 2, 1, (float[]){0, 0, 0, 0, 0.1f, 0.1f}, 1e-7f);
    assert_reads("overscan.exr", 1, 2, 1, (float[]){0.2f, 0.1f}, 1e-7f);
    assert_reads("shifted.exr", 3, 2, 1, (float[]){0, 0.2f, 0.2f, 0, 0.1f, 0.1f}, 1e-7f);
}

TEST(vectors_take_three_channels) {
    run_oiiotool(RAMP "--cut 1x1+0+0 -o rgba.exr --dup --ch X=R,Y=G,Z=B -o xyz.exr --pop "
                      "--dup --ch R,G -o two.exr --pop --ch Y=R,A=1 -o:type=uint16 grey.png");
    assert_reads("rgba.exr", 1, 1, 3, (float[]){0.2f, 0.4f, 0.8f}, 1e-7f);
    assert_reads("xyz.exr", 1, 1, 3, (float[]){0.2f, 0.4f, 0.8f}, 1e-7f);
    assert_reads("two.exr", 1, 1, 3, (float[]){0.2f, 0.4f, 0}, 1e-7f);
    assert_reads("grey.png", 1, 1, 3, heights, 1e-5f);
}

/* One column of unsigned integers, 7 above 300, with its lines stored from the bottom up. */
TEST(an_exr_of_integers_in_reverse_order_is_read_as_stored) {
    WRITE_BYTES("counts.exr", "\x76\x2f\x31\x01\2\0\0\0"
                              "channels\0chlist\0\x13\0\0\0Y\0\0\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\0"
                              "compression\0compression\0\1\0\0\0\0"
                              "dataWindow\0box2i\0\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0"
                              "displayWindow\0box2i\0\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0"
                              "lineOrder\0lineOrder\0\1\0\0\0\1"
                              "pixelAspectRatio\0float\0\4\0\0\0\0\0\x80\x3f"
                              "screenWindowCenter\0v2f\0\x08\0\0\0\0\0\0\0\0\0\0\0"
                              "screenWindowWidth\0float\0\4\0\0\0\0\0\x80\x3f\0"
                              "\x31\1\0\0\0\0\0\0\x25\1\0\0\0\0\0\0" /* where each line is */
                              "\1\0\0\0\4\0\0\0\x2c\1\0\0"
                              "\0\0\0\0\4\0\0\0\7\0\0\0");
    assert_reads("counts.exr", 1, 2, 1, (float[]){7, 300}, 0);
}

TEST(bad_files_are_refused_by_their_cause) {
    WRITE_BYTES("wide.pgm", "P5 32769 30000 255\n");
    assert_refused("wide.pgm", "32769 by 30000");
    WRITE_BYTES("text.png", "no picture");
    assert_refused("text.png", "cannot be read as PNG");
    run_oiiotool("--pattern noise 64x64 3 -o cut.exr -o cut.png -o cut.hdr -o cut.jpg -o cut.ppm "
                 "--tile 16 16 -o tiled.exr");
    static const char *const cut[] = {"cut.exr", "tiled.exr", "cut.png",
                                      "cut.hdr", "cut.jpg",   "cut.ppm"};
    for (size_t i = 0; i < COUNT_OF(cut); i++) {
        struct stat whole;
        assert_int_equal(stat(cut[i], &whole), 0);
        assert_int_equal(truncate(cut[i], whole.st_size * 3 / 4), 0);
        assert_refused(cut[i], "damaged");
    }
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_its_first_channel_unconverted),
        cmocka_unit_test(a_data_window_takes_its_place_in_the_display_window),
        cmocka_unit_test(vectors_take_three_channels),
        cmocka_unit_test(an_exr_of_integers_in_reverse_order_is_read_as_stored),
        cmocka_unit_test(bad_files_are_refused_by_their_cause),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const int failures = cmocka_run_group_tests_name("images", tests, NULL, NULL);
    (void)rmdir(folder);
    return failures;
}
