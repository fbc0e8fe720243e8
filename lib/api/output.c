/* A frame's output buffers. */
#include "output.h"

#include <assert.h>

static_assert(sizeof(clustess_cluster) == 32 && sizeof(clustess_tile) == 32 &&
                  sizeof(clustess_range) == 32 && sizeof(clustess_counts) == 128 &&
                  sizeof(clustess_changes) == 64,
              "the records' layouts are part of the API");

typedef enum element_kind {
    EACH_VERTEX,
    EACH_CLUSTER,
    EACH_TILE,
    EACH_TRIANGLE,
    EACH_RANGE,
    JUST_ONE
} element_kind;

typedef struct span_layout {
    const char *name;
    size_t offset; /* in clustess_output */
    size_t element_bytes;
    element_kind kind;
    uint32_t flag; /* of the budget; 0 for a span that every frame writes */
} span_layout;

#define SPAN(name, type, kind, flag)                                                               \
    { #name, offsetof(clustess_output, name), sizeof(type), kind, flag }
#define UV_SPAN(set) SPAN(uvs[set], float_pair, EACH_VERTEX, CLUSTESS_BUDGET_UVS << (set))

static const span_layout spans[] = {
    SPAN(vertices, vec3, EACH_VERTEX, 0),
    SPAN(clusters, clustess_cluster, EACH_CLUSTER, 0),
    SPAN(tiles, clustess_tile, EACH_TILE, 0),
    SPAN(ranges, clustess_range, EACH_RANGE, 0),
    SPAN(counts, clustess_counts, JUST_ONE, 0),
    SPAN(indices, uint32_t[3], EACH_TRIANGLE, CLUSTESS_BUDGET_INDICES),
    SPAN(normals, vec3, EACH_VERTEX, CLUSTESS_BUDGET_NORMALS),
    SPAN(previous_vertices, vec3, EACH_VERTEX, CLUSTESS_BUDGET_PREVIOUS_VERTICES),
    SPAN(faces, uint32_t, EACH_VERTEX, CLUSTESS_BUDGET_FACES),
    SPAN(instances, uint32_t, EACH_RANGE, CLUSTESS_BUDGET_INSTANCES),
    UV_SPAN(0),
    UV_SPAN(1),
    UV_SPAN(2),
    UV_SPAN(3),
    UV_SPAN(4),
    UV_SPAN(5),
    UV_SPAN(6),
    UV_SPAN(7),
    SPAN(changes, clustess_changes, JUST_ONE, CLUSTESS_BUDGET_KEPT),
    SPAN(tessellation_changes, uint32_t, EACH_RANGE, CLUSTESS_BUDGET_KEPT),
    SPAN(cluster_ids, uint32_t, EACH_CLUSTER, CLUSTESS_BUDGET_KEPT),
    SPAN(changed_clusters, uint32_t, EACH_CLUSTER, CLUSTESS_BUDGET_KEPT),
    SPAN(gone_clusters, uint32_t, EACH_CLUSTER, CLUSTESS_BUDGET_KEPT)};

enum {
    SPAN_COUNT = sizeof spans / sizeof *spans
};

/* By element_kind. */
typedef struct element_counts {
    uint64_t of[JUST_ONE + 1];
} element_counts;

static element_counts count_elements(const clustess_scene *scene, const clustess_amounts *amounts) {
    return (element_counts){{amounts->vertices, amounts->clusters, amounts->tiles,
                             amounts->triangles, scene->committed.input.scene.tessellation_count,
                             1}};
}

static clustess_span *span_in(clustess_output *output, const span_layout *layout) {
    return (clustess_span *)((char *)output + layout->offset);
}

static bool is_written(const clustess_scene *scene, const span_layout *layout) {
    return !layout->flag || (scene->committed_flags & layout->flag);
}

void clustess_output_destroy(clustess_context *context, clustess_output *output) {
    for (int i = 0; output && i < SPAN_COUNT && spans[i].offset < output->struct_size; i++) {
        clustess_span *span = span_in(output, &spans[i]);
        clustess_buffer_destroy(context, span->data);
        *span = (clustess_span){NULL, 0};
    }
}

static clustess_status make_output(const clustess_scene *scene, clustess_output *output,
                                   bool allocates, clustess_error *error) {
    TRY(require_no_edits(scene, error));
    clustess_output made = clustess_output_defaults();
    const element_counts most = count_elements(scene, &scene->committed.input.limits);
    clustess_status status = CLUSTESS_OK;
    for (int i = 0; status == CLUSTESS_OK && i < SPAN_COUNT; i++) {
        clustess_span *span = span_in(&made, &spans[i]);
        span->bytes =
            is_written(scene, &spans[i]) ? most.of[spans[i].kind] * spans[i].element_bytes : 0;
        if (allocates && span->bytes)
            status = clustess_buffer_create(scene->context, span->bytes, &span->data, error);
    }
    /* Memory that is used again could seem to hold the last frame. */
    const clustess_changes none = {0};
    if (status == CLUSTESS_OK && made.changes.data)
        status = ct_upload_asset(scene->context, made.changes.data, &none, sizeof none, error);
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

/* Lowers `most` to what the span holds. */
static clustess_status fit_span(const span_layout *layout, const clustess_span *span,
                                uint64_t least, uint64_t *most, clustess_error *error) {
    const uint64_t room = span->bytes / layout->element_bytes;
    if (room < least)
        return FAIL(error, CLUSTESS_BUDGET_TOO_SMALL,
                    "output.%s has %zu bytes, but the scene needs a minimum of %llu", layout->name,
                    span->bytes, (unsigned long long)least * layout->element_bytes);
    if (room && !span->data)
        return INVALID(error, "output.%s.data is NULL", layout->name);
    if ((uintptr_t)span->data % 16 != 0)
        return INVALID(error, "output.%s.data is not 16-byte aligned", layout->name);
    if (room < *most)
        *most = room;
    return CLUSTESS_OK;
}

clustess_status ct_frame_with_output(const clustess_scene *scene, const clustess_output *output,
                                     void *stream, frame_memory *frame, clustess_error *error) {
    TRY(require_commit(scene, error));
    clustess_output buffers = clustess_output_defaults();
    TRY(ct_read_struct(&buffers, output, "output", error));
    *frame = scene->committed;
    const element_counts least = count_elements(scene, &frame->input.minimum);
    element_counts most = count_elements(scene, &frame->input.limits);
    for (const span_layout *layout = spans; layout < spans + SPAN_COUNT; layout++) {
        clustess_span *span = span_in(&buffers, layout);
        if (is_written(scene, layout))
            TRY(fit_span(layout, span, least.of[layout->kind], &most.of[layout->kind], error));
        else
            span->data = NULL;
        if (span->bytes)
            TRY(ct_require_backend_memory(scene->context, span->data, "output.", layout->name,
                                          stream, error));
        frame->output.signature =
            (frame->output.signature ^ (uintptr_t)span->data) * 0x9e3779b97f4a7c15u;
        frame->output.signature ^= frame->output.signature >> 32;
    }
    frame->input.limits.vertices = most.of[EACH_VERTEX];
    frame->input.limits.clusters = most.of[EACH_CLUSTER];
    frame->input.limits.tiles = most.of[EACH_TILE];
    frame->input.limits.triangles = most.of[EACH_TRIANGLE];
    frame->output.vertices = buffers.vertices.data;
    frame->output.clusters = buffers.clusters.data;
    frame->output.tiles = buffers.tiles.data;
    frame->output.ranges = buffers.ranges.data;
    frame->output.counts = buffers.counts.data;
    frame->output.triangles = buffers.indices.data;
    frame->output.normals = buffers.normals.data;
    frame->output.previous_vertices = buffers.previous_vertices.data;
    frame->output.faces = buffers.faces.data;
    frame->output.instance_ids = buffers.instances.data;
    for (uint32_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
        frame->output.uvs[set] = buffers.uvs[set].data;
    frame->output.changes = buffers.changes.data;
    frame->output.tessellation_changes = buffers.tessellation_changes.data;
    frame->output.cluster_ids = buffers.cluster_ids.data;
    frame->output.changed_clusters = buffers.changed_clusters.data;
    frame->output.gone_clusters = buffers.gone_clusters.data;
    return CLUSTESS_OK;
}
