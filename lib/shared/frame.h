/* Everything that one frame reads and writes. All pointers are back-end memory. */
#ifndef CLUSTESS_FRAME_H
#define CLUSTESS_FRAME_H

#include "tables.h"

#include <clustess/clustess.h>

enum {
    GROUP_PATCHES = 64, /* only patches of one group can share a cluster */
    MAX_TILE_SIDE = 32,
    MAX_TILE_QUADS = CLUSTESS_MAX_CLUSTER_TRIANGLES / 2,
    JOB_TILES = 8, /* a job sets up its patch once, for this many tiles */
    MAX_TOPOLOGIES = 4096,
    MAX_PYRAMID_LEVELS = 16,
    RUNGS_PER_ROUND = 8
};

typedef struct tessellation_record {
    mesh_tables tables;
    const char *points;
    uint32_t point_stride;
    float displacement_bound;
    uint32_t first_slot;   /* in frame.placements */
    uint32_t first_demand; /* one for each edge, then two for each patch's interior */
} tessellation_record;

SHARED vec3 control_point(const tessellation_record *tessellation, uint32_t index) {
    return *(const vec3 *)(tessellation->points + (size_t)index * tessellation->point_stride);
}

typedef struct instance_record {
    float object_to_world[12];
    const float *live_object_to_world;
    uint32_t tessellation;
    float rate_scale;
} instance_record;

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
    uint16_t single_tile[MAX_TILE_SIDE][MAX_TILE_SIDE]; /* [width - 1][height - 1] */
    uint32_t cluster_bytes[MAX_TOPOLOGIES];             /* all that a cluster costs */
} topology_table;

/* A position in each output buffer, or a length of each. */
typedef struct allocation {
    alignas(16) uint32_t clusters;
    uint32_t tiles, vertices, triangles;
} allocation;

/* One patch's grid in this frame, and where its tiles go. */
typedef struct placement {
    allocation first;
    uint16_t rates[4];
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
    uint32_t job_counts[KIND_COUNT];
    uint32_t collapsed_triangles, max_rate_edges;
    uint32_t finished_blocks; /* lets the last block of a CUDA count advance the search */
} frame_state;

typedef struct frame {
    const tessellation_record *tessellations;
    const instance_record *instances;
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
    uint32_t *demands; /* the bits of floats that are not negative, which order as integers */
    allocation *group_offsets, *tessellation_offsets;
    placement *placements;
    job *queues[KIND_COUNT];

    /* All NULL when the frame only measures. */
    vec3 *vertices;
    clustess_cluster *clusters;
    clustess_tile *tiles;
    uint32_t *indices;
    clustess_range *ranges;
    clustess_counts *counts;
} frame;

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
