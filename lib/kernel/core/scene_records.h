/* A committed scene, as frames read it. All pointers are back-end memory. */
#ifndef CLUSTESS_SCENE_RECORDS_H
#define CLUSTESS_SCENE_RECORDS_H

#include "map_layout.h"
#include "tables.h"

#include <clustess/clustess.h>

enum {
    GROUP_PATCHES = 64 /* a group is this many neighbours; only they can share a cluster */
};

typedef struct tessellation_record {
    mesh_tables tables;
    const char *points;
    vec3 *rings;         /* scratch memory, for these points */
    const char *normals; /* of a polygon mesh: the caller's, or smooth ones in `rings` */
    uint32_t point_stride, normal_stride;
    uint32_t displacement_offset;
    float displacement_bound;
    uint32_t first_grid;   /* its patches' grids follow each other in job_list.grids */
    uint32_t first_demand; /* one for each edge, then two for each patch's interior */
    uint32_t instance;     /* the id of its only instance, or CLUSTESS_SHARED_TESSELLATION */
    uint32_t first_instance, instance_count; /* in the instance_list */
    uint32_t is_displaced;                   /* true if any of its patches is */
    float map_bound;                         /* the farthest that any of its maps moves a vertex */
} tessellation_record;

SHARED vec3 control_point(const tessellation_record *tessellation, uint32_t index) {
    return *(const vec3 *)(tessellation->points + (size_t)index * tessellation->point_stride);
}

/* Loads four control points of a surface. `indices` is 16-byte aligned, so that it takes one load.
 */
SHARED void load_control_points(const tessellation_record *tessellation, const uint32_t *indices,
                                vec3 points[4]) {
    const index_quad block = *(const index_quad *)indices;
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++)
        points[i] = control_point(tessellation, block.at[i]);
}

typedef struct instance_record {
    float object_to_world[12];
    const float *live_object_to_world;
    uint32_t tessellation;
    float rate_scale;
} instance_record;

typedef struct displacement_record {
    map_sampler sampler;
    uint32_t material, uv_set;
    float bound;      /* the farthest that it moves a vertex */
    float range;      /* the most by which two of its movements differ */
    uint32_t version; /* above 0, and new with each change that an edit makes */
} displacement_record;

typedef struct scene_records {
    const tessellation_record *tessellations;
    const uint32_t *first_groups;             /* of each tessellation, with one more at the end */
    const displacement_record *displacements; /* by rising material */
    uint32_t tessellation_count, group_count, displacement_count;
} scene_records;

typedef struct instance_list {
    const instance_record *records; /* by tessellation */
    const uint32_t *first_groups; /* each instance counts all of its tessellation's groups again */
    uint32_t count, group_count;
} instance_list;

/* NULL for a material that is not displaced. */
SHARED const displacement_record *find_displacement(const scene_records *scene,
                                                    const tessellation_record *tessellation,
                                                    uint32_t material) {
    material += tessellation->displacement_offset;
    const displacement_record *found = scene->displacements;
    for (uint32_t count = scene->displacement_count; count > 1; count -= count / 2)
        found += found[count / 2].material <= material ? count / 2 : 0;
    return scene->displacement_count && found->material == material ? found : NULL;
}

/* A binary search for the last of `count` rising `starts` that is not above `group`. */
SHARED uint32_t owner_of_group(const uint32_t *starts, uint32_t count, uint32_t group) {
    uint32_t owner = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        owner += starts[owner + half] <= group ? half : 0;
        count -= half;
    }
    return owner;
}

SHARED uint32_t tessellation_of_group(const scene_records *scene, uint32_t group) {
    return owner_of_group(scene->first_groups, scene->tessellation_count, group);
}

/* Some patches of one tessellation. */
typedef struct patch_run {
    uint32_t tessellation, first, end;
} patch_run;

SHARED patch_run patches_of_group(const scene_records *scene, uint32_t group) {
    const uint32_t id = tessellation_of_group(scene, group),
                   first = (group - scene->first_groups[id]) * GROUP_PATCHES;
    const patch_run run = {
        id, first, min_u32(first + GROUP_PATCHES, scene->tessellations[id].tables.patch_count)};
    return run;
}

#endif
