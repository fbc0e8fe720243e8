/* The part of a scene's scratch block that only kept frames use. */
#ifndef CLUSTESS_KEEP_LAYOUT_H
#define CLUSTESS_KEEP_LAYOUT_H

#include "context.h"

enum {
    CLUSTERS_FOR_AN_ARENA = ARENA_GAPS / 2 /* so that few can have too many gaps */
};

/* Offsets of the arrays of a keep_scratch. */
typedef struct keep_layout {
    size_t wanted_ranges, plans, placements, leaders, cell_copies, starts[POOL_COUNT], arenas,
        mark_words;
    uint32_t arena_count, row_words;
} keep_layout;

static inline keep_layout lay_out_keeping(size_t *end, size_t tessellations, size_t patches,
                                          size_t cells, const clustess_amounts *limits) {
    const uint64_t extents[POOL_COUNT] = {limits->clusters, limits->tiles, limits->vertices};
    keep_layout layout = {
        .arena_count = min_u32((uint32_t)limits->clusters / CLUSTERS_FOR_AN_ARENA | 1, MOST_ARENAS),
        .row_words = (uint32_t)limits->clusters / 32 + 1};
    layout.wanted_ranges = append_to_block(end, tessellations * sizeof(clustess_range));
    layout.plans = append_to_block(end, tessellations * sizeof(tessellation_plan));
    layout.placements = append_to_block(end, (patches + cells) * sizeof(grid_placement));
    layout.leaders = append_to_block(end, limits->clusters * sizeof(uint32_t));
    layout.cell_copies = append_to_block(end, cells * sizeof(uint32_t));
    for (int pool = 0; pool < POOL_COUNT; pool++)
        layout.starts[pool] =
            append_to_block(end, words_of_set((uint32_t)extents[pool]) * sizeof(uint32_t));
    layout.arenas = append_to_block(end, sizeof(pool_arena) * POOL_COUNT * layout.arena_count);
    layout.mark_words = append_to_block(end, sizeof(uint32_t) * FATE_COUNT * layout.row_words);
    return layout;
}

static inline keep_scratch keep_scratch_at(char *block, const keep_layout *layout,
                                           const tessellation_versions *versions) {
    keep_scratch scratch = {.versions = versions,
                            .wanted_ranges = (void *)(block + layout->wanted_ranges),
                            .plans = (void *)(block + layout->plans),
                            .placements = (void *)(block + layout->placements),
                            .leaders = (void *)(block + layout->leaders),
                            .cell_copies = (void *)(block + layout->cell_copies),
                            .arenas = (void *)(block + layout->arenas),
                            .arena_count = layout->arena_count,
                            .mark_words = (void *)(block + layout->mark_words),
                            .row_words = layout->row_words};
    for (int pool = 0; pool < POOL_COUNT; pool++)
        scratch.starts[pool] = (void *)(block + layout->starts[pool]);
    return scratch;
}

#endif
