/* From a cage to its tables, in host memory. */
#ifndef CLUSTESS_BUILD_TABLES_H
#define CLUSTESS_BUILD_TABLES_H

#include "cage_warnings.h"
#include "plan_choice.h"
#include "ring_fans.h"
#include "supports.h"

enum {
    UV_SURFACES = KIND_COUNT,
    SURFACE_ARRAYS = KIND_COUNT + 1
};

typedef struct host_uv_set {
    word_array surfaces; /* by patch: a position among the surfaces, plus its kind */
    ARRAY(vec3) values;
    ARRAY(index_quad) corners; /* by patch: see ct_find_uv_corners */
} host_uv_set;

typedef struct host_tables {
    ARRAY(patch_record) patches;
    ARRAY(uint32_t) traits;
    ARRAY(patch_links) links, normal_links; /* the second is empty if it would equal the first */
    ARRAY(index_quad) twins, normal_corners;
    ARRAY(filter_fit) filter_fits;
    word_array surfaces[SURFACE_ARRAYS]; /* positions count through all of them in turn */
    host_uv_set uv_sets[CLUSTESS_MAX_UV_SETS];
    plan_holdings holdings;
    fan_list fans;        /* of the positions */
    rule_book book;       /* UVs mostly have the rules of the positions */
    ARRAY(vec3) uv_rings; /* of all sets */
    plan_costs costs;
    support_list supports;
    uint32_t edge_count;
    bool needs_stitch;
    uint32_t patches_by_type[3];
    cage_warnings warnings;
} host_tables;

/* Only a store that serves frames gets links, supports and warnings. Release the tables after a
 * failure too. */
clustess_status ct_build_tables(const clustess_context_options *options, const clustess_cage *cage,
                                plan_store *store, host_tables *tables, clustess_error *error);
void ct_release_tables(const clustess_allocator *allocator, host_tables *tables);

#endif
