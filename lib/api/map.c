#include "map.h"

enum {
    FIRST_UDIM = 1001,
    UDIM_COUNT = 1000
};

static size_t bytes_of_format(clustess_texel_format format) {
    return (size_t)1 << format;
}

static clustess_status read_image(const clustess_image *images, size_t count, size_t index,
                                  clustess_image *image, clustess_error *error) {
    *image = clustess_image_defaults();
    TRY(ct_read_struct(image, ct_struct_at(images, index), "images", error));
    if (!image->texels)
        return INVALID(error, "images[%zu].texels is NULL", index);
    if ((uint32_t)image->format > CLUSTESS_TEXEL_FLOAT || image->channels < 1 ||
        image->channels > 4)
        return INVALID(error, "images[%zu] has format %d and %u channels", index,
                       (int)image->format, image->channels);
    if (!image->width || !image->height)
        return INVALID(error, "images[%zu] is %u by %u texels", index, image->width, image->height);
    if (max_u32(image->width, image->height) > CLUSTESS_MAX_MAP_SIDE)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "images[%zu] is %u by %u texels; the limit is %d a side", index, image->width,
                    image->height, CLUSTESS_MAX_MAP_SIDE);
    const size_t packed = bytes_of_format(image->format) * image->channels * image->width;
    if (image->row_bytes && image->row_bytes < packed)
        return INVALID(error, "images[%zu].row_bytes is %zu, but a row takes %zu", index,
                       image->row_bytes, packed);
    image->row_bytes = image->row_bytes ? image->row_bytes : packed;
    if ((image->udim || count > 1) && image->udim - FIRST_UDIM >= UDIM_COUNT)
        return INVALID(error, "images[%zu].udim is %u, but must be 1001 to 2000", index,
                       image->udim);
    return CLUSTESS_OK;
}

static uint32_t tile_of_image(const clustess_image *image) {
    return image->udim ? image->udim - FIRST_UDIM : 0;
}

/* The start of a map, with room for every tile and the black one. */
typedef struct map_layout {
    map_tile tiles[UDIM_COUNT + 1];
    size_t bytes;
} map_layout;

static size_t bytes_of_texel(const clustess_map *map) {
    return map->traits & MAP_IS_FLOAT ? sizeof(float) : sizeof(uint16_t);
}

static uint32_t count_levels(const map_tile *tile) {
    return bit_width((uint32_t)tile->widest);
}

static uint32_t count_strips(uint32_t width) {
    return STRIP_OF_COLUMN(width) + 1;
}

/* Its levels' starts count from its own. */
static map_tile size_tile(const clustess_map *map, uint32_t width, uint32_t height) {
    const uint32_t level_count = bit_width(max_u32(width, height));
    map_tile tile = {
        .width = (float)width, .height = (float)height, .widest = (float)(1u << level_count >> 1)};
    for (uint32_t i = 0; i < level_count; i++) {
        const uint32_t columns = max_u32(width >> i, 1), rows = max_u32(height >> i, 1),
                       strip = STRIP_TEXELS * (rows + 2);
        tile.levels[i] =
            (map_level){(float)columns, (float)rows, strip - STRIP_COLUMNS, tile.plane_size};
        const size_t bytes = bytes_of_texel(map) * strip * count_strips(columns);
        tile.plane_size += (uint32_t)(round_up(bytes, MAP_LEVEL_ALIGNMENT) / MAP_LEVEL_ALIGNMENT);
    }
    return tile;
}

static size_t bytes_of_tile(const clustess_map *map, const map_tile *tile) {
    return (size_t)map->channels * tile->plane_size * MAP_LEVEL_ALIGNMENT;
}

static clustess_status place_tile(const clustess_map *map, map_tile *tile, size_t *end,
                                  clustess_error *error) {
    const size_t start = round_up(*end, MAP_LEVEL_ALIGNMENT);
    *end = start + bytes_of_tile(map, tile);
    if (*end / MAP_LEVEL_ALIGNMENT > UINT32_MAX)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "the map's tiles would pass 1 TiB");
    for (uint32_t i = 0; i < count_levels(tile); i++)
        tile->levels[i].start += (uint32_t)(start / MAP_LEVEL_ALIGNMENT);
    return CLUSTESS_OK;
}

static clustess_status survey_images(const clustess_image *images, size_t count, clustess_map *map,
                                     map_layout *layout, clustess_error *error) {
    for (size_t i = 0; i < count; i++) {
        clustess_image image;
        TRY(read_image(images, count, i, &image, error));
        map_tile *tile = &layout->tiles[tile_of_image(&image)];
        if (tile->width > 0)
            return INVALID(error, "two images have the UDIM number %u", image.udim);
        *tile = (map_tile){.width = (float)image.width, .height = (float)image.height};
        map->channels = i ? map->channels : image.channels < 3 ? 1 : 3;
        if (image.channels < map->channels)
            return INVALID(error, "images[%zu] has %u channels, but the first has three or more", i,
                           image.channels);
        map->traits |= (image.format == CLUSTESS_TEXEL_FLOAT ? MAP_IS_FLOAT : 0u) |
                       (image.udim ? MAP_IS_UDIM : 0u);
        map->tile_count = max_u32(map->tile_count, tile_of_image(&image) + 1);
    }
    return CLUSTESS_OK;
}

/* The black tile's one texel comes first, and stands for every tile that has no image. */
static clustess_status lay_out_map(const clustess_map *map, map_layout *layout,
                                   clustess_error *error) {
    map_tile *black = &layout->tiles[map->tile_count];
    *black = size_tile(map, 1, 1);
    layout->bytes = (map->tile_count + 1) * sizeof(map_tile);
    TRY(place_tile(map, black, &layout->bytes, error));
    for (map_tile *tile = layout->tiles; tile < black; tile++) {
        if (tile->width > 0) {
            *tile = size_tile(map, (uint32_t)tile->width, (uint32_t)tile->height);
            TRY(place_tile(map, tile, &layout->bytes, error));
        } else {
            *tile = *black;
        }
    }
    return CLUSTESS_OK;
}

static float read_texel(clustess_texel_format format, const unsigned char *bytes) {
    uint16_t fraction = (uint16_t)(*bytes * 257);
    float value = 0;
    if (format == CLUSTESS_TEXEL_UNORM16)
        memcpy(&fraction, bytes, sizeof fraction);
    if (format != CLUSTESS_TEXEL_FLOAT)
        return (float)fraction / 65535;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* One channel of one level, in host memory. */
typedef struct level_view {
    void *texels;
    uint32_t width, height, strip_skip;
    bool is_float;
} level_view;

static level_view view_level(const clustess_map *map, const map_tile *tile, uint32_t number,
                             char *plane) {
    const map_level *level = &tile->levels[number];
    return (level_view){plane +
                            (size_t)(level->start - tile->levels[0].start) * MAP_LEVEL_ALIGNMENT,
                        (uint32_t)level->width, (uint32_t)level->height, level->strip_skip,
                        map->traits & MAP_IS_FLOAT};
}

/* Column and row count the apron. */
static size_t index_in_strip(const level_view *level, uint32_t strip, uint32_t column,
                             uint32_t row) {
    return (size_t)strip * level->strip_skip + (size_t)STRIP_TEXELS * row + column;
}

static size_t index_of_texel(const level_view *level, uint32_t x, uint32_t y) {
    return index_in_strip(level, STRIP_OF_COLUMN(x + 1), x + 1, y + 1);
}

static float texel_of_level(const level_view *level, uint32_t x, uint32_t y) {
    const size_t index = index_of_texel(level, x, y);
    return level->is_float ? ((const float *)level->texels)[index]
                           : texel_unit(false) * (float)((const uint16_t *)level->texels)[index];
}

static void store_texel(const level_view *level, uint32_t x, uint32_t y, float value) {
    const size_t index = index_of_texel(level, x, y);
    if (level->is_float)
        ((float *)level->texels)[index] = value;
    else
        ((uint16_t *)level->texels)[index] = (uint16_t)fmaf(smaller(value, 1), 65535, 0.5f);
}

/* Fills the apron, and the column that each strip shares with the next. */
static void repeat_texels(const level_view *level) {
    const size_t bytes = level->is_float ? sizeof(float) : sizeof(uint16_t);
    char *texels = level->texels;
    for (uint32_t strip = 0; strip < count_strips(level->width); strip++) {
        const uint32_t first = strip * STRIP_COLUMNS,
                       last = min_u32(first + STRIP_COLUMNS, level->width + 1);
        for (uint32_t row = 0; row < level->height + 2; row++) {
            const bool is_apron = row == 0 || row > level->height;
            const uint32_t y = row == 0 ? level->height - 1 : is_apron ? 0 : row - 1;
            for (uint32_t column = is_apron || !strip ? first : last; column <= last; column++)
                memmove(texels + bytes * index_in_strip(level, strip, column, row),
                        texels + bytes * index_of_texel(
                                             level, (column + level->width - 1) % level->width, y),
                        bytes);
        }
    }
}

static void copy_image(const clustess_image *image, uint32_t channel, const level_view *level,
                       clustess_map *map) {
    const size_t bytes = bytes_of_format(image->format);
    float lowest = map->lowest[channel], highest = map->highest[channel];
    for (uint32_t y = 0; y < image->height; y++) {
        const unsigned char *row =
            (const unsigned char *)image->texels + (image->height - 1 - y) * image->row_bytes;
        for (uint32_t x = 0; x < image->width; x++) {
            const float value =
                read_texel(image->format, row + ((size_t)x * image->channels + channel) * bytes);
            lowest = isfinite(value) ? smaller(value, lowest) : lowest;
            highest = isfinite(value) ? larger(value, highest) : highest;
            store_texel(level, x, y, value);
        }
    }
    map->lowest[channel] = lowest;
    map->highest[channel] = highest;
}

/* How much of coarse texel `to` the fine texel `from` covers. Where a side is odd, three share one.
 */
static float coverage(uint32_t from, uint32_t from_side, uint32_t to, uint32_t to_side) {
    const uint32_t start = max_u32(from * to_side, to * from_side),
                   end = min_u32((from + 1) * to_side, (to + 1) * from_side);
    return end > start ? (float)(end - start) / (float)from_side : 0;
}

static void reduce_level(const level_view *fine, const level_view *coarse) {
    for (uint32_t y = 0; y < coarse->height; y++) {
        for (uint32_t x = 0; x < coarse->width; x++) {
            float sum = 0;
            for (uint32_t row = 2 * y; row < min_u32(2 * y + 2 + fine->height % 2, fine->height);
                 row++)
                for (uint32_t column = 2 * x;
                     column < min_u32(2 * x + 2 + fine->width % 2, fine->width); column++)
                    sum = fmaf(coverage(column, fine->width, x, coarse->width) *
                                   coverage(row, fine->height, y, coarse->height),
                               texel_of_level(fine, column, row), sum);
            store_texel(coarse, x, y, sum);
        }
    }
}

static void fill_plane(clustess_map *map, const map_tile *tile, const clustess_image *image,
                       uint32_t channel, char *plane) {
    level_view fine = view_level(map, tile, 0, plane);
    copy_image(image, channel, &fine, map);
    repeat_texels(&fine);
    for (uint32_t level = 1; level < count_levels(tile); level++) {
        const level_view coarse = view_level(map, tile, level, plane);
        reduce_level(&fine, &coarse);
        repeat_texels(&coarse);
        fine = coarse;
    }
}

/* With no image, it is black. */
static clustess_status upload_tile(clustess_map *map, const map_tile *tile,
                                   const clustess_image *image, clustess_error *error) {
    const size_t bytes = bytes_of_tile(map, tile);
    char *planes = ct_allocate(host_allocator(map->context), bytes, 1);
    if (!planes)
        return NO_MEMORY(error, "a map's mip levels");
    for (uint32_t channel = 0; image && channel < map->channels; channel++)
        fill_plane(map, tile, image, channel, planes + channel * (bytes / map->channels));
    const clustess_status status = clustess_buffer_upload(
        map->context, (char *)map->memory + (size_t)tile->levels[0].start * MAP_LEVEL_ALIGNMENT,
        planes, bytes, NULL, error);
    ct_release(host_allocator(map->context), planes);
    return status;
}

static clustess_status build_map(clustess_map *map, const clustess_image *images, size_t count,
                                 map_layout *layout, clustess_error *error) {
    TRY(survey_images(images, count, map, layout, error));
    TRY(lay_out_map(map, layout, error));
    TRY(clustess_buffer_create(map->context, layout->bytes, &map->memory, error));
    TRY(clustess_buffer_upload(map->context, map->memory, layout->tiles,
                               (map->tile_count + 1) * sizeof(map_tile), NULL, error));
    TRY(upload_tile(map, &layout->tiles[map->tile_count], NULL, error));
    for (size_t i = 0; i < count; i++) {
        clustess_image image;
        TRY(read_image(images, count, i, &image, error));
        TRY(upload_tile(map, &layout->tiles[tile_of_image(&image)], &image, error));
    }
    return CLUSTESS_OK;
}

clustess_status clustess_map_create(clustess_context *context, const clustess_image *images,
                                    size_t image_count, clustess_map **map, clustess_error *error) {
    REQUIRE(map, error);
    *map = NULL;
    REQUIRE(context, error);
    if (!image_count)
        return INVALID(error, "a map needs an image");
    clustess_map *made = ct_allocate(host_allocator(context), 1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "a map");
    /* The range starts at 0, which is what black borders and missing tiles give. */
    *made = (clustess_map){.context = context, .references = 1};
    map_layout *layout = ct_allocate(host_allocator(context), 1, sizeof *layout);
    clustess_status status = CLUSTESS_OK;
    if (layout)
        status = build_map(made, images, image_count, layout, error);
    else
        status = NO_MEMORY(error, "a map");
    ct_release(host_allocator(context), layout);
    if (status == CLUSTESS_OK)
        *map = made;
    else
        clustess_map_destroy(made);
    return status;
}

void clustess_map_destroy(clustess_map *map) {
    if (!map || --map->references)
        return;
    clustess_buffer_destroy(map->context, map->memory);
    ct_release(host_allocator(map->context), map);
}
