/* Fills irregular quads whose grids are so coarse that a plan has weights for every vertex. */
#ifndef CLUSTESS_COARSE_H
#define CLUSTESS_COARSE_H

#include "lattice.h"
#include "tiles.h"
#include "weighted_sums.h"

typedef struct coarse_patch {
    point_block controls[MAX_LATTICE_BLOCKS];
    placement grid;
    alignas(16) vec3 origin;
    uint32_t block_count;
    const float_quad *weights;
    uint32_t lines;
} coarse_patch;

SHARED void load_coarse_patch(const frame *work, const job *task, coarse_patch *form, team crew) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t *surface = tessellation->tables.surfaces + task->surface;
    const uint32_t block_count = surface[SURFACE_BLOCK_COUNT];
    const vec3 origin = control_point(tessellation, surface[SURFACE_POINTS]);
    const placement grid = work->placements[task->slot];
    const plan *recipe = &tessellation->tables.plans[surface[SURFACE_PLAN]];
    const uint32_t weights = recipe->lattice_weights, lines = recipe->lattice_lines;
    for (uint32_t block = crew.lane; block < block_count; block += crew.lanes) {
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
            suspect_inactive(work);
    }
    if (crew.lane == 0) {
        form->grid = grid;
        form->origin = origin;
        form->block_count = block_count;
        form->weights = tessellation->tables.weights + weights;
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
