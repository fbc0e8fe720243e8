/* What a CPU fill may leave to the stitch. */
#ifndef CLUSTESS_CPU_JOB_SIDES_H
#define CLUSTESS_CPU_JOB_SIDES_H

#include "kernel/fill/tile_sides.h"

static inline bool is_copied(const fill_pass *pass, const job_record *job, uint32_t side) {
    const tessellation_record *tessellation = &pass->scene.tessellations[job->tessellation];
    const uint32_t index = job->grid_index - tessellation->first_grid;
    return is_side_copied(tessellation->tables.links[index].sides[side], index, side);
}

#endif
