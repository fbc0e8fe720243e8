/* Evaluates one job's vertices on the CPU. */
#include "stages.h"

#include "shared/fill_general.h"

static const team alone = {0, 1};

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

static void fill_irregular(const fill_context *fill, const job *task) {
    const mesh_tables *tables = &fill->tessellation->tables;
    const surface_source source = positions_of_job(fill->tessellation, task, KIND_IRREGULAR);
    const vec3 origin = origin_of_source(&source);
    point_block controls[MAX_CONTROL_BLOCKS];
    surface_cache cache;
    cache_plan(tables, &source, max_u32(fill->grid.width, fill->grid.height), controls, &cache,
               alone);
    for (uint32_t index = fill->first_tile; index < fill->end_tile; index++) {
        const tile_area tile = tile_at(&fill->grid, index);
        vec3 *vertex = fill->vertices + tile.first_vertex;
        for (uint32_t y = tile.y; y <= tile.y + tile.height; y++)
            for (uint32_t x = tile.x; x <= tile.x + tile.width; x++)
                *vertex++ =
                    plus(irregular_point(tables, &cache, sample_of(&fill->grid, x, y)), origin);
    }
}

void VARIANT(ct_fill_job)(const frame *work, job_queue queue, const job *task) {
    if (queue == QUEUE_GENERAL) {
        general_workspace space;
        fill_general_job(work, task, &space, alone);
        return;
    }
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const placement grid = quad_grid(work->placements[task->slot]);
    const fill_context fill = {tessellation,
                               tessellation->tables.surfaces + task->surface,
                               grid,
                               work->vertices,
                               task->first_tile,
                               job_end(task, &grid)};
    if (queue == QUEUE_IRREGULAR)
        fill_irregular(&fill, task);
    else
        fill_spline(&fill, queue == QUEUE_CREASED);
}
