/* Evaluates one job's vertices on the CPU. */
#include "stages.h"

#include "shared/coarse.h"
#include "shared/fill_evaluated.h"
#include "shared/left_over.h"
#include "shared/spline_tiles.h"

static const team alone = {0, 1};

static void gather_spline(const frame *work, const job *task, vec3 points[16]) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    for (uint32_t i = 0; i < 16; i++) {
        points[i] = control_point(tessellation, tessellation->tables.surfaces[task->surface + i]);
        if (may_be_infinite(points[i]))
            suspect_inactive(work);
    }
}

static bool is_copied(const frame *work, const job *task, uint32_t side) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t index = task->slot - tessellation->first_slot;
    return is_side_copied(tessellation->tables.links[index].sides[side], index, side);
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
    for (tile_cursor at = first_tile_of_job(&grid, task->first_tile); at.left;
         next_tile(&grid, &at))
        fill_plain_tile(&form, &grid, &at.tile, work->vertices + at.tile.first_vertex, alone);
}

FLATTENED void VARIANT(ct_fill_creased)(const frame *work, const job *task) {
    vec3 points[16];
    gather_spline(work, task, points);
    const placement grid = quad_grid(work->placements[task->slot]);
    creased_patch form;
    for (size_t row = 0; row < 4; row++)
        form.rows[row] = terms_of_row(points + 4 * row);
    for (uint32_t axis = 0; axis < 3; axis++)
        take_terms_along_v(form.rows, axis, &form.origin);
    form.sides = side_sharpnesses(
        work->tessellations[task->tessellation].tables.surfaces + task->surface, true);
    form.snapped_sides = 0;
    for (uint32_t side = 0; side < 4; side++)
        form.snapped_sides |= (uint32_t)needs_snapping(&grid, side, is_copied(work, task, side))
                              << side;
    float_quad lines[MAX_TILE_LINES];
    for (tile_cursor at = first_tile_of_job(&grid, task->first_tile); at.left;
         next_tile(&grid, &at))
        fill_creased_tile(&form, &grid, &at.tile, lines, work->vertices + at.tile.first_vertex,
                          alone);
}

static void fill_area(const irregular_workspace *space, const leaf_area *area,
                      const placement *grid, const tile_area *tile, vec3 *vertices) {
    const line_range columns = lines_in_tile(area->columns, tile->x, tile->width),
                     rows = lines_in_tile(area->rows, tile->y, tile->height);
    if (!count_lines(columns) || !count_lines(rows))
        return;
    float_quad along_u[MAX_TILE_SIDE + 1];
    for (uint32_t i = 0; i < count_lines(columns); i++)
        along_u[i] = term_weights(
            parameter_of_line(side_along_u(area->name), columns.first + i, grid->width),
            area->creases.sharpness_u, 0);
    const held_point origin = hold_point(space->cache.origin);
    for (uint32_t y = rows.first; y < rows.end; y++) {
        const held_curve curve = curve_of_row(space, area->name, area->creases, y, grid->height);
        vec3 *run = vertices + ((y - tile->y) * (tile->width + 1) + columns.first - tile->x);
        for (uint32_t i = 0; i < count_lines(columns); i++)
            store_held(&run[i], point_on_curve(&curve, along_u[i], origin));
    }
}

static void fill_left_over(const patch_setting *setting, const irregular_workspace *space,
                           grid_area area, const placement *grid, const tile_area *tile,
                           vec3 *all_vertices) {
    const line_range columns = lines_in_tile(area.columns, tile->x, tile->width),
                     rows = lines_in_tile(area.rows, tile->y, tile->height);
    for (grid_vertex at = {0, rows.first}; at.y < rows.end; at.y++)
        for (at.x = columns.first; at.x < columns.end; at.x++)
            all_vertices[index_in_tile(tile, at)] = evaluate_left_over(setting, space, grid, at);
}

FLATTENED void VARIANT(ct_fill_irregular)(const frame *work, const job *task) {
    const placement grid = quad_grid(work->placements[task->slot]);
    const patch_setting setting =
        make_setting(REACH_IRREGULAR, &work->tessellations[task->tessellation].tables, &grid);
    irregular_workspace space;
    point_block controls[MAX_CONTROL_BLOCKS];
    cache_irregular_job(work, task, &setting, controls, &space, alone);
    const leaf_slots slots = slots_with_areas(&space.cache);
    leaf_area areas[MAX_LEAF_AREAS];
    for (uint32_t i = 0; i < slots.end; i++)
        areas[i] = find_leaf_area(&space.cache, &grid, find_slot(slots, i));
    grid_area left_over[LEFT_OVER_PARTS];
    uint32_t parts = 0;
    for (uint32_t part = 0; part < LEFT_OVER_PARTS; part++) {
        left_over[parts] =
            find_left_over(&space.cache, &grid, part, is_copied(work, task, part % 4));
        parts += count_vertices(left_over[parts]) > 0;
    }
    for (tile_cursor at = first_tile_of_job(&grid, task->first_tile); at.left;
         next_tile(&grid, &at)) {
        vec3 *vertices = work->vertices + at.tile.first_vertex;
        for (uint32_t i = 0; i < slots.end; i++)
            fill_area(&space, &areas[i], &grid, &at.tile, vertices);
        put_corners(&space, &grid, &at.tile, vertices, alone);
        for (uint32_t i = 0; i < parts; i++)
            fill_left_over(&setting, &space, left_over[i], &grid, &at.tile, work->vertices);
    }
}

FLATTENED void VARIANT(ct_fill_coarse)(const frame *work, const job *task) {
    coarse_patch form;
    load_coarse_patch(work, task, &form, alone);
    for (uint32_t i = 0; i < clustess_tile_vertices(form.grid.width, form.grid.height); i++)
        work->vertices[form.grid.first.vertices + i] = coarse_vertex(&form, i);
}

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
