/* What is untidy in a cage that works. */
#ifndef CLUSTESS_CAGE_WARNINGS_H
#define CLUSTESS_CAGE_WARNINGS_H

#include "kernel/core/tables.h"
#include "osd_adapter.h"

enum {
    WARNING_KINDS = CLUSTESS_WARNING_HIGH_VALENCE + 1
};

typedef struct cage_warnings {
    clustess_warning items[WARNING_KINDS];
    uint32_t count;
} cage_warnings;

/* False when memory runs out. */
bool ct_find_warnings(const clustess_allocator *allocator, const clustess_cage *cage,
                      const cage_topology *topology, const patch_record *patches,
                      size_t patch_count, cage_warnings *warnings);

#endif
