/* A mesh: its tables in back-end memory. */
#ifndef CLUSTESS_MESH_H
#define CLUSTESS_MESH_H

#include "context.h"

struct clustess_mesh {
    clustess_context *context;
    size_t references; /* the caller's, and one for each tessellation */
    void *memory;
    mesh_tables tables;
    patch *host_patches; /* for finding a scene's minimum at commit */
    uint32_t patches_by_kind[KIND_COUNT];
    size_t table_bytes;
};

#endif
