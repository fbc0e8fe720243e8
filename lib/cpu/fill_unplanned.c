/* The evaluated fills of surfaces that have no plan, on the CPU. */
#define WITH_WINDOWS
#include "unplanned_quads.h"

FLATTENED void VARIANT(ct_fill_unplanned)(const fill_pass *pass, const job_record *job) {
    const evaluation kind = evaluation_of_job(pass, job, FILL_UNPLANNED);
    if (kind.is_triangle)
        fill_job(pass, job, kind);
    else
        fill_unplanned_quad(pass, job);
}

FLATTENED void VARIANT(ct_fill_general)(const fill_pass *pass, const job_record *job) {
    fill_job(pass, job, evaluation_of_job(pass, job, FILL_GENERAL));
}
