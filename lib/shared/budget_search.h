/* Finds the rate scale at which a frame fits, on a ladder of 32 rungs an octave.
 *
 * Each round counts the whole output at a few candidate rungs. The first counts rung 0 and the
 * last frame's rung, which usually settles it; three more narrow the ladder to one rung. Only a
 * rung that was counted and fits is ever chosen, so counts need not fall steadily with the scale.
 */
#ifndef CLUSTESS_BUDGET_SEARCH_H
#define CLUSTESS_BUDGET_SEARCH_H

#include "frame.h"

enum {
    SEARCH_ROUNDS = 4,
    MINIMUM_RUNG = 12 * 32 + 1, /* past the twelve octaves of CLUSTESS_MAX_RATE */
    /* The scale falls when it must, but rises only below STEADY_PERCENT of the budget, and then
     * only to RISE_PERCENT. The gaps keep it from oscillating. */
    STEADY_PERCENT = 84,
    RISE_PERCENT = 95,
    WASTEFUL_PERCENT = 80 /* below this, it takes any rung that fits */
};

SHARED float scale_of_rung(uint32_t rung) {
    return rung >= MINIMUM_RUNG ? 0 : clustess_float_of_bits(bits_of_float(1) - (rung << 18));
}

SHARED bool amount_fits(uint64_t amount, uint64_t minimum, uint64_t limit, uint32_t percent) {
    return amount <= minimum + (limit - minimum) * percent / 100;
}

/* Percentages are of the room above the minimum, since no scale frees what lies below it. */
SHARED bool fits(const frame *work, const clustess_amounts *amounts, uint32_t percent) {
    const clustess_amounts *minimum = &work->minimum, *limits = &work->limits;
    return amount_fits(amounts->triangles, minimum->triangles, limits->triangles, percent) &&
           amount_fits(amounts->vertices, minimum->vertices, limits->vertices, percent) &&
           amount_fits(amounts->clusters, minimum->clusters, limits->clusters, percent) &&
           amount_fits(amounts->tiles, minimum->tiles, limits->tiles, percent) &&
           amount_fits(amounts->bytes, minimum->bytes, limits->bytes, percent);
}

SHARED bool same_amounts(const clustess_amounts *a, const clustess_amounts *b) {
    return a->triangles == b->triangles && a->vertices == b->vertices &&
           a->clusters == b->clusters && a->tiles == b->tiles && a->bytes == b->bytes;
}

SHARED void clear_tallies(scale_search *search) {
    const clustess_amounts nothing = {0, 0, 0, 0, 0};
    for (int i = 0; i < RUNGS_PER_ROUND; i++)
        search->tallies[i] = nothing;
}

SHARED void begin_frame(const frame *work) {
    frame_state *state = work->state;
    const uint32_t last_rung =
        work->settings->flags & CLUSTESS_DICING_FORGET_SCALE ? 0 : state->search.rung;
    state->search.candidates[0] = 0;
    state->search.candidates[1] = last_rung;
    state->search.candidate_count = last_rung ? 2 : 1;
    clear_tallies(&state->search);
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        state->job_counts[queue] = 0;
    for (int fill = 0; fill < MAX_FILLS; fill++)
        state->taken_batches[fill] = 0;
    state->collapsed_triangles = state->max_rate_edges = state->may_be_inactive = 0;
    state->entry_rung = last_rung;
}

/* The groups' sizes at the chosen rung. NULL if the first round did not count it. */
SHARED const allocation *sizes_from_first_round(const frame *work) {
    const uint32_t rung = work->state->search.rung;
    return rung == 0                         ? work->counted_sizes
           : rung == work->state->entry_rung ? work->counted_sizes + work->group_count
                                             : NULL;
}

/* Sets the open interval (too_fine, rung) that is left to search. */
SHARED void judge_first_round(const frame *work, scale_search *search) {
    const uint32_t last_rung = search->candidates[1];
    const clustess_amounts *demand = &search->tallies[0];
    const clustess_amounts *kept = &search->tallies[last_rung ? 1 : 0];
    const bool is_still = same_amounts(demand, &search->demand) &&
                          same_amounts(kept, &search->used) &&
                          same_amounts(&work->limits, &search->limits);
    const uint32_t rise_percent = fits(work, kept, WASTEFUL_PERCENT) ? 100 : RISE_PERCENT;
    search->demand = *demand;
    search->limits = work->limits;
    search->too_fine = last_rung;
    if (fits(work, demand, last_rung ? rise_percent : 100)) {
        search->rung = 0;
        search->used = *demand;
    } else if (!fits(work, kept, 100)) {
        search->rung = MINIMUM_RUNG;
        search->used = work->minimum;
        search->target_percent = 100;
    } else {
        search->used = *kept;
        search->target_percent = rise_percent;
        if (!is_still && fits(work, kept, STEADY_PERCENT))
            search->too_fine = 0;
    }
}

/* Takes in a round's tallies, and picks the next round's candidates. */
SHARED void advance_search(const frame *work, uint32_t round) {
    scale_search *search = &work->state->search;
    if (round == 0)
        judge_first_round(work, search);
    for (uint32_t i = 0; round > 0 && i < search->candidate_count; i++) {
        if (fits(work, &search->tallies[i], search->target_percent)) {
            search->rung = search->candidates[i];
            search->used = search->tallies[i];
            break;
        }
        search->too_fine = search->candidates[i];
    }
    const uint32_t span = search->rung > search->too_fine ? search->rung - search->too_fine : 1;
    search->candidate_count = min_u32(span - 1, RUNGS_PER_ROUND);
    for (uint32_t i = 0; i < search->candidate_count; i++)
        search->candidates[i] = search->too_fine + (i + 1) * span / (search->candidate_count + 1);
    clear_tallies(search);
}

#endif
