/* A host allocator that knows how many bytes it has out, and the most that it ever had. On the CPU
 * back end that is all of the library's memory but OpenSubdiv's. */
#ifndef CLUSTESS_TESTS_MEMORY_METER_H
#define CLUSTESS_TESTS_MEMORY_METER_H

#include <clustess/clustess.h>

#include <stdlib.h>

typedef struct memory_meter {
    size_t bytes, peak;
} memory_meter;

enum {
    METER_HEADER_BYTES = 16 /* holds a block's size, and keeps its alignment */
};

static inline void *allocate_on_meter(void *user, size_t bytes) {
    memory_meter *meter = user;
    char *block = malloc(METER_HEADER_BYTES + bytes);
    if (!block)
        return NULL;
    memcpy(block, &bytes, sizeof bytes);
    meter->bytes += bytes;
    meter->peak = meter->bytes > meter->peak ? meter->bytes : meter->peak;
    return block + METER_HEADER_BYTES;
}

static inline void release_on_meter(void *meter, void *memory) {
    char *block = (char *)memory - METER_HEADER_BYTES;
    size_t bytes = 0;
    memcpy(&bytes, block, sizeof bytes);
    ((memory_meter *)meter)->bytes -= bytes;
    free(block);
}

static inline clustess_context_options metered_options(memory_meter *meter) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = CLUSTESS_BACKEND_CPU;
    options.host_allocator = (clustess_allocator){allocate_on_meter, release_on_meter, meter};
    return options;
}

#endif
