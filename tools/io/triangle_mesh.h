/* A frame as one indexed mesh, without the triangles that have two bit-equal corners. */
#ifndef CLUSTESS_TOOLS_TRIANGLE_MESH_H
#define CLUSTESS_TOOLS_TRIANGLE_MESH_H

#include "host_frame.h"
#include "list.h"

#include <stdio.h>

typedef struct triangle {
    uint32_t corners[3];
} triangle;

typedef struct triangle_mesh {
    LIST(point) vertices;
    LIST(triangle) triangles;
} triangle_mesh;

/* Welding joins vertices that have equal bits. */
triangle_mesh mesh_of_frame(const host_frame *frame, bool welds);
void release_triangle_mesh(triangle_mesh *mesh);

/* A failure shows in ferror(). */
void write_obj(FILE *file, const triangle_mesh *mesh);
void write_ply(FILE *file, const triangle_mesh *mesh);

#endif
