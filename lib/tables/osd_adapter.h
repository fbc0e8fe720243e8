/* All that the library takes from OpenSubdiv: a cage's edges and effective sharpness, and the
 * subdivision rules. `flags` are always clustess_cage_flags and RULES_ bits. */
#ifndef CLUSTESS_OSD_ADAPTER_H
#define CLUSTESS_OSD_ADAPTER_H

#include "base/host_memory.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NO_INDEX UINT32_MAX

enum {
    MAX_VERTEX_EDGES = 2 * CLUSTESS_MAX_VALENCE + 2 /* when no two faces share one */
};

enum {
    RULES_LOOP = 1 << 16,
    RULES_LINEAR = 1 << 17 /* each face is flat or bilinear, whatever its neighbours */
};

/* One vertex of one face, with the edge that leaves it. */
typedef struct face_corner {
    uint32_t vertex, edge, face;
    uint32_t twin; /* the corner that runs the edge backwards, if the edge is manifold */
} face_corner;

typedef struct cage_edge {
    uint32_t vertices[2];
    float sharpness;
    /* A face that runs one edge twice makes two of it. They share the rate and samples of this one.
     */
    uint32_t first_alike;
} cage_edge;

/* Faces run counter-clockwise. Borders and non-manifold parts are already sharpened. */
typedef struct cage_topology {
    uint32_t flags;
    uint32_t vertex_count, edge_count, face_count;
    uint32_t *face_starts; /* in `corners`, with one more at the end */
    bool *face_is_hole;
    face_corner *corners;
    cage_edge *edges;
    uint32_t *vertex_starts; /* in `vertex_edges`, with one more at the end */
    uint32_t *vertex_edges;
    float *vertex_sharpness;
    bool *vertex_is_manifold;
} cage_topology;

/* The cage has passed ct_check_cage. Release the topology after a failure too. */
clustess_status ct_build_topology(const clustess_allocator *allocator, const clustess_cage *cage,
                                  cage_topology *topology, clustess_error *error);
void ct_release_topology(const clustess_allocator *allocator, cage_topology *topology);

static inline bool is_bilinear_cage(const cage_topology *topology) {
    return (topology->flags & (RULES_LINEAR | RULES_LOOP)) == RULES_LINEAR;
}

static inline uint32_t face_size(const cage_topology *topology, uint32_t face) {
    return topology->face_starts[face + 1] - topology->face_starts[face];
}

static inline uint32_t patch_sides(uint32_t flags) {
    return flags & RULES_LOOP ? 3 : 4;
}

/* True for a quad, or for a triangle under Loop. Any other face has a sub-quad at each corner. */
static inline bool is_one_patch(const cage_topology *topology, uint32_t face) {
    return face_size(topology, face) == patch_sides(topology->flags);
}

static inline uint32_t next_corner(const cage_topology *topology, uint32_t corner) {
    const uint32_t *start = &topology->face_starts[topology->corners[corner].face];
    return corner + 1 == start[1] ? start[0] : corner + 1;
}

static inline uint32_t previous_corner(const cage_topology *topology, uint32_t corner) {
    const uint32_t *start = &topology->face_starts[topology->corners[corner].face];
    return corner == start[0] ? start[1] - 1 : corner - 1;
}

/* One level down, for a vertex, or for an edge under uniform creasing. */
float ct_decayed_sharpness(float sharpness);
/* One level down, for the half of an edge at a vertex whose edges have the sharpnesses `around`. */
float ct_child_sharpness(uint32_t flags, float sharpness, const float *around, uint32_t count);

typedef struct edge_mask {
    double end;      /* for each of the two */
    double faces[2]; /* for their centres; under Loop, their far corners */
} edge_mask;

edge_mask ct_edge_mask(uint32_t flags, float sharpness, const float child_sharpnesses[2],
                       const uint32_t face_sizes[2]);

typedef struct vertex_mask {
    double vertex;
    double edges[MAX_VERTEX_EDGES];  /* for their far ends */
    double faces[MAX_VERTEX_EDGES];  /* for their centres; at the limit, their far corners */
    uint32_t edge_count, face_count; /* the rest are zero */
} vertex_mask;

/* The mask of the child vertex, or of the limit point if no sharpness is left to decay. */
void ct_vertex_mask(uint32_t flags, float sharpness, const float *around, uint32_t edge_count,
                    bool at_limit, vertex_mask *mask);

#ifdef __cplusplus
}
#endif

#endif
