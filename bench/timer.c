#include "timer.h"

#include <stdlib.h>
#include <time.h>

double now_ms(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int by_value(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

timing summarise(double times[TIMED_RUNS]) {
    qsort(times, TIMED_RUNS, sizeof *times, by_value);
    return (timing){(times[TIMED_RUNS / 2 - 1] + times[TIMED_RUNS / 2]) / 2, times[0],
                    times[TIMED_RUNS - 1]};
}

timing time_on_cpu(timed_work *run, void *data) {
    double times[TIMED_RUNS];
    for (int i = -WARMING_RUNS; i < TIMED_RUNS; i++) {
        const double start = now_ms();
        run(data, NULL);
        times[i < 0 ? 0 : i] = now_ms() - start;
    }
    return summarise(times);
}
