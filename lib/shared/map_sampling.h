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

/* Only the first channel, unless `is_vector`. */
SHARED vec3 load_texel(const map_header *map, bool is_float, const char *level, uint32_t index,
                       bool is_vector) {
    const uint32_t first = index * map->channels; /* 3 × 2^30 at most */
    if (is_float) {
        const float *texel = (const float *)level + first;
        return make_vec3(table_float(texel), is_vector ? texel[1] : 0, is_vector ? texel[2] : 0);
    }
    const uint16_t *texel = (const uint16_t *)level + first;
    return times(1.0f / 65535, make_vec3(texel[0], is_vector ? (float)texel[1] : 0,
                                         is_vector ? (float)texel[2] : 0));
}

/* One branch for all four, so that their loads overlap. */
SHARED void load_texels(const map_header *map, const char *level, const uint32_t indices[4],
                        bool is_vector, vec3 texels[4]) {
    if (map->is_float) {
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++)
            texels[i] = load_texel(map, true, level, indices[i], is_vector);
    } else {
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++)
            texels[i] = load_texel(map, false, level, indices[i], is_vector);
    }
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

/* The two texels around a coordinate, along one axis. */
typedef struct texel_pair {
    uint32_t first; /* before wrapping, as if signed */
    uint32_t at[2];
    float fraction;
} texel_pair;

/* The coordinate has been wrapped, so only a neighbour of the first or last texel is left to wrap.
 */
SHARED texel_pair find_texels(image_coordinate coordinate, uint32_t size) {
    const float position = fmaf(coordinate.at, (float)size, -0.5f), whole = floorf(position);
    const int32_t first = (int32_t)whole;
    const uint32_t last = size - 1, beyond = coordinate.wrap == CLUSTESS_WRAP_REPEAT ? 0 : last;
    const texel_pair pair = {(uint32_t)first,
                             {first < 0 ? last - beyond : min_u32((uint32_t)first, last),
                              first < 0                ? 0
                              : (uint32_t)first < last ? (uint32_t)first + 1
                                                       : beyond},
                             position - whole};
    return pair;
}

SHARED void add_level(const map_header *map, const char *texels_of_level, const map_tile *tile,
                      uint32_t level, image_coordinate s, image_coordinate t, float weight,
                      bool is_vector, texel_jet *sum) {
    const uint32_t width = max_u32(tile->width >> level, 1),
                   height = max_u32(tile->height >> level, 1);
    const texel_pair x = find_texels(s, width), y = find_texels(t, height);
    const uint32_t indices[4] = {y.at[0] * width + x.at[0], y.at[0] * width + x.at[1],
                                 y.at[1] * width + x.at[0], y.at[1] * width + x.at[1]};
    vec3 texels[4];
    load_texels(map, texels_of_level, indices, is_vector, texels);
    if (s.wrap == CLUSTESS_WRAP_BLACK || t.wrap == CLUSTESS_WRAP_BLACK) {
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4; i++)
            if ((s.wrap == CLUSTESS_WRAP_BLACK && x.first + i % 2 >= width) ||
                (t.wrap == CLUSTESS_WRAP_BLACK && y.first + i / 2 >= height))
                texels[i] = make_vec3(0, 0, 0);
    }
    const vec3 low_step = minus(texels[1], texels[0]), high_step = minus(texels[3], texels[2]);
    const vec3 low = add_scaled(texels[0], x.fraction, low_step);
    const vec3 rise = minus(add_scaled(texels[2], x.fraction, high_step), low);
    sum->value = add_scaled(sum->value, weight, add_scaled(low, y.fraction, rise));
    sum->by_s = add_scaled(sum->by_s, weight * s.slope * (float)width,
                           add_scaled(low_step, y.fraction, minus(high_step, low_step)));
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
                            const map_tile *tile, vec3 uv, float spacing, bool is_vector) {
    const image_coordinate s = wrap_coordinate(uv.x, displacement->wrap_u),
                           t = wrap_coordinate(uv.y, displacement->wrap_v);
    const uint32_t bits =
        bits_of_float(clamped(spacing, 1, (float)(1u << (tile->level_count - 1))));
    const uint32_t level = (bits >> 23) - 127;
    const float coarser = (float)(bits & 0x7fffff) * (1.0f / 0x800000);
    texel_jet sum = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    for (uint32_t i = 0; i < (coarser > 0 ? 2u : 1u); i++)
        add_level(map, (const char *)displacement->map + tile->level_starts[level + i], tile,
                  level + i, s, t, i ? coarser : 1 - coarser, is_vector, &sum);
    return sum;
}

#endif
