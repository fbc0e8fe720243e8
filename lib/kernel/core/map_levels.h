/* Writes a map's texels: the first level from an image, and each other from the level before. */
#ifndef CLUSTESS_MAP_LEVELS_H
#define CLUSTESS_MAP_LEVELS_H

#include "map_layout.h"

#include <clustess/clustess.h>

#include <string.h>

/* Rows count from the bottom. */
typedef struct texel_box {
    uint32_t x, y, width, height;
} texel_box;

/* A box of one level of one tile, in all channels. */
typedef struct map_level_pass {
    char *planes;           /* the tile's, from its first level on */
    uint32_t *update_count; /* NULL while the map is built */
    map_tile tile;
    uint32_t level, channels;
    bool is_float;
    texel_box box;
    clustess_image image; /* of the first level's box, with row_bytes set */
} map_level_pass;

/* One channel of one level. */
typedef struct level_view {
    void *texels;
    uint32_t width, height, strip_skip;
    bool is_float;
} level_view;

SHARED uint32_t count_levels(const map_tile *tile) {
    return bit_width((uint32_t)tile->widest);
}

SHARED uint32_t count_strips(uint32_t width) {
    return STRIP_OF_COLUMN(width) + 1;
}

SHARED size_t bytes_of_format(clustess_texel_format format) {
    return (size_t)1 << format;
}

/* `y` counts from the bottom. */
SHARED float texel_of_image(const clustess_image *image, uint32_t x, uint32_t y, uint32_t channel) {
    const unsigned char *bytes =
        (const unsigned char *)image->texels + (image->height - 1 - y) * image->row_bytes +
        ((size_t)x * image->channels + channel) * bytes_of_format(image->format);
    uint16_t fraction = (uint16_t)(*bytes * 257);
    float value = 0;
    if (image->format == CLUSTESS_TEXEL_UNORM16)
        memcpy(&fraction, bytes, sizeof fraction);
    if (image->format != CLUSTESS_TEXEL_FLOAT)
        return (float)fraction / 65535;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* The first level is all three. */
typedef enum level_part {
    LEVEL_MEANS,
    LEVEL_LOWS,
    LEVEL_HIGHS
} level_part;

SHARED level_view view_part(const map_tile *tile, char *planes, bool is_float, uint32_t number,
                            uint32_t channel, level_part part) {
    const map_level *level = &tile->levels[number];
    const uint32_t first = tile->levels[0].start,
                   copy_size =
                       number < FIRST_RANGE_LEVEL
                           ? 0
                           : (tile->plane_size - (tile->levels[FIRST_RANGE_LEVEL].start - first)) /
                                 3;
    const size_t start =
        (size_t)channel * tile->plane_size + (level->start - first + (uint32_t)part * copy_size);
    const level_view view = {planes + start * MAP_LEVEL_ALIGNMENT, (uint32_t)level->width,
                             (uint32_t)level->height, level->strip_skip, is_float};
    return view;
}

SHARED level_view view_level(const map_level_pass *pass, uint32_t number, uint32_t channel,
                             level_part part) {
    return view_part(&pass->tile, pass->planes, pass->is_float, number, channel, part);
}

/* Column and row count the apron. */
SHARED size_t index_in_strip(const level_view *level, uint32_t strip, uint32_t column,
                             uint32_t row) {
    return (size_t)strip * level->strip_skip + (size_t)STRIP_TEXELS * row + column;
}

SHARED float texel_of_level(const level_view *level, uint32_t x, uint32_t y) {
    const size_t index = index_in_strip(level, STRIP_OF_COLUMN(x + 1), x + 1, y + 1);
    return level->is_float ? ((const float *)level->texels)[index]
                           : texel_unit(false) * (float)((const uint16_t *)level->texels)[index];
}

SHARED void store_at_index(const level_view *level, size_t index, float value) {
    if (level->is_float)
        ((float *)level->texels)[index] = value;
    else
        ((uint16_t *)level->texels)[index] = (uint16_t)fmaf(smaller(value, 1), 65535, 0.5f);
}

/* A strip's first column is also the last of the strip before. */
SHARED void store_in_strips(const level_view *level, uint32_t column, uint32_t row, float value) {
    const uint32_t strip = column / STRIP_COLUMNS;
    if (strip < count_strips(level->width))
        store_at_index(level, index_in_strip(level, strip, column, row), value);
    if (strip > 0 && column == strip * STRIP_COLUMNS)
        store_at_index(level, index_in_strip(level, strip - 1, column, row), value);
}

/* The apron repeats the level, so a texel's copies are a whole side apart. */
SHARED void store_texel(const level_view *level, uint32_t x, uint32_t y, float value) {
    for (uint32_t row = y + 1 < level->height ? y + 1 : 0; row < level->height + 2;
         row += level->height)
        for (uint32_t column = x + 1 < level->width ? x + 1 : 0; column < level->width + 2;
             column += level->width)
            store_in_strips(level, column, row, value);
}

/* How much of coarse texel `to` the fine one `from` covers. Where a side is odd, three share one.
 */
SHARED float texel_coverage(uint32_t from, uint32_t from_side, uint32_t to, uint32_t to_side) {
    const uint32_t start = max_u32(from * to_side, to * from_side),
                   end = min_u32((from + 1) * to_side, (to + 1) * from_side);
    return end > start ? (float)(end - start) / (float)from_side : 0;
}

SHARED float mean_of_finer(const level_view *fine, const level_view *coarse, uint32_t x,
                           uint32_t y) {
    float sum = 0;
    for (uint32_t row = 2 * y; row < min_u32(2 * y + 2 + fine->height % 2, fine->height); row++)
        for (uint32_t column = 2 * x; column < min_u32(2 * x + 2 + fine->width % 2, fine->width);
             column++)
            sum = fmaf(texel_coverage(column, fine->width, x, coarse->width) *
                           texel_coverage(row, fine->height, y, coarse->height),
                       texel_of_level(fine, column, row), sum);
    return sum;
}

/* It leaves out NaNs. */
SHARED void write_extreme(const map_level_pass *pass, uint32_t channel, level_part part, uint32_t x,
                          uint32_t y) {
    const level_view coarse = view_level(pass, pass->level, channel, part),
                     fine = view_level(pass, pass->level > FIRST_RANGE_LEVEL ? pass->level - 1 : 0,
                                       channel, part);
    const uint32_t left = x * fine.width / coarse.width,
                   right = divide_up((x + 1) * fine.width, coarse.width),
                   top = divide_up((y + 1) * fine.height, coarse.height);
    const float sign = part == LEVEL_LOWS ? -1.0f : 1.0f;
    float extreme = -INFINITY;
    for (uint32_t row = y * fine.height / coarse.height; row < top; row++)
        for (uint32_t column = left; column < right; column++)
            extreme = larger(sign * texel_of_level(&fine, column, row), extreme);
    store_texel(&coarse, x, y, sign * extreme);
}

/* Writes texels `first` to `end` of a row. All three count from the box's corner. */
SHARED void write_map_texels(const map_level_pass *pass, uint32_t row, uint32_t first,
                             uint32_t end) {
    if (pass->update_count && !(pass->level | row | first))
        ++*pass->update_count;
    for (uint32_t channel = 0; channel < pass->channels; channel++) {
        const level_view level = view_level(pass, pass->level, channel, LEVEL_MEANS),
                         fine = view_level(pass, max_u32(pass->level, 1) - 1, channel, LEVEL_MEANS);
        for (uint32_t column = first; column < end; column++) {
            const uint32_t x = pass->box.x + column, y = pass->box.y + row;
            store_texel(&level, x, y,
                        pass->level ? mean_of_finer(&fine, &level, x, y)
                                    : texel_of_image(&pass->image, column, row, channel));
            for (int part = LEVEL_LOWS; pass->level >= FIRST_RANGE_LEVEL && part <= LEVEL_HIGHS;
                 part++)
                write_extreme(pass, channel, (level_part)part, x, y);
        }
    }
}

/* Moves on to the texels of the next level that read the box. False after the last level. */
SHARED bool enter_next_level(map_level_pass *pass) {
    if (++pass->level == count_levels(&pass->tile))
        return false;
    const map_level *level = &pass->tile.levels[pass->level];
    texel_box *area = &pass->box;
    const uint32_t right = min_u32((area->x + area->width + 1) / 2, (uint32_t)level->width),
                   top = min_u32((area->y + area->height + 1) / 2, (uint32_t)level->height);
    area->x = (max_u32(area->x, 1) - 1) / 2;
    area->y = (max_u32(area->y, 1) - 1) / 2;
    area->width = right - area->x;
    area->height = top - area->y;
    return true;
}

#endif
