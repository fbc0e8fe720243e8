/* Checks the frame that was timed. A failure ends the program. */
#ifndef CLUSTESS_BENCH_CHECK_H
#define CLUSTESS_BENCH_CHECK_H

#include "trial.h"

/* Its records, every border and a sample of tiles against OpenSubdiv, in both poses; and on CUDA
 * every vertex and attribute against the CPU's. */
void check_last_frame(const trial *self);

#endif
