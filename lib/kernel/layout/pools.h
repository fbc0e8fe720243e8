/* Finds room among what a kept frame keeps, in the pools of clusters, tiles and vertices.
 *
 * No free list lasts from one frame to the next. The survivors' starts are marked, and the gap
 * after each is dealt to one of many arenas, as are the grids that need room. An arena gives each
 * grid its tightest gap. What it cannot place becomes one bundle, and the bundles then share the
 * arenas' largest gaps. Only positions decide, so the result is the same on every back end. */
#ifndef CLUSTESS_POOLS_H
#define CLUSTESS_POOLS_H

#include "kernel/core/team.h"

enum {
    POOL_CLUSTERS,
    POOL_TILES,
    POOL_VERTICES,
    POOL_COUNT
};

enum {
    MOST_ARENAS = 251, /* a prime, since sizes are often powers of two */
    ARENA_GAPS = 512
};

#define NO_ROOM UINT32_MAX

typedef struct pool_gap {
    alignas(8) uint32_t start;
    uint32_t size;
} pool_gap;

typedef struct pool_arena {
    uint32_t gap_count; /* past ARENA_GAPS it has none, since threads decide which come first */
    uint32_t bundle;    /* its size, and then its place */
    pool_gap largest;
    pool_gap gaps[ARENA_GAPS];
} pool_arena;

/* A set of positions below `end` is a bit for each, then a bit for each word of those, and so on.
 */
SHARED uint32_t words_at_level(uint32_t end, uint32_t level) {
    return (uint32_t)((uint64_t)end >> (5 * level + 5)) + 1;
}

SHARED uint32_t words_of_set(uint32_t end) {
    uint32_t words = 1;
    for (uint32_t level = 0; words_at_level(end, level) > 1; level++)
        words += words_at_level(end, level);
    return words;
}

SHARED void add_to_set(uint32_t *words, uint32_t end, uint32_t position) {
    for (uint32_t level = 0;
         !set_in_word(words + position / 32, 1u << position % 32) && words_at_level(end, level) > 1;
         position /= 32)
        words += words_at_level(end, level++);
}

/* The first at or after `position`, which is at most `end`; or NO_ROOM. */
SHARED uint32_t next_in_set(const uint32_t *words, uint32_t end, uint32_t position) {
    uint32_t level = 0;
    while (position / 32 == words_at_level(end, level) ||
           !(words[position / 32] >> position % 32)) {
        if (words_at_level(end, level) == 1)
            return NO_ROOM;
        words += words_at_level(end, level++);
        position = position / 32 + 1;
    }
    position += lowest_bit(words[position / 32] >> position % 32);
    while (level) {
        words -= words_at_level(end, --level);
        position = 32 * position + lowest_bit(words[position]);
    }
    return position;
}

SHARED void offer_gap(pool_arena *arenas, uint32_t arena_count, pool_gap offered) {
    pool_arena *own = &arenas[(offered.start * 0x9e3779b9u >> 8) % arena_count];
    const uint32_t place = add_to_word(&own->gap_count, 1);
    if (place < ARENA_GAPS)
        own->gaps[place] = offered;
}

/* The earliest of the smallest, or of the largest, gaps of at least `size`. If there is none, it
 * starts at NO_ROOM. Lanes take the gaps in turn, and touch no others. */
SHARED pool_gap choose_gap(const pool_gap *gaps, uint32_t count, uint32_t size, bool wants_largest,
                           thread_team team) {
    const uint32_t flip = wants_largest ? ~0u : 0;
    uint64_t best = UINT64_MAX;
    for (uint32_t first = 0; first < count; first += team.lanes) {
        const pool_gap none = {0, 0},
                       gap = first + team.lane < count ? gaps[first + team.lane] : none;
        const uint64_t key = (uint64_t)(gap.size ^ flip) << 32 | gap.start;
        best = gap.size >= size && key < best ? key : best;
    }
    const uint32_t rank = least_in_team(team, (uint32_t)(best >> 32));
    const pool_gap chosen = {least_in_team(team, best >> 32 == rank ? (uint32_t)best : NO_ROOM),
                             rank ^ flip};
    return chosen;
}

/* Returns the place that it takes, or NO_ROOM. */
SHARED uint32_t take_from_gaps(pool_gap *gaps, uint32_t count, uint32_t size, thread_team team) {
    const uint32_t start = choose_gap(gaps, count, size, false, team).start;
    for (uint32_t first = 0; first < count; first += team.lanes) {
        const uint32_t i = first + team.lane;
        const pool_gap none = {0, 0}, gap = i < count ? gaps[i] : none,
                       rest = {gap.start + size, gap.size - size};
        if (gap.start == start && gap.size >= size)
            gaps[i] = rest;
    }
    return start;
}

/* False if one finds no room. `gaps` is the team's scratch memory. */
SHARED bool place_bundles(pool_arena *arenas, uint32_t count, pool_gap *gaps, thread_team team) {
    /* With a fixed number, a GPU reads them all at once. */
    const pool_gap none = {0, 0};
    for (uint32_t i = team.lane; i < MOST_ARENAS; i += team.lanes)
        gaps[i] = i < count ? arenas[i].largest : none;
    bool all_fit = true;
    for (uint32_t first = 0; first < count; first += team.lanes) {
        const uint32_t own = first + team.lane, size = own < count ? arenas[own].bundle : 0;
        for (uint32_t left = lanes_where(size > 0); left; left &= left - 1) {
            const uint32_t place = take_from_gaps(
                gaps, MOST_ARENAS, from_team_lane(team, size, lowest_bit(left)), team);
            all_fit &= place != NO_ROOM;
            if (team.lane == lowest_bit(left))
                arenas[own].bundle = place;
        }
    }
    return all_fit;
}

#endif
