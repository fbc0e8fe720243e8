#include "timer.h"

timing time_on_cpu(timed_work *run, void *data) {
    double times[TIMED_RUNS];
    for (int i = -WARMING_RUNS; i < TIMED_RUNS; i++) {
        const double start = now_ms();
        run(data, NULL);
        times[i < 0 ? 0 : i] = now_ms() - start;
    }
    return summarise(times, TIMED_RUNS);
}
