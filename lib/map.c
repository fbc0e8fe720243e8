#include "map.h"

#include "shared/map_sampling.h"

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

/* The start of a map, with room for every tile. */
typedef struct map_layout {
    map_header header;
    map_tile tiles[UDIM_COUNT];
    size_t bytes;
} map_layout;

static map_tile size_tile(const clustess_image *image) {
    map_tile tile = {.level_count = bit_width(max_u32(image->width, image->height))};
    for (uint32_t i = 0; i < tile.level_count; i++) {
        const uint32_t width = max_u32(image->width >> i, 1),
                       height = max_u32(image->height >> i, 1);
        tile.levels[i] = (map_level){(float)width, (float)height, (uint16_t)(width - 1),
                                     (uint16_t)(height - 1), 0};
    }
    return tile;
}

static size_t bytes_of_level(const map_header *header, const map_level *level) {
    return (size_t)bytes_of_texel(header) * (level->last_column + 1u) * (level->last_row + 1u);
}

static size_t offset_in_tile(const map_tile *tile, uint32_t level) {
    return (size_t)(tile->levels[level].start - tile->levels[0].start) * MAP_LEVEL_ALIGNMENT;
}

static size_t bytes_before_texels(const map_header *header) {
    return sizeof *header + header->tile_count * sizeof(map_tile);
}

static clustess_status lay_out_map(const clustess_image *images, size_t count, map_layout *layout,
                                   clustess_error *error) {
    map_header *header = &layout->header;
    for (size_t i = 0; i < count; i++) {
        clustess_image image;
        TRY(read_image(images, count, i, &image, error));
        map_tile *tile = &layout->tiles[tile_of_image(&image)];
        if (tile->level_count)
            return INVALID(error, "two images have the UDIM number %u", image.udim);
        *tile = size_tile(&image);
        header->channels = i ? header->channels : image.channels < 3 ? 1 : 3;
        if (image.channels < header->channels)
            return INVALID(error, "images[%zu] has %u channels, but the first has three or more", i,
                           image.channels);
        header->is_float |= image.format == CLUSTESS_TEXEL_FLOAT;
        header->is_udim = image.udim != 0;
        header->tile_count = max_u32(header->tile_count, tile_of_image(&image) + 1);
    }
    layout->bytes = bytes_before_texels(header);
    for (map_tile *tile = layout->tiles; tile < layout->tiles + header->tile_count; tile++) {
        for (map_level *level = tile->levels; level < tile->levels + tile->level_count; level++) {
            const size_t start = round_up(layout->bytes, MAP_LEVEL_ALIGNMENT);
            if (start / MAP_LEVEL_ALIGNMENT > UINT32_MAX)
                return FAIL(error, CLUSTESS_UNSUPPORTED, "the map's tiles would pass 1 TiB");
            level->start = (uint32_t)(start / MAP_LEVEL_ALIGNMENT);
            layout->bytes = start + bytes_of_level(header, level);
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

/* One level, in host memory. */
typedef struct level_view {
    const map_header *header;
    void *texels;
    uint32_t width, height;
} level_view;

static level_view view_level(const map_header *header, const map_tile *tile, uint32_t level,
                             char *all_levels) {
    return (level_view){header, all_levels + offset_in_tile(tile, level),
                        tile->levels[level].last_column + 1u, tile->levels[level].last_row + 1u};
}

static vec3 texel_of_level(const level_view *level, uint32_t x, uint32_t y) {
    const map_header *header = level->header;
    const char *texel =
        (const char *)level->texels + ((size_t)y * level->width + x) * bytes_of_texel(header);
    return times(texel_unit(header->is_float),
                 load_texel(header->is_float, texel, header->channels == 3));
}

static void store_texel(const level_view *level, uint32_t x, uint32_t y, const float values[3]) {
    const size_t first = ((size_t)y * level->width + x) * level->header->channels;
    for (uint32_t i = 0; i < level->header->channels && i < 3; i++) {
        if (level->header->is_float)
            ((float *)level->texels)[first + i] = values[i];
        else
            ((uint16_t *)level->texels)[first + i] =
                (uint16_t)fmaf(smaller(values[i], 1), 65535, 0.5f);
    }
}

static void copy_image(const clustess_image *image, const level_view *level, clustess_map *map) {
    const size_t bytes = bytes_of_format(image->format);
    for (uint32_t y = 0; y < image->height; y++) {
        const unsigned char *row =
            (const unsigned char *)image->texels + (image->height - 1 - y) * image->row_bytes;
        for (uint32_t x = 0; x < image->width; x++) {
            float values[3] = {0};
            for (uint32_t i = 0; i < map->channels && i < 3; i++) {
                values[i] =
                    read_texel(image->format, row + ((size_t)x * image->channels + i) * bytes);
                map->lowest[i] =
                    isfinite(values[i]) ? smaller(values[i], map->lowest[i]) : map->lowest[i];
                map->highest[i] =
                    isfinite(values[i]) ? larger(values[i], map->highest[i]) : map->highest[i];
            }
            store_texel(level, x, y, values);
        }
    }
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
            vec3 sum = {0, 0, 0};
            for (uint32_t row = 2 * y; row < min_u32(2 * y + 2 + fine->height % 2, fine->height);
                 row++)
                for (uint32_t column = 2 * x;
                     column < min_u32(2 * x + 2 + fine->width % 2, fine->width); column++)
                    sum = add_scaled(sum,
                                     coverage(column, fine->width, x, coarse->width) *
                                         coverage(row, fine->height, y, coarse->height),
                                     texel_of_level(fine, column, row));
            store_texel(coarse, x, y, (float[]){sum.x, sum.y, sum.z});
        }
    }
}

static clustess_status upload_tile(clustess_map *map, const map_layout *layout,
                                   const clustess_image *image, clustess_error *error) {
    const map_header *header = &layout->header;
    const map_tile *tile = &layout->tiles[tile_of_image(image)];
    const uint32_t last = tile->level_count - 1;
    const size_t bytes = offset_in_tile(tile, last) + bytes_of_level(header, &tile->levels[last]);
    char *levels = ct_allocate(host_allocator(map->context), bytes, 1);
    if (!levels)
        return NO_MEMORY(error, "a map's mip levels");
    level_view fine = view_level(header, tile, 0, levels);
    copy_image(image, &fine, map);
    for (uint32_t level = 1; level <= last; level++) {
        const level_view coarse = view_level(header, tile, level, levels);
        reduce_level(&fine, &coarse);
        fine = coarse;
    }
    const clustess_status status = clustess_buffer_upload(
        map->context, (char *)map->memory + (size_t)tile->levels[0].start * MAP_LEVEL_ALIGNMENT,
        levels, bytes, NULL, error);
    ct_release(host_allocator(map->context), levels);
    return status;
}

static clustess_status build_map(clustess_map *map, const clustess_image *images, size_t count,
                                 map_layout *layout, clustess_error *error) {
    TRY(lay_out_map(images, count, layout, error));
    map->channels = layout->header.channels;
    map->is_udim = layout->header.is_udim;
    TRY(clustess_buffer_create(map->context, layout->bytes, &map->memory, error));
    TRY(clustess_buffer_upload(map->context, map->memory, layout,
                               bytes_before_texels(&layout->header), NULL, error));
    for (size_t i = 0; i < count; i++) {
        clustess_image image;
        TRY(read_image(images, count, i, &image, error));
        TRY(upload_tile(map, layout, &image, error));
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
