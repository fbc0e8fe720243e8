/* The middle steps of a kept frame: frees what is gone, and finds room for what is new. */
#ifndef CLUSTESS_KEEP_ROOM_H
#define CLUSTESS_KEEP_ROOM_H

#include "keep_pass.h"

SHARED pool_gap cluster_in_pool(const clustess_cluster *cluster, uint32_t id, uint32_t pool) {
    const pool_gap taken = {pool == POOL_CLUSTERS ? id
                            : pool == POOL_TILES  ? cluster->first_tile
                                                  : cluster->first_vertex,
                            pool == POOL_CLUSTERS ? 1u
                            : pool == POOL_TILES  ? cluster->tile_count
                                                  : cluster->vertex_count};
    return taken;
}

SHARED void sweep_cluster(const keep_pass *pass, uint32_t id) {
    const clustess_cluster cluster = pass->marks.clusters[id];
    if (!cluster.tile_count)
        return;
    if (has_mark(&pass->marks, FATE_KEPT, id) || is_held(pass, cluster.tessellation)) {
        CLUSTESS_UNROLL
        for (uint32_t pool = 0; pool < POOL_COUNT; pool++)
            add_to_set(pass->scratch.starts[pool], pass->counters->last.ends[pool],
                       cluster_in_pool(&cluster, id, pool).start);
        return;
    }
    const record_bytes nothing = {{0, 0, 0, 0, 0, 0, 0, 0}};
    store_record(&pass->marks.clusters[id], &nothing);
    mark_clusters(&pass->marks, FATE_GONE, id, 1);
}

/* A held tessellation's cells follow this frame's nodes. */
SHARED void reserve_cell_copies(const keep_pass *pass, uint32_t index) {
    const placed_cell placed = kept_cells(pass, 0)[index].placed;
    if (!(placed.is_leaf || placed.children) || !is_held(pass, placed.name.tessellation))
        return;
    const uint32_t children = placed.children ? sides_of_cell(placed.name) : 0,
                   first = count_nodes(pass) + add_to_word(&pass->counters->copied_cells,
                                                           children + !placed.name.depth);
    for (uint32_t i = 0; i < children; i++)
        pass->scratch.cell_copies[placed.children + i] = first + i;
    if (!placed.name.depth)
        pass->scratch.cell_copies[index] = first + children;
}

/* The id after the last stands for the start of each pool. */
SHARED void find_gaps_after(const keep_pass *pass, uint32_t id) {
    const uint32_t *ends = pass->counters->last.ends;
    const bool is_start = id == ends[POOL_CLUSTERS];
    if (!is_start && !pass->marks.clusters[id].tile_count)
        return;
    KEEP_ROLLED
    for (uint32_t pool = 0; pool < POOL_COUNT; pool++) {
        const pool_gap none = {0, 0},
                       taken =
                           is_start ? none : cluster_in_pool(&pass->marks.clusters[id], id, pool);
        const uint32_t start = taken.start + taken.size,
                       end = min_u32(next_in_set(pass->scratch.starts[pool], ends[pool], start),
                                     extent_of_pool(pass, pool));
        const pool_gap found = {start, end - start};
        if (found.size)
            offer_gap(arenas_of_pool(pass, pool), pass->scratch.arena_count, found);
    }
}

/* NULL unless a grid that needs room starts at that wanted cluster. */
SHARED grid_placement *request_at(const keep_pass *pass, uint32_t wanted) {
    const uint32_t leader =
        wanted < pass->layout.search->used.clusters ? pass->scratch.leaders[wanted] : 0;
    grid_placement *request = &pass->scratch.placements[leader & ~NEEDS_ROOM];
    return (leader & NEEDS_ROOM) && !is_held(pass, request->tessellation) ? request : NULL;
}

/* The team is a whole warp, and `gaps` its scratch memory. */
SHARED void fill_arena(const keep_pass *pass, uint32_t item, pool_gap *gaps, thread_team team) {
    const uint32_t arenas = pass->scratch.arena_count, pool = item / arenas;
    pool_arena *own = &pass->scratch.arenas[item];
    const uint32_t count = own->gap_count <= ARENA_GAPS ? own->gap_count : 0;
    for (uint32_t i = team.lane; i < count; i += team.lanes)
        gaps[i] = own->gaps[i];
    uint32_t bundle = 0;
    for (uint64_t run = 32 * (uint64_t)(item % arenas); run < pass->layout.search->used.clusters;
         run += 32 * (uint64_t)arenas)
        for (uint32_t first = 0; first < 32; first += team.lanes) {
            grid_placement *request = request_at(pass, (uint32_t)run + first + team.lane);
            const uint32_t own_size = request ? request->at[pool] : 0;
            for (uint32_t left = lanes_where(own_size > 0); left; left &= left - 1) {
                const uint32_t size = from_team_lane(team, own_size, lowest_bit(left)),
                               place = take_from_gaps(gaps, count, size, team);
                if (request && team.lane == lowest_bit(left)) {
                    request->at[pool] = place == NO_ROOM ? bundle : place;
                    if (place == NO_ROOM)
                        set_in_word(&request->bundled, 1u << pool);
                }
                bundle += place == NO_ROOM ? size : 0;
            }
        }
    pool_gap largest = choose_gap(gaps, count, 1, true, team);
    largest.size = largest.start == NO_ROOM ? 0 : largest.size;
    if (team.lane == 0) {
        own->bundle = bundle;
        own->largest = largest;
    }
}

#endif
