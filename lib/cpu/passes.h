/* The passes on the CPU. They are compiled twice, for any processor and for AVX2, and VARIANT gives
 * each copy its own names. */
#ifndef CLUSTESS_CPU_PASSES_H
#define CLUSTESS_CPU_PASSES_H

#include "backend/backend.h"

#ifdef CLUSTESS_AVX2_VARIANT
#define VARIANT(name) name##_avx2
#else
#define VARIANT(name) name##_portable
#endif

#define ADD_ATOMICALLY(total, amount) __atomic_fetch_add(&(total), amount, __ATOMIC_RELAXED)

extern const pass_calls ct_cpu_passes_portable, ct_cpu_passes_avx2;

/* Each does one group of its pass, which is an instance's group for the rates. */
typedef void item_call(const void *pass, uint32_t item);

item_call VARIANT(ct_bound_group), VARIANT(ct_measure_group), VARIANT(ct_count_group),
    VARIANT(ct_size_group), VARIANT(ct_emit_group);

/* These do one queued patch or node of a rates_pass, and one node of a count_pass. */
item_call VARIANT(ct_measure_cell), VARIANT(ct_count_cell);

/* These do one item of a rings_pass. */
item_call VARIANT(ct_subdivide_fan), VARIANT(ct_probe_rings);

uint32_t VARIANT(ct_count_keep_items)(const keep_pass *pass);
item_call VARIANT(ct_run_keep_item);

typedef void job_fill(const fill_pass *pass, const job_record *job);

job_fill VARIANT(ct_fill_plain), VARIANT(ct_fill_creased), VARIANT(ct_fill_coarse),
    VARIANT(ct_fill_irregular), VARIANT(ct_fill_unplanned), VARIANT(ct_fill_general);
job_fill *VARIANT(ct_evaluated_fill)(uint32_t kind);

void VARIANT(ct_copy_borders)(const stitch_pass *pass, const job_record *job);

#endif
