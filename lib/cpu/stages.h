/* The stages of a frame on the CPU. They are compiled twice, for any processor and for AVX2, and
 * VARIANT gives each copy its own names. */
#ifndef CLUSTESS_CPU_STAGES_H
#define CLUSTESS_CPU_STAGES_H

#include "shared/frame.h"

#ifdef CLUSTESS_AVX2_VARIANT
#define VARIANT(name) name##_avx2
#define VARIANT_NAME "AVX2"
#else
#define VARIANT(name) name##_portable
#define VARIANT_NAME "portable"
#endif

typedef struct task_runner {
    clustess_parallel_for *parallel_for;
    void *user;
} task_runner;

typedef struct cpu_stages {
    const char *name;
    void (*run_frame)(const frame *work, task_runner runner);
    void (*close_borders)(const frame *work, bool renews_normals, task_runner runner);
} cpu_stages;

extern const cpu_stages ct_cpu_stages_portable, ct_cpu_stages_avx2;

void VARIANT(ct_fill_job)(const frame *work, job_queue queue, const job *task);

#endif
