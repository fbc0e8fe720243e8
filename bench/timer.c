#include "timer.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#ifdef CLUSTESS_HAS_CUDA
#include <cuda_runtime_api.h>

/* NaN if CUDA fails. */
static double time_on_gpu(void (*run)(void *data), void *data) {
    cudaEvent_t start = NULL, end = NULL;
    float elapsed = NAN;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start, NULL);
    run(data);
    cudaEventRecord(end, NULL);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&elapsed, start, end);
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return elapsed;
}
#endif

static double time_once(clustess_backend backend, void (*run)(void *data), void *data) {
#ifdef CLUSTESS_HAS_CUDA
    if (backend == CLUSTESS_BACKEND_CUDA)
        return time_on_gpu(run, data);
#endif
    (void)backend;
    struct timespec start, end;
    (void)clock_gettime(CLOCK_MONOTONIC, &start);
    run(data);
    (void)clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) * 1e-6;
}

static int by_value(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

timing time_runs(clustess_backend backend, void (*run)(void *data), void *data) {
    double times[TIMED_RUNS];
    for (int i = -3; i < TIMED_RUNS; i++)
        times[i < 0 ? 0 : i] = time_once(backend, run, data);
    qsort(times, TIMED_RUNS, sizeof *times, by_value);
    return (timing){(times[TIMED_RUNS / 2 - 1] + times[TIMED_RUNS / 2]) / 2, times[0],
                    times[TIMED_RUNS - 1]};
}
