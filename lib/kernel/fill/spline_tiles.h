/* Fills tiles of plain and creased patches. A lane collapses the patch to the curve of one row,
 * keeps that in registers, and then needs three or four multiply-adds a coordinate. */
#ifndef CLUSTESS_SPLINE_TILES_H
#define CLUSTESS_SPLINE_TILES_H

#include "kernel/core/team.h"
#include "kernel/eval/plain.h"
#include "tile_sides.h"

/* This lane's first row of a tile, and every how many columns it takes. Later rows are a whole
 * team apart. */
typedef struct row_share {
    uint32_t row, column, stride;
} row_share;

SHARED row_share share_rows(uint32_t rows, thread_team team) {
    const uint32_t stride = max_u32(small_quotient(team.lanes, max_u32(rows, 1)), 1);
    const uint32_t row = small_quotient(team.lane, stride);
    const row_share share = {row, team.lane - row * stride, stride};
    return share;
}

SHARED void fill_plain_interior(const plain_patch *form, const tile_area *tile,
                                const tile_split *split, vec3 *vertices, thread_team team) {
    const row_share share = share_rows(split->rows, team);
    const float step_u = 2 * form->inverse_sizes[0], step_v = 2 * form->inverse_sizes[1];
    for (uint32_t y = split->y + share.row; y < split->y + split->rows; y += team.lanes) {
        const row_curve curve = plain_curve(form, fmaf((float)(tile->y + y), step_v, -1));
        vec3 *row = vertices + (size_t)y * (tile->width + 1);
        const int32_t left = (int32_t)tile->x, end = (int32_t)(split->x + split->columns);
        for (int32_t x = (int32_t)(split->x + share.column); x < end; x += (int32_t)share.stride)
            row[x] = point_on_cubic(&curve, fmaf((float)(left + x), step_u, -1));
    }
}

SHARED void put_plain_corners(const plain_patch *form, const patch_grid *grid,
                              const tile_area *tile, vec3 *vertices, thread_team team) {
    for (uint32_t corner = team.lane; corner < 4; corner += team.lanes) {
        const uint32_t index = index_of_corner(grid, tile, corner % 2, corner / 2);
        if (index != UINT32_MAX)
            vertices[index] = plain_corner(form, corner);
    }
}

/* `vertices` are the tile's own. */
SHARED void fill_plain_tile(const plain_patch *form, const patch_grid *grid, const tile_area *tile,
                            vec3 *vertices, thread_team team) {
    const tile_split split = split_tile(grid, tile);
    fill_plain_interior(form, tile, &split, vertices, team);
    for (uint32_t i = team.lane; i < split.side_ends[3]; i += team.lanes) {
        const side_vertex vertex = vertex_of_split(&split, grid, tile, i);
        vertices[vertex.index] = point_on_plain_side(form, vertex.side, vertex.sample, vertex.rate);
    }
    put_plain_corners(form, grid, tile, vertices, team);
}

typedef struct creased_patch {
    point_block rows[4]; /* its terms */
    float_quad sides;
    alignas(16) vec3 origin;
    uint32_t snapped_sides; /* a bit for each */
} creased_patch;

/* `sides` and `origin` are the form's, which a GPU has in registers by now. */
SHARED void snap_creased_sides(const creased_patch *form, float_quad sides, vec3 origin,
                               const patch_grid *grid, const tile_area *tile, vec3 *vertices,
                               thread_team team) {
    if (!form->snapped_sides)
        return;
    sync_team(team);
    const tile_split split = split_some_sides(grid, tile, form->snapped_sides);
    for (uint32_t i = team.lane; i < split.side_ends[3]; i += team.lanes) {
        const side_vertex vertex = vertex_of_split(&split, grid, tile, i);
        const clustess_sample at = sample_of_side_vertex(vertex);
        const row_curve curve = curve_at(
            form->rows, term_weights(fraction_of(at.v, at.v_steps), sides.at[0], sides.at[2]));
        vertices[vertex.index] = point_on_curve(
            &curve, term_weights(fraction_of(at.u, at.u_steps), sides.at[3], sides.at[1]), origin);
    }
}

/* `lines` is scratch memory of MAX_TILE_LINES. */
SHARED void fill_creased_tile(const creased_patch *form, const patch_grid *grid,
                              const tile_area *tile, float_quad *lines, vec3 *vertices,
                              thread_team team) {
    const float_quad sides = form->sides;
    const vec3 origin = form->origin;
    const uint32_t columns = tile->width + 1;
    for (uint32_t i = team.lane; i <= columns + tile->height; i += team.lanes) {
        const bool is_row = i >= columns;
        lines[i] =
            term_weights(fraction_of(is_row ? tile->y + i - columns : tile->x + i,
                                     is_row ? grid->height : grid->width),
                         is_row ? sides.at[0] : sides.at[3], is_row ? sides.at[2] : sides.at[1]);
    }
    sync_team(team);
    const row_share share = share_rows(tile->height + 1, team);
    for (uint32_t y = share.row; y <= tile->height; y += team.lanes) {
        LOAD_AGAIN();
        const row_curve curve = curve_at(form->rows, lines[columns + y]);
        vec3 *row = vertices + (size_t)y * columns;
        for (uint32_t x = share.column; x < columns; x += share.stride)
            row[x] = point_on_curve(&curve, lines[x], origin);
    }
    snap_creased_sides(form, sides, origin, grid, tile, vertices, team);
}

#endif
