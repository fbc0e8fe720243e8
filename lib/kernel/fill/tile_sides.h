/* The vertices of a quad tile that lie on its patch's sides, and may snap. */
#ifndef CLUSTESS_TILE_SIDES_H
#define CLUSTESS_TILE_SIDES_H

#include "kernel/layout/tiles.h"

/* A tile's vertices that are not on the patch's sides, and those beside them that are. */
typedef struct tile_split {
    uint32_t x, y, columns, rows;
    uint32_t side_ends[4]; /* running counts, with the patch's corners left out */
} tile_split;

SHARED tile_split split_tile(const patch_grid *grid, const tile_area *tile) {
    const uint32_t is_bottom = tile->y == 0, is_right = tile->x + tile->width == grid->width;
    const uint32_t is_top = tile->y + tile->height == grid->height, is_left = tile->x == 0;
    const uint32_t columns = tile->width + 1 - is_left - is_right,
                   rows = tile->height + 1 - is_bottom - is_top;
    const uint32_t first = is_bottom ? columns : 0, second = first + (is_right ? rows : 0),
                   third = second + (is_top ? columns : 0);
    const tile_split split = {
        is_left, is_bottom, columns, rows, {first, second, third, third + (is_left ? rows : 0)}};
    return split;
}

/* Whether the stitch will overwrite a side with its owner's vertices. */
SHARED bool is_side_copied(uint32_t link, uint32_t patch_index, uint32_t side) {
    return link != (patch_index << LINK_PATCH_SHIFT | side);
}

/* Whether a fill must move a side's vertices to the edge's samples. The stitch overwrites a copied
 * side anyway, except for steps that snap to a corner, which the patch may own. */
SHARED bool needs_snapping(const patch_grid *grid, uint32_t side, bool is_copied) {
    const uint32_t rate = rate_of_side(grid, side), steps = steps_of_side(grid, side);
    return rate != steps && !(is_copied && steps < 2 * rate);
}

/* As split_tile, but it counts only the vertices of the sides that have their bit in `sides`. */
SHARED tile_split split_some_sides(const patch_grid *grid, const tile_area *tile, uint32_t sides) {
    tile_split split = split_tile(grid, tile);
    uint32_t start = 0, kept = 0;
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++) {
        kept += sides >> side & 1 ? split.side_ends[side] - start : 0;
        start = split.side_ends[side];
        split.side_ends[side] = kept;
    }
    return split;
}

typedef struct side_vertex {
    uint32_t index; /* in the tile */
    uint32_t side, sample, rate;
} side_vertex;

SHARED side_vertex vertex_of_split(const tile_split *split, const patch_grid *grid,
                                   const tile_area *tile, uint32_t index) {
    const uint32_t *ends = split->side_ends;
    const bool is_late = index >= ends[1];
    const uint32_t middle = is_late ? ends[2] : ends[0];
    const bool is_upright = index >= middle;
    const uint32_t along = index - (is_upright ? middle : is_late ? ends[1] : 0);
    const uint32_t side = 2u * is_late + is_upright, rate = rate_of_side(grid, side);
    const uint32_t x = is_upright ? (is_late ? 0 : tile->width) : split->x + along;
    const uint32_t y = is_upright ? split->y + along : (is_late ? tile->height : 0);
    const side_vertex vertex = {y * (tile->width + 1) + x, side,
                                snapped_along(side, is_upright ? tile->y + y : tile->x + x,
                                              steps_of_side(grid, side), rate),
                                rate};
    return vertex;
}

SHARED clustess_sample sample_of_side_vertex(side_vertex vertex) {
    const clustess_sample upright = {vertex.side == 1, 1, vertex.sample, vertex.rate},
                          level = {vertex.sample, vertex.rate, vertex.side == 2, 1};
    return vertex.side % 2 ? upright : level;
}

/* The index in the tile of the patch's corner at (is_right, is_top), or UINT32_MAX if that lies in
 * another tile. */
SHARED uint32_t index_of_corner(const patch_grid *grid, const tile_area *tile, bool is_right,
                                bool is_top) {
    const uint32_t x = (is_right ? grid->width : 0u) - tile->x,
                   y = (is_top ? grid->height : 0u) - tile->y;
    return x <= tile->width && y <= tile->height ? y * (tile->width + 1) + x : UINT32_MAX;
}

#endif
