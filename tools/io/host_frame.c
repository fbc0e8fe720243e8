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

/* The arrays that have an element for each vertex. */
typedef struct vertex_array {
    void **items;
    clustess_span span;
    size_t size;
} vertex_array;

enum {
    VERTEX_ARRAYS = 4 + CLUSTESS_MAX_UV_SETS
};

static vertex_array vertex_array_of(host_frame *frame, const clustess_output *output,
                                    size_t index) {
    const vertex_array named[] = {
        {(void **)&frame->vertices, output->vertices, sizeof(point)},
        {(void **)&frame->normals, output->normals, sizeof(point)},
        {(void **)&frame->previous_vertices, output->previous_vertices, sizeof(point)},
        {(void **)&frame->faces, output->faces, sizeof(uint32_t)}};
    const size_t set = index - COUNT_OF(named);
    return index < COUNT_OF(named)
               ? named[index]
               : (vertex_array){(void **)&frame->uvs[set], output->uvs[set], sizeof(float[2])};
}

/* Returns how far each buffer is in use. */
static clustess_amounts download_lists(downloader *from, const clustess_output *output,
                                       host_frame *frame) {
    const clustess_changes *changes = &frame->changes;
    const clustess_range last =
        frame->range_count ? frame->ranges[frame->range_count - 1] : (clustess_range){0};
    const size_t word = sizeof(uint32_t);
    frame->tessellation_changes = download_if_written(
        from, frame->tessellation_changes, output->tessellation_changes, frame->range_count, word);
    frame->cluster_ids = download_if_written(from, frame->cluster_ids, output->cluster_ids,
                                             last.first_cluster + last.cluster_count, word);
    frame->changed_clusters = download_if_written(
        from, frame->changed_clusters, output->changed_clusters,
        changes->new_clusters + changes->moved_clusters + changes->mended_clusters, word);
    frame->gone_clusters = download_if_written(from, frame->gone_clusters, output->gone_clusters,
                                               changes->gone_clusters, word);
    return output->changes.data
               ? (clustess_amounts){last.first_triangle + last.triangle_count, changes->vertex_end,
                                    changes->cluster_end, changes->tile_end, 0}
               : frame->counts.used;
}

bool download_as_it_lies(clustess_context *context, const clustess_output *output,
                         host_frame *frame, clustess_error *error) {
    frame->changes = (clustess_changes){0};
    if (clustess_buffer_download(context, &frame->counts, output->counts.data, sizeof frame->counts,
                                 NULL, error) != CLUSTESS_OK ||
        clustess_buffer_download(context, &frame->changes, output->changes.data,
                                 output->changes.data ? sizeof frame->changes : 0, NULL,
                                 error) != CLUSTESS_OK)
        return false;
    downloader from = {context, error, true};
    frame->range_count = output->ranges.bytes / sizeof *frame->ranges;
    frame->ranges =
        download(&from, frame->ranges, output->ranges, frame->range_count, sizeof *frame->ranges);
    if (!from.ok)
        return false;
    const clustess_amounts ends = download_lists(&from, output, frame);
    frame->clusters =
        download(&from, frame->clusters, output->clusters, ends.clusters, sizeof *frame->clusters);
    frame->tiles = download(&from, frame->tiles, output->tiles, ends.tiles, sizeof *frame->tiles);
    frame->indices = download_if_written(&from, frame->indices, output->indices, ends.triangles,
                                         sizeof(uint32_t[3]));
    frame->instances = download_if_written(&from, frame->instances, output->instances,
                                           frame->range_count, sizeof(uint32_t));
    for (size_t i = 0; i < VERTEX_ARRAYS; i++) {
        const vertex_array array = vertex_array_of(frame, output, i);
        *array.items =
            download_if_written(&from, *array.items, array.span, ends.vertices, array.size);
    }
    return from.ok;
}

static void *zeroed_like(const void *items, size_t count, size_t size) {
    return items ? allocate_zeroed(count + 1, size) : NULL;
}

/* It goes where the range `end` starts. */
static void pack_cluster(host_frame *pooled, const clustess_output *output, uint32_t id,
                         const clustess_range *end, host_frame *packed) {
    const clustess_cluster *from = &pooled->clusters[id];
    clustess_cluster *to = &packed->clusters[end->first_cluster];
    *to = *from;
    to->first_tile = end->first_tile;
    to->first_vertex = end->first_vertex;
    to->first_triangle = end->first_triangle;
    for (uint32_t i = 0; output->tiles.data && i < from->tile_count; i++) {
        packed->tiles[to->first_tile + i] = pooled->tiles[from->first_tile + i];
        packed->tiles[to->first_tile + i].cluster += end->first_cluster - id;
    }
    for (size_t i = 0; pooled->indices && i < (size_t)3 * from->triangle_count; i++)
        packed->indices[(size_t)3 * to->first_triangle + i] =
            pooled->indices[(size_t)3 * from->first_triangle + i] + to->first_vertex -
            from->first_vertex;
    for (size_t i = 0; i < VERTEX_ARRAYS; i++) {
        const vertex_array source = vertex_array_of(pooled, output, i);
        if (*source.items)
            memcpy((char *)*vertex_array_of(packed, output, i).items +
                       to->first_vertex * source.size,
                   (char *)*source.items + from->first_vertex * source.size,
                   from->vertex_count * source.size);
    }
}

static host_frame pack_frame(host_frame *pooled, const clustess_output *output) {
    const clustess_amounts *used = &pooled->counts.used;
    host_frame packed = {
        .counts = pooled->counts,
        .changes = pooled->changes,
        .clusters = zeroed_like(pooled->clusters, used->clusters, sizeof(clustess_cluster)),
        .tiles = zeroed_like(pooled->tiles, used->tiles, sizeof(clustess_tile)),
        .indices = zeroed_like(pooled->indices, used->triangles, sizeof(uint32_t[3])),
        .ranges = pooled->ranges,
        .range_count = pooled->range_count,
        .instances = pooled->instances};
    pooled->ranges = NULL;
    pooled->instances = NULL;
    for (size_t i = 0; i < VERTEX_ARRAYS; i++) {
        const vertex_array source = vertex_array_of(pooled, output, i);
        *vertex_array_of(&packed, output, i).items =
            zeroed_like(*source.items, used->vertices, source.size);
    }
    clustess_range end = {0};
    for (clustess_range *range = packed.ranges; range < packed.ranges + packed.range_count;
         range++) {
        const uint32_t *ids = pooled->cluster_ids + range->first_cluster;
        range->first_cluster = end.first_cluster;
        range->first_tile = end.first_tile;
        range->first_vertex = end.first_vertex;
        range->first_triangle = end.first_triangle;
        for (uint32_t i = 0; i < range->cluster_count; i++, end.first_cluster++) {
            pack_cluster(pooled, output, ids[i], &end, &packed);
            end.first_tile += pooled->clusters[ids[i]].tile_count;
            end.first_vertex += pooled->clusters[ids[i]].vertex_count;
            end.first_triangle += pooled->clusters[ids[i]].triangle_count;
        }
    }
    return packed;
}

bool download_frame(clustess_context *context, const clustess_output *output, host_frame *frame,
                    clustess_error *error) {
    if (!download_as_it_lies(context, output, frame, error))
        return false;
    if (output->changes.data) {
        const host_frame packed = pack_frame(frame, output);
        release_frame(frame);
        *frame = packed;
    }
    return true;
}

void release_frame(host_frame *frame) {
    free(frame->vertices);
    free(frame->clusters);
    free(frame->tiles);
    free(frame->indices);
    free(frame->ranges);
    free(frame->faces);
    free(frame->instances);
    free(frame->tessellation_changes);
    free(frame->cluster_ids);
    free(frame->changed_clusters);
    free(frame->gone_clusters);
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
