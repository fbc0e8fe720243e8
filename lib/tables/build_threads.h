/* The threads that build one mesh's tables. The tables do not depend on how many there are. */
#ifndef CLUSTESS_BUILD_THREADS_H
#define CLUSTESS_BUILD_THREADS_H

#include "base/thread_pool.h"

enum {
    MAX_CHUNKS = 16 /* each has scratch memory for the whole cage */
};

typedef struct build_threads {
    uint32_t chunks;
    clustess_allocator allocator; /* any thread may call it */
    task_runner runner;
    thread_pool *pool;
} build_threads;

/* A small cage is one chunk, and starts no threads. */
clustess_status ct_start_build_threads(const clustess_context_options *options, size_t face_count,
                                       build_threads *workers, clustess_error *error);
void ct_stop_build_threads(build_threads *workers);

void ct_run_tasks(const build_threads *workers, void (*task)(void *data, uint32_t index),
                  void *data, uint32_t count);

/* The first of `count` items that falls in a chunk. The chunk after the last starts at `count`. */
static inline uint32_t start_of_chunk(const build_threads *workers, uint32_t chunk, size_t count) {
    return (uint32_t)((uint64_t)count * chunk / workers->chunks);
}

#endif
