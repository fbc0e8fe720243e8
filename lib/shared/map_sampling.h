/* Filters displacement maps in software, so that both back ends read the same heights. */
#ifndef CLUSTESS_MAP_SAMPLING_H
#define CLUSTESS_MAP_SAMPLING_H

#include "frame.h"
#include "team.h"

enum {
    MAX_MAP_LEVELS = 16,
    UDIM_COLUMNS = 10,
    MAP_LEVEL_ALIGNMENT = 256
};

/* Level k is max(1, size >> k) texels a side, bottom row first. */
typedef struct map_level {
    alignas(16) float width;
    float height;
    uint16_t last_column, last_row;
    uint32_t start; /* from the map's header, in units of MAP_LEVEL_ALIGNMENT */
} map_level;

typedef struct map_tile {
    map_level levels[MAX_MAP_LEVELS];
    uint32_t level_count; /* 0 for a missing UDIM tile */
} map_tile;

/* A map is this, then its tiles, then their texels: floats, or 16-bit fractions. */
struct map_header {
    uint32_t is_float, channels, is_udim, tile_count;
};

SHARED const map_tile *tiles_of_map(const map_header *map) {
    return (const map_tile *)(map + 1);
}

/* A filtered texel, and how it changes with the two UV coordinates. */
typedef struct texel_jet {
    vec3 value, by_s, by_t;
} texel_jet;

/* What a stored 1 is worth. */
SHARED float texel_unit(bool is_float) {
    return is_float ? 1 : 1.0f / 65535;
}

SHARED float load_channel(bool is_float, const char *texel, uint32_t channel) {
    if (is_float)
        return table_float((const float *)texel + channel);
#if defined(__CUDA_ARCH__)
    return __ldg((const uint16_t *)texel + channel);
#else
    return ((const uint16_t *)texel)[channel];
#endif
}

/* As it is stored. Only the first channel, unless `is_vector`. */
SHARED vec3 load_texel(bool is_float, const char *texel, bool is_vector) {
    return make_vec3(load_channel(is_float, texel, 0),
                     is_vector ? load_channel(is_float, texel, 1) : 0,
                     is_vector ? load_channel(is_float, texel, 2) : 0);
}

SHARED uint32_t bytes_of_texel(const map_header *map) {
    return map->channels * (map->is_float ? 4 : 2);
}

/* A wrap mode as numbers, so that it needs no branches. */
typedef struct wrap_rule {
    alignas(16) float period; /* 0 for none */
    float inverse_period;
    float mirrored_above;
    uint32_t repeat_mask; /* all ones or zero */
} wrap_rule;

SHARED wrap_rule rule_of_wrap(uint32_t wrap) {
    const wrap_rule repeat = {1, 1, 1, UINT32_MAX}, mirror = {2, 0.5f, 1, 0},
                    clamp = {0, 0, INFINITY, 0};
    return wrap == CLUSTESS_WRAP_REPEAT ? repeat : wrap == CLUSTESS_WRAP_MIRROR ? mirror : clamp;
}

/* A UV coordinate within the image. `slope` is how it changes with the unwrapped one. */
typedef struct image_coordinate {
    float at, slope;
    uint32_t repeat_mask;
} image_coordinate;

SHARED image_coordinate wrap_coordinate(float at, wrap_rule rule) {
    const float in_period = fmaf(-rule.period, floorf(at * rule.inverse_period), at);
    const bool is_mirrored = in_period > rule.mirrored_above;
    const image_coordinate wrapped = {clamped(is_mirrored ? 2 - in_period : in_period, 0, 1),
                                      is_mirrored ? -1.0f : 1.0f, rule.repeat_mask};
    return wrapped;
}

/* The two texels around a coordinate, along one axis. */
typedef struct texel_pair {
    uint32_t at[2];
    float fraction;
} texel_pair;

/* The coordinate has been wrapped, so only a neighbour of the first or last texel is left to wrap.
 */
SHARED texel_pair find_texels(image_coordinate coordinate, float size, uint32_t last) {
    /* Adding 2^23 rounds to a whole number, and leaves it in the low bits. */
    const float shifted = fmaf(coordinate.at, size, 0x1p23f);
    const uint32_t second = bits_of_float(shifted) - bits_of_float(0x1p23f);
    /* Without a sign, -1 is beyond the last. */
    const int32_t first = (int32_t)second - 1, lowest = (int32_t)coordinate.repeat_mask;
    const texel_pair pair = {{min_u32((uint32_t)(first > lowest ? first : lowest), last),
                              second <= last ? second : last & ~coordinate.repeat_mask},
                             fmaf(coordinate.at, size, 0x1p23f - shifted) + 0.5f};
    return pair;
}

/* The four texels around a point. */
SHARED texel_jet filter_level(const map_header *map, bool is_float, uint32_t channels,
                              bool is_vector, map_level level, image_coordinate s,
                              image_coordinate t) {
    const texel_pair x = find_texels(s, level.width, level.last_column),
                     y = find_texels(t, level.height, level.last_row);
    const char *first = (const char *)map + (size_t)level.start * MAP_LEVEL_ALIGNMENT;
    const uint32_t texel_bytes = channels * (is_float ? 4 : 2);
    vec3 texels[4];
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        texels[i] = load_texel(
            is_float,
            first + (size_t)(y.at[i / 2] * (level.last_column + 1u) + x.at[i % 2]) * texel_bytes,
            is_vector);
    const vec3 low_step = minus(texels[1], texels[0]), high_step = minus(texels[3], texels[2]);
    const vec3 low = add_scaled(texels[0], x.fraction, low_step);
    const vec3 rise = minus(add_scaled(texels[2], x.fraction, high_step), low);
    const texel_jet filtered = {
        add_scaled(low, y.fraction, rise),
        times(level.width, add_scaled(low_step, y.fraction, minus(high_step, low_step))),
        times(level.height, rise)};
    return filtered;
}

/* How much of the filter lies on the image along one axis, and how that changes. */
SHARED clustess_weight cover_of_image(float at, float size, uint32_t wrap) {
    const float cover =
        wrap == CLUSTESS_WRAP_BLACK ? clamped(fmaf(smaller(at, 1 - at), size, 0.5f), 0, 1) : 1;
    const clustess_weight found = {cover, cover > 0 && cover < 1 ? (at < 0.5f ? size : -size) : 0};
    return found;
}

/* Turns a sample of a clamped image into one of an image with black around it. */
SHARED texel_jet fade_to_black(const displacement_record *displacement, const map_level *level,
                               vec3 uv, texel_jet clamped_texel) {
    const clustess_weight s = cover_of_image(uv.x, level->width, displacement->wrap_u),
                          t = cover_of_image(uv.y, level->height, displacement->wrap_v);
    const float cover = s.value * t.value;
    const vec3 value = clamped_texel.value;
    const texel_jet black = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}},
                    faded = {
                        times(cover, value),
                        add_scaled(times(cover, clamped_texel.by_s), s.slope * t.value, value),
                        add_scaled(times(cover, clamped_texel.by_t), s.value * t.slope, value)};
    return cover > 0 ? faded : black;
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

/* The branches that sampling takes, in one word for a team to keep in a register. */
enum {
    MAP_IS_FLOAT = 1,
    MAP_IS_UDIM = 2,
    MAP_FADES_TO_BLACK = 4
};

/* What a team keeps at hand of one displacement. */
typedef struct map_sampler {
    wrap_rule wraps[2];
    map_header header;
    displacement_record displacement;
    uint32_t traits;
    map_tile first_tile;
} map_sampler;

SHARED void start_sampler(const displacement_record *displacement, map_sampler *sampler,
                          team crew) {
    const map_header *map = displacement->map;
    for (uint32_t i = crew.lane; i < MAX_MAP_LEVELS; i += crew.lanes)
        sampler->first_tile.levels[i] = tiles_of_map(map)->levels[i];
    if (crew.lane)
        return;
    sampler->wraps[0] = rule_of_wrap(displacement->wrap_u);
    sampler->wraps[1] = rule_of_wrap(displacement->wrap_v);
    sampler->header = *map;
    sampler->displacement = *displacement;
    sampler->traits = (map->is_float ? MAP_IS_FLOAT : 0) | (map->is_udim ? MAP_IS_UDIM : 0) |
                      (max_u32(displacement->wrap_u, displacement->wrap_v) == CLUSTESS_WRAP_BLACK
                           ? MAP_FADES_TO_BLACK
                           : 0);
    sampler->first_tile.level_count = tiles_of_map(map)->level_count;
}

/* Blends the two levels whose texels are nearest to `spacing` texels of level 0 across.  */
SHARED texel_jet sample_map(const map_sampler *sampler, uint32_t traits, const map_tile *tile,
                            vec3 uv, float spacing, bool is_vector) {
    const displacement_record *displacement = &sampler->displacement;
    const map_header *map = &sampler->header;
    const image_coordinate s = wrap_coordinate(uv.x, sampler->wraps[0]),
                           t = wrap_coordinate(uv.y, sampler->wraps[1]);
    const uint32_t bits =
        bits_of_float(clamped(spacing, 1, clustess_float_of_bits((126 + tile->level_count) << 23)));
    const uint32_t level = (bits >> 23) - 127, fraction = bits & 0x7fffff;
    const float coarser = clustess_float_of_bits(bits_of_float(1) | fraction) - 1;
    const map_level levels[2] = {tile->levels[level], tile->levels[level + min_u32(1, fraction)]};
    texel_jet fine, coarse;
    /* One branch for all eight texels, so that their loads overlap. */
    if (traits & MAP_IS_FLOAT) {
        fine = filter_level(displacement->map, true, map->channels, is_vector, levels[0], s, t);
        coarse = filter_level(displacement->map, true, map->channels, is_vector, levels[1], s, t);
    } else {
        fine = filter_level(displacement->map, false, map->channels, is_vector, levels[0], s, t);
        coarse = filter_level(displacement->map, false, map->channels, is_vector, levels[1], s, t);
    }
    if (traits & MAP_FADES_TO_BLACK) {
        fine = fade_to_black(displacement, &levels[0], uv, fine);
        coarse = fade_to_black(displacement, &levels[1], uv, coarse);
    }
    const float unit = texel_unit(traits & MAP_IS_FLOAT);
    const texel_jet blend = {
        times(unit, add_scaled(fine.value, coarser, minus(coarse.value, fine.value))),
        times(unit * s.slope, add_scaled(fine.by_s, coarser, minus(coarse.by_s, fine.by_s))),
        times(unit * t.slope, add_scaled(fine.by_t, coarser, minus(coarse.by_t, fine.by_t)))};
    return blend;
}

#endif
