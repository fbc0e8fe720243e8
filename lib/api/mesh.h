/* A mesh: its tables in back-end memory. */
#ifndef CLUSTESS_MESH_H
#define CLUSTESS_MESH_H

#include "context.h"
#include "tables/cage_warnings.h"
#include "tables/plan_choice.h"

#include <stdatomic.h>

struct clustess_mesh {
    clustess_context *context;
    atomic_size_t references; /* the caller's, and those of scenes */
    void *memory, *rules, *uv_rings;
    mesh_tables tables;
    plan_holdings holdings;
    patch_record *host_patches;                /* for finding a scene's minimum at commit */
    uint32_t patches_by_queue[2][QUEUE_COUNT]; /* at most: in frames without UVs, and with */
    uint32_t queues_of_cells[2];               /* likewise, with a bit for each */
    uint32_t patches_by_type[3];
    uint32_t point_count, face_count, normal_count; /* as in the caller's cage */
    uint32_t uv_set_count;
    bool is_polygon_mesh, has_normal_indices;
    bool needs_stitch; /* if it is not displaced */
    uint32_t warning_count;
    clustess_warning *warnings;
    size_t table_bytes;

    pthread_mutex_t hit_lock; /* for what follows */
    clustess_cage *cage;      /* until it has become `hit_tables` */
    clustess_span hit_tables;

    struct {
        index_quad *corners; /* for plain meshes: see ct_find_uv_corners */
        uint32_t value_count;
    } uv_sets[];
};

uint32_t ct_count_patches_of(const clustess_mesh *mesh, uint32_t material);

#endif
