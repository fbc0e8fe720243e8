/* From a cage to its tables, in host memory. */
#ifndef CLUSTESS_BUILD_TABLES_H
#define CLUSTESS_BUILD_TABLES_H

#include "cage_warnings.h"
#include "plans.h"
#include "supports.h"

enum {
    UV_SURFACES = KIND_COUNT,
    SURFACE_ARRAYS = KIND_COUNT + 1
};

typedef struct host_uv_set {
    word_array surfaces; /* by patch: a position among the surfaces, plus its kind */
    ARRAY(vec3) values;
} host_uv_set;

typedef struct host_tables {
    ARRAY(patch_record) patches;
    ARRAY(uint8_t) traits;
    ARRAY(patch_links) links, normal_links; /* the second is empty if it would equal the first */
    word_array surfaces[SURFACE_ARRAYS];    /* positions count through all of them in turn */
    host_uv_set uv_sets[CLUSTESS_MAX_UV_SETS];
    plan_library plans;
    support_list supports;
    uint32_t edge_count;
    bool needs_stitch;
    uint32_t patches_by_type[3];
    cage_warnings warnings;
} host_tables;

/* Release the tables after a failure too. */
clustess_status ct_build_tables(const clustess_context_options *options, const clustess_cage *cage,
                                host_tables *tables, clustess_error *error);
void ct_release_tables(const clustess_allocator *allocator, host_tables *tables);

#endif
