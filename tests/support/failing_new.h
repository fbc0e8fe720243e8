/* Replaces the program's operator new, which is what OpenSubdiv allocates with. */
#ifndef CLUSTESS_TESTS_FAILING_NEW_H
#define CLUSTESS_TESTS_FAILING_NEW_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counts allocations, and fails one. */
typedef struct ledger {
    size_t calls, failing_call; /* from 1; 0 fails none */
    size_t live;
} ledger;

static inline bool grant_allocation(ledger *book) {
    const bool is_granted = ++book->calls != book->failing_call;
    book->live += is_granted;
    return is_granted;
}

/* For the calling thread; NULL ends it. Meanwhile, what is never deleted is freed by the next call.
 */
void keep_ledger_of_new(ledger *book);

#ifdef __cplusplus
}
#endif

#endif
