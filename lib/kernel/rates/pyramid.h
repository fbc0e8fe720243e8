/* Building and querying a depth pyramid. */
#ifndef CLUSTESS_PYRAMID_H
#define CLUSTESS_PYRAMID_H

#include "kernel/core/settings.h"

SHARED uint32_t texels_across(uint32_t pixels, uint32_t level) {
    return ((pixels - 1) >> (level + 1)) + 1;
}

/* Making one level from the level below it, or from the depth buffer. */
typedef struct pyramid_pass {
    const char *source;
    size_t source_row_bytes;
    float *texels;
    uint32_t source_width, source_height;
    float depth_sign;
} pyramid_pass;

SHARED void reduce_texel(const pyramid_pass *pass, uint32_t x, uint32_t y) {
    float farthest = -INFINITY;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const size_t row = min_u32(2 * y + i / 2, pass->source_height - 1);
        const float *depths = (const float *)(pass->source + row * pass->source_row_bytes);
        const float depth =
            pass->depth_sign * depths[min_u32(2 * x + i % 2, pass->source_width - 1)];
        /* A NaN occludes nothing. */
        farthest = larger(smaller(depth, INFINITY), farthest);
    }
    pass->texels[(size_t)y * texels_across(pass->source_width, 0) + x] = farthest;
}

SHARED uint32_t pixel_at(float device_coordinate, float offset, uint32_t pixels) {
    const float pixel = fmaf(fmaf(device_coordinate, 0.5f, 0.5f), (float)pixels, offset);
    return (uint32_t)clamped(pixel, 0, (float)(pixels - 1));
}

/* `bound` is in normalised device coordinates, with z times the depth sign. */
SHARED bool is_behind_pyramid(const pyramid_header *pyramid, box bound) {
    if (!(bound.low.x <= 1 && bound.low.y <= 1 && bound.high.x >= -1 && bound.high.y >= -1))
        return false;
    /* One more pixel all round: depth is known only at pixel centres. */
    const uint32_t left = pixel_at(bound.low.x, -1, pyramid->width);
    const uint32_t right = pixel_at(bound.high.x, 1, pyramid->width);
    const uint32_t top = pixel_at(bound.low.y, -1, pyramid->height);
    const uint32_t bottom = pixel_at(bound.high.y, 1, pyramid->height);
    /* The finest level at which the rectangle spans at most five texels a side. */
    const uint32_t level = min_u32(max_u32(bit_width(max_u32(right - left, bottom - top)), 3) - 3,
                                   pyramid->level_count - 1);
    const float *texels = (const float *)(pyramid + 1) + pyramid->level_starts[level];
    const size_t row_texels = texels_across(pyramid->width, level);
    /* A few units in the last place, for the rounding of the renderer's own depth. */
    const float nearest = fmaf(fabsf(bound.low.z), -4e-7f, bound.low.z);
    for (uint32_t y = top >> (level + 1); y <= bottom >> (level + 1); y++)
        for (uint32_t x = left >> (level + 1); x <= right >> (level + 1); x++)
            if (!(texels[y * row_texels + x] < nearest))
                return false;
    return true;
}

#endif
