/* Fills plain and creased patches on the CPU. */
#include "passes.h"

#include "job_sides.h"
#include "kernel/fill/spline_tiles.h"
#include "vertex_pairs.h"

static const thread_team alone = {0, 1};

static void gather_spline(const fill_pass *pass, const job_record *job, vec3 points[16]) {
    const tessellation_record *tessellation = &pass->scene.tessellations[job->tessellation];
    for (uint32_t i = 0; i < 16; i++) {
        points[i] = control_point(tessellation, tessellation->tables.surfaces[job->surface + i]);
        if (may_be_infinite(points[i]))
            suspect_inactive(pass);
    }
}

/* As point_on_plain_side, for the `count` vertices from `position`, which lie `stride` apart. */
static void fill_plain_side(const plain_patch *form, const patch_grid *grid, uint32_t side,
                            uint32_t position, uint32_t count, vec3 *to, uint32_t stride) {
    const paired_curve curve = pair_row(pack_row(
        &form->axes[0].sides[side], &form->axes[1].sides[side], &form->axes[2].sides[side]));
    const uint32_t rate = rate_of_side(grid, side), steps = steps_of_side(grid, side);
    for (uint32_t i = position; i < position + count; i++, to += stride) {
        const uint32_t sample = rate == steps ? i : snapped_along(side, i, steps, rate);
        const float t = (float)(2 * (int32_t)sample - (int32_t)rate) * form->inverse_rates[side];
        if (rate != steps && (sample == 0 || sample == rate))
            *to = point_on_plain_side(form, side, sample, rate);
        else
            store_three_lanes(to,
                              add_lanes(pair_on_cubic(&curve, in_all_lanes(t)), in_all_lanes(0)));
    }
}

static void fill_plain_pairs(const plain_patch *form, const packed_patch *packed,
                             const patch_grid *grid, const tile_area *tile, vec3 *vertices) {
    const tile_split split = split_tile(grid, tile);
    const uint32_t stride = tile->width + 1;
    vec3 *first_row = vertices + (size_t)split.y * stride;
    if (split.columns && split.rows) {
        line_weights columns, rows;
        place_plain_lines(tile->x + split.x, split.columns, form->inverse_sizes[0], &columns);
        place_plain_lines(tile->y + split.y, split.rows, form->inverse_sizes[1], &rows);
        fill_rectangle(OF_POWERS, packed, &columns, &rows,
                       (rectangle){first_row + split.x, split.columns, split.rows, stride});
    }
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++) {
        const uint32_t count = split.side_ends[side] - (side ? split.side_ends[side - 1] : 0);
        if (side % 2)
            fill_plain_side(form, grid, side, tile->y + split.y, count,
                            first_row + (side == 1 ? tile->width : 0), stride);
        else
            fill_plain_side(form, grid, side, tile->x + split.x, count,
                            vertices + split.x + (side ? tile->height * stride : 0), 1);
    }
    put_plain_corners(form, grid, tile, vertices, alone);
}

FLATTENED void VARIANT(ct_fill_plain)(const fill_pass *pass, const job_record *job) {
    vec3 points[16];
    gather_spline(pass, job, points);
    const patch_grid grid = quad_grid(pass->jobs.grids[job->grid_index]);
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
    packed_patch packed = {.origin = in_all_lanes(0)};
    for (int i = 0; i < 4; i++)
        packed.rows[i] =
            pack_row(&form.axes[0].rows[i], &form.axes[1].rows[i], &form.axes[2].rows[i]);
    for (tile_cursor at = first_tile_of_job(&grid, job->first_tile); at.left; next_tile(&grid, &at))
        fill_plain_pairs(&form, &packed, &grid, &at.tile, pass->vertices + at.tile.first_vertex);
}

static line_run lines_of_tile(uint32_t start, uint32_t size, uint32_t steps) {
    return (line_run){(float)start, 1, (float)steps, size + 1, {1, 0}};
}

FLATTENED void VARIANT(ct_fill_creased)(const fill_pass *pass, const job_record *job) {
    vec3 points[16];
    gather_spline(pass, job, points);
    const patch_grid grid = quad_grid(pass->jobs.grids[job->grid_index]);
    creased_patch form;
    for (size_t row = 0; row < 4; row++)
        form.rows[row] = terms_of_row(points + 4 * row);
    for (uint32_t axis = 0; axis < 3; axis++)
        take_terms_along_v(&form.rows->x, 3, axis, &form.origin);
    form.sides = side_sharpnesses(
        pass->scene.tessellations[job->tessellation].tables.surfaces + job->surface, true);
    form.snapped_sides = 0;
    for (uint32_t side = 0; side < 4; side++)
        form.snapped_sides |= (uint32_t)needs_snapping(&grid, side, is_copied(pass, job, side))
                              << side;
    const packed_patch packed = pack_terms(form.rows, pair_point(form.origin));
    for (tile_cursor at = first_tile_of_job(&grid, job->first_tile); at.left;
         next_tile(&grid, &at)) {
        const tile_area *tile = &at.tile;
        vec3 *vertices = pass->vertices + tile->first_vertex;
        line_weights columns, rows;
        weigh_lines(lines_of_tile(tile->x, tile->width, grid.width), form.sides.at[3],
                    form.sides.at[1], &columns);
        weigh_lines(lines_of_tile(tile->y, tile->height, grid.height), form.sides.at[0],
                    form.sides.at[2], &rows);
        fill_rectangle(OF_TERMS, &packed, &columns, &rows,
                       (rectangle){vertices, tile->width + 1, tile->height + 1, tile->width + 1});
        snap_creased_sides(&form, form.sides, form.origin, &grid, tile, vertices, alone);
    }
}
