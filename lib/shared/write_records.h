/* The public records of a frame. Each is built whole and stored once. */
#ifndef CLUSTESS_WRITE_RECORDS_H
#define CLUSTESS_WRITE_RECORDS_H

#include "budget_search.h"
#include "stores.h"
#include "tiles.h"

SHARED void write_range(const frame *work, uint32_t tessellation, allocation first,
                        allocation end) {
    const clustess_range range = {first.clusters,  end.clusters - first.clusters,
                                  first.tiles,     end.tiles - first.tiles,
                                  first.vertices,  end.vertices - first.vertices,
                                  first.triangles, end.triangles - first.triangles};
    store_record(&work->ranges[tessellation], &range);
    if (work->instance_ids)
        work->instance_ids[tessellation] = work->tessellations[tessellation].instance;
}

SHARED void write_counts(const frame *work) {
    const frame_state *state = work->state;
    const clustess_counts counts = {state->search.used,
                                    state->search.demand,
                                    state->collapsed_triangles,
                                    state->max_rate_edges,
                                    scale_of_rung(state->search.rung),
                                    0,
                                    {0, 0, 0, 0, 0, 0, 0, 0}};
    *work->counts = counts;
}

SHARED void write_job_records(const frame *work, const job *task, team crew) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t patch_index = task->slot - tessellation->first_slot;
    const patch piece = tessellation->tables.patches[patch_index];
    const placement grid = work->placements[task->slot];
    const uint32_t type = is_triangle_grid(&grid)
                              ? tessellation->tables.surfaces[piece.surface + SURFACE_TYPE]
                              : min_u32(piece.kind, CLUSTESS_PATCH_IRREGULAR);
    for (uint32_t index = task->first_tile + crew.lane, end = job_end(task, &grid); index < end;
         index += crew.lanes) {
        const tile_area area = tile_at(&grid, index);
        const clustess_tile tile = {piece.face,
                                    piece.subface,
                                    (uint8_t)type,
                                    piece.flags,
                                    (uint16_t)area.x,
                                    (uint16_t)area.y,
                                    grid.width,
                                    grid.height,
                                    {grid.rates[0], grid.rates[1], grid.rates[2], grid.rates[3]},
                                    patch_index,
                                    grid.first.clusters + index};
        store_record(&work->tiles[grid.first.tiles + index], &tile);
        if (grid.position)
            continue;
        const clustess_cluster cluster = {
            task->tessellation,
            piece.material,
            area.first_vertex,
            area.first_triangle,
            grid.first.tiles + index,
            (uint16_t)topology_of(work->topologies, area.width, area.height, grid.cluster_tiles),
            (uint16_t)(grid.cluster_tiles * clustess_tile_vertices(area.width, area.height)),
            (uint16_t)(grid.cluster_tiles * clustess_tile_triangles(area.width, area.height)),
            grid.cluster_tiles,
            (uint8_t)area.width,
            (uint8_t)area.height,
            {0, 0, 0}};
        store_record(&work->clusters[tile.cluster], &cluster);
    }
}

typedef struct index_triple {
    uint32_t x, y, z;
} index_triple;

SHARED index_triple triangle_of_cluster(const clustess_cluster *cluster, uint32_t triangle) {
    uint32_t corners[3];
    clustess_triangle_corners(cluster->tile_width, cluster->tile_height, triangle, corners);
    const index_triple found = {cluster->first_vertex + corners[0],
                                cluster->first_vertex + corners[1],
                                cluster->first_vertex + corners[2]};
    return found;
}

#endif
