/* Times work with the clock. gpu.h does it with CUDA events. */
#ifndef CLUSTESS_BENCH_TIMER_H
#define CLUSTESS_BENCH_TIMER_H

#include <clustess/clustess.h>

enum {
    WARMING_RUNS = 3,
    TIMED_RUNS = 20
};

typedef struct timing {
    double median_ms, least_ms, most_ms;
} timing;

typedef void timed_work(void *data, void *stream);

double now_ms(void);
/* It sorts them. */
timing summarise(double times[TIMED_RUNS]);

timing time_on_cpu(timed_work *run, void *data);

#endif
