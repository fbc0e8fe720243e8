#include "list.h"

#include <stdio.h>
#include <stdlib.h>

static void *or_exit(void *memory) {
    if (!memory) {
        (void)fputs("clustess: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *allocate_zeroed(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size));
}

void *resized(void *items, size_t count, size_t size) {
    return or_exit(realloc(items, (count ? count : 1) * size));
}

/* The capacity is the count rounded up to a power of two. */
void *with_room_for_one_more(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : resized(items, 2 * count, size);
}
