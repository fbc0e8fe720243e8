/* What the pass that finds each edge's demand reads and writes. */
#ifndef CLUSTESS_RATES_PASS_H
#define CLUSTESS_RATES_PASS_H

#include "kernel/core/cells.h"
#include "kernel/core/settings.h"

/* The box around the control points that shape a group of patches. */
typedef struct group_bound {
    alignas(16) vec3 low;
    float longest_squared; /* of the edges between them; infinite if one is not finite */
    alignas(16) vec3 high;
} group_bound;

typedef struct rates_pass {
    scene_records scene;
    /* The same with the previous points, if those count too; or NULL. */
    const tessellation_record *previous_tessellations;
    instance_list instances;
    const dicing_settings *settings;
    const group_bound *group_bounds;
    uint32_t min_rate;

    /* All three start at 0. */
    uint32_t *demands;       /* the bits of floats that are not negative, which order as integers */
    uint32_t *active_groups; /* raised if some instance of the group has a finite transform */
    uint32_t *may_be_inactive;

    cell_tree cells;
} rates_pass;

SHARED uint32_t count_poses(const rates_pass *pass) {
    return pass->previous_tessellations ? 2 : 1;
}

SHARED const tessellation_record *tessellation_in_pose(const rates_pass *pass, uint32_t id,
                                                       uint32_t pose) {
    return (pose ? pass->previous_tessellations : pass->scene.tessellations) + id;
}

#endif
