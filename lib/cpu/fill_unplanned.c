/* The evaluated fills of surfaces that have no plan, on the CPU. */
#define WITH_WINDOWS
#include "evaluated_job.h"

FLATTENED void VARIANT(ct_fill_unplanned)(const fill_pass *pass, const job_record *job) {
    fill_job(pass, job, evaluation_of_job(pass, job, FILL_UNPLANNED));
}

FLATTENED void VARIANT(ct_fill_general)(const fill_pass *pass, const job_record *job) {
    fill_job(pass, job, evaluation_of_job(pass, job, FILL_GENERAL));
}
