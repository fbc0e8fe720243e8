/* Lists the edges of the cage that shape each group of patches, by which a frame bounds it. */
#ifndef CLUSTESS_SUPPORTS_H
#define CLUSTESS_SUPPORTS_H

#include "kernel/core/tables.h"
#include "neighbourhood.h"
#include "patch_order.h"

typedef struct support_list {
    word_array starts; /* by group, with one more at the end */
    ARRAY(support_edge) edges;
} support_list;

/* False when memory runs out. */
bool ct_list_supports(const clustess_allocator *allocator, const cage_topology *topology,
                      const patch_list *origins, support_list *supports);

#endif
