/* How a back end runs the steps of a kept frame: each has some items, and a team takes each item.
 */
#ifndef CLUSTESS_KEEP_STEPS_H
#define CLUSTESS_KEEP_STEPS_H

#include "keep_place.h"
#include "keep_room.h"

/* What a team is on a GPU. On the CPU it is always one thread. */
typedef enum team_size {
    TEAM_IS_WARP,
    TEAM_IS_BLOCK,
    TEAM_IS_GRID
} team_size;

enum {
    KEEP_RUN = 32 /* an item of a step that goes through clusters, cells or tessellations */
};

SHARED team_size team_of_step(uint32_t step) {
    return step == KEEP_OPEN                                ? TEAM_IS_GRID
           : step == KEEP_WRITE_RANGES || step == KEEP_LIST ? TEAM_IS_BLOCK
                                                            : TEAM_IS_WARP;
}

/* A step's first items are the scene's groups, or something else that takes a whole team. Runs of
 * single things follow. */
typedef struct step_items {
    uint32_t whole, single;
} step_items;

SHARED step_items items_of_step(const keep_pass *pass, uint32_t step) {
    const scene_records *scene = &pass->layout.inputs.scene;
    const keep_counters *counters = pass->counters;
    step_items items = {1, 0};
    if (step == KEEP_COMPARE || step == KEEP_PLACE) {
        items.whole = scene->group_count;
        items.single =
            count_nodes(pass) +
            (step == KEEP_PLACE && counters->copied_cells ? counters->last.cell_count : 0);
    } else if (step == KEEP_DECIDE) {
        items.whole = 0;
        items.single = scene->tessellation_count;
    } else if (step >= KEEP_SWEEP && step <= KEEP_PLACE_BUNDLES) {
        const uint32_t has_work = counters->continues && counters->differs,
                       clusters = counters->last.ends[POOL_CLUSTERS];
        items.whole = has_work * (step == KEEP_FILL_ARENAS ? POOL_COUNT * pass->scratch.arena_count
                                  : step == KEEP_PLACE_BUNDLES ? (uint32_t)POOL_COUNT
                                                               : 0);
        items.single = has_work * (step == KEEP_SWEEP       ? clusters + counters->last.cell_count
                                   : step == KEEP_FIND_GAPS ? clusters + 1
                                                            : 0);
    } else if (step == KEEP_LIST) {
        items.whole = FATE_GONE + 1;
    }
    return items;
}

SHARED uint32_t count_items(step_items items) {
    return items.whole + divide_up(items.single, KEEP_RUN);
}

SHARED void run_whole_item(const keep_pass *pass, uint32_t step, uint32_t item, pool_gap *gaps,
                           thread_team team) {
    if (step == KEEP_OPEN)
        open_frame(pass, team);
    else if (step == KEEP_COMPARE)
        compare_group(pass, item, team);
    else if (step == KEEP_FILL_ARENAS)
        fill_arena(pass, item, gaps, team);
    else if (step == KEEP_WRITE_RANGES)
        write_ranges(pass, team);
    else if (step == KEEP_PLACE)
        place_group_of_patches(pass, item, team);
    else if (step == KEEP_LIST)
        list_clusters(pass, item, team);
    else if (step == KEEP_PLACE_BUNDLES &&
             !place_bundles(arenas_of_pool(pass, item), pass->scratch.arena_count, gaps, team))
        raise_flag(&pass->counters->is_scattered);
}

SHARED void run_single(const keep_pass *pass, uint32_t step, uint32_t index,
                       placed_totals *totals) {
    const uint32_t clusters = pass->counters->last.ends[POOL_CLUSTERS];
    if (step == KEEP_COMPARE)
        compare_cell(pass, index);
    else if (step == KEEP_DECIDE)
        decide_on_hold(pass, index);
    else if (step == KEEP_SWEEP && index < clusters)
        sweep_cluster(pass, index);
    else if (step == KEEP_SWEEP)
        reserve_cell_copies(pass, index - clusters);
    else if (step == KEEP_FIND_GAPS)
        find_gaps_after(pass, index);
    else if (step == KEEP_PLACE)
        place_cell(pass, index, totals);
}

/* `gaps` is the team's scratch memory, with room for ARENA_GAPS. */
SHARED void run_keep_item(const keep_pass *pass, uint32_t step, step_items items, uint32_t item,
                          pool_gap *gaps, thread_team team) {
    if (item < items.whole) {
        run_whole_item(pass, step, item, gaps, team);
        return;
    }
    placed_totals totals = {{0, 0, 0}, 0, 0, 0, 0};
    const uint32_t first = (item - items.whole) * KEEP_RUN;
    for (uint32_t index = first + team.lane; index < min_u32(first + KEEP_RUN, items.single);
         index += team.lanes)
        run_single(pass, step, index, &totals);
    if (step == KEEP_PLACE)
        add_placed_totals(pass, totals, team);
}

#endif
