/* Refuses a malformed cage before anything is built from it. */
#ifndef CLUSTESS_CAGE_CHECK_H
#define CLUSTESS_CAGE_CHECK_H

#include <clustess/clustess.h>

#include <stdbool.h>

static inline bool skips_bad_parts(const clustess_cage *cage) {
    return cage->flags & CLUSTESS_CAGE_SKIP_BAD_PARTS;
}

static inline bool is_index_below(int32_t index, size_t limit) {
    return index >= 0 && (size_t)index < limit;
}

/* It lets pass what ct_mend_cage will leave out. */
clustess_status ct_check_cage(const clustess_allocator *allocator, const clustess_cage *cage,
                              clustess_error *error);

/* Copies and checks the UV sets of a cage that has passed. */
clustess_status ct_read_uv_sets(const clustess_cage *cage, clustess_uv_set *sets,
                                clustess_error *error);

#endif
