/* When each stage of a timed frame starts, and when the last one ends. */
#ifndef CLUSTESS_STAGE_CLOCK_H
#define CLUSTESS_STAGE_CLOCK_H

#include <clustess/clustess.h>

enum {
    STAGE_COUNT = CLUSTESS_STAGE_FINISH + 1
};

typedef struct stage_clock {
    double marks_ms[STAGE_COUNT + 1];
    void *events[STAGE_COUNT + 1]; /* CUDA's, from which it finds the marks */
} stage_clock;

#endif
