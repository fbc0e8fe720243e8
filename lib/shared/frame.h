/* Everything that one frame reads and writes. All pointers are back-end memory. */
#ifndef CLUSTESS_FRAME_H
#define CLUSTESS_FRAME_H

#include "map_layout.h"
#include "tables.h"

#include <clustess/clustess.h>

enum {
    GROUP_PATCHES = 64, /* only patches of one group can share a cluster */
    MAX_TILE_SIDE = 32,
    MAX_TILE_QUADS = CLUSTESS_MAX_CLUSTER_TRIANGLES / 2,
    MAX_TILE_LINES = MAX_TILE_SIDE + MAX_TILE_QUADS / MAX_TILE_SIDE + 2, /* columns and rows */
    JOB_TILES = 8, /* a job sets up its patch once, for this many tiles */
    MAX_TOPOLOGIES = 4096,
    MAX_PYRAMID_LEVELS = 16,
    RUNGS_PER_ROUND = 8,
    MAX_POSE_FILLS = 20,
    MAX_FILLS = 2 * MAX_POSE_FILLS + 4 /* and stitches, of one frame with both poses */
};

/* These pick one of four evaluated or displaced queues. */
enum {
    FOR_PLANS = 1,
    FOR_TRIANGLES = 2
};

/* The jobs of one queue all take the same fills; see fills.h. */
typedef enum job_queue {
    QUEUE_PLAIN = KIND_PLAIN,
    QUEUE_CREASED = KIND_CREASED,
    QUEUE_PLAIN_WITH_PLANNED_UVS = 2,
    QUEUE_CREASED_WITH_PLANNED_UVS = 3,
    QUEUE_COARSE = 4, /* planned, with a grid on the plan's lattice */
    QUEUE_WIDE = 5,
    QUEUE_EVALUATED = 6,
    QUEUE_DISPLACED = 10,
    QUEUE_WIDE_DISPLACED = 14,
    QUEUE_COUNT = 15
} job_queue;

typedef struct tessellation_record {
    mesh_tables tables;
    const char *points;
    uint32_t point_stride;
    float displacement_bound;
    uint32_t first_slot;   /* in frame.placements */
    uint32_t first_demand; /* one for each edge, then two for each patch's interior */
    uint32_t instance;     /* the id of its only one, or CLUSTESS_SHARED_TESSELLATION */
    uint32_t is_displaced; /* in any of its patches */
    float map_bound;       /* the largest of its displacements' */
} tessellation_record;

SHARED vec3 control_point(const tessellation_record *tessellation, uint32_t index) {
    return *(const vec3 *)(tessellation->points + (size_t)index * tessellation->point_stride);
}

/* `indices` are four of a surface's, which start at a multiple of 16 bytes. */
SHARED void load_control_points(const tessellation_record *tessellation, const uint32_t *indices,
                                vec3 points[4]) {
    const index_quad block = *(const index_quad *)indices;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        points[i] = control_point(tessellation, block.at[i]);
}

typedef struct instance_record {
    float object_to_world[12];
    const float *live_object_to_world;
    uint32_t tessellation;
    float rate_scale;
} instance_record;

typedef struct displacement_record {
    map_sampler sampler;
    uint32_t material, uv_set;
    float bound; /* the farthest that it moves a vertex */
} displacement_record;

/* A depth pyramid is this, then its texels. Level 0 has one for 2×2 pixels. Texels hold depth times
 * `depth_sign`, so that larger is always farther. */
typedef struct pyramid_header {
    alignas(16) float world_to_clip[16];
    float depth_sign; /* 0 until the pyramid is built */
    uint32_t width, height, level_count;
    uint32_t level_starts[MAX_PYRAMID_LEVELS];
} pyramid_header;

/* Camera space is rigid and right-handed, and looks along +z. */
typedef struct view_settings {
    matrix3 world_to_camera;
    vec3 eye;
    vec3 density; /* segments per unit along each camera axis; at z = 1 if `density_falls` */
    float near_distance;
    float cone_cosine; /* of the cone around +z that holds the frustum */
    uint32_t is_perspective;
    uint32_t density_falls;
    float world_to_clip[16];
    const pyramid_header *occluders;
} view_settings;

typedef struct dicing_settings {
    view_settings views[CLUSTESS_MAX_VIEWS];
    uint32_t view_count;
    uint32_t visibility;
    uint32_t flags;
    float uniform_rate; /* 0 if rates come from lengths */
    float max_rate, hidden_rate;
    float rounding_slack; /* a demand this little above a whole rate rounds down */
    float flatness;       /* in segment lengths */
    float frustum_margin;
} dicing_settings;

typedef struct topology_table {
    uint16_t single_tile[MAX_TILE_SIDE][MAX_TILE_SIDE + 1]; /* [width - 1][height] */
    uint32_t cluster_bytes[MAX_TOPOLOGIES];                 /* all that a cluster costs */
} topology_table;

/* Around the points that shape a group. */
typedef struct group_bound {
    alignas(16) vec3 low;
    float longest_squared; /* of the edges between them; infinite if one is not finite */
    alignas(16) vec3 high;
} group_bound;

/* A position in each output buffer, or a length of each. */
typedef struct allocation {
    alignas(16) uint32_t clusters;
    uint32_t triangles, tiles, vertices;
} allocation;

/* One patch's grid in this frame, and where its tiles go. */
typedef struct placement {
    allocation first;
    uint16_t rates[4]; /* the last is 0 for a Loop triangle */
    uint16_t width, height;
    uint8_t tile_width, tile_height; /* the last column and row take what is left */
    uint8_t cluster_tiles, position; /* of the cluster that it may share with other patches */
} placement;

typedef struct job {
    alignas(16) uint32_t tessellation;
    uint32_t slot;
    uint32_t surface;
    uint32_t first_tile; /* within the patch */
} job;

/* The search for a rate scale that fits; see budget_search.h. */
typedef struct scale_search {
    clustess_amounts tallies[RUNGS_PER_ROUND];
    uint32_t candidates[RUNGS_PER_ROUND];
    uint32_t candidate_count; /* 0 when the search is over */
    uint32_t too_fine;
    uint32_t target_percent;
    /* The best fit so far. These last into the next frame. */
    uint32_t rung;
    clustess_amounts used, demand, limits;
} scale_search;

typedef struct frame_state {
    scale_search search;
    uint32_t job_counts[QUEUE_COUNT];
    uint32_t collapsed_triangles, max_rate_edges;
    uint32_t entry_rung;      /* the last frame's, which the first round counts beside rung 0 */
    uint32_t may_be_inactive; /* some vertex may not be finite */
    uint32_t taken_batches[MAX_FILLS]; /* how far each of CUDA's fills has come in its queue */
    uint32_t finished_blocks;          /* lets the last block of a CUDA count advance the search */
} frame_state;

typedef struct frame {
    const tessellation_record *tessellations;
    const tessellation_record *previous_tessellations; /* the same, with the previous points */
    const instance_record *instances;
    const displacement_record *displacements; /* by rising material */
    uint32_t displacement_count;
    uint32_t is_previous_pose, is_for_normals; /* see the two functions below */
    uint32_t uv_sets;                          /* a bit for each that is written */
    uint32_t needs_stitch;                     /* 0 if the fills leave no border open */
    /* The first group of each tessellation, and the same for instances. */
    const uint32_t *tessellation_groups, *instance_groups;
    uint32_t tessellation_count, instance_count;
    uint32_t group_count, instance_group_count;
    uint32_t demand_count;
    uint32_t min_rate;
    const dicing_settings *settings;
    const topology_table *topologies;
    clustess_amounts minimum, limits;

    frame_state *state;
    uint32_t *demands;       /* the bits of floats that are not negative, which order as integers */
    uint32_t *placed_groups; /* the last of `demands`: not 0 if some instance has a finite place */
    group_bound *group_bounds;
    allocation *counted_sizes; /* of the groups at rung 0, and then at the entry rung */
    allocation *group_offsets, *tessellation_offsets;
    placement *placements;
    job *queues[QUEUE_COUNT]; /* NULL for one that no patch of the scene can join */

    /* All NULL when the frame only measures. */
    vec3 *vertices;
    clustess_cluster *clusters;
    clustess_tile *tiles;
    uint32_t *indices;
    clustess_range *ranges;
    clustess_counts *counts;
    vec3 *normals, *previous_vertices;
    uint32_t *faces, *instance_ids;
    float_pair *uvs[CLUSTESS_MAX_UV_SETS];
} frame;

/* Filling and stitching this gives the previous vertices: the same jobs, from other points. */
SHARED frame previous_pose(const frame *work) {
    frame previous = *work;
    previous.tessellations = work->previous_tessellations;
    previous.vertices = work->previous_vertices;
    previous.is_previous_pose = true;
    previous.previous_vertices = NULL;
    previous.normals = NULL;
    previous.faces = NULL;
    previous.uv_sets = 0;
    return previous;
}

/* Stitching this gives the normals one value at each smooth border. */
SHARED frame normals_as_vertices(const frame *work) {
    frame derived = *work;
    derived.is_for_normals = true;
    derived.vertices = work->normals;
    return derived;
}

/* NULL for a material that is not displaced. */
SHARED const displacement_record *find_displacement(const frame *work, uint32_t material) {
    const displacement_record *found = work->displacements;
    for (uint32_t count = work->displacement_count; count > 1; count -= count / 2)
        found += found[count / 2].material <= material ? count / 2 : 0;
    return work->displacement_count && found->material == material ? found : NULL;
}

/* Any number of threads may do this at once. */
SHARED void raise_flag(uint32_t *flag) {
#if defined(__CUDA_ARCH__)
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

/* Asks for the pass that finds inactive triangles. */
SHARED void suspect_inactive(const frame *work) {
    raise_flag(&work->state->may_be_inactive);
}

/* The last of `count` rising `starts` that is not above `group`. */
SHARED uint32_t owner_of_group(const uint32_t *starts, uint32_t count, uint32_t group) {
    uint32_t owner = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        owner += starts[owner + half] <= group ? half : 0;
        count -= half;
    }
    return owner;
}

#endif
