/* The stages of a frame on the CPU. They are compiled twice, for any processor and for AVX2, and
 * VARIANT gives each copy its own names. */
#ifndef CLUSTESS_CPU_STAGES_H
#define CLUSTESS_CPU_STAGES_H

#include "shared/frame.h"

#ifdef CLUSTESS_AVX2_VARIANT
#define VARIANT(name) name##_avx2
#else
#define VARIANT(name) name##_portable
#endif

typedef struct task_runner {
    clustess_parallel_for *parallel_for;
    void *user;
} task_runner;

typedef void cpu_frame(const frame *work, task_runner runner);
cpu_frame ct_run_cpu_frame_portable, ct_run_cpu_frame_avx2;

void VARIANT(ct_fill_job)(const frame *work, patch_kind kind, const job *task);

#endif
