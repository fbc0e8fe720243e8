/* Filters displacement maps in software, so that both back ends read the same heights. */
#ifndef CLUSTESS_MAP_SAMPLING_H
#define CLUSTESS_MAP_SAMPLING_H

#include "frame.h"

enum {
    MAX_MAP_LEVELS = 16,
    UDIM_COLUMNS = 10
};

/* Level k is max(1, size >> k) texels a side, bottom row first. */
typedef struct map_tile {
    uint64_t level_starts[MAX_MAP_LEVELS]; /* in bytes from the map's header */
    uint32_t width, height;
    uint32_t level_count; /* 0 for a missing UDIM tile */
    uint32_t reserved;
} map_tile;

/* A map is this, then its tiles, then their texels: floats, or 16-bit fractions. */
struct map_header {
    uint32_t is_float, channels, is_udim, tile_count;
};

/* A filtered texel, and how it changes with the two UV coordinates. */
typedef struct texel_jet {
    vec3 value, by_s, by_t;
} texel_jet;

/* `size` for a texel that is outside a black border. Coordinates have been wrapped already, so only
 * a neighbour of the first or last is left. */
SHARED uint32_t wrapped_texel(int32_t index, uint32_t size, uint32_t wrap) {
    const uint32_t outside = wrap == CLUSTESS_WRAP_BLACK                     ? size
                             : (index < 0) == (wrap == CLUSTESS_WRAP_REPEAT) ? size - 1
                                                                             : 0;
    return (uint32_t)index < size ? (uint32_t)index : outside;
}

SHARED vec3 load_texel(const map_header *map, const char *level, uint32_t index) {
    const uint32_t first = index * map->channels; /* 3 × 2^30 at most */
    const bool is_vector = map->channels == 3;
    if (map->is_float) {
        const float *texel = (const float *)level + first;
        return make_vec3(texel[0], is_vector ? texel[1] : 0, is_vector ? texel[2] : 0);
    }
    const uint16_t *texel = (const uint16_t *)level + first;
    return times(1.0f / 65535, make_vec3(texel[0], is_vector ? (float)texel[1] : 0,
                                         is_vector ? (float)texel[2] : 0));
}

/* A UV coordinate within the image. `slope` is how it changes with the unwrapped one. */
typedef struct image_coordinate {
    float at, slope;
    uint32_t wrap;
} image_coordinate;

SHARED image_coordinate wrap_coordinate(float at, uint32_t wrap) {
    image_coordinate wrapped = {at, 1, wrap};
    if (wrap == CLUSTESS_WRAP_REPEAT) {
        wrapped.at = at - floorf(at);
    } else if (wrap == CLUSTESS_WRAP_MIRROR) {
        const float in_pair = at - 2 * floorf(0.5f * at);
        wrapped.at = in_pair > 1 ? 2 - in_pair : in_pair;
        wrapped.slope = in_pair > 1 ? -1.0f : 1.0f;
    }
    wrapped.at = clamped(wrapped.at, -1, 2);
    return wrapped;
}

SHARED void add_level(const map_header *map, const char *texels_of_level, const map_tile *tile,
                      uint32_t level, image_coordinate s, image_coordinate t, float weight,
                      texel_jet *sum) {
    const uint32_t width = max_u32(tile->width >> level, 1),
                   height = max_u32(tile->height >> level, 1);
    const float x = fmaf(s.at, (float)width, -0.5f), y = fmaf(t.at, (float)height, -0.5f);
    const float left = floorf(x), below = floorf(y);
    vec3 texels[4];
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++) {
        const uint32_t column = wrapped_texel((int32_t)left + i % 2, width, s.wrap);
        const uint32_t row = wrapped_texel((int32_t)below + i / 2, height, t.wrap);
        const bool is_black = column == width || row == height;
        const vec3 texel = load_texel(map, texels_of_level, is_black ? 0 : row * width + column);
        texels[i] = is_black ? make_vec3(0, 0, 0) : texel;
    }
    const vec3 low_step = minus(texels[1], texels[0]), high_step = minus(texels[3], texels[2]);
    const vec3 low = add_scaled(texels[0], x - left, low_step);
    const vec3 rise = minus(add_scaled(texels[2], x - left, high_step), low);
    sum->value = add_scaled(sum->value, weight, add_scaled(low, y - below, rise));
    sum->by_s = add_scaled(sum->by_s, weight * s.slope * (float)width,
                           add_scaled(low_step, y - below, minus(high_step, low_step)));
    sum->by_t = add_scaled(sum->by_t, weight * t.slope * (float)height, rise);
}

/* NULL outside all tiles. `inside` is a UV just inside the patch, which decides on a tile's border.
 */
SHARED const map_tile *find_udim_tile(const map_tile *tiles, uint32_t tile_count, vec3 inside,
                                      vec3 *uv) {
    const float column = floorf(inside.x), row = floorf(inside.y),
                index = fmaf(row, (float)UDIM_COLUMNS, column);
    if (!(column >= 0 && column < (float)UDIM_COLUMNS && row >= 0 && index < (float)tile_count))
        return NULL;
    *uv = minus(*uv, make_vec3(column, row, 0));
    return tiles[(uint32_t)index].level_count ? &tiles[(uint32_t)index] : NULL;
}

/* Blends the two levels whose texels are nearest to `spacing` texels of level 0 across. */
SHARED texel_jet sample_map(const displacement_record *displacement, const map_header *map,
                            const map_tile *tile, vec3 uv, float spacing) {
    const image_coordinate s = wrap_coordinate(uv.x, displacement->wrap_u),
                           t = wrap_coordinate(uv.y, displacement->wrap_v);
    const uint32_t bits =
        bits_of_float(clamped(spacing, 1, (float)(1u << (tile->level_count - 1))));
    const uint32_t level = (bits >> 23) - 127;
    const float coarser = (float)(bits & 0x7fffff) * (1.0f / 0x800000);
    texel_jet sum = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    for (uint32_t i = 0; i < (coarser > 0 ? 2u : 1u); i++)
        add_level(map, (const char *)displacement->map + tile->level_starts[level + i], tile,
                  level + i, s, t, i ? coarser : 1 - coarser, &sum);
    return sum;
}

#endif
