/* From a cage to its tables, in host memory. */
#ifndef CLUSTESS_BUILD_TABLES_H
#define CLUSTESS_BUILD_TABLES_H

#include "plans.h"

typedef struct host_tables {
    ARRAY(patch) patches;
    ARRAY(patch_links) links;
    word_array surfaces[KIND_COUNT]; /* patch.surface counts through all of them in turn */
    plan_library plans;
    uint32_t edge_count;
} host_tables;

/* Release the tables after a failure too. */
clustess_status ct_build_tables(const clustess_allocator *allocator, const clustess_cage *cage,
                                host_tables *tables, clustess_error *error);
void ct_release_tables(const clustess_allocator *allocator, host_tables *tables);

#endif
