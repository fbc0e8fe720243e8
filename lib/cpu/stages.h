/* The stages of a frame on the CPU. They are compiled twice, for any processor and for AVX2, and
 * VARIANT gives each copy its own names. */
#ifndef CLUSTESS_CPU_STAGES_H
#define CLUSTESS_CPU_STAGES_H

#include "shared/fills.h"
#include "stage_clock.h"
#include "thread_pool.h"

#ifdef CLUSTESS_AVX2_VARIANT
#define VARIANT(name) name##_avx2
#define VARIANT_NAME "AVX2"
#else
#define VARIANT(name) name##_portable
#define VARIANT_NAME "portable"
#endif

/* The shared code is written to be inlined whole, which folds its constant arguments. Under a
 * sanitizer that takes minutes to compile, so such builds define this as nothing. */
#ifndef FLATTENED
#define FLATTENED __attribute__((flatten))
#endif

typedef struct cpu_stages {
    const char *name;
    void (*run_frame)(const frame *work, stage_clock *clock, task_runner runner);
    void (*close_borders)(const frame *work, bool renews_normals, task_runner runner);
} cpu_stages;

extern const cpu_stages ct_cpu_stages_portable, ct_cpu_stages_avx2;

void VARIANT(ct_bound_group)(const frame *work, uint32_t number);

/* Raises frame.demands by what one group of an instance's patches asks. */
void VARIANT(ct_measure_group)(const frame *work, uint32_t number);

typedef void job_fill(const frame *work, const job *task, fill_order fill);

job_fill VARIANT(ct_fill_plain), VARIANT(ct_fill_creased), VARIANT(ct_fill_coarse),
    VARIANT(ct_fill_irregular);
job_fill *VARIANT(ct_evaluated_fill)(uint32_t kind);

void VARIANT(ct_copy_borders)(const frame *work, const job *task, bool is_moved);

#endif
