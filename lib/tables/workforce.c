#include "workforce.h"

#include "failure.h"
#include "shared/arithmetic.h"

enum {
    LEAST_FACES_PER_SHARE = 4096
};

static void *allocate_in_turn(void *user, size_t bytes) {
    workforce *workers = user;
    pthread_mutex_lock(&workers->lock);
    void *memory = workers->given_allocator.allocate(workers->given_allocator.user, bytes);
    pthread_mutex_unlock(&workers->lock);
    return memory;
}

static void release_in_turn(void *user, void *memory) {
    workforce *workers = user;
    pthread_mutex_lock(&workers->lock);
    workers->given_allocator.release(workers->given_allocator.user, memory);
    pthread_mutex_unlock(&workers->lock);
}

clustess_status ct_start_workforce(const clustess_context_options *options, size_t face_count,
                                   workforce *workers, clustess_error *error) {
    const uint32_t threads = options->thread_count ? options->thread_count : ct_count_processors();
    const uint32_t useful = max_u32((uint32_t)(face_count / LEAST_FACES_PER_SHARE), 1);
    *workers = (workforce){.shares = min_u32(min_u32(threads, useful), MAX_SHARES),
                           .allocator = {allocate_in_turn, release_in_turn, workers},
                           .given_allocator = options->host_allocator,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .runner = {options->parallel_for, options->parallel_for_user}};
    if (workers->shares > 1 && !options->parallel_for) {
        TRY(ct_start_pool(&workers->given_allocator, workers->shares, &workers->pool, error));
        workers->runner = (task_runner){ct_run_on_pool, workers->pool};
    }
    return CLUSTESS_OK;
}

void ct_stop_workforce(workforce *workers) {
    if (workers->pool)
        ct_stop_pool(&workers->given_allocator, workers->pool);
    pthread_mutex_destroy(&workers->lock);
}

void ct_run_tasks(const workforce *workers, void (*task)(void *data, uint32_t index), void *data,
                  uint32_t count) {
    if (workers->shares > 1)
        workers->runner.parallel_for(workers->runner.user, task, data, count);
    else
        for (uint32_t i = 0; i < count; i++)
            task(data, i);
}
