#include "host_memory.h"

#include <stdlib.h>
#include <string.h>

static void *allocate_from_heap(void *user, size_t bytes) {
    (void)user;
    return aligned_alloc(16, round_up(bytes, 16));
}

static void release_to_heap(void *user, void *memory) {
    (void)user;
    free(memory);
}

const clustess_allocator ct_default_allocator = {allocate_from_heap, release_to_heap, NULL};

static void *allocate_unset(const clustess_allocator *allocator, size_t count, size_t size) {
    return count > SIZE_MAX / 2 / size
               ? NULL
               : allocator->allocate(allocator->user, count ? count * size : 1);
}

void *ct_allocate(const clustess_allocator *allocator, size_t count, size_t size) {
    void *memory = allocate_unset(allocator, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void ct_release(const clustess_allocator *allocator, void *memory) {
    if (memory)
        allocator->release(allocator->user, memory);
}

bool ct_array_reserve(const clustess_allocator *allocator, void *items_address, size_t *capacity,
                      size_t count, size_t extra, size_t size) {
    const size_t needed = count + extra;
    const size_t grown = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *items = allocate_unset(allocator, grown, size); /* spare pages stay untouched */
    if (!items)
        return false;
    void *old = NULL;
    memcpy(&old, items_address, sizeof old);
    if (old)
        memcpy(items, old, count * size);
    ct_release(allocator, old);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void ct_array_add_zeros(void *items, size_t *count, size_t extra, size_t size) {
    if (extra)
        memset((char *)items + *count * size, 0, extra * size);
    *count += extra;
}
