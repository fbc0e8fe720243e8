/* When each stage of a timed frame starts, and when the last one ends. */
#ifndef CLUSTESS_STAGE_CLOCK_H
#define CLUSTESS_STAGE_CLOCK_H

#include <clustess/clustess.h>

enum {
    STAGE_COUNT = CLUSTESS_STAGE_FINISH + 1
};

static inline const char *name_of_stage(uint32_t stage) {
    static const char *const names[STAGE_COUNT] = {
        "rates",          "budget",      "tiling", "records", "fill-regular",
        "fill-irregular", "fill-shaded", "stitch", "motion",  "finish"};
    return stage < STAGE_COUNT ? names[stage] : NULL;
}

typedef struct stage_clock {
    double marks_ms[STAGE_COUNT + 1];
    void *events[STAGE_COUNT + 1]; /* CUDA's, from which it finds the marks */
} stage_clock;

#endif
