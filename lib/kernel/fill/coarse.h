/* Fills irregular quads whose grids are so coarse that a plan has weights for every vertex. */
#ifndef CLUSTESS_COARSE_H
#define CLUSTESS_COARSE_H

#include "fill_pass.h"
#include "kernel/eval/weighted_sums.h"
#include "kernel/layout/lattice.h"
#include "kernel/layout/tiles.h"

typedef struct coarse_patch {
    point_block controls[MAX_LATTICE_BLOCKS];
    patch_grid grid;
    alignas(16) vec3 origin;
    uint32_t block_count;
    const float_quad *weights;
    uint32_t lines;
} coarse_patch;

SHARED void load_coarse_patch(const fill_pass *pass, const job_record *job, coarse_patch *form,
                              thread_team team) {
    const tessellation_record *tessellation = &pass->scene.tessellations[job->tessellation];
    const uint32_t *surface = tessellation->tables.surfaces + job->surface;
    const uint32_t block_count = surface[SURFACE_BLOCK_COUNT];
    const vec3 origin = control_point(tessellation, surface[SURFACE_POINTS]);
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    const plan_record *plan = &tessellation->tables.plans[surface[SURFACE_PLAN]];
    const float_quad *weights = plan->weights + plan->lattice_weights;
    const uint32_t lines = plan->lattice_lines;
    for (uint32_t block = team.lane; block < block_count; block += team.lanes) {
        vec3 points[4];
        load_control_points(tessellation, surface + SURFACE_POINTS + (size_t)4 * block, points);
        float_quad relative[3];
        bool is_huge = false;
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            put_in_blocks(relative, 3, i, minus(points[i], origin));
            is_huge |= may_be_infinite(points[i]);
        }
        const point_block made = {relative[0], relative[1], relative[2]};
        form->controls[block] = made;
        if (is_huge)
            suspect_inactive(pass);
    }
    if (team.lane == 0) {
        form->grid = grid;
        form->origin = origin;
        form->block_count = block_count;
        form->weights = weights;
        form->lines = lines;
    }
}

/* The lattice's line for a vertex of a side, or of the interior if `rate` is `steps`. */
SHARED uint32_t coarse_line(uint32_t side, uint32_t position, uint32_t steps, uint32_t rate) {
    return lattice_line(snapped_along(side, position, steps, rate), rate);
}

SHARED vec3 coarse_vertex(const coarse_patch *form, uint32_t index) {
    const uint32_t width = form->grid.width, height = form->grid.height;
    const uint32_t y = small_quotient(index, width + 1), x = index - y * (width + 1);
    const uint32_t level_side = y ? 2 : 0, upright_side = x ? 1 : 3;
    const uint32_t column = coarse_line(
        level_side, x, width, y == 0 || y == height ? form->grid.rates[level_side] : width);
    const uint32_t row = coarse_line(
        upright_side, y, height, x == 0 || x == width ? form->grid.rates[upright_side] : height);
    const float_quad *weights = form->weights + (row * form->lines + column);
    const uint32_t samples = form->lines * form->lines;
    vec3 sum = {0, 0, 0};
    for (uint32_t block = 0; block < form->block_count; block++, weights += samples) {
        const float_quad four = table_quad(weights);
        const point_block controls = form->controls[block];
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4; i++)
            sum = add_scaled(sum, four.at[i], point_in_block(&controls, i));
    }
    return plus(sum, form->origin);
}

#endif
