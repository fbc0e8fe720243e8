/* What a CPU fill may leave to the stitch. */
#ifndef CLUSTESS_CPU_JOB_SIDES_H
#define CLUSTESS_CPU_JOB_SIDES_H

#include "shared/tile_sides.h"

static inline bool is_copied(const frame *work, const job *task, uint32_t side) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t index = task->slot - tessellation->first_slot;
    return is_side_copied(tessellation->tables.links[index].sides[side], index, side);
}

#endif
