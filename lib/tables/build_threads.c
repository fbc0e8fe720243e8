#include "build_threads.h"

#include "base/failure.h"
#include "kernel/core/arithmetic.h"

enum {
    LEAST_FACES_PER_CHUNK = 4096
};

clustess_status ct_start_build_threads(const clustess_context_options *options, size_t face_count,
                                       build_threads *workers, clustess_error *error) {
    const uint32_t threads = options->thread_count ? options->thread_count : ct_count_processors();
    const uint32_t useful = max_u32((uint32_t)(face_count / LEAST_FACES_PER_CHUNK), 1);
    *workers = (build_threads){.chunks = min_u32(min_u32(threads, useful), MAX_CHUNKS),
                               .allocator = options->host_allocator,
                               .runner = {options->parallel_for, options->parallel_for_user}};
    if (workers->chunks > 1 && !options->parallel_for) {
        TRY(ct_start_pool(&workers->allocator, workers->chunks, &workers->pool, error));
        workers->runner = (task_runner){ct_run_on_pool, workers->pool};
    }
    return CLUSTESS_OK;
}

void ct_stop_build_threads(build_threads *workers) {
    if (workers->pool)
        ct_stop_pool(&workers->allocator, workers->pool);
}

void ct_run_tasks(const build_threads *workers, void (*task)(void *data, uint32_t index),
                  void *data, uint32_t count) {
    if (workers->chunks > 1)
        workers->runner.parallel_for(workers->runner.user, task, data, count);
    else
        for (uint32_t i = 0; i < count; i++)
            task(data, i);
}
