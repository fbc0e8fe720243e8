/* Refuses a malformed cage before anything is built from it. */
#ifndef CLUSTESS_CAGE_CHECK_H
#define CLUSTESS_CAGE_CHECK_H

#include <clustess/clustess.h>

clustess_status ct_check_cage(const clustess_allocator *allocator, const clustess_cage *cage,
                              clustess_error *error);

#endif
