/* The threads that build one mesh's tables. The tables do not depend on how many there are. */
#ifndef CLUSTESS_WORKFORCE_H
#define CLUSTESS_WORKFORCE_H

#include "thread_pool.h"

#include <pthread.h>

enum {
    MAX_SHARES = 16 /* each has scratch memory for the whole cage */
};

typedef struct workforce {
    uint32_t shares;
    clustess_allocator allocator; /* for tasks: the caller's, one call at a time */
    clustess_allocator given_allocator;
    pthread_mutex_t lock;
    task_runner runner;
    thread_pool *pool;
} workforce;

/* A small cage is one share, and starts no threads. `workers` must stay where it is. */
clustess_status ct_start_workforce(const clustess_context_options *options, size_t face_count,
                                   workforce *workers, clustess_error *error);
void ct_stop_workforce(workforce *workers);

void ct_run_tasks(const workforce *workers, void (*task)(void *data, uint32_t index), void *data,
                  uint32_t count);

/* Of `count` items. The share after the last starts at `count`. */
static inline uint32_t start_of_share(const workforce *workers, uint32_t share, size_t count) {
    return (uint32_t)((uint64_t)count * share / workers->shares);
}

#endif
