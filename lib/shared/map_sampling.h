/* Filters displacement maps in software, so that both back ends read the same heights. */
#ifndef CLUSTESS_MAP_SAMPLING_H
#define CLUSTESS_MAP_SAMPLING_H

#include "frame.h"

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

SHARED map_level load_level(const map_tile *tile, uint32_t number) {
    const float_quad bytes = table_quad((const float_quad *)&tile->levels[number]);
    map_level level;
    memcpy(&level, &bytes, sizeof level);
    return level;
}

/* A filtered texel, and how it changes with the two UV coordinates. */
typedef struct texel_jet {
    vec3 value, by_s, by_t;
} texel_jet;

/* What a stored 1 is worth. */
SHARED float texel_unit(const map_header *map) {
    return map->is_float ? 1 : 1.0f / 65535;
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

/* A UV coordinate within the image. `slope` is how it changes with the unwrapped one. */
typedef struct image_coordinate {
    float at, slope;
    uint32_t repeat_mask; /* all ones or zero */
} image_coordinate;

SHARED image_coordinate wrap_coordinate(float at, uint32_t wrap) {
    image_coordinate wrapped = {at, 1, wrap == CLUSTESS_WRAP_REPEAT ? UINT32_MAX : 0};
    if (wrap == CLUSTESS_WRAP_REPEAT) {
        wrapped.at = at - floorf(at);
    } else if (wrap == CLUSTESS_WRAP_MIRROR) {
        const float in_pair = at - 2 * floorf(0.5f * at);
        wrapped.at = in_pair > 1 ? 2 - in_pair : in_pair;
        wrapped.slope = in_pair > 1 ? -1.0f : 1.0f;
    }
    wrapped.at = clamped(wrapped.at, 0, 1);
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
    const uint32_t second = bits_of_float(shifted) - bits_of_float(0x1p23f),
                   before_first = last & coordinate.repeat_mask;
    const texel_pair pair = {
        {second ? second - 1 : before_first, second <= last ? second : last - before_first},
        fmaf(coordinate.at, size, 0x1p23f - shifted) + 0.5f};
    return pair;
}

/* The four texels around a point, row by row. */
typedef struct texel_cell {
    map_level level;
    const char *addresses[4];
    vec3 texels[4];
    float across, up;
} texel_cell;

SHARED texel_cell find_cell(const map_header *map, uint32_t texel_bytes, map_level level,
                            image_coordinate s, image_coordinate t) {
    const texel_pair x = find_texels(s, level.width, level.last_column),
                     y = find_texels(t, level.height, level.last_row);
    const char *first = (const char *)map + (size_t)level.start * MAP_LEVEL_ALIGNMENT;
    texel_cell cell;
    cell.level = level;
    cell.across = x.fraction;
    cell.up = y.fraction;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        cell.addresses[i] =
            first + (size_t)(y.at[i / 2] * (level.last_column + 1u) + x.at[i % 2]) * texel_bytes;
    return cell;
}

SHARED void load_cells(bool is_float, bool is_vector, texel_cell cells[2]) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 8; i++)
        cells[i / 4].texels[i % 4] = load_texel(is_float, cells[i / 4].addresses[i % 4], is_vector);
}

SHARED texel_jet filter_cell(const texel_cell *cell) {
    const vec3 *texels = cell->texels;
    const vec3 low_step = minus(texels[1], texels[0]), high_step = minus(texels[3], texels[2]);
    const vec3 low = add_scaled(texels[0], cell->across, low_step);
    const vec3 rise = minus(add_scaled(texels[2], cell->across, high_step), low);
    const texel_jet filtered = {
        add_scaled(low, cell->up, rise),
        times(cell->level.width, add_scaled(low_step, cell->up, minus(high_step, low_step))),
        times(cell->level.height, rise)};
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

/* Blends the two levels whose texels are nearest to `spacing` texels of level 0 across. `map` is a
 * copy of the header. */
SHARED texel_jet sample_map(const displacement_record *displacement, const map_header *map,
                            const map_tile *tile, vec3 uv, float spacing, bool is_vector) {
    const image_coordinate s = wrap_coordinate(uv.x, displacement->wrap_u),
                           t = wrap_coordinate(uv.y, displacement->wrap_v);
    const uint32_t bits =
        bits_of_float(clamped(spacing, 1, clustess_float_of_bits((126 + tile->level_count) << 23)));
    const uint32_t level = (bits >> 23) - 127, fraction = bits & 0x7fffff;
    const float coarser = clustess_float_of_bits(bits_of_float(1) | fraction) - 1;
    texel_cell cells[2];
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 2; i++)
        cells[i] = find_cell(displacement->map, bytes_of_texel(map),
                             load_level(tile, level + min_u32(i, fraction)), s, t);
    /* One branch for all eight, so that their loads overlap. */
    if (map->is_float)
        load_cells(true, is_vector, cells);
    else
        load_cells(false, is_vector, cells);
    texel_jet fine = filter_cell(&cells[0]), coarse = filter_cell(&cells[1]);
    if (max_u32(displacement->wrap_u, displacement->wrap_v) == CLUSTESS_WRAP_BLACK) {
        fine = fade_to_black(displacement, &cells[0].level, uv, fine);
        coarse = fade_to_black(displacement, &cells[1].level, uv, coarse);
    }
    const float unit = texel_unit(map);
    const texel_jet blend = {
        times(unit, add_scaled(fine.value, coarser, minus(coarse.value, fine.value))),
        times(unit * s.slope, add_scaled(fine.by_s, coarser, minus(coarse.by_s, fine.by_s))),
        times(unit * t.slope, add_scaled(fine.by_t, coarser, minus(coarse.by_t, fine.by_t)))};
    return blend;
}

#endif
