/* What kept frames remember, and what their steps read and write. See docs/architecture.md.
 *
 * A kept frame is first laid out as a whole one would be. That is the wanted layout. */
#ifndef CLUSTESS_KEEP_PASS_H
#define CLUSTESS_KEEP_PASS_H

#include "kernel/core/cluster_marks.h"
#include "pools.h"
#include "tiling_passes.h"

/* Each is new when an edit changes the mesh, or where the points are. */
typedef struct tessellation_versions {
    uint32_t mesh, points;
} tessellation_versions;

typedef struct kept_tessellation {
    clustess_amounts used;
    tessellation_versions versions;
    uint32_t first_grid, cell_count;
    uint32_t first_cluster, first_triangle; /* of its range */
    uint32_t is_marked, was_moved;
    uint32_t condition; /* see condition_of */
    float drift;        /* summed since it was last up to date */
} kept_tessellation;

/* Of a patch or a cell. Its first triangle counts from its range's. */
typedef struct kept_grid {
    patch_grid grid;
    uint32_t rank; /* of its first cluster, in its range */
    uint32_t is_unfiltered;
    uint32_t displacement_version, map_updates;
} kept_grid;

typedef struct kept_cell {
    kept_grid leaf;
    placed_cell placed;
} kept_cell;

typedef struct kept_state {
    uint64_t output_signature;
    uint32_t frame; /* 0 before the first */
    uint32_t ends[POOL_COUNT];
    uint32_t cell_count;
} kept_state;

/* It outlasts commits. Frames take turns at the two copies. */
typedef struct kept_history {
    kept_state *state;
    kept_tessellation *tessellations;
    kept_grid *grids[2];
    kept_cell *cells[2];
} kept_history;

/* What a frame finds out about one tessellation. */
typedef struct tessellation_plan {
    uint64_t wanted_bytes;
    uint32_t wanted_cells;
    uint32_t kept_clusters, kept_triangles; /* the wanted ones that are there already */
    uint32_t last_first_grid;
    uint32_t has_history, is_moved, has_new_displacement, wants_hold;
    float drift;
} tessellation_plan;

/* Where a wanted grid goes. Until it has room, `at` holds its sizes. */
typedef struct grid_placement {
    uint32_t at[POOL_COUNT];
    uint32_t bundled; /* a bit for each pool in which it counts from its arena's bundle */
    uint32_t tessellation;
} grid_placement;

/* Beside the index of the grid that starts a wanted cluster. */
#define NEEDS_ROOM 0x80000000u

typedef struct keep_counters {
    kept_state last;
    uint32_t continues;    /* the output holds the last frame */
    uint32_t had_inactive; /* so all its tessellations must be counted again */
    uint32_t differs, is_scattered;
    uint32_t held_cells, copied_cells;
    clustess_amounts held, instead; /* what those that want a hold have, and would get */
    clustess_amounts used, queued;
} keep_counters;

typedef struct keep_scratch {
    const tessellation_versions *versions;
    clustess_range *wanted_ranges;
    tessellation_plan *plans;
    grid_placement *placements; /* as job_list.grids */
    uint32_t *leaders;          /* by wanted cluster; see NEEDS_ROOM */
    uint32_t *cell_copies; /* by cell of the last frame: its index in this one, if it is held */
    uint32_t *starts[POOL_COUNT]; /* sets; see pools.h */
    pool_arena *arenas;           /* for each pool in turn */
    uint32_t arena_count;
    uint32_t *mark_words; /* see cluster_marks */
    uint32_t row_words;
} keep_scratch;

/* In their order. The fills and the stitch come before the last. */
typedef enum keep_step {
    KEEP_OPEN,
    KEEP_COMPARE,
    KEEP_DECIDE,
    KEEP_SWEEP,
    KEEP_FIND_GAPS,
    KEEP_FILL_ARENAS,
    KEEP_PLACE_BUNDLES,
    KEEP_WRITE_RANGES,
    KEEP_PLACE,
    KEEP_LIST,
    KEEP_STEPS
} keep_step;

typedef struct keep_pass {
    uint32_t step;
    emit_pass layout;              /* whose grids, cells and jobs it replaces */
    const uint32_t *active_groups; /* see rates_pass */
    const topology_table *topologies;
    clustess_amounts limits;
    uint64_t output_signature;
    uint32_t scene_number;
    const tessellation_record *previous_tessellations; /* see rates_pass */
    const clustess_counts *counts;

    kept_history history;
    keep_scratch scratch;
    keep_counters *counters;
    uint32_t *may_hold; /* a new budget clears this */
    uint32_t *demands;
    cluster_marks marks;
    clustess_range *ranges;
    uint32_t *tessellation_changes, *cluster_ids, *changed_clusters, *gone_clusters;
} keep_pass;

enum {
    MARKS_PER_PASS = 960 /* they travel as a kernel's argument */
};

typedef struct mark_pass {
    kept_tessellation *tessellations;
    uint32_t count, ids[MARKS_PER_PASS];
} mark_pass;

SHARED uint32_t extent_of_pool(const keep_pass *pass, uint32_t pool) {
    return (uint32_t)(pool == POOL_CLUSTERS ? pass->limits.clusters
                      : pool == POOL_TILES  ? pass->limits.tiles
                                            : pass->limits.vertices);
}

SHARED pool_arena *arenas_of_pool(const keep_pass *pass, uint32_t pool) {
    return pass->scratch.arenas + (size_t)pool * pass->scratch.arena_count;
}

/* Each arena takes runs of 32 wanted clusters. */
SHARED uint32_t arena_of_cluster(const keep_pass *pass, uint32_t wanted) {
    return wanted / 32 % pass->scratch.arena_count;
}

/* `age` is 0 for the last frame's, and 1 for those that this one writes. */
SHARED kept_grid *kept_grids(const keep_pass *pass, uint32_t age) {
    return pass->history.grids[(pass->counters->last.frame + age) % 2];
}

SHARED kept_cell *kept_cells(const keep_pass *pass, uint32_t age) {
    return pass->history.cells[(pass->counters->last.frame + age) % 2];
}

SHARED uint32_t count_nodes(const keep_pass *pass) {
    return pass->layout.inputs.cells.counters->nodes;
}

/* What all the frame uses if every hold is granted. */
SHARED clustess_amounts used_with_holds(const keep_pass *pass) {
    const clustess_amounts *wanted = &pass->layout.search->used, *held = &pass->counters->held,
                           *instead = &pass->counters->instead;
    const clustess_amounts used = {wanted->triangles + held->triangles - instead->triangles,
                                   wanted->vertices + held->vertices - instead->vertices,
                                   wanted->clusters + held->clusters - instead->clusters,
                                   wanted->tiles + held->tiles - instead->tiles,
                                   wanted->bytes + held->bytes - instead->bytes};
    return used;
}

SHARED bool starts_afresh(const keep_pass *pass) {
    return !pass->counters->continues || pass->counters->is_scattered;
}

/* Holds are granted to all that want one, or if the budget has no room for that, to none. */
SHARED bool grants_holds(const keep_pass *pass) {
    const clustess_amounts used = used_with_holds(pass), *limits = &pass->limits;
    return !starts_afresh(pass) && used.triangles <= limits->triangles &&
           used.vertices <= limits->vertices && used.clusters <= limits->clusters &&
           used.tiles <= limits->tiles && used.bytes <= limits->bytes &&
           count_nodes(pass) + pass->counters->held_cells <= pass->layout.inputs.cells.capacity;
}

SHARED bool is_held(const keep_pass *pass, uint32_t tessellation) {
    return pass->scratch.plans[tessellation].wants_hold && grants_holds(pass);
}

#endif
