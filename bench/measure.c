#include "measure.h"

#include "gpu.h"

#include <unistd.h>

typedef struct written_span {
    clustess_span span;
    int threads;
} written_span;

static void write_on_cpu(void *data, void *stream) {
    (void)stream;
    const written_span *self = data;
    const size_t share = self->span.bytes / (size_t)self->threads;
    if (!share)
        return;
#pragma omp parallel for num_threads(self->threads)
    for (size_t i = 0; i < (size_t)self->threads; i++)
        memset((char *)self->span.data + i * share, 0x5a, share);
}

static void frame_of_trial(void *data, void *stream) {
    run_frame(data, stream);
}

static bool is_on_gpu(const trial *self) {
    return clustess_context_backend(self->context) == CLUSTESS_BACKEND_CUDA;
}

static timing time_writing(const trial *self, clustess_span span, uint32_t threads) {
#ifdef CLUSTESS_HAS_CUDA
    if (is_on_gpu(self))
        return time_on_gpu(write_on_gpu, &span, false);
#endif
    (void)self;
    return time_on_cpu(
        write_on_cpu,
        &(written_span){span, threads ? (int)threads : (int)sysconf(_SC_NPROCESSORS_ONLN)});
}

static clustess_counts counts_of(const trial *self) {
    clustess_counts counts;
    require_ok(clustess_buffer_download(self->context, &counts, self->output.counts.data,
                                        sizeof counts, NULL, &failure));
    return counts;
}

static timing time_frames(trial *self, bool as_graph) {
    self->frames_to_fly = WARMING_RUNS + TIMED_RUNS - 1;
#ifdef CLUSTESS_HAS_CUDA
    if (is_on_gpu(self))
        return time_on_gpu(frame_of_trial, self, as_graph);
#endif
    (void)as_graph;
    return time_on_cpu(frame_of_trial, self);
}

/* Over a longer flight than is timed, so that the pools have time to get scattered. */
static void follow_changes(trial *self, result *found) {
    uint64_t rewritten = 0, total = 0;
    self->frames_to_fly = FOLLOWED_FRAMES;
    run_frame(self, NULL);
    for (int frame = 0; frame < FOLLOWED_FRAMES; frame++) {
        run_frame(self, NULL);
        clustess_changes changes;
        require_ok(clustess_buffer_download(self->context, &changes, self->output.changes.data,
                                            sizeof changes, NULL, &failure));
        rewritten += changes.rewritten_triangles;
        total += counts_of(self).used.triangles;
        found->whole_frames += changes.is_whole;
    }
    found->rewritten_share = (double)rewritten / (double)total;
    found->is_kept = true;
}

static void time_stages(trial *self, timing stages[CLUSTESS_MAX_STAGES]) {
    self->frames_to_fly = (is_on_gpu(self) ? 3 : 1) * TIMED_RUNS - 1;
    double times[CLUSTESS_MAX_STAGES][TIMED_RUNS];
    for (int run = 0; run < TIMED_RUNS; run++) {
        /* The GPU is busy with these while the timed frame is queued. */
        for (int i = 0; is_on_gpu(self) && i < 2; i++)
            run_frame(self, NULL);
        clustess_timings timings = clustess_timings_defaults();
        require_ok(clustess_scene_set_timing(self->scene, true, &failure));
        run_frame(self, NULL);
        require_ok(clustess_scene_set_timing(self->scene, false, &failure));
        require_ok(clustess_scene_get_timings(self->scene, &timings, &failure));
        for (int stage = 0; stage < CLUSTESS_MAX_STAGES; stage++)
            times[stage][run] = timings.stage_ms[stage];
    }
    for (int stage = 0; stage < CLUSTESS_MAX_STAGES; stage++)
        stages[stage] = summarise(times[stage], TIMED_RUNS);
}

result measure_trial(trial *self, uint32_t threads, bool as_graph) {
    result found = {.device = clustess_context_device_name(self->context),
                    .build_ms = self->build_ms,
                    .resident_bytes = self->resident_bytes};
    for (uint32_t object = 0; object < self->what->object_count; object++) {
        const host_cage *cage = &self->what->cages.items[object % self->what->cages.count];
        found.faces += cage->face_sizes.count - cage->holes.count;
    }
    if (self->output.changes.data)
        follow_changes(self, &found);
    time_stages(self, found.stages);
    const clustess_counts counts = counts_of(self);
    found.triangles = counts.used.triangles;
    found.bytes = counts.used.bytes;

    clustess_span floor = {NULL, found.bytes};
    require_ok(clustess_buffer_create(self->context, floor.bytes, &floor.data, &failure));
    found.floor = time_writing(self, floor, threads);
    clustess_buffer_destroy(self->context, floor.data);

    /* So that a check sees only what the timed frames wrote. */
    const clustess_output *output = &self->output;
    const clustess_span written[] = {output->vertices, output->previous_vertices, output->normals,
                                     output->uvs[0],   output->indices,           output->changes};
    for (size_t i = 0; i < COUNT_OF(written); i++)
        (void)time_writing(self, written[i], threads);
    found.frame = time_frames(self, as_graph);
    return found;
}
