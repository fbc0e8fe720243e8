/* Joins a mesh's tables into one block of host memory, which holds no pointers into itself. */
#ifndef CLUSTESS_TABLE_BLOCK_H
#define CLUSTESS_TABLE_BLOCK_H

#include "build_tables.h"

#define SPAN_OF(array) ((clustess_span){(array).items, ARRAY_BYTES(array)})

/* The block has decode.h's header, the patches, the surfaces and the UV sets, and then the further
 * `parts`, whose offsets in bytes it gives. A part with no data is left zero, as are all gaps. */
clustess_status ct_join_tables(const clustess_allocator *allocator, const host_tables *tables,
                               const clustess_span *parts, size_t count, size_t *offsets,
                               clustess_span *block, clustess_error *error);

#endif
