/* The CPU back end: its memory is the host's, and every call finishes before it returns. */
#include "base/host_memory.h"
#include "passes.h"

#include <stdio.h>

static void stop(const backend_device *device) {
    if (device->state)
        ct_stop_pool(&device->host_allocator, device->state);
}

static void *allocate(const backend_device *device, size_t bytes, memory_use use) {
    (void)use;
    return device->host_allocator.allocate(device->host_allocator.user, bytes);
}

static void release(const backend_device *device, void *memory, memory_use use) {
    (void)use;
    ct_release(&device->host_allocator, memory);
}

static clustess_status copy(const backend_device *device, void *to, const void *from, size_t bytes,
                            void *stream, clustess_error *error) {
    (void)device, (void)stream, (void)error;
    memmove(to, from, bytes);
    return CLUSTESS_OK;
}

static bool may_reach(const backend_device *device, const void *memory, void *stream) {
    (void)device, (void)memory, (void)stream;
    return true;
}

static const pass_calls *best_passes(uint32_t context_flags) {
#ifdef CLUSTESS_HAS_AVX2
    if (!(context_flags & CLUSTESS_CONTEXT_PORTABLE_CPU) && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return &ct_cpu_passes_avx2;
#endif
    (void)context_flags;
    return &ct_cpu_passes_portable;
}

clustess_status ct_start_cpu(const clustess_context_options *options, backend_device *device,
                             clustess_error *error) {
    static const memory_calls memory = {allocate, release, copy, may_reach};
    thread_pool *pool = NULL;
    if (!options->parallel_for)
        TRY(ct_start_pool(&options->host_allocator, options->thread_count, &pool, error));
    const task_runner own = {ct_run_on_pool, pool},
                      callers = {options->parallel_for, options->parallel_for_user};
    *device = (backend_device){.passes = best_passes(options->flags),
                               .memory = &memory,
                               .stop = stop,
                               .state = pool,
                               .host_allocator = options->host_allocator,
                               .threads = pool ? own : callers};
    (void)snprintf(device->name, sizeof device->name, "CPU (%s)",
                   device->passes == &ct_cpu_passes_portable ? "portable" : "AVX2");
    return CLUSTESS_OK;
}
