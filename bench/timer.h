/* Times work with the clock. gpu.h does it with CUDA events. */
#ifndef CLUSTESS_BENCH_TIMER_H
#define CLUSTESS_BENCH_TIMER_H

#include "cli/stopwatch.h"

#include <clustess/clustess.h>

enum {
    WARMING_RUNS = 3,
    TIMED_RUNS = 20
};

typedef void timed_work(void *data, void *stream);

timing time_on_cpu(timed_work *run, void *data);

#endif
