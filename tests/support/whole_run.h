/* A renderer's whole use of the library. It asserts nothing, so any thread may run it. */
#ifndef CLUSTESS_TESTS_WHOLE_RUN_H
#define CLUSTESS_TESTS_WHOLE_RUN_H

#include "io/host_cage.h"

typedef struct whole_run {
    clustess_context_options options;
    const host_cage *cage; /* with UVs */
    void *stream;
    uint32_t frames;
    bool is_kept;

    uint64_t digest;   /* of all frames' vertices */
    uint32_t refusals; /* calls that ran out of memory, and were made again */
    clustess_error error;
} whole_run;

/* False, with a message, for any other failure. */
bool run_whole(whole_run *self);

#endif
