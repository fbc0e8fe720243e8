#include "stopwatch.h"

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

timing summarise(double *times, size_t count) {
    qsort(times, count, sizeof *times, by_value);
    return (timing){(times[(count - 1) / 2] + times[count / 2]) / 2, times[0], times[count - 1]};
}
