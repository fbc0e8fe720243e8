/* Output buffers, and the calls that run a frame. */
#include "scene.h"

#include <assert.h>

static_assert(sizeof(clustess_cluster) == 32 && sizeof(clustess_tile) == 32 &&
                  sizeof(clustess_range) == 32 && sizeof(clustess_counts) == 128,
              "the records' layouts are part of the API");

enum {
    SPAN_COUNT = 6
};

/* One of an output's spans, and how many elements the committed scene puts in it. */
typedef struct span_use {
    const char *name;
    clustess_span *span;
    size_t element_bytes;
    uint64_t least, *most;
} span_use;

typedef struct output_uses {
    span_use spans[SPAN_COUNT];
    clustess_amounts limits;
    uint64_t range_count, one;
} output_uses;

static void list_spans(const clustess_scene *scene, clustess_output *output, output_uses *uses) {
    const clustess_amounts *minimum = &scene->committed.minimum;
    clustess_amounts *limits = &uses->limits;
    const uint64_t range_count = scene->committed.tessellation_count;
    *uses = (output_uses){
        {{"vertices", &output->vertices, sizeof(vec3), minimum->vertices, &limits->vertices},
         {"clusters", &output->clusters, sizeof(clustess_cluster), minimum->clusters,
          &limits->clusters},
         {"tiles", &output->tiles, sizeof(clustess_tile), minimum->tiles, &limits->tiles},
         {"indices", &output->indices, writes_indices(scene) ? sizeof(uint32_t[3]) : 0,
          minimum->triangles, &limits->triangles},
         {"ranges", &output->ranges, sizeof(clustess_range), range_count, &uses->range_count},
         {"counts", &output->counts, sizeof(clustess_counts), 1, &uses->one}},
        scene->committed.limits,
        range_count,
        1};
}

void clustess_output_destroy(clustess_context *context, clustess_output *output) {
    if (!output)
        return;
    clustess_span *const spans[SPAN_COUNT] = {&output->vertices, &output->clusters,
                                              &output->tiles,    &output->indices,
                                              &output->ranges,   &output->counts};
    for (int i = 0; i < SPAN_COUNT; i++) {
        clustess_buffer_destroy(context, spans[i]->data);
        *spans[i] = (clustess_span){NULL, 0};
    }
}

static clustess_status make_output(const clustess_scene *scene, clustess_output *output,
                                   bool allocates, clustess_error *error) {
    TRY(require_commit(scene, error));
    clustess_output made = clustess_output_defaults();
    output_uses uses;
    list_spans(scene, &made, &uses);
    clustess_status status = CLUSTESS_OK;
    for (const span_use *use = uses.spans; status == CLUSTESS_OK && use < uses.spans + SPAN_COUNT;
         use++) {
        use->span->bytes = *use->most * use->element_bytes;
        if (allocates && use->span->bytes)
            status =
                clustess_buffer_create(scene->context, use->span->bytes, &use->span->data, error);
    }
    if (status == CLUSTESS_OK)
        status = ct_write_struct(output, &made, "output", error);
    if (status != CLUSTESS_OK)
        clustess_output_destroy(scene->context, &made);
    return status;
}

clustess_status clustess_output_get_sizes(const clustess_scene *scene, clustess_output *output,
                                          clustess_error *error) {
    return make_output(scene, output, false, error);
}

clustess_status clustess_output_create(const clustess_scene *scene, clustess_output *output,
                                       clustess_error *error) {
    return make_output(scene, output, true, error);
}

/* Lowers the span's limit to what it holds. */
static clustess_status fit_span(const span_use *use, clustess_error *error) {
    if (!use->element_bytes)
        return CLUSTESS_OK;
    const uint64_t room = use->span->bytes / use->element_bytes;
    if (room < use->least)
        return FAIL(error, CLUSTESS_BUDGET_TOO_SMALL,
                    "output.%s has %zu bytes, but the scene needs a minimum of %llu", use->name,
                    use->span->bytes, (unsigned long long)use->least * use->element_bytes);
    if (room && !use->span->data)
        return INVALID(error, "output.%s.data is NULL", use->name);
    if ((uintptr_t)use->span->data % 16 != 0)
        return INVALID(error, "output.%s.data is not 16-byte aligned", use->name);
    if (room < *use->most)
        *use->most = room;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_tessellate(clustess_scene *scene, const clustess_output *output,
                                          void *stream, clustess_error *error) {
    TRY(require_commit(scene, error));
    clustess_output buffers = clustess_output_defaults();
    TRY(ct_read_struct(&buffers, output, "output", error));
    output_uses uses;
    list_spans(scene, &buffers, &uses);
    for (int i = 0; i < SPAN_COUNT; i++)
        TRY(fit_span(&uses.spans[i], error));
    frame work = scene->committed;
    work.limits = uses.limits;
    work.vertices = buffers.vertices.data;
    work.clusters = buffers.clusters.data;
    work.tiles = buffers.tiles.data;
    work.indices = writes_indices(scene) ? buffers.indices.data : NULL;
    work.ranges = buffers.ranges.data;
    work.counts = buffers.counts.data;
    return scene->context->backend->run_frame(scene->context, &work, stream, error);
}

clustess_status clustess_scene_measure(clustess_scene *scene, clustess_amounts *demand,
                                       void *stream, clustess_error *error) {
    TRY(require_commit(scene, error));
    REQUIRE(demand, error);
    frame work = scene->committed;
    work.state = &scene->fixtures->measuring_state;
    TRY(scene->context->backend->run_frame(scene->context, &work, stream, error));
    TRY(clustess_buffer_download(scene->context, demand, &work.state->search.demand, sizeof *demand,
                                 stream, error));
    /* Higher rates can pack into fewer clusters than the minimum rate does. */
    if (demand->clusters < work.minimum.clusters)
        demand->clusters = work.minimum.clusters;
    if (demand->bytes < work.minimum.bytes)
        demand->bytes = work.minimum.bytes;
    return CLUSTESS_OK;
}
