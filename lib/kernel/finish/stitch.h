/* Closes the borders between patches. Every border vertex has one owner, which the stitch never
 * writes, and every other copy takes the owner's bits. So no ordering is needed among jobs. */
#ifndef CLUSTESS_STITCH_H
#define CLUSTESS_STITCH_H

#include "kernel/core/cluster_marks.h"
#include "kernel/layout/tiles.h"

typedef struct stitch_pass {
    const tessellation_record *tessellations;
    job_list jobs;
    uint32_t is_for_normals; /* the vertices are normals, whose links stop at infinite creases */
    uint32_t is_moved; /* by the renderer, so no two copies of a vertex can be taken as equal */

    const uint32_t *tessellations_with_cells; /* see cell_tree; or NULL */
    const uint32_t *placed_cells;             /* their number */

    vec3 *vertices;
    cluster_marks marks;
    uint32_t *taken_batches; /* NULL if they were moved, since no frame has cleared a counter */
} stitch_pass;

SHARED grid_vertex vertex_on_side(const patch_grid *grid, uint32_t side, uint32_t step) {
    const uint32_t along = side < 2 ? step : steps_of_side(grid, side) - step;
    const uint32_t top = is_triangle_grid(grid) ? along : grid->height;
    const grid_vertex vertex = {side % 2 ? (side == 1 ? grid->width : 0u) : along,
                                side % 2 ? along : (side == 2 ? top : 0u)};
    return vertex;
}

/* The vertex that holds `sample` of the side that `link` names. */
SHARED uint32_t linked_vertex(const patch_grid *owner, uint32_t link, uint32_t sample) {
    const uint32_t side = link & LINK_SIDE_MASK;
    const uint32_t rate = rate_of_side(owner, side), steps = steps_of_side(owner, side);
    if (link & LINK_FROM_MIDDLE)
        sample += rate / 2;
    const uint32_t step = rate == steps ? sample : (2 * sample * steps + rate) / (2 * rate);
    return index_in_patch(owner, vertex_on_side(owner, side, step));
}

typedef struct step_range {
    uint32_t first, end;
} step_range;

/* The steps of a patch's side that lie in one tile. A side's last vertex is the next side's first.
 */
SHARED step_range steps_in_tile(const patch_grid *grid, const tile_area *tile, uint32_t side) {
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

/* One side of a job's patch. Its steps have three parts: those that snap to its first corner, its
 * own, and those that snap to its last corner. A part that needs no copies has NO_LINK. */
typedef struct job_side {
    patch_grid grid;
    patch_grid owner; /* of the side's own steps */
    uint32_t side, own_link;
    uint32_t start_vertex, end_vertex; /* the corners' owners */
} job_side;

#define NO_LINK UINT32_MAX

/* NO_LINK where a copy would change nothing. Straight after a fill, a patch agrees with itself,
 * undisplaced plain patches agree with each other, and undisplaced normals agree to within
 * rounding. */
SHARED uint32_t link_to_follow(const stitch_pass *pass, bool is_displaced, uint32_t link,
                               uint32_t self, bool is_moved) {
    const bool is_settled =
        link == self || (!is_displaced && ((link & LINK_SAME_BITS) || pass->is_for_normals));
    return is_settled && !is_moved ? NO_LINK : link;
}

/* Two grids that a kept frame has left alone agree already. */
SHARED bool is_left_alone(const stitch_pass *pass, const patch_grid *grid) {
    return pass->marks.words && !is_split_patch(grid) &&
           !is_rewritten(&pass->marks, grid->first.clusters);
}

SHARED uint32_t corner_vertex(const stitch_pass *pass, const patch_grid *grids, uint32_t link,
                              bool is_kept) {
    if (link == NO_LINK)
        return NO_LINK;
    const patch_grid owner = grids[link >> LINK_PATCH_SHIFT];
    if (is_kept && is_left_alone(pass, &owner))
        return NO_LINK;
    if (is_split_patch(&owner))
        return link & LINK_FROM_MIDDLE ? NO_LINK
                                       : ((const uint32_t *)&grids[link >> LINK_PATCH_SHIFT]
                                              .first)[link & LINK_SIDE_MASK];
    return linked_vertex(&owner, link, 0);
}

/* It leaves to stitch_cells.h all cells, and the sides that those own. */
SHARED job_side load_job_side(const stitch_pass *pass, const job_record *job, uint32_t side,
                              bool is_moved, bool may_be_kept) {
    const tessellation_record *tessellation = &pass->tessellations[job->tessellation];
    const bool is_cell = is_of_cell(&pass->jobs, job);
    const uint32_t patch_index = is_cell ? 0 : job->grid_index - tessellation->first_grid,
                   self = patch_index << LINK_PATCH_SHIFT;
    const mesh_tables *tables = &tessellation->tables;
    const patch_links *links =
        (pass->is_for_normals ? tables->normal_links : tables->links) + patch_index;
    /* Cells take the fills of displaced patches, and so do not have the bits of plain ones. In a
     * kept frame, a border may still have those of a cell that is gone. */
    const bool is_displaced =
        tessellation->is_displaced ||
        (!pass->is_for_normals &&
         (pass->marks.words ||
          (pass->tessellations_with_cells && pass->tessellations_with_cells[job->tessellation])));
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    const uint32_t sides = is_triangle_grid(&grid) ? 3 : 4, next = side + 1 >= sides ? 0 : side + 1;
    const bool reaches_end = steps_of_side(&grid, side) > 2 * rate_of_side(&grid, side);
    uint32_t start_link = NO_LINK, own_link = NO_LINK, end_link = NO_LINK;
    if (side < sides && !is_cell) {
        start_link =
            link_to_follow(pass, is_displaced, links->corners[side], self | side, is_moved);
        own_link = link_to_follow(pass, is_displaced, links->sides[side], self | side, is_moved);
        end_link = reaches_end ? link_to_follow(pass, is_displaced, links->corners[next],
                                                self | next, is_moved)
                               : NO_LINK;
    }
    const patch_grid *grids = pass->jobs.grids + tessellation->first_grid;
    const patch_grid owner = grids[(own_link == NO_LINK ? self : own_link) >> LINK_PATCH_SHIFT];
    const bool is_kept = may_be_kept && is_left_alone(pass, &grid);
    const job_side loaded = {
        grid,
        owner,
        side,
        is_split_patch(&owner) || (is_kept && is_left_alone(pass, &owner)) ? NO_LINK : own_link,
        corner_vertex(pass, grids, start_link, is_kept),
        corner_vertex(pass, grids, end_link, is_kept)};
    return loaded;
}

SHARED bool has_copies(const job_side *border) {
    return (border->start_vertex & border->own_link & border->end_vertex) != NO_LINK;
}

/* `count` steps from `first`, which jump by `gap` on reaching `gap_at`. */
typedef struct step_run {
    uint32_t first, count, gap_at, gap;
} step_run;

/* The steps in one tile that take another vertex's bits. */
SHARED step_run copies_in_tile(const job_side *border, const tile_area *tile) {
    const uint32_t steps = steps_of_side(&border->grid, border->side),
                   rate = rate_of_side(&border->grid, border->side);
    const uint32_t own_first = small_quotient(steps, 2 * rate) + 1,
                   own_end = steps - small_quotient(steps - 1, 2 * rate);
    const step_range in_tile = steps_in_tile(&border->grid, tile, border->side);
    const uint32_t first = max_u32(in_tile.first, border->start_vertex == NO_LINK ? own_first : 0);
    const uint32_t end =
        max_u32(min_u32(in_tile.end, border->end_vertex == NO_LINK ? own_end : steps), first);
    const uint32_t gap_at = min_u32(max_u32(own_first, first), end);
    const uint32_t gap =
        border->own_link == NO_LINK ? min_u32(max_u32(own_end, first), end) - gap_at : 0;
    const step_run run = {first, end - first - gap, gap_at, gap};
    return run;
}

typedef struct vertex_copy {
    uint32_t from, to;
} vertex_copy;

/* `cluster` is the destination's. */
SHARED void copy_into_cluster(const stitch_pass *pass, vertex_copy copy, uint32_t cluster) {
    if (copy.from == copy.to)
        return;
    const vec3 value = pass->vertices[copy.from];
    vec3 *place = &pass->vertices[copy.to];
    if (pass->marks.words && (bits_of_float(place->x) != bits_of_float(value.x) ||
                              bits_of_float(place->y) != bits_of_float(value.y) ||
                              bits_of_float(place->z) != bits_of_float(value.z)))
        mark_mended(&pass->marks, cluster);
    *place = value;
}

SHARED vertex_copy find_copy(const job_side *border, const tile_area *tile, step_run run,
                             uint32_t number) {
    const uint32_t step = run.first + number + (run.first + number >= run.gap_at ? run.gap : 0);
    const uint32_t rate = rate_of_side(&border->grid, border->side);
    const uint32_t sample = snap_step(step, steps_of_side(&border->grid, border->side), rate);
    const uint32_t link = border->own_link;
    const vertex_copy copy = {
        sample == 0 ? border->start_vertex
        : sample == rate
            ? border->end_vertex
            : linked_vertex(&border->owner, link, link & LINK_REVERSED ? rate - sample : sample),
        index_in_tile(tile, vertex_on_side(&border->grid, border->side, step))};
    return copy;
}

#endif
