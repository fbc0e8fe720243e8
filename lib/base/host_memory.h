/* Host memory and growable arrays, all from the caller's allocator. */
#ifndef CLUSTESS_HOST_MEMORY_H
#define CLUSTESS_HOST_MEMORY_H

#include <clustess/clustess.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const clustess_allocator ct_default_allocator;

/* Zeroed; NULL on failure or overflow, never for a count of 0. */
void *ct_allocate(const clustess_allocator *allocator, size_t count, size_t size);
void ct_release(const clustess_allocator *allocator, void *memory);

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

bool ct_array_reserve(const clustess_allocator *allocator, void *items_address, size_t *capacity,
                      size_t count, size_t extra, size_t size);
void ct_array_add_zeros(void *items, size_t *count, size_t extra, size_t size);

/* These yield false when memory runs out, and leave the array as it was. */
#define ARRAY_RESERVE(allocator, array, extra)                                                     \
    ((array).count + (extra) <= (array).capacity ||                                                \
     ct_array_reserve(allocator, &(array).items, &(array).capacity, (array).count, extra,          \
                      sizeof *(array).items))
#define ARRAY_PUSH(allocator, array, item)                                                         \
    (ARRAY_RESERVE(allocator, array, 1) && ((array).items[(array).count++] = (item), true))
/* The new items are zero. */
#define ARRAY_EXTEND(allocator, array, extra)                                                      \
    (ARRAY_RESERVE(allocator, array, extra) &&                                                     \
     (ct_array_add_zeros((array).items, &(array).count, extra, sizeof *(array).items), true))
#define ARRAY_BYTES(array) ((array).count * sizeof *(array).items)

static inline size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* Lays arrays out in one block: returns the offset of the next, and grows `total` past it. */
static inline size_t append_to_block(size_t *total, size_t bytes) {
    const size_t offset = *total;
    *total += round_up(bytes, 16);
    return offset;
}

#ifdef __cplusplus
}
#endif

#endif
