/* Evaluates one job's vertices on the CPU, with their attributes or displacement. */
#include "stages.h"

#include "shared/fill_evaluated.h"

static const team alone = {0, 1};

FLATTENED void VARIANT(ct_fill_attributes)(const frame *work, const job *task) {
    shading_workspace space;
    start_workspace(&space);
    shade_job(work, task, REACH_ATTRIBUTES, NOT_KNOWN, &space, alone);
}

FLATTENED void VARIANT(ct_fill_displaced)(const frame *work, const job *task) {
    shading_workspace space;
    start_workspace(&space);
    shade_job(work, task, REACH_DISPLACED, NOT_KNOWN, &space, alone);
}

FLATTENED void VARIANT(ct_fill_general)(const frame *work, const job *task) {
    shading_workspace space;
    start_workspace(&space);
    shade_job(work, task, REACH_GENERAL, NOT_KNOWN, &space, alone);
}
