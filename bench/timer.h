/* Times work on the default stream: with CUDA events, or on the CPU with a clock. */
#ifndef CLUSTESS_BENCH_TIMER_H
#define CLUSTESS_BENCH_TIMER_H

#include <clustess/clustess.h>

enum {
    TIMED_RUNS = 20
};

typedef struct timing {
    double median_ms, least_ms, most_ms;
} timing;

/* Of TIMED_RUNS calls, after a few that warm up. */
timing time_runs(clustess_backend backend, void (*run)(void *data), void *data);

#endif
