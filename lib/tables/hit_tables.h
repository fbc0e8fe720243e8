/* The tables that decode.h reads: format 1, in which every irregular patch has a plan. */
#ifndef CLUSTESS_HIT_TABLES_H
#define CLUSTESS_HIT_TABLES_H

#include <clustess/clustess.h>

/* One allocation that holds a checked cage and all its arrays. */
clustess_status ct_copy_cage(const clustess_allocator *allocator, const clustess_cage *cage,
                             clustess_cage **copy, clustess_error *error);

/* The block is host memory, and the caller's to release. */
clustess_status ct_build_hit_tables(const clustess_context_options *options,
                                    const clustess_cage *cage, clustess_span *block,
                                    clustess_error *error);

#endif
