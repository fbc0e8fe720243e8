#include "host_frame.h"

#include "list.h"

#include <stdlib.h>

typedef struct downloader {
    clustess_context *context;
    clustess_error *error;
    bool ok;
} downloader;

static void *download(downloader *from, void *old, clustess_span span, size_t count, size_t size) {
    count = span.data ? count : 0;
    void *copy = resized(old, count + 1, size);
    memset((char *)copy + count * size, 0, size);
    from->ok = from->ok && clustess_buffer_download(from->context, copy, span.data, count * size,
                                                    NULL, from->error) == CLUSTESS_OK;
    return copy;
}

static void *download_if_written(downloader *from, void *old, clustess_span span, size_t count,
                                 size_t size) {
    if (span.data)
        return download(from, old, span, count, size);
    free(old);
    return NULL;
}

bool download_frame(clustess_context *context, const clustess_output *output, host_frame *frame,
                    clustess_error *error) {
    if (clustess_buffer_download(context, &frame->counts, output->counts.data, sizeof frame->counts,
                                 NULL, error) != CLUSTESS_OK)
        return false;
    const clustess_amounts *used = &frame->counts.used;
    downloader from = {context, error, true};
    frame->range_count = output->ranges.bytes / sizeof *frame->ranges;
    frame->vertices =
        download(&from, frame->vertices, output->vertices, used->vertices, sizeof *frame->vertices);
    frame->clusters =
        download(&from, frame->clusters, output->clusters, used->clusters, sizeof *frame->clusters);
    frame->tiles = download(&from, frame->tiles, output->tiles, used->tiles, sizeof *frame->tiles);
    frame->ranges =
        download(&from, frame->ranges, output->ranges, frame->range_count, sizeof *frame->ranges);
    frame->indices = download_if_written(&from, frame->indices, output->indices, used->triangles,
                                         sizeof(uint32_t[3]));
    frame->faces =
        download_if_written(&from, frame->faces, output->faces, used->vertices, sizeof(uint32_t));
    frame->instances = download_if_written(&from, frame->instances, output->instances,
                                           frame->range_count, sizeof(uint32_t));
    frame->normals =
        download_if_written(&from, frame->normals, output->normals, used->vertices, sizeof(point));
    frame->previous_vertices = download_if_written(
        &from, frame->previous_vertices, output->previous_vertices, used->vertices, sizeof(point));
    for (size_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
        frame->uvs[set] = download_if_written(&from, frame->uvs[set], output->uvs[set],
                                              used->vertices, sizeof(float[2]));
    return from.ok;
}

void release_frame(host_frame *frame) {
    free(frame->vertices);
    free(frame->clusters);
    free(frame->tiles);
    free(frame->indices);
    free(frame->ranges);
    free(frame->faces);
    free(frame->instances);
    free(frame->normals);
    free(frame->previous_vertices);
    for (size_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
        free(frame->uvs[set]);
    *frame = (host_frame){0};
}

uint32_t finest_rate(const clustess_tile *tile) {
    const uint32_t finer =
                       tile->grid_width > tile->grid_height ? tile->grid_width : tile->grid_height,
                   steps = tile->flags & CLUSTESS_TILE_CELL ? 1u << finer : finer;
    return tile->flags & CLUSTESS_TILE_SUBFACE ? 2 * steps : steps;
}
