/* What the tiling stage hands to all later ones: a grid for each patch, and queues of jobs. */
#ifndef CLUSTESS_JOBS_H
#define CLUSTESS_JOBS_H

#include "cells.h"

enum {
    MAX_TILE_SIDE = 32,
    MAX_TILE_QUADS = CLUSTESS_MAX_CLUSTER_TRIANGLES / 2,
    MAX_TILE_LINES = MAX_TILE_SIDE + MAX_TILE_QUADS / MAX_TILE_SIDE + 2, /* columns and rows */
    JOB_TILES = 8,        /* a job sets up its patch once, for this many tiles */
    MAX_QUEUE_PASSES = 56 /* the fills and stitches of one frame, in both poses */
};

/* Added to QUEUE_EVALUATED or QUEUE_DISPLACED, these pick one of four queues. */
enum {
    FOR_PLANS = 1,
    FOR_TRIANGLES = 2
};

/* The jobs of one queue all take the same fills; see backend/schedule.c. */
typedef enum job_queue {
    QUEUE_PLAIN = KIND_PLAIN,
    QUEUE_CREASED = KIND_CREASED,
    QUEUE_PLAIN_WITH_PLANNED_UVS = 2,
    QUEUE_CREASED_WITH_PLANNED_UVS = 3,
    QUEUE_COARSE = 4, /* planned, with a grid on the plan's lattice */
    QUEUE_PLAIN_WITH_UNPLANNED_UVS = 5,
    QUEUE_CREASED_WITH_UNPLANNED_UVS = 6,
    QUEUE_COARSE_WITH_UNPLANNED_UVS = 7,
    QUEUE_EVALUATED_WITH_UNPLANNED_UVS = 8,
    QUEUE_UNPLANNED = 9,
    QUEUE_PLANNED_CELLS = 10, /* of undisplaced quads */
    QUEUE_KEPT = 11,          /* no fill takes these, but their neighbours may have changed */
    QUEUE_EVALUATED = 12,
    QUEUE_DISPLACED = 16,
    QUEUE_DISPLACED_UNPLANNED = 20, /* in its positions or its UVs */
    QUEUE_COUNT = 21
} job_queue;

/* The grid of a patch or a cell in this frame, and where its tiles go. A patch that is split has a
 * width of 0, the vertices at its corners in `first`, and its node in the first two rates. */
typedef struct patch_grid {
    allocation first;
    uint16_t rates[4]; /* the last is 0 for a Loop triangle */
    uint16_t width, height;
    uint8_t tile_width, tile_height; /* the last column and row of tiles may be smaller */
    uint8_t cluster_tiles, position; /* how many tiles its cluster has, and which of them it is */
} patch_grid;

/* Up to JOB_TILES tiles of one patch. */
typedef struct job_record {
    alignas(16) uint32_t tessellation;
    uint32_t grid_index;
    uint32_t surface;
    uint32_t first_tile; /* within the patch */
} job_record;

typedef struct job_list {
    const patch_grid *grids;
    const job_record *queues[QUEUE_COUNT]; /* NULL for one that no patch of the scene can join */
    const uint32_t *counts;                /* by queue */
    const clustess_amounts *used;          /* by all of the jobs together */
    const placed_cell *cells;              /* NULL unless the frame is nested */
    uint32_t first_cell_grid;              /* the cells' grids follow the patches' */
    uint32_t most_tiles;                   /* the host knows only this, and sizes launches by it */
} job_list;

SHARED bool is_split_patch(const patch_grid *grid) {
    return grid->width == 0;
}

SHARED uint32_t node_of_split_patch(const patch_grid *grid) {
    return grid->rates[0] | (uint32_t)grid->rates[1] << 16;
}

SHARED void split_patch(patch_grid *grid, uint32_t node) {
    grid->width = 0;
    grid->rates[0] = (uint16_t)node;
    grid->rates[1] = (uint16_t)(node >> 16);
}

SHARED bool is_of_cell(const job_list *jobs, const job_record *job) {
    return job->grid_index >= jobs->first_cell_grid;
}

SHARED const placed_cell *cell_of_job(const job_list *jobs, const job_record *job) {
    return &jobs->cells[job->grid_index - jobs->first_cell_grid];
}

SHARED uint32_t patch_of_job(const job_list *jobs, const tessellation_record *tessellation,
                             const job_record *job) {
    return is_of_cell(jobs, job) ? cell_of_job(jobs, job)->name.patch
                                 : job->grid_index - tessellation->first_grid;
}

/* Every frame starts these at 0. */
typedef struct frame_counters {
    uint32_t job_counts[QUEUE_COUNT];
    uint32_t placed_cells; /* a commit clears this together with the jobs */
    cell_counters cells;
    uint32_t collapsed_triangles, max_rate_edges;
    uint32_t may_be_inactive; /* raised by a pass that suspects a vertex of not being finite */
    uint32_t taken_batches[MAX_QUEUE_PASSES]; /* how far each pass's warps have come in its queue */
} frame_counters;

#endif
