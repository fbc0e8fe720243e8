/* The public records of a frame. Each is built whole and stored once. */
#ifndef CLUSTESS_WRITE_RECORDS_H
#define CLUSTESS_WRITE_RECORDS_H

#include "budget_search.h"
#include "kernel/core/stores.h"
#include "tiles.h"

typedef struct records_pass {
    const tessellation_record *tessellations;
    job_list jobs;
    const topology_table *topologies;
    const scale_search *search;
    const clustess_amounts *used;
    const frame_counters *counters;

    clustess_cluster *clusters;
    clustess_tile *tiles;
    clustess_counts *counts;
} records_pass;

SHARED void write_counts(const records_pass *pass) {
    const clustess_counts counts = {*pass->used,
                                    pass->search->demand,
                                    pass->counters->collapsed_triangles,
                                    pass->counters->max_rate_edges,
                                    scale_of_rung(pass->search->rung),
                                    0,
                                    {0, 0, 0, 0, 0, 0, 0, 0}};
    *pass->counts = counts;
}

SHARED uint16_t exponent_in_patch(uint32_t rate, uint32_t depth) {
    return (uint16_t)(bit_width(rate) - 1 + depth);
}

/* Turns the record of a tile in a cell's grid into what CLUSTESS_TILE_CELL describes. */
SHARED clustess_tile place_in_cell(clustess_tile tile, const patch_grid *grid,
                                   const tile_area *area, cell_name name) {
    const uint32_t rows = rows_of_tile(area);
    const bool is_on_side[4] = {area->y == 0, area->x + area->width == grid->width,
                                is_triangle_grid(grid) || area->y + rows == grid->height,
                                area->x == 0};
    tile.flags |= CLUSTESS_TILE_CELL;
    /* NOLINTBEGIN(clang-analyzer-core.BitwiseShift): no tile is empty */
    tile.x = (uint16_t)((name.x * (uint32_t)grid->width + area->x) >> (bit_width(area->width) - 1));
    tile.y = (uint16_t)((name.y * (uint32_t)grid->height + area->y) >> (bit_width(rows) - 1));
    /* NOLINTEND(clang-analyzer-core.BitwiseShift) */
    tile.grid_width = exponent_in_patch(grid->width, name.depth);
    tile.grid_height = exponent_in_patch(grid->height, name.depth);
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++)
        tile.rates[side] =
            grid->rates[side]
                ? exponent_in_patch(
                      is_on_side[side] ? grid->rates[side] : steps_of_side(grid, side), name.depth)
                : (uint16_t)0;
    return tile;
}

SHARED void write_job_records(const records_pass *pass, const job_record *job, thread_team team) {
    const tessellation_record *tessellation = &pass->tessellations[job->tessellation];
    const uint32_t patch_index = patch_of_job(&pass->jobs, tessellation, job);
    const patch_record patch = tessellation->tables.patches[patch_index];
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    const uint32_t type = patch.flags & CLUSTESS_TILE_LOOP
                              ? tessellation->tables.surfaces[patch.surface + SURFACE_TYPE]
                              : min_u32(patch.kind, CLUSTESS_PATCH_IRREGULAR);
    for (uint32_t index = job->first_tile + team.lane, end = job_end(job, &grid); index < end;
         index += team.lanes) {
        const tile_area area = tile_at(&grid, index);
        clustess_tile tile = {patch.face,
                              patch.subface,
                              (uint8_t)type,
                              patch.flags,
                              (uint16_t)area.x,
                              (uint16_t)area.y,
                              grid.width,
                              grid.height,
                              {grid.rates[0], grid.rates[1], grid.rates[2], grid.rates[3]},
                              patch_index,
                              grid.first.clusters + index};
        if (is_of_cell(&pass->jobs, job))
            tile = place_in_cell(tile, &grid, &area, cell_of_job(&pass->jobs, job)->name);
        store_record(&pass->tiles[grid.first.tiles + index], &tile);
        if (grid.position)
            continue;
        const clustess_cluster cluster = {
            job->tessellation,
            patch.material,
            area.first_vertex,
            area.first_triangle,
            grid.first.tiles + index,
            (uint16_t)topology_of(pass->topologies, area.width, area.height, grid.cluster_tiles),
            (uint16_t)(grid.cluster_tiles * clustess_tile_vertices(area.width, area.height)),
            (uint16_t)(grid.cluster_tiles * clustess_tile_triangles(area.width, area.height)),
            grid.cluster_tiles,
            (uint8_t)area.width,
            (uint8_t)area.height,
            {0, 0, 0}};
        store_record(&pass->clusters[tile.cluster], &cluster);
    }
}

#endif
