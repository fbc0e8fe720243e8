#include "preview.h"

#include "io/image_file.h"
#include "io/list.h"
#include "io/progress.h"

#include <stdlib.h>

static point mix(point from, point to, float amount) {
    return point_sum(from, amount, point_difference(to, from));
}

/* Successive clusters are a golden angle apart in hue. */
static point colour_of_cluster(uint32_t cluster) {
    const float hue = (float)(cluster * 0x9e3779b9u >> 8) * 0x1p-24f * 6.2831853f;
    const float level = 0.4f + 0.05f * (float)(cluster % 4);
    return (point){level + 0.36f * cosf(hue), level + 0.36f * cosf(hue + 2.09f),
                   level + 0.36f * cosf(hue + 4.19f)};
}

/* One colour for each doubling, from rate 1 to 128. Then they repeat. */
static point colour_of_rate(uint32_t rate) {
    static const point scale[] = {{0.05f, 0.05f, 0.45f}, {0.05f, 0.3f, 0.9f}, {0.05f, 0.7f, 0.8f},
                                  {0.1f, 0.7f, 0.1f},    {0.9f, 0.8f, 0.05f}, {0.95f, 0.35f, 0.02f},
                                  {0.8f, 0.03f, 0.03f},  {0.95f, 0.6f, 0.9f}};
    const float octave = log2f((float)rate);
    const size_t below = (size_t)octave;
    return mix(scale[below % COUNT_OF(scale)], scale[(below + 1) % COUNT_OF(scale)],
               octave - (float)below);
}

static point surface_colour(const preview *picture, const clustess_tile *tile) {
    static const point by_patch_type[] = {
        {0.6f, 0.65f, 0.7f}, {0.1f, 0.45f, 0.9f}, {0.95f, 0.4f, 0.05f}};
    switch (picture->style) {
    case PREVIEW_CLUSTERS:
        return colour_of_cluster(tile->cluster);
    case PREVIEW_RATES:
        return colour_of_rate(finest_rate(tile));
    case PREVIEW_PATCH_TYPES:
        return by_patch_type[tile->patch_type];
    default:
        return (point){0.8f, 0.68f, 0.55f};
    }
}

static point colour_along(const preview *picture, ray path) {
    ray_hit hit;
    if (!trace(picture->scene, path, &hit))
        return (point){0.012f, 0.014f, 0.02f};
    const point sight = point_normalized(path.direction), normal = point_normalized(hit.normal);
    const float facing = point_dot(normal, sight);
    const point to_lamp = point_normalized(point_difference((point){0.4f, 1.1f, 0.1f}, sight));
    /* Both sides are lit, and fmaxf drops the NaN of a triangle too small for a normal. */
    const float lamp = fmaxf(0, point_dot(normal, to_lamp) * (facing > 0 ? -1.0f : 1.0f));
    float light = 0.1f + 0.3f * fmaxf(0, fabsf(facing)) + 0.65f * lamp;
    if (picture->style != PREVIEW_SHADED && fminf(fminf(hit.u, hit.v), 1 - hit.u - hit.v) < 0.04f)
        light *= 0.45f;
    return point_sum((point){0}, light, surface_colour(picture, &picture->frame->tiles[hit.tile]));
}

static uint8_t encoded(float linear) {
    return (uint8_t)lrintf(255 * powf(fminf(linear, 1), 1 / 2.2f));
}

static void render_row(const preview *picture, size_t y, uint8_t *row) {
    static const float offsets[][2] = {
        {0.375f, 0.125f}, {0.875f, 0.375f}, {0.625f, 0.875f}, {0.125f, 0.625f}};
    for (size_t x = 0; x < picture->view.width; x++) {
        point colour = {0};
        for (int i = 0; i < 4; i++) {
            const ray path = camera_ray(&picture->camera, &picture->view, (float)x + offsets[i][0],
                                        (float)y + offsets[i][1]);
            colour = point_sum(colour, 0.25f, colour_along(picture, path));
        }
        row[3 * x] = encoded(colour.x);
        row[3 * x + 1] = encoded(colour.y);
        row[3 * x + 2] = encoded(colour.z);
    }
}

bool write_preview_png(FILE *file, const preview *picture, clustess_error *error) {
    const size_t width = picture->view.width, height = picture->view.height;
    uint8_t *pixels = allocate_zeroed(width * height, 3);
    size_t done = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t y = 0; y < height; y++) {
        render_row(picture, y, pixels + 3 * width * y);
#pragma omp critical
        show_progress("Tracing", ++done, height);
    }
    const clustess_image image = {.texels = pixels,
                                  .width = picture->view.width,
                                  .height = picture->view.height,
                                  .format = CLUSTESS_TEXEL_UNORM8,
                                  .channels = 3};
    const bool ok = write_image(file, "png", &image, error);
    free(pixels);
    return ok;
}
