/* Gives every grid of a kept frame its place in the pools, remembers it, and queues its jobs. */
#ifndef CLUSTESS_KEEP_PLACE_H
#define CLUSTESS_KEEP_PLACE_H

#include "cell_layout.h"
#include "keep_ranges.h"

typedef struct placed_totals {
    uint32_t ends[POOL_COUNT];
    uint32_t new_clusters, moved_clusters, rewritten_triangles, collapsed_triangles;
} placed_totals;

/* Moves a wanted grid to where its cluster has room. True if that is new. */
SHARED bool move_to_pools(const keep_pass *pass, uint32_t id, kept_grid *wanted) {
    const clustess_range *range = &pass->scratch.wanted_ranges[id];
    const allocation first = wanted->grid.first;
    const uint32_t leader = pass->scratch.leaders[first.clusters];
    wanted->rank = first.clusters - range->first_cluster;
    if (!starts_afresh(pass)) {
        grid_placement found = pass->scratch.placements[leader & ~NEEDS_ROOM];
        CLUSTESS_UNROLL
        for (uint32_t pool = 0; pool < POOL_COUNT; pool++)
            if (found.bundled >> pool & 1)
                found.at[pool] +=
                    arenas_of_pool(pass, pool)[arena_of_cluster(pass, first.clusters)].bundle;
        const allocation of_leader = {found.at[POOL_CLUSTERS], 0, found.at[POOL_TILES],
                                      found.at[POOL_VERTICES]};
        place_patch(&wanted->grid, of_leader);
    }
    wanted->grid.first.triangles = first.triangles - range->first_triangle;
    return starts_afresh(pass) || (leader & NEEDS_ROOM);
}

SHARED void queue_grid(const keep_pass *pass, cell_name name, uint32_t grid_index,
                       const patch_grid *grid, bool is_written) {
    const emit_pass *layout = &pass->layout;
    const tessellation_record *tessellation =
        &layout->inputs.scene.tessellations[name.tessellation];
    const patch_record *patch = &tessellation->tables.patches[name.patch];
    const uint32_t queue = is_written
                               ? queue_in_scene(&layout->inputs.scene, layout->writes_uvs,
                                                tessellation, name.patch, patch, grid, name.depth)
                               : (uint32_t)QUEUE_KEPT,
                   count = job_count(grid);
    const job_record first = {name.tessellation, grid_index, patch->surface, 0};
    const thread_team one_lane = {0, 1};
    write_jobs(layout->queues[queue] + add_with_peers(&layout->counters->job_counts[queue], count),
               first, count, one_lane);
}

/* `own` has its place in the pools. Returns the grid as the fills read it. */
SHARED patch_grid place_grid(const keep_pass *pass, cell_name name, uint32_t grid_index,
                             const kept_grid *own, bool is_new, placed_totals *totals) {
    const uint32_t id = name.tessellation;
    const clustess_range *range = &pass->ranges[id];
    patch_grid grid = own->grid;
    grid.first.triangles += range->first_triangle;
    pass->layout.grids[grid_index] = grid;
    const allocation size = patch_allocation(&grid), end = allocation_sum(grid.first, size);
    totals->ends[POOL_CLUSTERS] = max_u32(totals->ends[POOL_CLUSTERS], end.clusters);
    totals->ends[POOL_TILES] = max_u32(totals->ends[POOL_TILES], end.tiles);
    totals->ends[POOL_VERTICES] = max_u32(totals->ends[POOL_VERTICES], end.vertices);
    totals->collapsed_triangles += collapsed_triangles(&grid);
    if (!has_jobs(pass, id))
        return grid;
    const bool is_written = is_new || pass->scratch.plans[id].is_moved ||
                            !is_displaced_alike(own, last_of_patch(pass, id, name.patch));
    queue_grid(pass, name, grid_index, &grid, is_written);
    if (is_written) {
        mark_clusters(&pass->marks, is_new ? FATE_NEW : FATE_MOVED, grid.first.clusters,
                      size.clusters);
        totals->new_clusters += is_new ? size.clusters : 0;
        totals->moved_clusters += is_new ? 0 : size.clusters;
        totals->rewritten_triangles += size.triangles;
    }
    if (pass->tessellation_changes[id] & (CLUSTESS_CHANGE_NEW | CLUSTESS_CHANGE_SLID))
        for (uint32_t i = 0; i < size.clusters; i++)
            pass->cluster_ids[range->first_cluster + own->rank + i] = grid.first.clusters + i;
    return grid;
}

/* A held grid is as it was, but wears today's displacement. */
SHARED kept_grid held_grid(const keep_pass *pass, cell_name name, const kept_grid *last) {
    kept_grid held = displacement_of_patch(pass, name.tessellation, name.patch);
    held.grid = last->grid;
    held.rank = last->rank;
    held.is_unfiltered = last->is_unfiltered;
    return held;
}

SHARED void place_whole_patch(const keep_pass *pass, cell_name name, placed_totals *totals) {
    const uint32_t id = name.tessellation;
    const tessellation_record *tessellation = &pass->layout.inputs.scene.tessellations[id];
    const uint32_t grid_index = tessellation->first_grid + name.patch;
    const bool holds = is_held(pass, id);
    patch_grid *in_frame = &pass->layout.grids[grid_index];
    const patch_grid *source = holds ? &last_of_patch(pass, id, name.patch)->grid : in_frame;
    if (is_split_patch(source)) {
        /* Its cells are writing the rest of its grid. */
        const uint32_t wanted = node_of_split_patch(source),
                       node = holds ? pass->scratch.cell_copies[wanted] : wanted;
        kept_grid root = displacement_of_patch(pass, id, name.patch);
        split_patch(&root.grid, node);
        split_patch(in_frame, node);
        kept_grids(pass, 1)[grid_index] = root;
        return;
    }
    kept_grid own = holds ? held_grid(pass, name, last_of_patch(pass, id, name.patch))
                          : wanted_of_patch(pass, id, name.patch);
    const bool is_new = !holds && move_to_pools(pass, id, &own);
    if (holds) /* its fill reads no more than this of them */
        pass->demands[interior_demands(tessellation, name.patch)] = own.is_unfiltered << 31;
    kept_grids(pass, 1)[grid_index] = own;
    place_grid(pass, name, grid_index, &own, is_new, totals);
}

SHARED void add_placed_totals(const keep_pass *pass, placed_totals own, thread_team team) {
    clustess_changes *changes = pass->marks.changes;
    uint32_t *const ends[] = {&changes->cluster_end, &changes->tile_end, &changes->vertex_end},
                    *const sums[] = {&changes->new_clusters, &changes->moved_clusters,
                                     &changes->rewritten_triangles,
                                     &pass->layout.counters->collapsed_triangles};
    const uint32_t amounts[] = {own.new_clusters, own.moved_clusters, own.rewritten_triangles,
                                own.collapsed_triangles};
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < POOL_COUNT; i++) {
        const uint32_t end = ~least_in_team(team, ~own.ends[i]);
        if (team.lane == 0)
            raise_word(ends[i], end);
    }
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t sum = (uint32_t)sum_in_team(team, amounts[i]);
        if (team.lane == 0 && sum)
            add_to_word(sums[i], sum);
    }
}

SHARED void place_group_of_patches(const keep_pass *pass, uint32_t group, thread_team team) {
    const patch_run run = patches_of_group(&pass->layout.inputs.scene, group);
    placed_totals totals = {{0, 0, 0}, 0, 0, 0, 0};
    KEEP_ROLLED
    for (uint32_t patch = run.first + team.lane; patch < run.end; patch += team.lanes) {
        const cell_name name = {run.tessellation, patch, 0, 0, 0, 0};
        place_whole_patch(pass, name, &totals);
    }
    add_placed_totals(pass, totals, team);
}

/* The items are this frame's nodes, and then the last frame's cells. Those count only if they are
 * held, and then the nodes do not. */
SHARED void place_cell(const keep_pass *pass, uint32_t item, placed_totals *totals) {
    const bool is_copy = item >= count_nodes(pass);
    const uint32_t source = is_copy ? item - count_nodes(pass) : item;
    placed_cell placed =
        is_copy ? kept_cells(pass, 0)[source].placed : pass->layout.placed_cells[source];
    const cell_name name = placed.name;
    if (!(placed.is_leaf || placed.children) || is_held(pass, name.tessellation) != is_copy) {
        if (is_copy)
            return;
        placed.children = placed.is_leaf = 0;
    }
    const uint32_t index = is_copy ? pass->scratch.cell_copies[source] : source;
    if (is_copy && placed.children)
        placed.children = pass->scratch.cell_copies[placed.children];
    kept_cell *next = &kept_cells(pass, 1)[index];
    next->placed = placed;
    if (placed.is_leaf && name.depth) {
        kept_grid own = is_copy ? held_grid(pass, name, &kept_cells(pass, 0)[source].leaf)
                                : wanted_of_cell(pass, index);
        const bool is_new = !is_copy && move_to_pools(pass, name.tessellation, &own);
        next->leaf = own;
        const patch_grid grid =
            place_grid(pass, name, pass->layout.first_cell_grid + index, &own, is_new, totals);
        note_patch_corners(
            &pass->layout
                 .grids[pass->layout.inputs.scene.tessellations[name.tessellation].first_grid +
                        name.patch],
            name, &grid);
    }
    /* The stitch passes over a tessellation that has no jobs. */
    placed.is_leaf = placed.is_leaf && has_jobs(pass, name.tessellation);
    pass->layout.placed_cells[index] = placed;
}

#endif
