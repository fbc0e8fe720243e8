/* The memory of a frame. The API lays it out, and the schedule hands each pass its own part. */
#ifndef CLUSTESS_FRAME_H
#define CLUSTESS_FRAME_H

#include "backend.h"

/* Lasts from one frame to the next. */
typedef struct frame_state {
    scale_search search;
    frame_counters counters;
    keep_counters keeping;
    uint32_t may_hold; /* see keep_pass */
} frame_state;

/* What passes leave for later ones. Each array is described by the pass that writes it. */
typedef struct frame_scratch {
    frame_state *state;
    uint32_t *demands, *active_groups; /* the second follows the first */
    group_bound *group_bounds;
    allocation *counted_sizes, *group_offsets, *tessellation_offsets;
    patch_grid *grids;
    job_record *queues[QUEUE_COUNT];
    cell_tree cells; /* without its counters, which are the state's */
    placed_cell *placed_cells;
    uint32_t first_cell_grid, cell_words; /* the second counts those that start at 0 */
    keep_scratch keeping;
    kept_history history;
} frame_scratch;

/* The spans of clustess_output. Those that the budget does not ask for are NULL. */
typedef struct frame_output {
    vec3 *vertices, *normals, *previous_vertices;
    clustess_cluster *clusters;
    clustess_tile *tiles;
    clustess_range *ranges;
    clustess_counts *counts;
    index_triple *triangles;
    uint32_t *faces, *instance_ids;
    float_pair *uvs[CLUSTESS_MAX_UV_SETS];
    clustess_changes *changes;
    uint32_t *tessellation_changes, *cluster_ids, *changed_clusters, *gone_clusters;
    uint64_t signature; /* of where they all are */
} frame_output;

/* A scene as it was committed. */
typedef struct frame_input {
    scene_records scene;
    const tessellation_record *previous_tessellations; /* the same, with the previous points */
    const tessellation_record *step_tessellations;     /* all of them for each step in turn */
    uint32_t step_count;
    instance_list instances;
    const uint32_t *first_ring_items[RING_STAGES]; /* see rings_pass */
    uint32_t ring_items[RING_STAGES];
    const dicing_settings *settings;
    const topology_table *topologies;
    clustess_amounts minimum, limits;
    uint32_t min_rate;
    uint32_t uv_sets;           /* a bit for each that is written */
    uint32_t queues_of_patches; /* a bit for each that is used without cells too */
    uint32_t scene_number;
    bool is_nested, has_previous_pose, needs_order;
    bool needs_stitch; /* false if the fills leave no border open */
} frame_input;

typedef struct frame_memory {
    frame_input input;
    frame_scratch scratch;
    frame_output output;
} frame_memory;

static inline cell_tree cells_of(const frame_memory *frame) {
    cell_tree cells = frame->scratch.cells;
    cells.counters = &frame->scratch.state->counters.cells;
    return frame->input.is_nested ? cells : (cell_tree){0};
}

static inline rates_pass rates_pass_of(const frame_memory *frame) {
    const frame_input *input = &frame->input;
    return (rates_pass){.scene = input->scene,
                        .previous_tessellations = input->is_nested && input->has_previous_pose
                                                      ? input->previous_tessellations
                                                      : NULL,
                        .instances = input->instances,
                        .settings = input->settings,
                        .group_bounds = frame->scratch.group_bounds,
                        .min_rate = input->min_rate,
                        .demands = frame->scratch.demands,
                        .active_groups = frame->scratch.active_groups,
                        .may_be_inactive = &frame->scratch.state->counters.may_be_inactive,
                        .cells = cells_of(frame)};
}

#endif
