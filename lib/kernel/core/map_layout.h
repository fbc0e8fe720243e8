/* A displacement map in back-end memory: its tiles, one more that is black, a count of its updates,
 * and the tiles' texels, which are floats or 16-bit fractions. */
#ifndef CLUSTESS_MAP_LAYOUT_H
#define CLUSTESS_MAP_LAYOUT_H

#include "arithmetic.h"

enum {
    MAX_MAP_LEVELS = 16,
    UDIM_COLUMNS = 10,
    MAP_LEVEL_ALIGNMENT = 256,
    QUADS_OF_MAP_TILE = 1 + MAX_MAP_LEVELS
};

/* Level k is max(1, size >> k) texels a side, bottom row first, within an apron of one texel that
 * repeats it. That is cut into upright strips, each ending with the first column of the next. So
 * the four texels of a filter are at fixed offsets, and a cache line holds a square of them. */
enum {
    STRIP_TEXELS = 8,
    STRIP_COLUMNS = STRIP_TEXELS - 1
};

/* A channel's levels are followed by two more copies of those from this one on: the least of the
 * first level's texels under each texel, and then the greatest. */
enum {
    FIRST_RANGE_LEVEL = 2
};

/* Divides by STRIP_COLUMNS, up to CLUSTESS_MAX_MAP_SIDE. */
#define STRIP_OF_COLUMN(column) ((column)*37450 >> 18)

typedef struct map_level {
    alignas(16) float width;
    float height;
    uint32_t strip_skip; /* a strip's texels, less STRIP_COLUMNS */
    uint32_t start;      /* from the map's, in units of MAP_LEVEL_ALIGNMENT */
} map_level;

typedef struct map_tile {
    alignas(16) float width;
    float height;
    float widest;        /* a texel of the last level, in those of the first */
    uint32_t plane_size; /* from one channel's levels to the next one's, in the same units */
    map_level levels[MAX_MAP_LEVELS];
} map_tile;

/* A map's traits, each of which takes sampling down another branch. */
enum {
    MAP_IS_FLOAT = 1,
    MAP_IS_UDIM = 2,
    MAP_HAS_EDGES = 4, /* it does not repeat both ways */
    MAP_FADES_TO_BLACK = 8
};

/* A map, as one displacement reads it. */
typedef struct map_sampler {
    alignas(16) const float_quad *map;
    float scale, bias;
    uint32_t traits;
    uint32_t kind; /* a clustess_displacement_kind */
    float tile_count;
    uint16_t wrap_u, wrap_v;
} map_sampler;

SHARED size_t offset_of_update_count(uint32_t tile_count) {
    return (tile_count + 1) * sizeof(map_tile);
}

/* The value of a texel that is stored as 1. */
SHARED float texel_unit(bool is_float) {
    return is_float ? 1 : 1.0f / 65535;
}

#endif
