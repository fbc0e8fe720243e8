/* Filters displacement maps in software, so that both back ends read the same heights. */
#ifndef CLUSTESS_MAP_SAMPLING_H
#define CLUSTESS_MAP_SAMPLING_H

#include "kernel/core/map_layout.h"
#include "kernel/core/tables.h"
#include "kernel/core/varying_memory.h"

/* One channel of a filtered texel, and how it changes with the two UV coordinates. */
typedef struct texel_jet {
    varying value, by_s, by_t;
} texel_jet;

SHARED varying_quad gather_from_map(const float_quad *map, varying_int index) {
    return BY_PROCESSOR(same_quad(table_quad(map + index)), gather_quad(map, make_index(index)));
}

/* A UV coordinate within the image. `slope` is how it changes with the unwrapped one. */
typedef struct image_coordinate {
    varying at, slope;
} image_coordinate;

SHARED image_coordinate wrap_coordinate(varying at, uint32_t wrap) {
    image_coordinate wrapped = {at, same(1)};
    if (wrap == CLUSTESS_WRAP_REPEAT) {
        wrapped.at = at - floor_of(at);
    } else if (wrap == CLUSTESS_WRAP_MIRROR) {
        const varying in_period = mad(same(-2), floor_of(0.5f * at), at);
        wrapped.at = choose(in_period > 1.0f, 2.0f - in_period, in_period);
        wrapped.slope = choose(in_period > 1.0f, same(-1), same(1));
    }
    wrapped.at = at_most(at_least(wrapped.at, same(0)), same(1));
    return wrapped;
}

/* The two texels around a coordinate, along one axis. */
typedef struct texel_pair {
    varying_int first; /* counting the apron */
    varying fraction, size;
} texel_pair;

SHARED texel_pair find_texels(varying at, varying size) {
    /* Adding 2^23 rounds to a whole number, and leaves it in the low bits. */
    const varying shifted = mad(at, size, same(0x1p23f));
    const texel_pair pair = {bits_of(shifted) & 0xffff, mad(at, size, 0x1p23f - shifted) + 0.5f,
                             size};
    return pair;
}

/* The four texels around a point, in one level. */
typedef struct level_tap {
    texel_pair x, y;
    varying_int start, index;
} level_tap;

SHARED level_tap tap_level(const float_quad *map, varying_int index, varying s, varying t) {
    const varying_quad level = gather_from_map(map, index); /* a map_level */
    const texel_pair x = find_texels(s, level.at[0]), y = find_texels(t, level.at[1]);
    const level_tap tap = {x, y, bits_of(level.at[3]),
                           STRIP_OF_COLUMN(x.first) * bits_of(level.at[2]) +
                               STRIP_TEXELS * y.first + x.first};
    return tap;
}

/* The four texels of a tap, row after row and not yet scaled. `plane` is the channel's offset from
 * the first channel. */
SHARED varying_quad load_texels(const float_quad *map, bool is_float, const level_tap *tap,
                                varying_int plane) {
    varying_quad texels = {{same(0), same(0), same(0), same(0)}};
    int32_t rows[2][ELEMENTS] = {{0}, {0}};
    const varying_int start = tap->start + plane;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        const char *level =
            (const char *)map + (size_t)(uint32_t)ELEMENT(start, i) * MAP_LEVEL_ALIGNMENT;
        const uint32_t index = (uint32_t)ELEMENT(tap->index, i);
        CLUSTESS_UNROLL
        for (size_t row = 0; row < 2; row++) {
            const float *floats = (const float *)level + index + row * STRIP_TEXELS;
            const uint16_t *fractions = (const uint16_t *)level + index + row * STRIP_TEXELS;
            if (is_float) {
                ELEMENT(texels.at[2 * row], i) = table_float(floats);
                ELEMENT(texels.at[2 * row + 1], i) = table_float(floats + 1);
                continue;
            }
#if defined(__CUDA_ARCH__)
            texels.at[2 * row] = __ldg(fractions);
            texels.at[2 * row + 1] = __ldg(fractions + 1);
#else
            rows[row][i] = (int32_t)(fractions[0] | (uint32_t)fractions[1] << 16);
#endif
        }
    }
    for (size_t row = 0; BY_PROCESSOR(false, !is_float) && row < 2; row++) {
        const int32_t *own = rows[row];
        const varying_int pairs = BY_FORM(
            ((varying_int){own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]}), *own);
        texels.at[2 * row] = as_float(pairs & 0xffff);
        texels.at[2 * row + 1] = as_float(pairs >> 16 & 0xffff);
    }
    return texels;
}

/* The apron around a level holds the texels of a repeating image. Under any other wrap, the texel
 * at the edge replaces the apron's. */
SHARED void stop_at_edges(const texel_pair *pair, varying *first, varying *second) {
    *first = choose(pair->first == 0, *second, *first);
    *second = choose(as_float(pair->first) == pair->size, *first, *second);
}

/* How much of the filter lies on the image along one axis, and how that changes. */
SHARED image_coordinate cover_of_image(varying at, varying size, uint32_t wrap) {
    const varying inside = mad(choose(at < 0.5f, at, 1.0f - at), size, same(0.5f));
    const varying cover =
        wrap == CLUSTESS_WRAP_BLACK ? at_most(at_least(inside, same(0)), same(1)) : same(1);
    const image_coordinate found = {
        cover, choose(both(cover > 0.0f, cover < 1.0f), choose(at < 0.5f, size, -size), same(0))};
    return found;
}

/* Turns a sample of a clamped image into one of an image with black around it. */
SHARED texel_jet fade_to_black(const map_sampler *sampler, const level_tap *tap, varying3 uv,
                               texel_jet texel) {
    const image_coordinate s = cover_of_image(uv.x, tap->x.size, sampler->wrap_u),
                           t = cover_of_image(uv.y, tap->y.size, sampler->wrap_v);
    const varying cover = s.at * t.at;
    const varying_bool is_lit = cover > 0.0f;
    const texel_jet faded = {
        choose(is_lit, cover * texel.value, same(0)),
        choose(is_lit, mad(s.slope * t.at, texel.value, cover * texel.by_s), same(0)),
        choose(is_lit, mad(s.at * t.slope, texel.value, cover * texel.by_t), same(0))};
    return faded;
}

SHARED texel_jet filter_texels(const level_tap *tap, varying_quad texels) {
    const varying low_step = texels.at[1] - texels.at[0], high_step = texels.at[3] - texels.at[2];
    const varying low = mad(tap->x.fraction, low_step, texels.at[0]),
                  rise = mad(tap->x.fraction, high_step, texels.at[2]) - low;
    const texel_jet filtered = {mad(tap->y.fraction, rise, low),
                                tap->x.size * mad(tap->y.fraction, high_step - low_step, low_step),
                                tap->y.size * rise};
    return filtered;
}

SHARED texel_jet filter_with_edges(const map_sampler *sampler, const level_tap *tap,
                                   varying_quad texels, varying3 uv) {
    CLUSTESS_UNROLL
    for (size_t i = 0; i < 2; i++)
        if (sampler->wrap_u != CLUSTESS_WRAP_REPEAT)
            stop_at_edges(&tap->x, &texels.at[2 * i], &texels.at[2 * i + 1]);
    CLUSTESS_UNROLL
    for (size_t i = 0; i < 2; i++)
        if (sampler->wrap_v != CLUSTESS_WRAP_REPEAT)
            stop_at_edges(&tap->y, &texels.at[i], &texels.at[i + 2]);
    const texel_jet texel = filter_texels(tap, texels);
    return sampler->traits & MAP_FADES_TO_BLACK ? fade_to_black(sampler, tap, uv, texel) : texel;
}

/* Where a tile's quads start in the map. `inside` is a UV just inside the patch, which decides on
 * a tile's border. `uv` becomes relative to the tile. */
SHARED varying_int find_udim_tile(const map_sampler *sampler, varying3 inside, varying3 *uv) {
    const varying column = floor_of(inside.x), row = floor_of(inside.y),
                  index = mad(row, same(UDIM_COLUMNS), column), black = same(sampler->tile_count);
    const varying_bool exists =
        both(both(column >= 0.0f, column < (float)UDIM_COLUMNS), both(row >= 0.0f, index < black));
    *uv = make3(uv->x - column, uv->y - row, uv->z);
    return truncated(choose(exists, index, black)) * QUADS_OF_MAP_TILE;
}

/* A trilinear filter's taps: the two levels whose texels are nearest in size to the spacing of the
 * samples. */
typedef struct map_taps {
    level_tap fine, coarse;
    varying coarser, s_slope, t_slope;
    varying3 uv;
} map_taps;

/* `spacing` is in texels of level 0, and `widest` is its tile's. */
SHARED map_taps tap_map(const map_sampler *sampler, varying_int tile, varying3 uv, varying spacing,
                        varying widest) {
    image_coordinate s = wrap_coordinate(uv.x, CLUSTESS_WRAP_REPEAT),
                     t = wrap_coordinate(uv.y, CLUSTESS_WRAP_REPEAT);
    if (sampler->traits & MAP_HAS_EDGES) {
        s = wrap_coordinate(uv.x, sampler->wrap_u);
        t = wrap_coordinate(uv.y, sampler->wrap_v);
    }
    const varying_int bits = bits_of(at_most(at_least(spacing, same(1)), widest));
    const varying_int fine = tile + (bits >> 23) - 126, fraction = bits & 0x7fffff;
    const map_taps taps = {
        tap_level(sampler->map, fine, s.at, t.at),
        tap_level(sampler->map, fine + min_int(fraction, same_int(1)), s.at, t.at),
        with_bits(fraction | 0x3f800000) - 1.0f,
        s.slope,
        t.slope,
        uv};
    return taps;
}

SHARED texel_jet sample_format(const map_sampler *sampler, bool is_float, const map_taps *taps,
                               varying_int plane) {
    const varying_quad fine_texels = load_texels(sampler->map, is_float, &taps->fine, plane),
                       coarse_texels = load_texels(sampler->map, is_float, &taps->coarse, plane);
    texel_jet fine, coarse;
    if (sampler->traits & MAP_HAS_EDGES) {
        fine = filter_with_edges(sampler, &taps->fine, fine_texels, taps->uv);
        coarse = filter_with_edges(sampler, &taps->coarse, coarse_texels, taps->uv);
    } else {
        fine = filter_texels(&taps->fine, fine_texels);
        coarse = filter_texels(&taps->coarse, coarse_texels);
    }
    const float unit = texel_unit(is_float);
    const texel_jet blend = {
        unit * mad(taps->coarser, coarse.value - fine.value, fine.value),
        unit * taps->s_slope * mad(taps->coarser, coarse.by_s - fine.by_s, fine.by_s),
        unit * taps->t_slope * mad(taps->coarser, coarse.by_t - fine.by_t, fine.by_t)};
    return blend;
}

/* One branch for all eight texels, so that their loads overlap. */
SHARED texel_jet sample_channel(const map_sampler *sampler, const map_taps *taps,
                                varying_int plane) {
    return sampler->traits & MAP_IS_FLOAT ? sample_format(sampler, true, taps, plane)
                                          : sample_format(sampler, false, taps, plane);
}

#endif
