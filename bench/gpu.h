/* The parts of the benchmark that need CUDA. */
#ifndef CLUSTESS_BENCH_GPU_H
#define CLUSTESS_BENCH_GPU_H

#ifdef __cplusplus
extern "C" {
#endif

#include "timer.h"

/* The runs are queued back to back, as a renderer's are, so the GPU never waits for the host. */
timing time_on_gpu(timed_work *run, void *data, bool as_graph);

/* Overwrites a clustess_span with nothing but 16-byte stores. */
timed_work write_on_gpu;

/* Each swaps some of a CUDA context's kernels for slower ones, and the last swaps all back. */
void roll_loops(clustess_context *context);
void split_stores(clustess_context *context);
void spread_atomics(clustess_context *context);
void mix_patch_types(clustess_context *context);
void gather_per_vertex(clustess_context *context);
void restore_kernels(clustess_context *context);

/* Ends the program on a failure. */
void require_cuda(int result);

#ifdef __cplusplus
}
#endif

#endif
