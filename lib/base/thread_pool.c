#include "thread_pool.h"

#include "failure.h"
#include "host_memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MAX_THREADS = 1024
};

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t work_is_ready, work_is_done;
    void (*task)(void *data, uint32_t index); /* NULL tells the workers to stop */
    void *data;
    uint32_t task_count;
    atomic_uint next_index;
    uint64_t batch;
    uint32_t busy_workers, worker_count;
    pthread_t workers[];
};

static void take_tasks(thread_pool *pool) {
    for (uint32_t index; (index = atomic_fetch_add(&pool->next_index, 1)) < pool->task_count;)
        pool->task(pool->data, index);
}

static void *serve(void *argument) {
    thread_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (uint64_t served = 0;; served++) {
        while (pool->batch == served)
            pthread_cond_wait(&pool->work_is_ready, &pool->lock);
        pthread_mutex_unlock(&pool->lock);
        if (!pool->task)
            return NULL;
        take_tasks(pool);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy_workers == 0)
            pthread_cond_signal(&pool->work_is_done);
    }
}

static void announce(thread_pool *pool, void (*task)(void *, uint32_t), void *data,
                     uint32_t count) {
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->data = data;
    pool->task_count = count;
    atomic_store(&pool->next_index, 0);
    pool->busy_workers = pool->worker_count;
    pool->batch++;
    pthread_cond_broadcast(&pool->work_is_ready);
    pthread_mutex_unlock(&pool->lock);
}

void ct_run_on_pool(void *user, void (*task)(void *data, uint32_t index), void *data,
                    uint32_t count) {
    thread_pool *pool = user;
    announce(pool, task, data, count);
    take_tasks(pool);
    pthread_mutex_lock(&pool->lock);
    while (pool->busy_workers)
        pthread_cond_wait(&pool->work_is_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

uint32_t ct_count_processors(void) {
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);
    return processors < 1 ? 1 : processors > MAX_THREADS ? MAX_THREADS : (uint32_t)processors;
}

clustess_status ct_start_pool(const clustess_allocator *allocator, uint32_t thread_count,
                              thread_pool **pool, clustess_error *error) {
    if (thread_count > MAX_THREADS)
        return INVALID(error, "options.thread_count is %u; the limit is %d", thread_count,
                       MAX_THREADS);
    thread_count = thread_count ? thread_count : ct_count_processors();
    thread_pool *made = ct_allocate(allocator, 1, sizeof *made + thread_count * sizeof(pthread_t));
    if (!made)
        return NO_MEMORY(error, "a thread pool");
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    made->work_is_ready = made->work_is_done = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    for (; made->worker_count < thread_count - 1; made->worker_count++) {
        if (pthread_create(&made->workers[made->worker_count], NULL, serve, made) != 0) {
            ct_stop_pool(allocator, made);
            return FAIL(error, CLUSTESS_OUT_OF_MEMORY, "could not start %u threads", thread_count);
        }
    }
    *pool = made;
    return CLUSTESS_OK;
}

void ct_stop_pool(const clustess_allocator *allocator, thread_pool *pool) {
    announce(pool, NULL, NULL, 0);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->work_is_ready);
    pthread_cond_destroy(&pool->work_is_done);
    pthread_mutex_destroy(&pool->lock);
    ct_release(allocator, pool);
}
