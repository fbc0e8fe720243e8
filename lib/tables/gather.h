/* Reads a face's neighbourhood out of a cage. */
#ifndef CLUSTESS_GATHER_H
#define CLUSTESS_GATHER_H

#include "neighbourhood.h"
#include "seams.h"

typedef struct gatherer {
    const clustess_allocator *allocator;
    const cage_topology *topology;
    const uv_channel *uvs; /* NULL for positions */
    neighbourhood shape;
    word_array vertices;       /* the cage vertex, or the UV, of each of the shape's points */
    uint32_t *point_of_vertex; /* valid only where `vertices` agrees */
    bool *has_sharp_edge;      /* by vertex */
    bool *edge_is_in_fan;
    uint32_t most_points; /* gathering gives up beyond this */
} gatherer;

/* False when memory runs out. Release the gatherer after a failure too. */
bool ct_start_gatherer(gatherer *gather, const clustess_allocator *allocator,
                       const cage_topology *topology, const uv_channel *uvs);
void ct_release_gatherer(gatherer *gather);

/* Fills `shape` and `vertices` for the face of `first_corner`, which becomes fan 0. Both are
 * incomplete if it has_given_up. False when memory runs out. */
bool ct_gather_face(gatherer *gather, uint32_t first_corner);
/* The same for just the fan of that corner. */
bool ct_gather_fan(gatherer *gather, uint32_t corner);

static inline bool has_given_up(const gatherer *gather) {
    return gather->shape.point_count > gather->most_points;
}

/* Its cage vertex, or its UV. */
static inline uint32_t value_of_corner(const gatherer *gather, uint32_t corner) {
    return gather->uvs ? gather->uvs->values[corner] : gather->topology->corners[corner].vertex;
}

#endif
