/* What a kept frame tells its renderer: each tessellation's range and changes, and the lists. */
#ifndef CLUSTESS_KEEP_RANGES_H
#define CLUSTESS_KEEP_RANGES_H

#include "block_scan.h"
#include "keep_compare.h"

/* Ranges lie in the order of their ids, with slack between them. Each stays where it is until an
 * earlier one, or the buffer's end, pushes it. */
typedef struct range_scan {
    uint32_t total, slack;  /* of the frame */
    uint32_t sizes, offset; /* so far: the sum, and the most slack before any range */
} range_scan;

SHARED uint32_t start_range(range_scan *scan, uint32_t size, uint32_t last_start, bool is_afresh) {
    const uint32_t packed = scan_in_block(size, &scan->sizes, false) - size,
                   spread =
                       (uint32_t)((uint64_t)(scan->slack / 2) * packed / max_u32(scan->total, 1)),
                   wish = is_afresh ? spread : max_u32(last_start, packed) - packed;
    return packed + min_u32(scan_in_block(wish, &scan->offset, true), scan->slack);
}

SHARED uint32_t changes_of(const keep_pass *pass, uint32_t id, const clustess_range *range) {
    const kept_tessellation *last = &pass->history.tessellations[id];
    const tessellation_plan *plan = &pass->scratch.plans[id];
    if (!range->cluster_count)
        return last->used.clusters ? (uint32_t)CLUSTESS_CHANGE_GONE : 0;
    const bool has_slid = range->first_cluster != last->first_cluster ||
                          range->first_triangle != last->first_triangle;
    return (starts_afresh(pass) || !(is_held(pass, id) || is_up_to_date(pass, id))
                ? (uint32_t)CLUSTESS_CHANGE_NEW
            : plan->is_moved || plan->has_new_displacement ? (uint32_t)CLUSTESS_CHANGE_MOVED
                                                           : 0) |
           (has_slid ? (uint32_t)CLUSTESS_CHANGE_SLID : 0);
}

SHARED bool has_jobs(const keep_pass *pass, uint32_t id) {
    return pass->tessellation_changes[id] || pass->counters->had_inactive;
}

SHARED void settle_tessellation(const keep_pass *pass, uint32_t id, clustess_amounts used,
                                uint32_t first_cluster, uint32_t first_triangle) {
    const clustess_range range = {first_cluster,
                                  (uint32_t)used.clusters,
                                  0,
                                  (uint32_t)used.tiles,
                                  0,
                                  (uint32_t)used.vertices,
                                  first_triangle,
                                  (uint32_t)used.triangles};
    store_record(&pass->ranges[id], &range);
    pass->tessellation_changes[id] = changes_of(pass, id, &range);
    if (has_jobs(pass, id))
        add_to_amounts(&pass->counters->queued, &used);
    kept_tessellation *kept = &pass->history.tessellations[id];
    const tessellation_plan *plan = &pass->scratch.plans[id];
    const bool holds = is_held(pass, id),
               has_previous_points = pass->previous_tessellations &&
                                     pass->previous_tessellations[id].points !=
                                         pass->layout.inputs.scene.tessellations[id].points;
    const kept_tessellation next = {used,
                                    pass->scratch.versions[id],
                                    pass->layout.inputs.scene.tessellations[id].first_grid,
                                    holds ? kept->cell_count : plan->wanted_cells,
                                    first_cluster,
                                    first_triangle,
                                    false,
                                    has_previous_points && has_new_points(pass, id),
                                    condition_of(pass, id),
                                    holds ? plan->drift : 0};
    *kept = next;
}

/* The team is a whole block. */
SHARED void write_ranges(const keep_pass *pass, thread_team team) {
    const clustess_amounts used =
        grants_holds(pass) ? used_with_holds(pass) : pass->layout.search->used;
    const clustess_amounts nothing = {0, 0, 0, 0, 0};
    range_scan ids = {(uint32_t)used.clusters, (uint32_t)(pass->limits.clusters - used.clusters), 0,
                      0},
               indices = {(uint32_t)used.triangles,
                          (uint32_t)(pass->limits.triangles - used.triangles), 0, 0};
    uint32_t changed = 0;
    const uint32_t count = pass->layout.inputs.scene.tessellation_count;
    for (uint32_t id = team.lane; id - team.lane < count; id += team.lanes) {
        const kept_tessellation *last = &pass->history.tessellations[min_u32(id, count - 1)];
        const clustess_amounts own = id >= count         ? nothing
                                     : is_held(pass, id) ? last->used
                                                         : wanted_amounts(pass, id);
        const uint32_t first_cluster =
                           start_range(&ids, (uint32_t)own.clusters,
                                       id < count ? last->first_cluster : 0, starts_afresh(pass)),
                       first_triangle =
                           start_range(&indices, (uint32_t)own.triangles,
                                       id < count ? last->first_triangle : 0, starts_afresh(pass));
        if (id < count)
            settle_tessellation(pass, id, own, first_cluster, first_triangle);
        scan_in_block(id < count && pass->tessellation_changes[id], &changed, false);
    }
    if (team.lane)
        return;
    const clustess_changes changes = {pass->scene_number,
                                      pass->counters->last.frame + 1,
                                      starts_afresh(pass),
                                      changed,
                                      0,
                                      0,
                                      0,
                                      0,
                                      0,
                                      0,
                                      0,
                                      0,
                                      {0, 0, 0, 0}};
    *pass->marks.changes = changes;
    pass->counters->used = used;
    pass->layout.counters->placed_cells =
        count_nodes(pass) + (grants_holds(pass) ? pass->counters->copied_cells : 0);
}

SHARED void close_frame(const keep_pass *pass) {
    const clustess_changes *changes = pass->marks.changes;
    const kept_state state = {pass->output_signature,
                              changes->frame,
                              {changes->cluster_end, changes->tile_end, changes->vertex_end},
                              pass->layout.counters->placed_cells};
    *pass->history.state = state;
    *pass->may_hold = true;
}

/* The team is a whole block. */
SHARED void list_clusters(const keep_pass *pass, uint32_t fate, thread_team team) {
    clustess_changes *changes = pass->marks.changes;
    if (fate == FATE_NEW && team.lane == 0)
        close_frame(pass);
    if (!changes->changed_tessellations || (fate == FATE_GONE && changes->is_whole))
        return;
    uint32_t *list = fate == FATE_GONE
                         ? pass->gone_clusters
                         : pass->changed_clusters + (fate > FATE_NEW ? changes->new_clusters : 0) +
                               (fate > FATE_MOVED ? changes->moved_clusters : 0);
    const uint32_t end =
        fate == FATE_GONE ? pass->counters->last.ends[POOL_CLUSTERS] : changes->cluster_end;
    uint32_t count = 0;
    for (uint32_t word = team.lane; word - team.lane <= end / 32; word += team.lanes) {
        uint32_t bits = word <= end / 32 ? *word_of_mark(&pass->marks, fate, 32 * word) : 0;
        for (uint32_t after = scan_in_block(count_bits(bits), &count, false); bits;
             bits &= bits - 1)
            list[after - count_bits(bits)] = 32 * word + lowest_bit(bits);
    }
    if (fate == FATE_GONE && team.lane == 0)
        changes->gone_clusters = count;
}

#endif
