/* Times one trial: its frames, their stages, and only writing as many bytes. */
#ifndef CLUSTESS_BENCH_MEASURE_H
#define CLUSTESS_BENCH_MEASURE_H

#include "report.h"
#include "trial.h"

/* The output is left as the timed frames wrote it. The result has no name yet. */
result measure_trial(trial *self, uint32_t threads, bool as_graph);

#endif
