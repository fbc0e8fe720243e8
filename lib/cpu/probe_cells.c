/* Measures one queued patch or one cell on the CPU. */
#define WITH_WINDOWS
#include "evaluated_job.h"

#include "kernel/fill/probe_cells.h"

FLATTENED void VARIANT(ct_measure_cell)(const void *data, uint32_t item) {
    evaluated_job own;
    job_caches caches;
    window_cache windows[2];
    float_quad arena[ARENA_QUADS];
    cell_samples samples;
    patch_probes probes;
    measure_item(data, item,
                 (job_space){&own, &caches, windows, {NULL, arena, {0, 1}}, ARENA_QUADS}, &samples,
                 &probes);
}
