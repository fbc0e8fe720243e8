/* Fills tiles of plain and creased patches. A lane collapses the patch to the curve of one row,
 * keeps that in registers, and then needs three or four multiply-adds a coordinate. */
#ifndef CLUSTESS_SPLINE_TILES_H
#define CLUSTESS_SPLINE_TILES_H

#include "plain.h"
#include "team.h"
#include "tiles.h"

/* This lane's first row of a tile, and every how many columns it takes. Later rows are a whole
 * team apart. */
typedef struct row_share {
    uint32_t row, column, stride;
} row_share;

SHARED row_share share_rows(uint32_t rows, team crew) {
    const uint32_t stride = max_u32(small_quotient(crew.lanes, max_u32(rows, 1)), 1);
    const uint32_t row = small_quotient(crew.lane, stride);
    const row_share share = {row, crew.lane - row * stride, stride};
    return share;
}

/* A tile's vertices that are not on the patch's sides, and those beside them that are. */
typedef struct tile_split {
    uint32_t x, y, columns, rows;
    uint32_t side_ends[4]; /* running counts, with the patch's corners left out */
} tile_split;

SHARED tile_split split_tile(const placement *grid, const tile_area *tile) {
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

typedef struct side_vertex {
    uint32_t index; /* in the tile */
    uint32_t side, sample, rate;
} side_vertex;

SHARED side_vertex vertex_of_split(const tile_split *split, const placement *grid,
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

SHARED void fill_plain_interior(const plain_patch *form, const tile_area *tile,
                                const tile_split *split, vec3 *vertices, team crew) {
    const row_share share = share_rows(split->rows, crew);
    const float step_u = 2 * form->inverse_sizes[0], step_v = 2 * form->inverse_sizes[1];
    for (uint32_t y = split->y + share.row; y < split->y + split->rows; y += crew.lanes) {
        const point_block curve = plain_curve(form, fmaf((float)(tile->y + y), step_v, -1));
        vec3 *row = vertices + (size_t)y * (tile->width + 1);
        const int32_t left = (int32_t)tile->x, end = (int32_t)(split->x + split->columns);
        for (int32_t x = (int32_t)(split->x + share.column); x < end; x += (int32_t)share.stride) {
            const float u = fmaf((float)(left + x), step_u, -1);
            row[x] = make_vec3(cubic_at(curve.x, u), cubic_at(curve.y, u), cubic_at(curve.z, u));
        }
    }
}

/* `vertices` are the tile's own. */
SHARED void fill_plain_tile(const plain_patch *form, const placement *grid, const tile_area *tile,
                            vec3 *vertices, team crew) {
    const tile_split split = split_tile(grid, tile);
    fill_plain_interior(form, tile, &split, vertices, crew);
    for (uint32_t i = crew.lane; i < split.side_ends[3]; i += crew.lanes) {
        const side_vertex vertex = vertex_of_split(&split, grid, tile, i);
        vertices[vertex.index] = point_on_plain_side(form, vertex.side, vertex.sample, vertex.rate);
    }
    for (uint32_t corner = crew.lane; corner < 4; corner += crew.lanes) {
        const uint32_t x = (corner % 2 ? grid->width : 0u) - tile->x,
                       y = (corner / 2 ? grid->height : 0u) - tile->y;
        if (x <= tile->width && y <= tile->height)
            vertices[y * (tile->width + 1) + x] = plain_corner(form, corner);
    }
}

typedef struct creased_patch {
    point_block rows[4];
    float_quad sides;
} creased_patch;

/* `columns` is scratch memory, for each of the tile's. */
SHARED void fill_creased_tile(const creased_patch *form, const placement *grid,
                              const tile_area *tile, float_quad *columns, vec3 *vertices,
                              team crew) {
    const float_quad sides = form->sides;
    for (uint32_t x = crew.lane; x <= tile->width; x += crew.lanes)
        columns[x] = basis_along_u(sides, tile->x + x, grid->width);
    sync_team();
    const row_share share = share_rows(tile->height + 1, crew);
    for (uint32_t y = share.row; y <= tile->height; y += crew.lanes) {
        const point_block curve =
            curve_at(form->rows, basis_along_v(sides, tile->y + y, grid->height));
        vec3 *row = vertices + (size_t)y * (tile->width + 1);
        for (size_t x = share.column; x <= tile->width; x += share.stride)
            row[x] = point_on_curve(&curve, columns[x]);
    }
    if (!collapsed_triangles(grid))
        return;
    sync_team();
    const tile_split split = split_tile(grid, tile);
    for (uint32_t i = crew.lane; i < split.side_ends[3]; i += crew.lanes) {
        const side_vertex vertex = vertex_of_split(&split, grid, tile, i);
        const uint32_t side = vertex.side;
        const float along = fraction_of(vertex.sample, vertex.rate);
        vertices[vertex.index] = point_on_spline(
            form->rows,
            spline_basis(side % 2 ? (float)(side == 1) : along, sides.at[3], sides.at[1]),
            spline_basis(side % 2 ? along : (float)(side == 2), sides.at[0], sides.at[2]));
    }
}

#endif
