#include "host_frame.h"

#include "list.h"

#include <stdlib.h>

typedef struct downloader {
    clustess_context *context;
    clustess_error *error;
    bool ok;
} downloader;

static void *download(downloader *from, void *old, clustess_span span, size_t count, size_t size) {
    void *copy = resized(old, count + 1, size);
    memset((char *)copy + count * size, 0, size);
    from->ok = from->ok && clustess_buffer_download(from->context, copy, span.data, count * size,
                                                    NULL, from->error) == CLUSTESS_OK;
    return copy;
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
    free(frame->indices);
    frame->indices = output->indices.data ? download(&from, NULL, output->indices, used->triangles,
                                                     sizeof(uint32_t[3]))
                                          : NULL;
    return from.ok;
}

void release_frame(host_frame *frame) {
    free(frame->vertices);
    free(frame->clusters);
    free(frame->tiles);
    free(frame->indices);
    free(frame->ranges);
    *frame = (host_frame){0};
}

tile_grid grid_of_tile(const host_frame *frame, size_t tile) {
    const clustess_cluster *cluster = &frame->clusters[frame->tiles[tile].cluster];
    const size_t before =
        (tile - cluster->first_tile) * cluster->vertex_count / cluster->tile_count;
    return (tile_grid){&frame->tiles[tile], cluster,
                       frame->vertices + cluster->first_vertex + before, cluster->tile_width,
                       cluster->tile_height};
}

uint32_t finest_rate(const clustess_tile *tile) {
    const uint32_t steps =
        tile->grid_width > tile->grid_height ? tile->grid_width : tile->grid_height;
    return tile->flags & CLUSTESS_TILE_SUBFACE ? 2 * steps : steps;
}
