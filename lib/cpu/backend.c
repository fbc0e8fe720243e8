/* The CPU back end: its memory is the host's, and every call finishes before it returns. */
#include "context.h"
#include "stages.h"
#include "thread_pool.h"

#include <stdio.h>

static void stop(clustess_context *context) {
    if (context->backend_state)
        ct_stop_pool(host_allocator(context), context->backend_state);
}

static void *allocate(clustess_context *context, size_t bytes) {
    return host_allocator(context)->allocate(host_allocator(context)->user, bytes);
}

static void release(clustess_context *context, void *memory) {
    ct_release(host_allocator(context), memory);
}

static clustess_status copy(clustess_context *context, void *to, const void *from, size_t bytes,
                            void *stream, clustess_error *error) {
    (void)context, (void)stream, (void)error;
    memmove(to, from, bytes);
    return CLUSTESS_OK;
}

static clustess_status write_settings(clustess_context *context, dicing_settings *to,
                                      const dicing_settings *from, void *stream,
                                      clustess_error *error) {
    return copy(context, to, from, sizeof *to, stream, error);
}

static task_runner runner_of(const clustess_context *context) {
    return context->backend_state
               ? (task_runner){ct_run_on_pool, context->backend_state}
               : (task_runner){context->options.parallel_for, context->options.parallel_for_user};
}

static void reduce_row(void *data, uint32_t y) {
    const pyramid_step *step = data;
    for (uint32_t x = 0; x < texels_across(step->source_width, 0); x++)
        reduce_texel(step, x, y);
}

static clustess_status build_pyramid(clustess_context *context, pyramid_header *to,
                                     const pyramid_header *header, const pyramid_step *steps,
                                     void *stream, clustess_error *error) {
    const task_runner runner = runner_of(context);
    for (uint32_t level = 0; level < header->level_count; level++) {
        pyramid_step step = steps[level];
        runner.parallel_for(runner.user, reduce_row, &step, texels_across(step.source_height, 0));
    }
    return copy(context, to, header, sizeof *to, stream, error);
}

static const cpu_stages *best_variant(const clustess_context *context) {
#ifdef CLUSTESS_HAS_AVX2
    if (!(context->options.flags & CLUSTESS_CONTEXT_PORTABLE_CPU) &&
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &ct_cpu_stages_avx2;
#endif
    (void)context;
    return &ct_cpu_stages_portable;
}

static clustess_status run_frame(clustess_context *context, const frame *work, stage_clock *clock,
                                 void *stream, clustess_error *error) {
    (void)stream, (void)error;
    best_variant(context)->run_frame(work, clock, runner_of(context));
    return CLUSTESS_OK;
}

static clustess_status close_borders(clustess_context *context, const frame *work,
                                     bool renews_normals, void *stream, clustess_error *error) {
    (void)stream, (void)error;
    best_variant(context)->close_borders(work, renews_normals, runner_of(context));
    return CLUSTESS_OK;
}

enum {
    CLUSTERS_PER_TASK = 16
};

typedef struct vertex_move {
    const frame *work;
    clustess_vertex_mover *move;
    void *user;
    uint32_t cluster_count;
} vertex_move;

#define FROM_VERTEX(array, first) ((array) ? (void *)((array) + (first)) : NULL)

static void move_clusters(void *data, uint32_t task) {
    const vertex_move *self = data;
    const frame *work = self->work;
    for (uint32_t i = task * CLUSTERS_PER_TASK;
         i < min_u32((task + 1) * CLUSTERS_PER_TASK, self->cluster_count); i++) {
        const uint32_t first = work->clusters[i].first_vertex;
        clustess_vertex_batch batch = {sizeof batch,
                                       &work->clusters[i],
                                       FROM_VERTEX(work->vertices, first),
                                       FROM_VERTEX(work->previous_vertices, first),
                                       FROM_VERTEX(work->normals, first),
                                       FROM_VERTEX(work->faces, first),
                                       {NULL}};
        for (uint32_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
            batch.uvs[set] = FROM_VERTEX(work->uvs[set], first);
        self->move(self->user, &batch);
    }
}

void ct_move_vertices(clustess_context *context, const frame *work, clustess_vertex_mover *move,
                      void *user) {
    /* A commit empties the queues, and leaves no last frame. */
    uint32_t jobs = 0;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        jobs |= work->state->job_counts[queue];
    vertex_move self = {work, move, user, (uint32_t)work->state->search.used.clusters};
    const task_runner runner = runner_of(context);
    if (jobs)
        runner.parallel_for(runner.user, move_clusters, &self,
                            divide_up(self.cluster_count, CLUSTERS_PER_TASK));
}

clustess_status ct_start_cpu(clustess_context *context, clustess_error *error) {
    static const backend cpu = {stop,           allocate,      release,   copy,
                                write_settings, build_pyramid, run_frame, close_borders};
    thread_pool *pool = NULL;
    if (!context->options.parallel_for)
        TRY(ct_start_pool(host_allocator(context), context->options.thread_count, &pool, error));
    context->backend = &cpu;
    context->backend_state = pool;
    (void)snprintf(context->device_name, sizeof context->device_name, "CPU (%s)",
                   best_variant(context)->name);
    return CLUSTESS_OK;
}
