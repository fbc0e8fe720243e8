/* A frame's output, copied to the host. */
#ifndef CLUSTESS_TOOLS_HOST_FRAME_H
#define CLUSTESS_TOOLS_HOST_FRAME_H

#include "point.h"

#include <clustess/clustess.h>

typedef struct host_frame {
    clustess_counts counts;
    point *vertices; /* with one to spare, since Embree reads past the last */
    clustess_cluster *clusters;
    clustess_tile *tiles;

    clustess_range *ranges;
    size_t range_count;
    /* These are NULL unless the frame wrote them. */
    uint32_t *indices, *faces, *instances;
    point *normals, *previous_vertices;
    float *uvs[CLUSTESS_MAX_UV_SETS];
    /* Of a kept frame. */
    clustess_changes changes;
    uint32_t *tessellation_changes, *cluster_ids, *changed_clusters, *gone_clusters;
} host_frame;

/* Replaces `frame`, which starts zeroed. Spans with no data are left out. */
bool download_as_it_lies(clustess_context *context, const clustess_output *output,
                         host_frame *frame, clustess_error *error);
/* The same, but a kept frame is packed as a whole one is, and has no lists. */
bool download_frame(clustess_context *context, const clustess_output *output, host_frame *frame,
                    clustess_error *error);
void release_frame(host_frame *frame);

/* Segments along the patch's finer direction, in the unit of whole cage edges. */
uint32_t finest_rate(const clustess_tile *tile);

#endif
