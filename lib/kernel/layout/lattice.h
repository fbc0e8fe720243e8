/* A coarse grid samples only the lines of a lattice, at which its plan has weights. The small one
 * serves the rates 1, 2, 3, 4 and 8. The large one serves all up to 9, and takes seven times the
 * memory, so only common plans have it. */
#ifndef CLUSTESS_LATTICE_H
#define CLUSTESS_LATTICE_H

#include "kernel/core/jobs.h"

enum {
    SMALL_LATTICE_RATES = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 8,
    MAX_LATTICE_RATE = 9,
    SMALL_LATTICE_LINES = 11,
    LARGE_LATTICE_LINES = 29,
    MAX_LATTICE_BLOCKS = 14 /* of control points, for the sake of shared memory */
};

/* The lattice's line at the fraction sample / rate. The eighths come first, then the thirds, and
 * then the fractions that rates 6, 5, 7 and 9 add. */
SHARED uint32_t lattice_line(uint32_t sample, uint32_t rate) {
    /* Five bits for each sample. */
    const uint64_t of_sixths = 0x218a22560u, of_ninths = 0x11cdab594e2e0u;
    if (!(rate & (rate - 1)))
        return 16 * sample >> bit_width(rate);
    if (rate % 3)
        return sample == 0 ? 0 : sample == rate ? 8 : sample + (rate == 5 ? 12 : 16);
    return (uint32_t)((rate == 9 ? of_ninths : of_sixths) >> (rate == 3 ? 10 : 5) * sample) & 31;
}

SHARED bool is_on_lattice(const patch_grid *grid, uint32_t traits) {
    if (!(traits & PATCH_HAS_LATTICE) || grid->width > MAX_LATTICE_RATE ||
        grid->height > MAX_LATTICE_RATE)
        return false;
    const uint32_t rates = 1u << grid->width | 1u << grid->height | 1u << grid->rates[0] |
                           1u << grid->rates[1] | 1u << grid->rates[2] | 1u << grid->rates[3];
    return (traits & PATCH_HAS_LARGE_LATTICE) || !(rates & ~(uint32_t)SMALL_LATTICE_RATES);
}

#endif
