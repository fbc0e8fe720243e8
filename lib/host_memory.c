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

void *ct_allocate(const clustess_allocator *allocator, size_t count, size_t size) {
    if (count > SIZE_MAX / 2 / size)
        return NULL;
    const size_t bytes = count ? count * size : 1;
    void *memory = allocator->allocate(allocator->user, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void ct_release(const clustess_allocator *allocator, void *memory) {
    if (memory)
        allocator->release(allocator->user, memory);
}

bool ct_array_reserve(const clustess_allocator *allocator, void *items_address, size_t *capacity,
                      size_t needed, size_t size) {
    const size_t grown = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *items = ct_allocate(allocator, grown, size);
    if (!items)
        return false;
    void *old = NULL;
    memcpy(&old, items_address, sizeof old);
    if (old)
        memcpy(items, old, *capacity * size);
    ct_release(allocator, old);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}
