/* Allocations that fail on demand: a host allocator's, and those of the program's operator new,
 * which is what OpenSubdiv allocates with. */
#ifndef CLUSTESS_TESTS_FAILING_NEW_H
#define CLUSTESS_TESTS_FAILING_NEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

/* The memory is dirty, and differently from call to call, which shows bytes that are left unset. */
static inline void *allocate_on_host(void *user, size_t bytes) {
    ledger *book = (ledger *)user;
    void *memory = grant_allocation(book) ? malloc(bytes) : NULL;
#ifdef MADV_HUGEPAGE
    /* Thousands of scenes are made, and under ASan their page faults would take most of the time.
     */
    if (memory && bytes >> 21)
        (void)madvise((char *)memory - (uintptr_t)memory % 4096, bytes, MADV_HUGEPAGE);
#endif
    return memory ? memset(memory, (unsigned char)book->calls, bytes) : NULL;
}

static inline void release_on_host(void *book, void *memory) {
    ((ledger *)book)->live--;
    free(memory);
}

/* For the calling thread; NULL ends it. Meanwhile, what is never deleted is freed by the next call.
 */
void keep_ledger_of_new(ledger *book);

#ifdef __cplusplus
}
#endif

#endif
