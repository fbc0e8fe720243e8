/* Refuses a malformed cage before anything is built from it. */
#ifndef CLUSTESS_CAGE_CHECK_H
#define CLUSTESS_CAGE_CHECK_H

#include <clustess/clustess.h>

clustess_status ct_check_cage(const clustess_allocator *allocator, const clustess_cage *cage,
                              clustess_error *error);

/* Copies and checks the UV sets of a cage that has passed. */
clustess_status ct_read_uv_sets(const clustess_cage *cage, clustess_uv_set *sets,
                                clustess_error *error);

#endif
