/* Untidy cages, as careless edits make them from tidy ones. */
#ifndef CLUSTESS_TESTS_TANGLES_H
#define CLUSTESS_TESTS_TANGLES_H

#include "io/host_cage.h"

/* Each call gives a number below `count`: a random one in a test, and the input's next in a fuzzer.
 */
typedef struct chooser {
    uint32_t (*below)(void *source, size_t count);
    void *source;
} chooser;

chooser random_choices(uint32_t *seed);

/* Cuts one or two neighbourhoods out of `tidy`. It then welds vertices, doubles and flips faces,
 * and creases edges and corners, under any scheme and rules. Half of the results have UVs. */
host_cage make_tangle(const host_cage *tidy, chooser choices);

#endif
