/* Finds the rate scale at which a frame fits, on a ladder of 32 rungs an octave.
 *
 * Each round counts the whole output at a few candidate rungs. The first counts rung 0 and the
 * last frame's rung, which usually settles it; three more narrow the ladder to one rung. Only a
 * rung that was counted and fits is ever chosen, so counts need not fall steadily with the scale.
 */
#ifndef CLUSTESS_BUDGET_SEARCH_H
#define CLUSTESS_BUDGET_SEARCH_H

#include "tiling.h"

enum {
    SEARCH_ROUNDS = 4,
    RUNGS_PER_ROUND = 8,
    PLAIN_RUNGS = 12 * 32 + 1,  /* past the octaves of CLUSTESS_MAX_RATE */
    MINIMUM_RUNG = 19 * 32 + 1, /* and past those of CLUSTESS_MAX_NESTED_RATE */
    /* The scale falls when it must, but rises only below STEADY_PERCENT of the budget, and then
     * only to RISE_PERCENT. The gaps keep it from oscillating. */
    STEADY_PERCENT = 84,
    RISE_PERCENT = 95,
    WASTEFUL_PERCENT = 80 /* below this, it takes any rung that fits */
};

typedef struct scale_search {
    clustess_amounts tallies[RUNGS_PER_ROUND];
    uint32_t candidates[RUNGS_PER_ROUND];
    uint32_t candidate_count; /* 0 when the search is over */
    uint32_t too_fine;        /* the coarsest rung that is known not to fit */
    uint32_t target_percent;
    uint32_t entry_rung;      /* the last frame's, which the first round counts beside rung 0 */
    uint32_t finished_blocks; /* lets the last block of a CUDA round advance the search */
    /* The best fit so far. These last into the next frame. */
    uint32_t rung;
    clustess_amounts used, demand, limits;
} scale_search;

/* One round: it counts the output at each candidate, and then advances the search. */
typedef struct count_pass {
    dicing_inputs inputs;
    const topology_table *topologies;
    clustess_amounts minimum, limits;
    uint32_t round;

    scale_search *search;
    allocation
        *counted_sizes; /* from the first round: the groups at rung 0, then at the entry rung */
} count_pass;

SHARED float scale_of_rung(uint32_t rung) {
    return rung >= MINIMUM_RUNG ? 0 : clustess_float_of_bits(bits_of_float(1) - (rung << 18));
}

SHARED bool amount_fits(uint64_t amount, uint64_t minimum, uint64_t limit, uint32_t percent) {
    return amount <= minimum + (limit - minimum) * percent / 100;
}

/* Percentages are of the room above the minimum, since no scale frees what lies below it. */
SHARED bool fits(const count_pass *pass, const clustess_amounts *amounts, uint32_t percent) {
    const clustess_amounts *minimum = &pass->minimum, *limits = &pass->limits;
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

SHARED void start_search(const dicing_settings *settings, scale_search *search) {
    search->entry_rung = settings->flags & CLUSTESS_DICING_FORGET_SCALE ? 0 : search->rung;
    search->candidates[0] = 0;
    search->candidates[1] = search->entry_rung;
    search->candidate_count = search->entry_rung ? 2 : 1;
    clear_tallies(search);
}

/* Keeps the last frame's rung, or sets the open interval (too_fine, rung) that later rounds search.
 */
SHARED void judge_first_round(const count_pass *pass, scale_search *search) {
    const uint32_t last_rung = search->candidates[1];
    const clustess_amounts *demand = &search->tallies[0];
    const clustess_amounts *kept = &search->tallies[last_rung ? 1 : 0];
    const bool is_still = same_amounts(demand, &search->demand) &&
                          same_amounts(kept, &search->used) &&
                          same_amounts(&pass->limits, &search->limits);
    const uint32_t rise_percent = fits(pass, kept, WASTEFUL_PERCENT) ? 100 : RISE_PERCENT;
    search->demand = *demand;
    search->limits = pass->limits;
    search->too_fine = last_rung;
    if (fits(pass, demand, last_rung ? rise_percent : 100)) {
        search->rung = 0;
        search->used = *demand;
    } else if (!fits(pass, kept, 100)) {
        search->rung = MINIMUM_RUNG;
        search->used = pass->minimum;
        search->target_percent = 100;
    } else {
        search->used = *kept;
        search->target_percent = rise_percent;
        if (!is_still && fits(pass, kept, STEADY_PERCENT))
            search->too_fine = 0;
    }
}

/* Takes in a round's tallies, and picks the next round's candidates. */
SHARED void advance_search(const count_pass *pass) {
    scale_search *search = pass->search;
    const uint32_t round = pass->round;
    if (round == 0)
        judge_first_round(pass, search);
    for (uint32_t i = 0; round > 0 && i < search->candidate_count; i++) {
        if (fits(pass, &search->tallies[i], search->target_percent)) {
            search->rung = search->candidates[i];
            search->used = search->tallies[i];
            break;
        }
        search->too_fine = search->candidates[i];
    }
    const uint32_t end =
                       pass->inputs.cells.nodes ? search->rung : min_u32(search->rung, PLAIN_RUNGS),
                   span = end > search->too_fine ? end - search->too_fine : 1;
    search->candidate_count = min_u32(span - 1, RUNGS_PER_ROUND);
    for (uint32_t i = 0; i < search->candidate_count; i++)
        search->candidates[i] = search->too_fine + (i + 1) * span / (search->candidate_count + 1);
    clear_tallies(search);
}

#endif
