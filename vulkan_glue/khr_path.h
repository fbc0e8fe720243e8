/* The state of the KHR path, whose files choose, place and record the builds. */
#ifndef CLUSTESS_VK_KHR_PATH_H
#define CLUSTESS_VK_KHR_PATH_H

#include "memory_plan.h"
#include "passes.h"

typedef enum blas_work {
    WORK_NONE,
    WORK_REFIT,
    WORK_BUILD
} blas_work;

typedef struct pool_piece {
    VkDeviceSize start, bytes;
} pool_piece;

typedef struct khr_blas {
    VkAccelerationStructureKHR handle;
    pool_piece place;                  /* empty if it has none */
    VkDeviceSize bytes, scratch_bytes; /* that it needs; 0 if its tessellation is empty */
    blas_work work;                    /* in this frame */
    /* Since, and at, its last build. */
    uint32_t refits;
    bool had_inactive;
    float probes[3 * PROBES];
} khr_blas;

typedef struct khr_path {
    buffer structures;
    size_line lines[2][2]; /* for whole and kept frames: of structures, and of their scratch */
    khr_blas *blases;      /* by tessellation */
    pool_piece *pieces;    /* room to sort their places in */
    uint64_t built_frame;  /* see frame_details; 0 if the BLASes are of none */
    /* Of the builds that are recorded together. */
    VkAccelerationStructureBuildGeometryInfoKHR *builds;
    const VkAccelerationStructureBuildRangeInfoKHR **range_pointers;
    VkAccelerationStructureGeometryKHR *geometries;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    uint32_t *triangle_counts;
    uint32_t geometry_room;
} khr_path;

/* khr_sizes.c */
VkAccelerationStructureGeometryKHR ctvk_describe_geometry(const clustess_vk *glue, uint32_t index,
                                                          uint32_t vertex_end);
VkAccelerationStructureBuildGeometryInfoKHR
ctvk_describe_build(const clustess_vk *glue, bool is_kept,
                    const VkAccelerationStructureGeometryKHR *geometries, uint32_t count);
/* It sets the BLAS's sizes alone. */
void ctvk_size_blas(const clustess_vk *glue,
                    const VkAccelerationStructureBuildGeometryInfoKHR *build,
                    const uint32_t *triangle_counts, khr_blas *blas);
clustess_status ctvk_measure_khr(clustess_vk *glue, clustess_error *error);
void ctvk_plan_khr(clustess_vk *glue, uint32_t tessellations, memory_plan *plan);

/* khr_pool.c. Gives each BLAS that is to be built a handle with room, and all the work its scratch.
 * It has every BLAS built if the pool is too scattered. */
clustess_status ctvk_place_blases(clustess_vk *glue, clustess_error *error);
void ctvk_release_blas(clustess_vk *glue, khr_blas *blas);

/* khr_path.c */
clustess_status ctvk_attach_khr(clustess_vk *glue, clustess_error *error);
clustess_status ctvk_build_khr(clustess_vk *glue, VkCommandBuffer commands, clustess_error *error);
void ctvk_detach_khr(clustess_vk *glue);

#endif
