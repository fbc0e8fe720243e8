/* The two passes that lay a frame out, at the scale that the budget search chose. */
#ifndef CLUSTESS_TILING_PASSES_H
#define CLUSTESS_TILING_PASSES_H

#include "budget_search.h"
#include "kernel/core/stores.h"
#include "queues.h"

/* Finds where each group starts in the output. That is the sum of its two offsets. */
typedef struct allocate_pass {
    dicing_inputs inputs;
    const scale_search *search;
    const allocation *counted_sizes; /* see count_pass */
    uint32_t needs_order;            /* even if the dicing is not deterministic */

    allocation *group_offsets, *tessellation_offsets; /* each with one more at the end */
    clustess_range *ranges;
    uint32_t *instance_ids; /* or NULL */
} allocate_pass;

/* Writes each patch's grid, and queues its jobs. */
typedef struct emit_pass {
    dicing_inputs inputs;
    const scale_search *search;
    const allocation *group_offsets, *tessellation_offsets;
    uint32_t writes_uvs;

    patch_grid *grids;
    placed_cell *placed_cells;
    uint32_t first_cell_grid;
    job_record *queues[QUEUE_COUNT];
    frame_counters *counters;
} emit_pass;

SHARED allocation size_of_cells_in_group(const dicing_inputs *inputs, uint32_t group) {
    const allocation nothing = {0, 0, 0, 0};
    return inputs->cells.nodes && inputs->cells.counters->nodes ? inputs->cells.group_sizes[group]
                                                                : nothing;
}

/* The groups' sizes at the chosen rung, without their cells. NULL if the first round did not count
 * it. */
SHARED const allocation *sizes_from_first_round(const allocate_pass *pass) {
    const uint32_t rung = pass->search->rung;
    return rung == 0                          ? pass->counted_sizes
           : rung == pass->search->entry_rung ? pass->counted_sizes + pass->inputs.scene.group_count
                                              : NULL;
}

/* Whether groups follow each other as they do in the tables. On the CPU they always do. */
SHARED bool is_in_order(const allocate_pass *pass) {
    return pass->needs_order || (pass->inputs.settings->flags & CLUSTESS_DICING_DETERMINISTIC);
}

SHARED void write_range(const allocate_pass *pass, uint32_t tessellation, allocation first,
                        allocation end) {
    const clustess_range range = {first.clusters,  end.clusters - first.clusters,
                                  first.tiles,     end.tiles - first.tiles,
                                  first.vertices,  end.vertices - first.vertices,
                                  first.triangles, end.triangles - first.triangles};
    store_record(&pass->ranges[tessellation], &range);
    if (pass->instance_ids)
        pass->instance_ids[tessellation] = pass->inputs.scene.tessellations[tessellation].instance;
}

#endif
