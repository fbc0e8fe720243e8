/* Closes the borders of the patches that have nodes, and of their cells. A vertex's place decides
 * its owner: on a patch's border the links are followed first, and then the tree. */
#ifndef CLUSTESS_STITCH_CELLS_H
#define CLUSTESS_STITCH_CELLS_H

#include "kernel/core/team.h"
#include "stitch.h"

typedef struct patch_place {
    uint32_t patch, flags;
    cell_point at;
} patch_place;

SHARED patch_place follow_links(const mesh_tables *tables, const patch_links *all_links,
                                patch_place own) {
    const cell_point at = own.at;
    const bool is_loop = own.flags & CLUSTESS_TILE_LOOP;
    /* A corner starts its side. */
    const uint32_t side = at.y == 0 && at.x < CELL_UNIT                                ? 0
                          : at.x == CELL_UNIT && at.y < CELL_UNIT                      ? 1
                          : at.y == (is_loop ? at.x : (uint32_t)CELL_UNIT) && at.x > 0 ? 2
                                                                                       : 3;
    if (side == 3 && at.x > 0)
        return own;
    const patch_links *links = all_links + own.patch;
    const uint32_t along = along_patch_side(side, at),
                   link = along ? links->sides[side] : links->corners[side],
                   patch = link >> LINK_PATCH_SHIFT, flags = tables->patches[patch].flags,
                   onwards = along && (link & LINK_REVERSED) ? CELL_UNIT - along : along,
                   on_owner = (own.flags & ~flags & CLUSTESS_TILE_SUBFACE ? onwards / 2 : onwards) +
                              (link & LINK_FROM_MIDDLE ? CELL_UNIT / 2 : 0);
    const patch_place owner = {patch, flags,
                               point_on_patch_side(flags, link & LINK_SIDE_MASK, on_owner)};
    return owner;
}

SHARED uint32_t exponent_of(uint32_t power_of_two) {
    return bit_width(power_of_two) - 1;
}

SHARED uint32_t vertex_at(const job_list *jobs, const tessellation_record *tessellation,
                          patch_place place) {
    const patch_grid *grid = &jobs->grids[tessellation->first_grid + place.patch];
    cell_name name = {0, 0, 0, 0, 0, (uint8_t)place.flags};
    if (is_split_patch(grid)) {
        uint32_t index = node_of_split_patch(grid);
        for (uint32_t children = jobs->cells[index].children; children;
             children = jobs->cells[index].children) {
            const uint32_t child = child_at(name, place.at);
            index = children + child;
            name = child_of_cell(name, child);
        }
        grid = &jobs->grids[jobs->first_cell_grid + index];
    }
    const patch_grid leaf = *grid;
    const uint32_t bits = CELL_BITS - name.depth;
    const grid_vertex vertex = {
        (place.at.x - ((uint32_t)name.x << bits)) >> (bits - exponent_of(leaf.width)),
        (place.at.y - ((uint32_t)name.y << bits)) >> (bits - exponent_of(leaf.height))};
    return index_in_patch(&leaf, vertex);
}

/* Each tile that has the vertex has a copy of its own. */
SHARED void set_all_copies(const stitch_pass *pass, const patch_grid *grid, grid_vertex vertex,
                           uint32_t source) {
    const tile_area first = first_tile_with(grid, vertex);
    const uint32_t column = small_quotient(first.x, grid->tile_width),
                   row = small_quotient(first.y, grid->tile_height),
                   last_column =
                       small_quotient(min_u32(vertex.x, grid->width - 1u), grid->tile_width),
                   last_row =
                       small_quotient(min_u32(vertex.y, grid->height - 1u), grid->tile_height);
    for (uint32_t y = row; y <= last_row; y++)
        for (uint32_t x = max_u32(column, is_triangle_grid(grid) ? y : 0); x <= last_column; x++) {
            const tile_area tile = tile_in_cell(grid, x, y);
            const vertex_copy copy = {source, index_in_tile(&tile, vertex)};
            copy_into_cluster(pass, copy, grid->first.clusters + x + tiles_before_row(grid, y));
        }
}

SHARED void stitch_cell(const stitch_pass *pass, uint32_t index, thread_team team) {
    const job_list *jobs = &pass->jobs;
    if (!jobs->cells[index].is_leaf)
        return;
    const cell_name name = jobs->cells[index].name;
    const tessellation_record *tessellation = &pass->tessellations[name.tessellation];
    if (pass->is_for_normals && !pass->is_moved && !tessellation->is_displaced)
        return; /* see link_to_follow */
    const mesh_tables *tables = &tessellation->tables;
    const patch_grid grid = jobs->grids[name.depth ? jobs->first_cell_grid + index
                                                   : tessellation->first_grid + name.patch];
    const uint32_t bits = CELL_BITS - name.depth, half = (uint32_t)grid.width + grid.height;
    for (uint32_t i = team.lane;
         i < half + grid.width + (is_triangle_grid(&grid) ? 0u : grid.height); i += team.lanes) {
        const uint32_t in_half = i < half ? i : i - half,
                       side = (i < half ? 0u : 2u) + (in_half >= grid.width),
                       step = in_half - (side % 2 ? grid.width : 0u),
                       steps = steps_of_side(&grid, side);
        const grid_vertex snapped =
            vertex_on_side(&grid, side,
                           clustess_snap_nested(step, exponent_of(steps),
                                                exponent_of(rate_of_side(&grid, side)), false));
        const patch_place own = {
            name.patch,
            name.flags,
            {((uint32_t)name.x << bits) + (snapped.x << (bits - exponent_of(grid.width))),
             ((uint32_t)name.y << bits) + (snapped.y << (bits - exponent_of(grid.height)))}};
        /* Inside a patch, a cell owns its first row and column, and a fill agrees with itself. */
        if (!pass->is_moved && snapped.x < grid.width && snapped.y < grid.height && own.at.x &&
            own.at.y && !is_triangular(name))
            continue;
        const patch_place owner =
            follow_links(tables, pass->is_for_normals ? tables->normal_links : tables->links, own);
        set_all_copies(pass, &grid, vertex_on_side(&grid, side, step),
                       vertex_at(jobs, tessellation, owner));
    }
}

#endif
