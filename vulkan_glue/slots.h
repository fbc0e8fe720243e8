/* After its size, a clustess_output is nothing but spans. */
#ifndef CLUSTESS_VK_SLOTS_H
#define CLUSTESS_VK_SLOTS_H

#include "glue.h"

enum {
    SPAN_COUNT =
        (sizeof(clustess_output) - offsetof(clustess_output, vertices)) / sizeof(clustess_span)
};

static inline clustess_span *first_span(clustess_output *output) {
    return (clustess_span *)((char *)output + offsetof(clustess_output, vertices));
}

/* The part of one of an output's spans that these amounts fill. A span with elements for each
 * vertex has as many as `vertices` does. */
static inline size_t bytes_of_span(const clustess_output *output, const clustess_span *span,
                                   const clustess_amounts *amounts) {
    if (!span->bytes || span == &output->ranges || span == &output->counts ||
        span == &output->instances || span == &output->changes ||
        span == &output->tessellation_changes)
        return span->bytes;
    if (span == &output->clusters || span == &output->tiles)
        return 32 * (span == &output->tiles ? amounts->tiles : amounts->clusters);
    if (span == &output->cluster_ids || span == &output->changed_clusters ||
        span == &output->gone_clusters)
        return sizeof(uint32_t) * amounts->clusters;
    return span == &output->indices
               ? 12 * amounts->triangles
               : span->bytes / (output->vertices.bytes / 12) * amounts->vertices;
}

#endif
