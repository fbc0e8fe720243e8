/* Evaluates one job's vertices on the CPU. */
#include "stages.h"

#include "shared/fill_evaluated.h"
#include "shared/spline_tiles.h"

/* The shared code is written to be inlined whole, which folds its constant arguments. */
#define FLATTENED __attribute__((flatten))

static const team alone = {0, 1};

static void gather_spline(const frame *work, const job *task, vec3 points[16]) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    for (uint32_t i = 0; i < 16; i++) {
        points[i] = control_point(tessellation, tessellation->tables.surfaces[task->surface + i]);
        if (may_be_infinite(points[i]))
            suspect_inactive(work);
    }
}

FLATTENED void VARIANT(ct_fill_plain)(const frame *work, const job *task) {
    vec3 points[16];
    gather_spline(work, task, points);
    const placement grid = quad_grid(work->placements[task->slot]);
    plain_patch form;
    for (int axis = 0; axis < 3; axis++) {
        float coordinates[16];
        for (int i = 0; i < 16; i++)
            coordinates[i] = axis == 0 ? points[i].x : axis == 1 ? points[i].y : points[i].z;
        form.axes[axis] = make_plain_axis(coordinates);
    }
    for (uint32_t side = 0; side < 4; side++) {
        form.inverse_rates[side] = fraction_of(1, grid.rates[side]);
        form.inverse_sizes[side % 2] = fraction_of(1, steps_of_side(&grid, side));
    }
    for (uint32_t index = task->first_tile, end = job_end(task, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        fill_plain_tile(&form, &grid, &tile, work->vertices + tile.first_vertex, alone);
    }
}

FLATTENED void VARIANT(ct_fill_creased)(const frame *work, const job *task) {
    vec3 points[16];
    gather_spline(work, task, points);
    const placement grid = quad_grid(work->placements[task->slot]);
    creased_patch form;
    for (uint32_t i = 0; i < 16; i++)
        store_in_blocks(form.rows, i, points[i]);
    form.sides = side_sharpnesses(
        work->tessellations[task->tessellation].tables.surfaces + task->surface, true);
    float_quad columns[MAX_TILE_SIDE + 1];
    for (uint32_t index = task->first_tile, end = job_end(task, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        fill_creased_tile(&form, &grid, &tile, columns, work->vertices + tile.first_vertex, alone);
    }
}

FLATTENED void VARIANT(ct_fill_irregular)(const frame *work, const job *task) {
    position_workspace space;
    fill_irregular_job(work, task, &space, alone);
}

FLATTENED void VARIANT(ct_fill_shaded)(const frame *work, const job *task) {
    shading_workspace space;
    shade_job(work, task, REACH_SHADED, &space, alone);
}

FLATTENED void VARIANT(ct_fill_general)(const frame *work, const job *task) {
    shading_workspace space;
    shade_job(work, task, REACH_GENERAL, &space, alone);
}
