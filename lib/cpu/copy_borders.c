/* One job's part of the stitch on the CPU. */
#include "stages.h"

#include "shared/stitch.h"

/* From one step of a quad's side to the next, within a tile. Negative ones wrap around. */
static uint32_t stride_along(uint32_t side, uint32_t tile_width) {
    const uint32_t forward = side % 2 ? tile_width + 1 : 1;
    return side < 2 ? forward : 0 - forward;
}

/* Where neither of two quads snaps, their vertices pair off at fixed strides until the owner's tile
 * ends. Copies up to `most` from `step` on, and returns how many: 0 if this is no such place. */
static uint32_t copy_evenly(const frame *work, const job_side *border, const tile_area *tile,
                            uint32_t step, uint32_t most) {
    const uint32_t link = border->own_link, side = link & LINK_SIDE_MASK,
                   rate = rate_of_side(&border->grid, border->side);
    if (step == 0 || link == NO_LINK || rate != steps_of_side(&border->grid, border->side) ||
        is_triangle_grid(&border->grid))
        return 0;
    const placement owner = quad_grid(border->owner);
    const uint32_t owner_rate = rate_of_side(&owner, side);
    if (owner_rate != steps_of_side(&owner, side))
        return 0;
    const bool is_reversed = link & LINK_REVERSED;
    const grid_vertex first = vertex_on_side(&owner, side,
                                             (is_reversed ? rate - step : step) +
                                                 (link & LINK_FROM_MIDDLE ? owner_rate / 2 : 0));
    const tile_area source = first_tile_with(&owner, first);
    const uint32_t behind = side % 2 ? first.y - source.y : first.x - source.x,
                   length = side % 2 ? source.height : source.width;
    const uint32_t count = min_u32(most, (side < 2) != is_reversed ? length - behind + 1 : behind);
    const uint32_t from_stride = stride_along(is_reversed ? side ^ 2 : side, source.width),
                   to_stride = stride_along(border->side, tile->width);
    uint32_t from = index_in_tile(&source, first),
             to = index_in_tile(tile, vertex_on_side(&border->grid, border->side, step));
    for (uint32_t i = 0; i < count; i++, from += from_stride, to += to_stride)
        if (from != to)
            work->vertices[to] = work->vertices[from];
    return count;
}

static void copy_in_tile(const frame *work, const job_side *border, const tile_area *tile) {
    const step_run run = copies_in_tile(border, tile);
    for (uint32_t i = 0; i < run.count;) {
        const uint32_t copied = copy_evenly(work, border, tile, run.first + i, run.count - i);
        if (!copied) {
            const vertex_copy copy = find_copy(border, tile, run, i);
            if (copy.from != copy.to)
                work->vertices[copy.to] = work->vertices[copy.from];
        }
        i += max_u32(copied, 1);
    }
}

FLATTENED void VARIANT(ct_copy_borders)(const frame *work, const job *task, bool is_moved) {
    const uint32_t end = job_end(task, &work->placements[task->slot]);
    job_side borders[4];
    for (uint32_t side = 0; side < 4; side++)
        borders[side] = load_job_side(work, task, side, is_moved);
    for (uint32_t index = task->first_tile; index < end; index++) {
        const tile_area tile = tile_at(&borders[0].grid, index);
        for (uint32_t side = 0; side < 4; side++)
            if (has_copies(&borders[side]))
                copy_in_tile(work, &borders[side], &tile);
    }
}
