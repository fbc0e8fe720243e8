/* Where a placed patch's tiles and vertices lie. */
#ifndef CLUSTESS_TILES_H
#define CLUSTESS_TILES_H

#include "tiling.h"

/* One tile of a patch, of height 0 if it is triangular. Tiles are stored row after row, as are each
 * tile's vertices. */
typedef struct tile_area {
    uint32_t x, y, width, height;
    uint32_t first_vertex, first_triangle;
} tile_area;

SHARED uint32_t rows_of_tile(const tile_area *tile) {
    return tile->height ? tile->height : tile->width;
}

SHARED tile_area tile_in_cell(const patch_grid *grid, uint32_t column, uint32_t row) {
    const uint32_t x = column * grid->tile_width, y = row * grid->tile_height;
    const uint32_t height = min_u32(grid->tile_height, grid->height - y);
    tile_area tile = {x,
                      y,
                      min_u32(grid->tile_width, grid->width - x),
                      height,
                      grid->first.vertices + (y + row) * (grid->width + tile_columns(grid)) +
                          (x + column) * (height + 1),
                      grid->first.triangles + 2 * (y * grid->width + x * height)};
    if (is_triangle_grid(grid)) {
        /* Less all that a square grid has above the diagonal, up to here. */
        const uint32_t side = column == row ? 0 : height;
        tile.height = side;
        tile.first_vertex -=
            (y + row) * (y + row - 1) / 2 + (y + row) * (height + 1) + side * (side + 1) / 2;
        tile.first_triangle -= y * y + 2 * y * height + side * side;
    }
    return tile;
}

/* In a triangle of items whose rows shrink to one, the number of rows above the item that is
 * `from_end` before the last. */
SHARED uint32_t rows_above(uint32_t from_end) {
    return ((uint32_t)sqrtf((float)(8 * from_end + 1)) - 1) / 2;
}

/* A tile's index is this plus its column, also where its row starts at the diagonal. */
SHARED uint32_t tiles_before_row(const patch_grid *grid, uint32_t row) {
    return row * tile_columns(grid) - (is_triangle_grid(grid) ? row * (row + 1) / 2 : 0);
}

SHARED tile_area tile_at(const patch_grid *grid, uint32_t index) {
    const uint32_t columns = tile_columns(grid);
    const uint32_t row = is_triangle_grid(grid)
                             ? columns - 1 - rows_above(tile_count(grid) - 1 - index)
                             : small_quotient(index, columns);
    return tile_in_cell(grid, index - tiles_before_row(grid, row), row);
}

/* A vertex's column and row in its patch's grid. */
typedef struct grid_vertex {
    uint32_t x, y;
} grid_vertex;

SHARED grid_vertex vertex_of_tile(const tile_area *tile, uint32_t index) {
    const uint32_t y =
        tile->height ? small_quotient(index, tile->width + 1)
                     : tile->width - rows_above(clustess_tile_vertices(tile->width, 0) - 1 - index);
    const grid_vertex vertex = {
        tile->x + index - clustess_tile_vertex(tile->width, tile->height, 0, y), tile->y + y};
    return vertex;
}

SHARED uint32_t index_in_tile(const tile_area *tile, grid_vertex vertex) {
    return tile->first_vertex +
           clustess_tile_vertex(tile->width, tile->height, vertex.x - tile->x, vertex.y - tile->y);
}

SHARED tile_area first_tile_with(const patch_grid *grid, grid_vertex vertex) {
    return tile_in_cell(grid, small_quotient(max_u32(vertex.x, 1) - 1, grid->tile_width),
                        small_quotient(max_u32(vertex.y, 1) - 1, grid->tile_height));
}

SHARED uint32_t index_in_patch(const patch_grid *grid, grid_vertex vertex) {
    const tile_area tile = first_tile_with(grid, vertex);
    return index_in_tile(&tile, vertex);
}

/* Tells the compiler that a specialised fill never meets a triangle. */
SHARED patch_grid quad_grid(patch_grid grid) {
    if (is_triangle_grid(&grid))
        __builtin_unreachable();
    return grid;
}

SHARED uint32_t job_end(const job_record *job, const patch_grid *grid) {
    return min_u32(job->first_tile + JOB_TILES, tile_count(grid));
}

/* Steps through the tiles of a job on a quad patch without dividing. */
typedef struct tile_cursor {
    tile_area tile; /* its first_triangle is not kept up */
    uint32_t left;  /* 0 after the last */
} tile_cursor;

SHARED tile_cursor first_tile_of_job(const patch_grid *grid, uint32_t first_tile) {
    tile_cursor cursor = {{0, 0, grid->tile_width, grid->tile_height, grid->first.vertices, 0},
                          JOB_TILES};
    if (first_tile)
        cursor.tile = tile_at(grid, first_tile);
    return cursor;
}

SHARED void next_tile(const patch_grid *grid, tile_cursor *cursor) {
    tile_area *tile = &cursor->tile;
    tile->first_vertex += (tile->width + 1) * (tile->height + 1);
    tile->x += tile->width;
    if (tile->x == grid->width) {
        tile->x = 0;
        tile->y += tile->height;
    }
    tile->width = min_u32(grid->tile_width, grid->width - tile->x);
    tile->height = min_u32(grid->tile_height, grid->height - tile->y);
    cursor->left = tile->height ? cursor->left - 1 : 0;
}

SHARED clustess_sample sample_of(const patch_grid *grid, uint32_t x, uint32_t y) {
    return clustess_grid_sample(grid->width, grid->height, grid->rates, x, y);
}

SHARED uint32_t rate_of_side(const patch_grid *grid, uint32_t side) {
    return side < 2 ? (side ? grid->rates[1] : grid->rates[0])
                    : (side == 2 ? grid->rates[2] : grid->rates[3]);
}

SHARED uint32_t steps_of_side(const patch_grid *grid, uint32_t side) {
    return side % 2 ? grid->height : grid->width;
}

/* clustess_snap, with a cheaper division where that is exact. */
SHARED uint32_t snap_step(uint32_t step, uint32_t steps, uint32_t rate) {
    return rate == steps  ? step
           : steps <= 512 ? small_quotient(2 * step * rate + steps - 1, 2 * steps)
                          : clustess_snap(step, steps, rate);
}

/* The edge's sample that a quad's border vertex snaps to. The result and `position` count along the
 * grid's x or y, whichever way the side runs. */
SHARED uint32_t snapped_along(uint32_t side, uint32_t position, uint32_t steps, uint32_t rate) {
    const uint32_t sample = snap_step(side < 2 ? position : steps - position, steps, rate);
    return side < 2 ? sample : rate - sample;
}

#endif
