/* Evaluates one job's vertices on the CPU. */
#include "stages.h"

#include "shared/irregular.h"
#include "shared/tiling.h"

typedef struct fill_context {
    const tessellation_record *tessellation;
    const uint32_t *surface;
    placement grid;
    vec3 *vertices;
    uint32_t first_tile, end_tile;
} fill_context;

static void fill_spline_tile(const fill_context *fill, const point_block rows[4], float_quad sides,
                             const tile_area *tile) {
    const placement *grid = &fill->grid;
    vec3 *vertices = fill->vertices + tile->first_vertex;
    /* One array for each of the four weights, so that the row loop vectorises. */
    float columns[4][MAX_TILE_SIDE + 1];
    for (uint32_t x = 0; x <= tile->width; x++) {
        const float_quad basis = basis_along_u(sides, tile->x + x, grid->width);
        for (int i = 0; i < 4; i++)
            columns[i][x] = basis.at[i];
    }
    for (uint32_t y = 0; y <= tile->height; y++) {
        const point_block curve = curve_at(rows, basis_along_v(sides, tile->y + y, grid->height));
        vec3 *row = vertices + (size_t)y * (tile->width + 1);
        for (size_t x = 0; x <= tile->width; x++)
            row[x] = point_on_curve(
                &curve, (float_quad){{columns[0][x], columns[1][x], columns[2][x], columns[3][x]}});
    }
    for (uint32_t i = 0; collapsed_triangles(grid) && i < tile_perimeter(tile); i++)
        resample_if_snapped(grid, tile, rows, sides, i, vertices);
}

static void fill_spline(const fill_context *fill, bool is_creased) {
    point_block rows[4];
    for (uint32_t i = 0; i < 16; i++)
        store_in_blocks(rows, i, control_point(fill->tessellation, fill->surface[i]));
    const float_quad sides = side_sharpnesses(fill->surface, is_creased);
    for (uint32_t index = fill->first_tile; index < fill->end_tile; index++) {
        const tile_area tile = tile_at(&fill->grid, index);
        fill_spline_tile(fill, rows, sides, &tile);
    }
}

static void fill_arena(const fill_context *fill, const plan *recipe, vec3 origin,
                       point_block *arena) {
    const mesh_tables *tables = &fill->tessellation->tables;
    const uint32_t blocks = fill->surface[SURFACE_BLOCK_COUNT];
    point_block controls[MAX_CONTROL_BLOCKS];
    for (uint32_t i = 0; i < 4 * blocks; i++)
        store_in_blocks(
            controls, i,
            minus(control_point(fill->tessellation, fill->surface[SURFACE_POINTS + i]), origin));
    for (uint32_t block = 0; block < recipe->first_stage_blocks; block++)
        arena[block] = first_stage_block(tables, recipe, controls, blocks, block);
    for (const quadrant *part = recipe->quadrants; part < recipe->quadrants + 4; part++) {
        const uint32_t leaves = leaves_to_cache(part, max_u32(fill->grid.width, fill->grid.height));
        for (uint32_t row = 0; row < 4 * leaves; row++)
            cache_leaf_row(tables, part, arena, row);
    }
}

static void fill_from_plan(const fill_context *fill, bool is_wide) {
    const mesh_tables *tables = &fill->tessellation->tables;
    const plan *recipe = &tables->plans[fill->surface[SURFACE_PLAN]];
    const vec3 origin = control_point(fill->tessellation, fill->surface[SURFACE_POINTS]);
    point_block arena[ARENA_BLOCKS];
    if (!is_wide)
        fill_arena(fill, recipe, origin, arena);
    for (uint32_t index = fill->first_tile; index < fill->end_tile; index++) {
        const tile_area tile = tile_at(&fill->grid, index);
        vec3 *vertex = fill->vertices + tile.first_vertex;
        for (uint32_t y = tile.y; y <= tile.y + tile.height; y++) {
            for (uint32_t x = tile.x; x <= tile.x + tile.width; x++) {
                const clustess_sample at = sample_of(&fill->grid, x, y);
                *vertex++ =
                    is_wide ? wide_point(fill->tessellation, fill->surface, at)
                            : plus(irregular_point(tables, recipe->quadrants, arena, at), origin);
            }
        }
    }
}

void VARIANT(ct_fill_job)(const frame *work, patch_kind kind, const job *task) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const placement *grid = &work->placements[task->slot];
    const fill_context fill = {tessellation,
                               tessellation->tables.surfaces + task->surface,
                               *grid,
                               work->vertices,
                               task->first_tile,
                               job_end(task, grid)};
    if (kind <= KIND_CREASED)
        fill_spline(&fill, kind == KIND_CREASED);
    else
        fill_from_plan(&fill, kind == KIND_WIDE);
}
