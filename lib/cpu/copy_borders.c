/* One job's part of the stitch on the CPU. */
#include "passes.h"

#include "kernel/finish/stitch.h"

static bool is_even_side(const patch_grid *grid, uint32_t side) {
    return !is_triangle_grid(grid) && rate_of_side(grid, side) == steps_of_side(grid, side);
}

/* From one step of a quad's side to the next, within a tile. */
static ptrdiff_t stride_along(uint32_t side, uint32_t tile_width) {
    const ptrdiff_t forward = side % 2 ? tile_width + 1 : 1;
    return side < 2 ? forward : -forward;
}

/* Where neither of two quads snaps, their vertices pair off at fixed strides until the owner's tile
 * ends. Copies the first of `steps`, and returns how many. */
static uint32_t copy_run(vec3 *vertices, const job_side *border, const tile_area *tile,
                         step_range steps) {
    const patch_grid owner = quad_grid(border->owner);
    const uint32_t link = border->own_link, side = link & LINK_SIDE_MASK;
    const bool is_reversed = link & LINK_REVERSED;
    const uint32_t sample =
        is_reversed ? steps_of_side(&border->grid, border->side) - steps.first : steps.first;
    const grid_vertex first = vertex_on_side(
        &owner, side, sample + (link & LINK_FROM_MIDDLE ? steps_of_side(&owner, side) / 2 : 0));
    const tile_area source = first_tile_with(&owner, first);
    const uint32_t behind = side % 2 ? first.y - source.y : first.x - source.x,
                   length = side % 2 ? source.height : source.width;
    const uint32_t count =
        min_u32(steps.end - steps.first, (side < 2) != is_reversed ? length - behind + 1 : behind);
    const ptrdiff_t from_stride = stride_along(is_reversed ? side ^ 2 : side, source.width),
                    to_stride = stride_along(border->side, tile->width);
    const vec3 *from = vertices + index_in_tile(&source, first);
    vec3 *to =
        vertices + index_in_tile(tile, vertex_on_side(&border->grid, border->side, steps.first));
    for (ptrdiff_t i = 0; from != to && i < count; i++)
        to[i * to_stride] = from[i * from_stride];
    return count;
}

static void copy_evenly(vec3 *vertices, const job_side *border, const tile_area *tile) {
    step_range steps = steps_in_tile(&border->grid, tile, border->side);
    const uint32_t corner = index_in_tile(tile, vertex_on_side(&border->grid, border->side, 0));
    if (steps.first == 0 && steps.end && border->start_vertex != NO_LINK &&
        border->start_vertex != corner)
        vertices[corner] = vertices[border->start_vertex];
    steps.first = max_u32(steps.first, 1);
    while (border->own_link != NO_LINK && steps.first < steps.end)
        steps.first += copy_run(vertices, border, tile, steps);
}

static void copy_one_by_one(const stitch_pass *pass, const job_side *border, const tile_area *tile,
                            uint32_t cluster) {
    const step_run run = copies_in_tile(border, tile);
    for (uint32_t i = 0; i < run.count; i++)
        copy_into_cluster(pass, find_copy(border, tile, run, i), cluster);
}

FLATTENED void VARIANT(ct_copy_borders)(const stitch_pass *pass, const job_record *job) {
    const patch_grid *grid = &pass->jobs.grids[job->grid_index];
    const uint32_t count = job_end(job, grid) - job->first_tile;
    tile_area tiles[JOB_TILES];
    for (uint32_t i = 0; i < count; i++)
        tiles[i] = tile_at(grid, job->first_tile + i);
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++) {
        const job_side border = load_job_side(pass, job, side, pass->is_moved, true);
        const bool is_even = !pass->marks.words && is_even_side(&border.grid, side) &&
                             (border.own_link == NO_LINK ||
                              is_even_side(&border.owner, border.own_link & LINK_SIDE_MASK));
        for (uint32_t i = 0; has_copies(&border) && i < count; i++)
            if (is_even)
                copy_evenly(pass->vertices, &border, &tiles[i]);
            else
                copy_one_by_one(pass, &border, &tiles[i],
                                grid->first.clusters + job->first_tile + i);
    }
}
