/* The kinds of fill, and what one of them reads and writes. */
#ifndef CLUSTESS_FILL_PASS_H
#define CLUSTESS_FILL_PASS_H

#include "kernel/core/settings.h"
#include "kernel/core/team.h"
#include "kernel/layout/queues.h"

/* Each is a kernel on CUDA. An evaluated one adds FOR_PLANS, FOR_TRIANGLES and FOR_EACH_ORDER. */
enum {
    FILL_PLAIN = 0,
    FILL_CREASED = 1,
    FILL_COARSE = 2,
    FILL_UNPLANNED = 3, /* positions alone */
    FILL_GENERAL = 4,   /* any output of any surface */
    FILL_EVALUATED = 5,
    FILL_IRREGULAR = FILL_EVALUATED + FOR_PLANS, /* this one goes by leaves; see leaf_areas.h */
    FOR_EACH_ORDER = 4,
    FILL_KINDS = FILL_EVALUATED + 3 * FOR_EACH_ORDER
};

/* What an evaluated fill can do. It is a constant in each, so the compiler leaves the rest out. */
typedef struct evaluation {
    /* Of the derivatives: none for positions alone, first ones for attributes or displacement, and
     * second ones for displaced normals. */
    uint32_t order;
    bool is_triangle, has_plans;
    bool has_windows; /* then it takes quads and triangles alike */
} evaluation;

SHARED evaluation evaluation_of(uint32_t kind) {
    const uint32_t bits = kind - FILL_EVALUATED;
    const bool is_general = kind == FILL_GENERAL;
    const evaluation with_windows = {is_general ? 2u : 0u, false, is_general, true},
                     without = {bits / FOR_EACH_ORDER, (bits & FOR_TRIANGLES) != 0,
                                (bits & FOR_PLANS) != 0, false};
    return kind < FILL_EVALUATED ? with_windows : without;
}

/* One kind of fill, on the jobs of one queue. */
typedef struct fill_pass {
    scene_records scene; /* with the control points of the pose that it fills */
    job_list jobs;
    const dicing_settings *settings;
    const uint32_t *demands; /* see rates_pass */
    uint32_t kind, queue;
    uint32_t has_positions; /* if not, it adds attributes to the positions of another fill */
    uint32_t is_previous_pose;
    uint32_t uv_sets; /* a bit for each that is written */

    /* All but the first may be NULL. */
    vec3 *vertices, *normals;
    vec3 *previous_vertices; /* it leaves here what it read from a map, for the previous pose's fill
                              */
    uint32_t *faces;
    float_pair *uvs[CLUSTESS_MAX_UV_SETS];
    uint32_t *may_be_inactive, *taken_batches;
} fill_pass;

/* Asks for the pass that finds inactive triangles. */
SHARED void suspect_inactive(const fill_pass *pass) {
    raise_flag(pass->may_be_inactive);
}

#endif
