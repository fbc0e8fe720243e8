/* A cage that owns its arrays. */
#ifndef CLUSTESS_TOOLS_HOST_CAGE_H
#define CLUSTESS_TOOLS_HOST_CAGE_H

#include "list.h"
#include "point.h"

#include <clustess/clustess.h>

typedef LIST(int32_t) index_list;
typedef LIST(float) float_list;
typedef LIST(char *) name_list;

typedef struct host_uv_set {
    float_list values; /* pairs */
    index_list indices;
} host_uv_set;

typedef struct host_cage {
    clustess_scheme scheme;
    clustess_boundary boundary;
    uint32_t flags; /* clustess_cage_flags */
    clustess_uv_interpolation uv_interpolation;
    LIST(point) points;
    index_list face_sizes, face_vertices;
    LIST(uint32_t) materials;
    name_list material_names; /* empty if none has one, and else NULL for one that does not */
    index_list crease_lengths, crease_vertices, corners, holes;
    float_list crease_sharpnesses, corner_sharpnesses;
    LIST(host_uv_set) uv_sets;
    LIST(clustess_uv_set) described_uv_sets; /* room for describe_cage */
    LIST(point) normals;                     /* only a polygon mesh uses them */
    index_list normal_indices;
    size_t ignored_edits; /* hierarchical-edit tags in the file */
} host_cage;

void add_crease(host_cage *cage, int32_t from, int32_t to, float sharpness);
/* The cage takes the arrays. */
void add_uv_set(host_cage *cage, host_uv_set set);
/* The result points into `cage`. */
clustess_cage describe_cage(const host_cage *cage);
/* Of the points that faces use. */
bounds cage_bounds(const host_cage *cage);
void release_cage(host_cage *cage);

#endif
