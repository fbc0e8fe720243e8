/* A frame's first pass clears what later ones accumulate into, and bounds each group. */
#ifndef CLUSTESS_BEGIN_PASS_H
#define CLUSTESS_BEGIN_PASS_H

#include "budget_search.h"
#include "kernel/rates/group_bounds.h"

typedef struct begin_pass {
    scene_records scene;
    const tessellation_record *previous_tessellations; /* see rates_pass */
    const dicing_settings *settings;
    uint32_t cleared_words; /* of the demands, and of the active groups that follow them */

    uint32_t cleared_cell_words; /* see cell_tree */

    scale_search *search;
    frame_counters *counters;
    uint32_t *demands;                /* padded to 16 bytes */
    uint32_t *cell_words;             /* likewise */
    allocation *tessellation_offsets; /* only CUDA adds to these */
    group_bound *group_bounds;
} begin_pass;

/* The part that one thread does. */
SHARED void begin_frame(const begin_pass *pass) {
    start_search(pass->settings, pass->search);
    frame_counters *counters = pass->counters;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        counters->job_counts[queue] = 0;
    for (int i = 0; i < MAX_QUEUE_PASSES; i++)
        counters->taken_batches[i] = 0;
    cell_counters *cells = &counters->cells;
    cells->queued = cells->reserved = cells->nodes = cells->taken = cells->done = cells->open = 0;
    counters->placed_cells = 0;
    counters->collapsed_triangles = counters->max_rate_edges = counters->may_be_inactive = 0;
}

#endif
