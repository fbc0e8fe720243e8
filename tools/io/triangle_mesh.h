/* Tessellations as one indexed mesh, without the triangles that have two bit-equal corners. */
#ifndef CLUSTESS_TOOLS_TRIANGLE_MESH_H
#define CLUSTESS_TOOLS_TRIANGLE_MESH_H

#include "host_frame.h"
#include "key_ids.h"

/* In the order of an OBJ face's indices. */
typedef enum vertex_attribute {
    POSITIONS,
    UVS,
    NORMALS,
    ATTRIBUTE_COUNT
} vertex_attribute;

typedef struct triangle {
    uint32_t corners[3];
    uint32_t material;
} triangle;

/* It starts zeroed, but for `welds`. An attribute that the frame lacks has no values. */
typedef struct triangle_mesh {
    bool welds;                          /* values that have equal bits */
    LIST(point) values[ATTRIBUTE_COUNT]; /* a UV's z is 0 */
    LIST(id_key) vertices;               /* an index into each attribute's values */
    LIST(triangle) triangles;
    key_ids value_ids[ATTRIBUTE_COUNT], vertex_ids;
} triangle_mesh;

/* It reads the indices and materials, and the attributes above. */
void add_plain_mesh(triangle_mesh *mesh, const clustess_plain_mesh *added);
/* Adds the vertices as the library made them. */
void add_frame(triangle_mesh *mesh, const host_frame *frame);
void release_triangle_mesh(triangle_mesh *mesh);

#endif
