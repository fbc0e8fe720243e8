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
    const frame_counters *counters;

    clustess_cluster *clusters;
    clustess_tile *tiles;
    clustess_counts *counts;
} records_pass;

SHARED void write_counts(const records_pass *pass) {
    const clustess_counts counts = {pass->search->used,
                                    pass->search->demand,
                                    pass->counters->collapsed_triangles,
                                    pass->counters->max_rate_edges,
                                    scale_of_rung(pass->search->rung),
                                    0,
                                    {0, 0, 0, 0, 0, 0, 0, 0}};
    *pass->counts = counts;
}

SHARED void write_job_records(const records_pass *pass, const job_record *job, thread_team team) {
    const tessellation_record *tessellation = &pass->tessellations[job->tessellation];
    const uint32_t patch_index = job->grid_index - tessellation->first_grid;
    const patch_record patch = tessellation->tables.patches[patch_index];
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    const uint32_t type = is_triangle_grid(&grid)
                              ? tessellation->tables.surfaces[patch.surface + SURFACE_TYPE]
                              : min_u32(patch.kind, CLUSTESS_PATCH_IRREGULAR);
    for (uint32_t index = job->first_tile + team.lane, end = job_end(job, &grid); index < end;
         index += team.lanes) {
        const tile_area area = tile_at(&grid, index);
        const clustess_tile tile = {patch.face,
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
