/* Closes the borders between patches. Every border vertex has one owner, which the stitch never
 * writes, and every other copy takes the owner's bits. So no ordering is needed among jobs. */
#ifndef CLUSTESS_STITCH_H
#define CLUSTESS_STITCH_H

#include "tiling.h"

SHARED uint32_t rate_of_side(const placement *grid, uint32_t side) {
    return side < 2 ? (side ? grid->rates[1] : grid->rates[0])
                    : (side == 2 ? grid->rates[2] : grid->rates[3]);
}

SHARED uint32_t steps_of_side(const placement *grid, uint32_t side) {
    return side % 2 ? grid->height : grid->width;
}

SHARED grid_vertex vertex_on_side(const placement *grid, uint32_t side, uint32_t step) {
    const uint32_t along = side < 2 ? step : steps_of_side(grid, side) - step;
    const uint32_t top = is_triangle_grid(grid) ? along : grid->height;
    const grid_vertex vertex = {side % 2 ? (side == 1 ? grid->width : 0u) : along,
                                side % 2 ? along : (side == 2 ? top : 0u)};
    return vertex;
}

/* The vertex that holds `sample` of the side that `link` names. */
SHARED uint32_t linked_vertex(const placement *placements, uint32_t link, uint32_t sample) {
    const placement owner = placements[link >> LINK_PATCH_SHIFT];
    const uint32_t side = link & LINK_SIDE_MASK;
    const uint32_t rate = rate_of_side(&owner, side), steps = steps_of_side(&owner, side);
    if (link & LINK_FROM_MIDDLE)
        sample += rate / 2;
    const uint32_t step = rate == steps ? sample : (2 * sample * steps + rate) / (2 * rate);
    return index_in_patch(&owner, vertex_on_side(&owner, side, step));
}

typedef struct step_range {
    uint32_t first, end;
} step_range;

/* The steps of a patch's side that lie in one tile. A side's last vertex is the next side's first.
 */
SHARED step_range steps_in_tile(const placement *grid, const tile_area *tile, uint32_t side) {
    const uint32_t rows = rows_of_tile(tile);
    const uint32_t to_right = grid->width - tile->x - tile->width,
                   to_top = grid->height - tile->y - rows;
    uint32_t gap = side < 2 ? (side ? to_right : tile->y) : (side == 2 ? to_top : tile->x);
    uint32_t first = side < 2 ? (side ? tile->y : tile->x) : (side == 2 ? to_right : to_top);
    uint32_t length = side % 2 ? rows : tile->width;
    if (side == 2 && is_triangle_grid(grid)) {
        /* The rectangle beside a triangular tile has one corner on the diagonal. */
        gap = tile->height ? tile->x - tile->y - rows : 0;
        first = to_top;
        length = tile->height ? 0 : rows;
    }
    const step_range steps = {first,
                              gap ? 0 : min_u32(first + length + 1, steps_of_side(grid, side))};
    return steps;
}

/* Stitches vertices `lane`, `lane + lanes` and so on of each of a job's tiles along one side.
 * Straight after a fill, the copies within a side's owner are equal already. */
SHARED void stitch_job_side(const frame *work, const job *task, uint32_t side, bool is_moved,
                            uint32_t lane, uint32_t lanes) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const placement *placements = work->placements + tessellation->first_slot;
    const uint32_t patch_index = task->slot - tessellation->first_slot;
    const placement grid = work->placements[task->slot];
    const uint32_t sides = is_triangle_grid(&grid) ? 3 : 4;
    if (side == sides)
        return;
    const patch_links *links = &tessellation->tables.links[patch_index];
    const uint32_t side_link = links->sides[side];
    const uint32_t start_link = links->corners[side],
                   end_link = links->corners[side + 1 == sides ? 0 : side + 1];
    const bool is_settled = !is_moved && side_link == (patch_index << LINK_PATCH_SHIFT | side);
    const uint32_t rate = rate_of_side(&grid, side), steps = steps_of_side(&grid, side);

    for (uint32_t index = task->first_tile, end = job_end(task, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        const step_range in_tile = steps_in_tile(&grid, &tile, side);
        for (uint32_t step = in_tile.first + lane; step < in_tile.end; step += lanes) {
            const uint32_t sample = clustess_snap(step, steps, rate);
            const bool is_corner = sample == 0 || sample == rate;
            if (is_settled && !is_corner)
                continue;
            const uint32_t along = side_link & LINK_REVERSED ? rate - sample : sample;
            const uint32_t source =
                linked_vertex(placements, is_corner ? (sample ? end_link : start_link) : side_link,
                              is_corner ? 0 : along);
            const uint32_t copy = index_in_tile(&tile, vertex_on_side(&grid, side, step));
            if (source != copy)
                work->vertices[copy] = work->vertices[source];
        }
    }
}

#endif
