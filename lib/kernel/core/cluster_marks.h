/* What a kept frame does to each cluster: a bit for each id, in a row of words for each fate. */
#ifndef CLUSTESS_CLUSTER_MARKS_H
#define CLUSTESS_CLUSTER_MARKS_H

#include "team.h"

#include <clustess/clustess.h>

/* The first three are in the order of clustess_output.changed_clusters. */
typedef enum cluster_fate {
    FATE_NEW,
    FATE_MOVED,
    FATE_MENDED,
    FATE_GONE,
    FATE_KEPT,
    FATE_COUNT
} cluster_fate;

/* All is NULL unless the frame is kept. */
typedef struct cluster_marks {
    uint32_t *words;
    uint32_t row_words;
    clustess_cluster *clusters;
    clustess_changes *changes;
} cluster_marks;

SHARED uint32_t *word_of_mark(const cluster_marks *marks, uint32_t fate, uint32_t id) {
    return marks->words + (size_t)fate * marks->row_words + id / 32;
}

SHARED bool has_mark(const cluster_marks *marks, uint32_t fate, uint32_t id) {
    return *word_of_mark(marks, fate, id) >> id % 32 & 1;
}

SHARED void mark_clusters(const cluster_marks *marks, uint32_t fate, uint32_t first,
                          uint32_t count) {
    for (uint32_t id = first, end = first + count; id < end; id += 32 - id % 32)
        set_in_word(word_of_mark(marks, fate, id), ~0u >> (32 - min_u32(end - id, 32)) << id % 32);
}

SHARED bool is_rewritten(const cluster_marks *marks, uint32_t id) {
    return (*word_of_mark(marks, FATE_NEW, id) | *word_of_mark(marks, FATE_MOVED, id)) >> id % 32 &
           1;
}

/* For a cluster in which the stitch has changed a vertex. */
SHARED void mark_mended(const cluster_marks *marks, uint32_t id) {
    const uint32_t bit = 1u << id % 32;
    if (is_rewritten(marks, id) || set_in_word(word_of_mark(marks, FATE_MENDED, id), bit) & bit)
        return;
    add_to_word(&marks->changes->mended_clusters, 1);
    add_to_word(&marks->changes->rewritten_triangles, marks->clusters[id].triangle_count);
}

#endif
