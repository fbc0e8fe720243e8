#include "map.h"

#include "backend/schedule.h"

#include <stdio.h>

enum {
    FIRST_UDIM = 1001,
    UDIM_COUNT = 1000
};

static clustess_status read_image(const clustess_image *given, const char *name, bool needs_udim,
                                  clustess_image *image, clustess_error *error) {
    *image = clustess_image_defaults();
    TRY(ct_read_struct(image, given, name, error));
    if (!image->texels)
        return INVALID(error, "%s.texels is NULL", name);
    if ((uint32_t)image->format > CLUSTESS_TEXEL_FLOAT || image->channels < 1 ||
        image->channels > 4)
        return INVALID(error, "%s has format %d and %u channels", name, (int)image->format,
                       image->channels);
    if (!image->width || !image->height)
        return INVALID(error, "%s is %u by %u texels", name, image->width, image->height);
    if (max_u32(image->width, image->height) > CLUSTESS_MAX_MAP_SIDE)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "%s is %u by %u texels; the limit is %d a side",
                    name, image->width, image->height, CLUSTESS_MAX_MAP_SIDE);
    const size_t packed = bytes_of_format(image->format) * image->channels * image->width;
    if (image->row_bytes && image->row_bytes < packed)
        return INVALID(error, "%s.row_bytes is %zu, but a row takes %zu", name, image->row_bytes,
                       packed);
    image->row_bytes = image->row_bytes ? image->row_bytes : packed;
    if ((image->udim || needs_udim) && image->udim - FIRST_UDIM >= UDIM_COUNT)
        return INVALID(error, "%s.udim is %u, but must be 1001 to 2000", name, image->udim);
    return CLUSTESS_OK;
}

static clustess_status read_one_of(const clustess_image *images, size_t count, size_t index,
                                   clustess_image *image, clustess_error *error) {
    char name[32];
    (void)snprintf(name, sizeof name, "images[%zu]", index);
    return read_image(ct_struct_at(images, index), name, count > 1, image, error);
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
    if (level_count > FIRST_RANGE_LEVEL)
        tile.plane_size += 2 * (tile.plane_size - tile.levels[FIRST_RANGE_LEVEL].start);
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
        return FAIL(error, CLUSTESS_UNSUPPORTED, "the map's tiles would pass their limit of 1 TiB");
    for (uint32_t i = 0; i < count_levels(tile); i++)
        tile->levels[i].start += (uint32_t)(start / MAP_LEVEL_ALIGNMENT);
    return CLUSTESS_OK;
}

static clustess_status survey_images(const clustess_image *images, size_t count, clustess_map *map,
                                     map_layout *layout, clustess_error *error) {
    for (size_t i = 0; i < count; i++) {
        clustess_image image;
        TRY(read_one_of(images, count, i, &image, error));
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
    layout->bytes = offset_of_update_count(map->tile_count) + sizeof(uint32_t);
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

static void widen_range(clustess_map *map, uint32_t channel, float value) {
    if (isfinite(value)) {
        map->lowest[channel] = smaller(value, map->lowest[channel]);
        map->highest[channel] = larger(value, map->highest[channel]);
    }
}

/* `x` and `top` place the image's first texel. */
static map_level_pass first_level_pass(const clustess_map *map, const clustess_image *image,
                                       uint32_t x, uint32_t top, char *planes) {
    const map_tile *tile = &map->tiles[tile_of_image(image)];
    const uint32_t y = (uint32_t)tile->height - top - image->height;
    return (map_level_pass){.planes = planes,
                            .tile = *tile,
                            .channels = map->channels,
                            .is_float = map->traits & MAP_IS_FLOAT,
                            .box = {x, y, image->width, image->height},
                            .image = *image};
}

static void fill_planes(clustess_map *map, const clustess_image *image, char *planes) {
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++)
            for (uint32_t channel = 0; channel < map->channels; channel++)
                widen_range(map, channel, texel_of_image(image, x, y, channel));
    map_level_pass pass = first_level_pass(map, image, 0, 0, planes);
    do {
        for (uint32_t row = 0; row < pass.box.height; row++)
            write_map_texels(&pass, row, 0, pass.box.width);
    } while (enter_next_level(&pass));
}

static char *planes_of(const clustess_map *map, const map_tile *tile) {
    return (char *)map->memory + (size_t)tile->levels[0].start * MAP_LEVEL_ALIGNMENT;
}

/* With no image, it is black. */
static clustess_status upload_tile(clustess_map *map, const map_tile *tile,
                                   const clustess_image *image, clustess_error *error) {
    const size_t bytes = bytes_of_tile(map, tile);
    char *planes = ct_allocate(host_allocator(map->context), bytes, 1);
    if (!planes)
        return NO_MEMORY(error, "a map's mip levels");
    if (image)
        fill_planes(map, image, planes);
    const clustess_status status =
        ct_upload_asset(map->context, planes_of(map, tile), planes, bytes, error);
    ct_release(host_allocator(map->context), planes);
    return status;
}

static clustess_status build_map(clustess_map *map, const clustess_image *images, size_t count,
                                 map_layout *layout, clustess_error *error) {
    TRY(survey_images(images, count, map, layout, error));
    TRY(lay_out_map(map, layout, error));
    const size_t tile_bytes = offset_of_update_count(map->tile_count),
                 head_bytes = tile_bytes + sizeof(uint32_t);
    map->tiles = ct_allocate(host_allocator(map->context), head_bytes, 1);
    if (!map->tiles)
        return NO_MEMORY(error, "a map");
    memcpy(map->tiles, layout->tiles, tile_bytes);
    TRY(ct_create_asset_buffer(map->context, layout->bytes, &map->memory, error));
    TRY(ct_upload_asset(map->context, map->memory, map->tiles, head_bytes, error));
    TRY(upload_tile(map, &layout->tiles[map->tile_count], NULL, error));
    for (size_t i = 0; i < count; i++) {
        clustess_image image;
        TRY(read_one_of(images, count, i, &image, error));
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
    REQUIRE(images, error);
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
    ct_destroy_asset_buffer(map->context, map->memory);
    ct_release(host_allocator(map->context), map->tiles);
    ct_release(host_allocator(map->context), map);
}

static clustess_status check_region(const clustess_map *map, const clustess_image *region,
                                    uint32_t x, uint32_t y, clustess_error *error) {
    const map_tile *tile = &map->tiles[min_u32(tile_of_image(region), map->tile_count)];
    if (planes_of(map, tile) == planes_of(map, &map->tiles[map->tile_count]))
        return INVALID(error, "region.udim is %u, but the map has no such image", region->udim);
    const uint32_t width = (uint32_t)tile->width, height = (uint32_t)tile->height;
    if ((uint64_t)x + region->width > width || (uint64_t)y + region->height > height)
        return INVALID(error, "a region of %u by %u texels at (%u, %u) is not within %u by %u",
                       region->width, region->height, x, y, width, height);
    if (region->channels < map->channels)
        return INVALID(error, "region.channels is %u, but the map has three", region->channels);
    if (region->format == CLUSTESS_TEXEL_FLOAT && !(map->traits & MAP_IS_FLOAT))
        return INVALID(error, "the region has floats, but the map was made of integers");
    return CLUSTESS_OK;
}

clustess_status clustess_map_update(clustess_map *map, const clustess_image *region, uint32_t x,
                                    uint32_t y, float lowest, float highest, void *stream,
                                    clustess_error *error) {
    REQUIRE(map, error);
    clustess_image image;
    TRY(read_image(region, "region", map->traits & MAP_IS_UDIM, &image, error));
    TRY(check_region(map, &image, x, y, error));
    if (!isfinite(lowest) || !isfinite(highest) || lowest > highest)
        return INVALID(error,
                       "lowest is %g and highest is %g, but they must be finite and in order",
                       (double)lowest, (double)highest);
    TRY(ct_require_backend_memory(map->context, image.texels, "region.", "texels", stream, error));
    for (uint32_t channel = 0; channel < map->channels; channel++) {
        widen_range(map, channel, lowest);
        widen_range(map, channel, highest);
    }
    char *planes = planes_of(map, &map->tiles[tile_of_image(&image)]);
    map_level_pass pass = first_level_pass(map, &image, x, y, planes);
    pass.update_count = (uint32_t *)((char *)map->memory + offset_of_update_count(map->tile_count));
    return ct_update_map(submit_to(map->context, stream, error), pass);
}
