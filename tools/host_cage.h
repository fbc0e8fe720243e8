/* A cage that owns its arrays. */
#ifndef CLUSTESS_TOOLS_HOST_CAGE_H
#define CLUSTESS_TOOLS_HOST_CAGE_H

#include "list.h"
#include "point.h"

#include <clustess/clustess.h>

typedef LIST(int32_t) index_list;
typedef LIST(float) float_list;

typedef struct host_cage {
    clustess_scheme scheme;
    clustess_boundary boundary;
    uint32_t flags; /* clustess_cage_flags */
    LIST(point) points;
    index_list face_sizes, face_vertices;
    LIST(uint32_t) materials;
    index_list crease_lengths, crease_vertices, corners, holes;
    float_list crease_sharpnesses, corner_sharpnesses;
    size_t ignored_edits; /* hierarchical-edit tags in the file */
} host_cage;

void add_crease(host_cage *cage, int32_t from, int32_t to, float sharpness);
/* The result points into `cage`. */
clustess_cage describe_cage(const host_cage *cage);
/* Of the points that faces use. */
bounds cage_bounds(const host_cage *cage);
float cage_diagonal(const host_cage *cage);
void release_cage(host_cage *cage);

#endif
