/* A headless path tracer. It writes the last frame's colour, and a denoiser's other inputs. */
#include "denoise.h"
#include "io/image_file.h"
#include "io/obj_reader.h"
#include "io/obj_words.h"
#include "renderer.h"
#include "world.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: path-tracer CAGE.obj PREFIX [--frames N] [--width N] [--height N] [--samples N]\n"
    "                   [--side N] [--triangles N] [--segments-per-ten-pixels N]\n"
    "                   [--moving PERCENT] [--whole] [--cut-out] [--denoise]\n"
    "                   [--khr] [--cpu] [--validate]\n"
    "Writes PREFIXcolour.png, PREFIXdepth.exr, PREFIXnormal.exr and PREFIXmotion.exr.\n";

typedef enum setting {
    FRAMES,
    WIDTH,
    HEIGHT,
    SAMPLES,
    SIDE,
    TRIANGLES,
    DENSITY,
    MOVING,
    WHOLE,
    CUT_OUT,
    DENOISE,
    KHR,
    CPU,
    VALIDATE,
    SETTINGS
} setting;

static bool read_settings(int count, char **arguments, uint32_t settings[SETTINGS]) {
    static const struct option options[] = {{"frames", 1, NULL, FRAMES},
                                            {"width", 1, NULL, WIDTH},
                                            {"height", 1, NULL, HEIGHT},
                                            {"samples", 1, NULL, SAMPLES},
                                            {"side", 1, NULL, SIDE},
                                            {"triangles", 1, NULL, TRIANGLES},
                                            {"segments-per-ten-pixels", 1, NULL, DENSITY},
                                            {"moving", 1, NULL, MOVING},
                                            {"whole", 0, NULL, WHOLE},
                                            {"cut-out", 0, NULL, CUT_OUT},
                                            {"denoise", 0, NULL, DENOISE},
                                            {"khr", 0, NULL, KHR},
                                            {"cpu", 0, NULL, CPU},
                                            {"validate", 0, NULL, VALIDATE},
                                            {0}};
    for (int which; (which = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        int32_t value = 1;
        if (which >= SETTINGS ||
            (options[which].has_arg && !parse_integer(optarg, &value, &gpu_error)) ||
            (which == MOVING ? value < 0 || value > 100 : value < 1))
            return false;
        settings[which] = (uint32_t)value;
    }
    return count - optind == 2;
}

typedef struct picture {
    const traced_pixel *pixels;
    int width, height;
    const char *prefix;
} picture;

/* It frees the texels. */
static bool save(const picture *image, const char *name, void *texels, clustess_texel_format format,
                 size_t channels) {
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%s%s", image->prefix, name);
    const clustess_image saved = {.texels = texels,
                                  .width = (uint32_t)image->width,
                                  .height = (uint32_t)image->height,
                                  .format = format,
                                  .channels = (uint32_t)channels};
    clustess_error error;
    FILE *file = fopen(path, "wb");
    const bool ok =
        file && write_image(file, strchr(name, '.') + 1, &saved, &error) && !ferror(file);
    free(texels);
    return file && fclose(file) == 0 && ok;
}

static bool write_colour(const picture *image) {
    const size_t count = (size_t)3 * (size_t)image->width * (size_t)image->height;
    uint8_t *bytes = allocate_zeroed(count, 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(255.5f * powf(fminf(image->pixels[i / 3].colour[i % 3], 1), 1 / 2.2f));
    return save(image, "colour.png", bytes, CLUSTESS_TEXEL_UNORM8, 3);
}

/* A field of two floats gets a third that is 0. */
static bool write_field(const picture *image, const char *name, size_t offset, size_t floats) {
    const size_t count = (size_t)image->width * (size_t)image->height,
                 channels = floats > 1 ? 3 : 1;
    float *values = allocate_zeroed(count * channels, sizeof *values);
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * channels, (const char *)&image->pixels[i] + offset,
               floats * sizeof *values);
    return save(image, name, values, CLUSTESS_TEXEL_FLOAT, channels);
}

static bool write_images(const picture *image) {
    return (write_colour(image) &&
            write_field(image, "depth.exr", offsetof(traced_pixel, depth), 1) &&
            write_field(image, "normal.exr", offsetof(traced_pixel, normal), 3) &&
            write_field(image, "motion.exr", offsetof(traced_pixel, motion), 2)) ||
           COMPLAIN(&gpu_error, "the images that start with %.200s cannot be written",
                    image->prefix);
}

enum {
    SETTLING_FRAMES = 10,
    COLUMN_OF_TIMES = 3,
    COLUMNS = COLUMN_OF_TIMES + 1 + STAGE_COUNT + 1
};

static void print_row(const double *row, double scale) {
    for (int i = 0; i < COLUMNS; i++)
        printf(" %9.2f", scale * row[i]);
    (void)putchar('\n');
}

/* The last frame alone takes all the samples. The mean leaves out that, and those in which the
 * occlusion settles. */
static void draw_frames(renderer *drawer, const world *field, const uint32_t settings[SETTINGS]) {
    puts("      millions of triangles         milliseconds\n"
         "frame       all     built  refitted   animate   pyramid      dice      BLAS      TLAS"
         "     trace     whole");
    const uint32_t last = settings[FRAMES] - 1;
    double sums[COLUMNS] = {0};
    for (uint32_t frame = 0; frame <= last; frame++) {
        const double start = milliseconds_now();
        const shot wanted = {animate_world(field, frame), 10 / (float)settings[DENSITY],
                             frame == last ? settings[SAMPLES] : 1, true, !field->moving.count};
        const double animate_ms = milliseconds_now() - start;
        draw_frame(drawer, &wanted);
        double row[COLUMNS] = {1e-6 * (double)drawer->counts.used.triangles,
                               1e-6 * (double)drawer->work.built_triangles,
                               1e-6 * (double)drawer->work.refitted_triangles, animate_ms};
        memcpy(row + COLUMN_OF_TIMES + 1, drawer->stage_ms, sizeof drawer->stage_ms);
        row[COLUMNS - 1] = milliseconds_now() - start;
        for (int i = 0; frame >= SETTLING_FRAMES && frame < last && i < COLUMNS; i++)
            sums[i] += row[i];
        if (frame % 10 == 0 || frame == last) {
            printf("%5u", frame);
            print_row(row, 1);
        }
    }
    if (last > SETTLING_FRAMES) {
        printf(" mean");
        print_row(sums, 1.0 / (last - SETTLING_FRAMES));
    }
}

static bool render(const gpu *device, const host_cage *cage, const uint32_t settings[SETTINGS],
                   const char *prefix) {
    printf("%s, %s path, tessellated on %s\n", device->properties.deviceName,
           device->options.path == CLUSTESS_VK_PATH_KHR ? "KHR" : "cluster",
           clustess_context_device_name(device->options.context));
    const world field =
        create_world(device->options.context, cage, settings[SIDE], settings[MOVING]);
    clustess_view size = clustess_view_defaults();
    size.width = settings[WIDTH];
    size.height = settings[HEIGHT];
    renderer drawer = create_renderer(
        device, field.scene, field.instances.items, (uint32_t)field.instances.count,
        (clustess_amounts){.triangles = settings[TRIANGLES]}, !settings[WHOLE], size);
    draw_frames(&drawer, &field, settings);
    traced_pixel *pixels = read_pixels(&drawer);
    const bool ok = (!settings[DENOISE] || denoise(pixels, size.width, size.height, &gpu_error)) &&
                    write_images(&(picture){pixels, (int)size.width, (int)size.height, prefix});
    free(pixels);
    destroy_renderer(&drawer);
    destroy_world(&field);
    return ok;
}

int main(int count, char **arguments) {
    uint32_t settings[SETTINGS] = {
        [FRAMES] = 3, [WIDTH] = 640,         [HEIGHT] = 360, [SAMPLES] = 16,
        [SIDE] = 2,   [TRIANGLES] = 1000000, [DENSITY] = 5,  [MOVING] = 50};
    if (!read_settings(count, arguments, settings)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    host_cage cage;
    obj_report unread;
    if (!read_obj_file(arguments[optind], &cage, &unread)) {
        (void)fprintf(stderr, "%s:%zu: %s\n", arguments[optind], unread.line, unread.cause.message);
        return EXIT_FAILURE;
    }
    const gpu_request request = {settings[CPU] ? CLUSTESS_BACKEND_CPU : CLUSTESS_BACKEND_AUTO,
                                 settings[KHR] ? CLUSTESS_VK_PATH_KHR : CLUSTESS_VK_PATH_AUTO,
                                 vkGetInstanceProcAddr, settings[VALIDATE], settings[CUT_OUT]};
    gpu device;
    const bool ok = open_gpu(&device, request, &gpu_error) &&
                    (!settings[DENOISE] || denoise(NULL, 0, 0, &gpu_error)) &&
                    render(&device, &cage, settings, arguments[optind + 1]);
    if (!ok)
        (void)fprintf(stderr, "%s\n", gpu_error.message);
    close_gpu(&device);
    release_cage(&cage);
    return ok && !device.validation_messages ? EXIT_SUCCESS : EXIT_FAILURE;
}
