/* The library's own threads, for callers that bring none. */
#ifndef CLUSTESS_THREAD_POOL_H
#define CLUSTESS_THREAD_POOL_H

#include <clustess/clustess.h>

typedef struct task_runner {
    clustess_parallel_for *parallel_for;
    void *user;
} task_runner;

typedef struct thread_pool thread_pool;

uint32_t ct_count_processors(void);

/* `thread_count` includes the calling thread; 0 is one for each processor. */
clustess_status ct_start_pool(const clustess_allocator *allocator, uint32_t thread_count,
                              thread_pool **pool, clustess_error *error);
void ct_stop_pool(const clustess_allocator *allocator, thread_pool *pool);

/* Its `user` is the pool. */
clustess_parallel_for ct_run_on_pool;

#endif
