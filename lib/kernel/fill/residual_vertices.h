/* The residual vertices of an irregular quad, which filling it leaf by leaf does not get right:
 * those in leaves too deep to cache, and those that snap on its sides. */
#ifndef CLUSTESS_RESIDUAL_VERTICES_H
#define CLUSTESS_RESIDUAL_VERTICES_H

#include "leaf_areas.h"
#include "tile_points.h"
#include "tile_sides.h"

typedef struct grid_area {
    line_range columns, rows;
} grid_area;

SHARED uint32_t count_vertices(grid_area area) {
    return count_lines(area.columns) * count_lines(area.rows);
}

/* The rectangle at a quadrant's corner that no leaf's area covers. Usually that is the corner
 * alone. */
SHARED grid_area find_core(const leaf_cache *cache, const patch_grid *grid, uint32_t number) {
    const uint32_t leaves = leaves_with_areas(shape_of_quadrant(cache, number));
    const uint32_t level = leaves % 3 ? TREE_DEPTH + 1 : leaves / 3;
    const leaf_side along_u = {level, is_right_corner(number), false},
                    along_v = {level, is_top_corner(number), false};
    const grid_area core = {lines_of_leaf(along_u, grid->width),
                            lines_of_leaf(along_v, grid->height)};
    return core;
}

enum {
    RESIDUAL_PARTS = 8
};

/* What is evaluated vertex by vertex after the leaves' areas: the cores that are more than a
 * corner, and then the sides that snap. They may overlap. */
SHARED grid_area find_residual(const leaf_cache *cache, const patch_grid *grid, uint32_t part,
                               bool is_copied) {
    const uint32_t side = part % 4;
    const uint32_t line = side == 1 ? grid->width : side == 2 ? grid->height : 0;
    const line_range along = {1, steps_of_side(grid, side)}, across = {line, line + 1};
    const grid_area core = find_core(cache, grid, side), none = {{0, 0}, {0, 0}},
                    border = {side % 2 ? across : along, side % 2 ? along : across};
    if (part < 4)
        return count_vertices(core) > 1 ? core : none;
    return part < RESIDUAL_PARTS && needs_snapping(grid, side, is_copied) ? border : none;
}

/* Every lane of the team must call this together. */
SHARED varying3 evaluate_residual(const cache_context *context, const irregular_patch *form,
                                  const patch_grid *grid, varying_int x, varying_int y) {
    const evaluator positions = {context, &form->head, NULL, &form->cache, NULL,
                                 NULL,    0.5f,        3,    false};
    return evaluate(&positions, point_of_sample(snap_on_quad(grid, x, y), false, false)).at.value;
}

/* Overwrites the patch's corners with their limit points, after the leaves' areas are filled.
 * `vertices` are the tile's own. */
SHARED void put_corners(const float_quad *arena, const irregular_patch *form,
                        const patch_grid *grid, const tile_area *tile, vec3 *vertices,
                        thread_team team) {
    for (uint32_t corner = team.lane; corner < 4; corner += team.lanes) {
        const uint32_t index =
            index_of_corner(grid, tile, is_right_corner(corner), is_top_corner(corner));
        if (index != UINT32_MAX)
            vertices[index] =
                plus(point_in_block((const point_block *)(arena + form->cache.first_stage), corner),
                     form->head.origin);
    }
}

#endif
