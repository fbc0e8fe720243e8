/* The least and the greatest that a displacement can be within a box of UVs. */
#ifndef CLUSTESS_MAP_RANGES_H
#define CLUSTESS_MAP_RANGES_H

#include "kernel/core/cells.h"
#include "kernel/core/map_levels.h"
#include "kernel/core/team.h"

enum {
    MOST_RANGE_TEXELS = 8, /* that are read along each axis */
    SAMPLED_BLOCKS = 32
};

/* A box of UVs, on one of a map's tiles. */
typedef struct map_area {
    const map_tile *tile; /* NULL if the box lies on several */
    box uvs;
} map_area;

/* Its `uvs` are widened a little, for the UVs between the probes. */
SHARED map_area find_map_area(const map_sampler *sampler, box probed) {
    const vec3 margin = times(1.0f / 32, minus(probed.high, probed.low));
    map_area area = {(const map_tile *)sampler->map,
                     {minus(probed.low, margin), plus(probed.high, margin)}};
    if (!(sampler->traits & MAP_IS_UDIM))
        return area;
    const vec3 inner_low = add_scaled(probed.low, 1.0f / 32, margin),
               inner_high = add_scaled(probed.high, -1.0f / 32, margin),
               corner = {floorf(inner_low.x), floorf(inner_low.y), 0};
    const float index = fmaf(corner.y, UDIM_COLUMNS, corner.x);
    const bool exists = corner.x >= 0 && corner.x < (float)UDIM_COLUMNS && corner.y >= 0 &&
                        index < sampler->tile_count;
    area.tile = corner.x == floorf(inner_high.x) && corner.y == floorf(inner_high.y)
                    ? area.tile + (uint32_t)(exists ? index : sampler->tile_count)
                    : NULL;
    area.uvs.low = minus(area.uvs.low, corner);
    area.uvs.high = minus(area.uvs.high, corner);
    return area;
}

/* One axis of an area, within two periods from 0, with the texel that a filter reaches beyond. */
typedef struct map_interval {
    float low, high;
    uint32_t wrap;
    bool meets_black;
} map_interval;

SHARED map_interval interval_of(float low, float high, float size, uint32_t wrap) {
    low -= 1 / size;
    high += 1 / size;
    const bool is_periodic = wrap == CLUSTESS_WRAP_REPEAT || wrap == CLUSTESS_WRAP_MIRROR;
    const float start =
        is_periodic ? clamped(low - 2 * floorf(0.5f * low), 0, 2) : clamped(low, 0, 1);
    const map_interval made = {
        start, is_periodic ? start + clamped(high - low, 0, 2) : clamped(high, start, 1), wrap,
        wrap == CLUSTESS_WRAP_BLACK && !(low > 0 && high < 1)};
    return made;
}

/* Texel `number` of an interval in a level of `size` texels. The last one repeats. */
SHARED uint32_t texel_in_interval(map_interval interval, uint32_t size, uint32_t number) {
    const uint32_t unwrapped = min_u32((uint32_t)(interval.low * (float)size) + number,
                                       (uint32_t)(interval.high * (float)size)),
                   in_period = unwrapped % (2 * size);
    return interval.wrap == CLUSTESS_WRAP_REPEAT   ? unwrapped % size
           : interval.wrap == CLUSTESS_WRAP_MIRROR ? min_u32(in_period, 2 * size - 1 - in_period)
                                                   : min_u32(unwrapped, size - 1);
}

typedef struct value_range {
    float low, high;
} value_range;

/* An area that has a tile, in one channel of the finest level whose texels are wider than `share`
 * of it. */
typedef struct area_ranges {
    map_interval across, down;
    level_view lows, highs;
} area_ranges;

SHARED area_ranges view_ranges(const map_sampler *sampler, map_area area, uint32_t channel,
                               float share) {
    const map_tile *tile = area.tile;
    const map_interval across = interval_of(area.uvs.low.x, area.uvs.high.x, tile->width,
                                            sampler->wrap_u),
                       down = interval_of(area.uvs.low.y, area.uvs.high.y, tile->height,
                                          sampler->wrap_v);
    const float texels =
        larger((across.high - across.low) * tile->width, (down.high - down.low) * tile->height);
    const uint32_t fitting = bit_width((uint32_t)(texels * share)), last = count_levels(tile) - 1,
                   level = !fitting || last < FIRST_RANGE_LEVEL
                               ? 0
                               : min_u32(max_u32(fitting, FIRST_RANGE_LEVEL), last);
    char *planes = (char *)sampler->map + (size_t)tile->levels[0].start * MAP_LEVEL_ALIGNMENT;
    const bool is_float = sampler->traits & MAP_IS_FLOAT;
    const area_ranges made = {across, down,
                              view_part(tile, planes, is_float, level, channel, LEVEL_LOWS),
                              view_part(tile, planes, is_float, level, channel, LEVEL_HIGHS)};
    return made;
}

/* At texel (column, row), counted from the area's start. */
SHARED value_range range_at(const area_ranges *ranges, uint32_t column, uint32_t row) {
    const uint32_t x = texel_in_interval(ranges->across, ranges->lows.width, column),
                   y = texel_in_interval(ranges->down, ranges->lows.height, row);
    const value_range range = {texel_of_level(&ranges->lows, x, y),
                               texel_of_level(&ranges->highs, x, y)};
    return range;
}

/* It includes scale and bias. */
SHARED value_range range_of_area(const map_sampler *sampler, map_area area, uint32_t channel,
                                 thread_team team) {
    const area_ranges ranges = view_ranges(sampler, area, channel, 1.0f / (MOST_RANGE_TEXELS - 1));
    float negated_low = ranges.across.meets_black || ranges.down.meets_black ? 0 : -INFINITY,
          high = negated_low;
    for (uint32_t i = team.lane; i < MOST_RANGE_TEXELS * MOST_RANGE_TEXELS; i += team.lanes) {
        const value_range texel = range_at(&ranges, i % MOST_RANGE_TEXELS, i / MOST_RANGE_TEXELS);
        negated_low = larger(-texel.low, negated_low);
        high = larger(texel.high, high);
    }
    const float first = fmaf(sampler->scale, -largest_in_team(team, negated_low), sampler->bias),
                second = fmaf(sampler->scale, largest_in_team(team, high), sampler->bias);
    const value_range range = {smaller(first, second), larger(first, second)};
    return range;
}

/* Whether an eighth of the area's blocks, each `share` of it wide, vary by no more than `height`. A
 * sample of them decides, in the channel that is along the normal. */
SHARED bool has_flat_blocks(const map_sampler *sampler, map_area area, float share, float height,
                            thread_team team) {
    const area_ranges ranges =
        view_ranges(sampler, area, sampler->kind == CLUSTESS_DISPLACE_ALONG_NORMAL ? 0 : 2, share);
    const float columns = (ranges.across.high - ranges.across.low) * (float)ranges.lows.width,
                rows = (ranges.down.high - ranges.down.low) * (float)ranges.lows.height;
    uint32_t flat = 0;
    for (uint32_t i = team.lane; i < SAMPLED_BLOCKS; i += team.lanes) {
        const value_range block = range_at(&ranges, (uint32_t)(columns * share_of_spread(i)),
                                           (uint32_t)(rows * (float)i / (float)SAMPLED_BLOCKS));
        flat += count_in_team(team, fabsf(sampler->scale) * (block.high - block.low) <= height);
    }
    return 8 * flat >= SAMPLED_BLOCKS;
}

#endif
