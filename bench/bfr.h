/* OpenSubdiv's own tessellator, as the CPU back end's peer. */
#ifndef CLUSTESS_BENCH_BFR_H
#define CLUSTESS_BENCH_BFR_H

#ifdef __cplusplus
extern "C" {
#endif

#include "timer.h"

/* One thread, in floats, with Bfr's default accuracy. Surfaces and sample positions are prepared
 * beforehand, and no triangles are written. */
timing time_bfr(const clustess_cage *cage, int rate, uint64_t *triangles);

#ifdef __cplusplus
}
#endif

#endif
