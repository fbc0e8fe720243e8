/* A headless path tracer. It writes the last frame's colour, and a denoiser's other inputs. */
#include "io/image_file.h"
#include "io/obj_reader.h"
#include "io/obj_words.h"
#include "renderer.h"
#include "world.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: path-tracer CAGE.obj PREFIX [--frames N] [--width N] [--height N] [--samples N]\n"
    "                   [--side N] [--triangles N] [--segments-per-ten-pixels N] [--khr] [--cpu] "
    "[--validate]\n"
    "Writes PREFIXcolour.png, PREFIXdepth.exr, PREFIXnormal.exr and PREFIXmotion.exr.\n";

typedef enum setting {
    FRAMES,
    WIDTH,
    HEIGHT,
    SAMPLES,
    SIDE,
    TRIANGLES,
    DENSITY,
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
                                            {"khr", 0, NULL, KHR},
                                            {"cpu", 0, NULL, CPU},
                                            {"validate", 0, NULL, VALIDATE},
                                            {0}};
    for (int which; (which = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        int32_t value = 1;
        if (which >= SETTINGS ||
            (options[which].has_arg && !parse_integer(optarg, &value, &gpu_error)) || value < 1)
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

static bool write_images(const renderer *drawn, const char *prefix) {
    traced_pixel *pixels = read_pixels(drawn);
    const picture image = {pixels, (int)drawn->view.width, (int)drawn->view.height, prefix};
    const bool ok = write_colour(&image) &&
                    write_field(&image, "depth.exr", offsetof(traced_pixel, depth), 1) &&
                    write_field(&image, "normal.exr", offsetof(traced_pixel, normal), 3) &&
                    write_field(&image, "motion.exr", offsetof(traced_pixel, motion), 2);
    free(pixels);
    return ok ||
           COMPLAIN(&gpu_error, "the images that start with %.200s cannot be written", prefix);
}

/* Every tenth frame is timed, and the last, which alone takes all the samples. The others overlap.
 */
static void draw_frames(renderer *drawer, const world *field, const uint32_t settings[SETTINGS]) {
    puts("frame  triangles    animate    pyramid  dice+displace     BLAS     TLAS    trace (ms)");
    for (uint32_t frame = 0; frame < settings[FRAMES]; frame++) {
        const bool is_last = frame + 1 == settings[FRAMES];
        const double start = milliseconds_now();
        const shot wanted = {animate_world(field, frame), 10 / (float)settings[DENSITY],
                             is_last ? settings[SAMPLES] : 1, is_last || frame % 10 == 0};
        const double animate_ms = milliseconds_now() - start, *ms = drawer->stage_ms;
        draw_frame(drawer, &wanted);
        if (wanted.is_timed)
            printf("%5u %10llu %10.2f %10.2f %14.2f %8.2f %8.2f %8.2f\n", frame,
                   (unsigned long long)drawer->counts.used.triangles, animate_ms, ms[STAGE_PYRAMID],
                   ms[STAGE_TESSELLATE], ms[STAGE_BLAS], ms[STAGE_TLAS], ms[STAGE_TRACE]);
    }
}

static bool render(const gpu *device, const host_cage *cage, const uint32_t settings[SETTINGS],
                   const char *prefix) {
    printf("%s, %s path, tessellated on %s\n", device->properties.deviceName,
           device->options.path == CLUSTESS_VK_PATH_KHR ? "KHR" : "cluster",
           clustess_context_device_name(device->options.context));
    const world field = create_world(device->options.context, cage, settings[SIDE]);
    clustess_view size = clustess_view_defaults();
    size.width = settings[WIDTH];
    size.height = settings[HEIGHT];
    renderer drawer =
        create_renderer(device, field.scene, field.instances.items, (uint32_t)field.instances.count,
                        (clustess_amounts){.triangles = settings[TRIANGLES]}, size);
    draw_frames(&drawer, &field, settings);
    const bool ok = write_images(&drawer, prefix);
    destroy_renderer(&drawer);
    destroy_world(&field);
    return ok;
}

int main(int count, char **arguments) {
    uint32_t settings[SETTINGS] = {
        [FRAMES] = 3, [WIDTH] = 640,         [HEIGHT] = 360, [SAMPLES] = 16,
        [SIDE] = 2,   [TRIANGLES] = 1000000, [DENSITY] = 5};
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
                                 vkGetInstanceProcAddr, settings[VALIDATE]};
    gpu device;
    const bool ok = open_gpu(&device, request, &gpu_error) &&
                    render(&device, &cage, settings, arguments[optind + 1]);
    if (!ok)
        (void)fprintf(stderr, "%s\n", gpu_error.message);
    close_gpu(&device);
    release_cage(&cage);
    return ok && !device.validation_messages ? EXIT_SUCCESS : EXIT_FAILURE;
}
