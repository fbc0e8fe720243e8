/* Fills irregular quads leaf by leaf. The vertices in one leaf of a chain form a rectangle, so a
 * leaf is collapsed once for each row, as a regular patch is. The bits are those of evaluate.h,
 * which does the few vertices that are left. */
#ifndef CLUSTESS_LEAF_AREAS_H
#define CLUSTESS_LEAF_AREAS_H

#include "evaluate.h"
#include "tiles.h"

typedef struct irregular_workspace {
    surface_cache cache;
    point_block arena[POSITION_ARENA_BLOCKS];
} irregular_workspace;

/* Columns or rows of a patch's grid, from `first` to below `end`. */
typedef struct line_range {
    uint32_t first, end;
} line_range;

SHARED uint32_t count_lines(line_range lines) {
    return lines.end - lines.first;
}

SHARED line_range lines_in_tile(line_range lines, uint32_t tile_start, uint32_t tile_size) {
    const uint32_t first = max_u32(lines.first, tile_start);
    const line_range clipped = {first,
                                max_u32(min_u32(lines.end, tile_start + tile_size + 1), first)};
    return clipped;
}

/* What a leaf covers along one axis. */
typedef struct leaf_side {
    uint32_t level;
    bool is_high; /* in the half of the patch that is farther from 0 */
    bool is_far;  /* in the half of its level that is farther from the patch's corner */
} leaf_side;

/* How many of a half's lines are closer to the corner than the far part of `level`. */
SHARED uint32_t lines_within(uint32_t steps, bool is_high, uint32_t level) {
    return level ? ((steps - 1) >> (level + 1)) + 1 : (steps + 2 - is_high) / 2;
}

SHARED line_range lines_of_leaf(leaf_side side, uint32_t steps) {
    const uint32_t nearest = side.is_far ? lines_within(steps, side.is_high, side.level) : 0;
    const uint32_t end = lines_within(steps, side.is_high, side.level - side.is_far);
    const line_range low = {nearest, end}, high = {steps + 1 - end, steps + 1 - nearest};
    return side.is_high ? high : low;
}

/* Maps a line's distance from the patch's nearest side, as a fraction, to the leaf's parameter. */
typedef struct leaf_axis {
    float scale, offset;
} leaf_axis;

SHARED leaf_axis axis_of_leaf(leaf_side side) {
    const float growth = clustess_float_of_bits((128 + side.level) << 23);
    const leaf_axis axis = {side.is_far ? -growth : growth, side.is_far ? 2.0f : 0.0f};
    return axis;
}

SHARED float parameter_of_line(leaf_side side, uint32_t line, uint32_t steps) {
    const leaf_axis axis = axis_of_leaf(side);
    return fmaf(fraction_of(side.is_high ? steps - line : line, steps), axis.scale, axis.offset);
}

/* A cached leaf, in few enough bits to pass between lanes. */
typedef struct leaf_name {
    uint16_t first_quad; /* in the arena */
    uint8_t level;
    uint8_t corners; /* 4 times its quadrant, plus its number as a child */
} leaf_name;

SHARED bool is_right_corner(uint32_t corner) {
    return (corner + 1) & 2;
}

SHARED bool is_top_corner(uint32_t corner) {
    return corner & 2;
}

SHARED leaf_side side_along_u(leaf_name name) {
    const leaf_side side = {name.level, is_right_corner(name.corners / 4u),
                            is_right_corner(name.corners)};
    return side;
}

SHARED leaf_side side_along_v(leaf_name name) {
    const leaf_side side = {name.level, is_top_corner(name.corners / 4u),
                            is_top_corner(name.corners)};
    return side;
}

SHARED held_curve curve_of_row(const irregular_workspace *space, leaf_name name, tree_leaf creases,
                               uint32_t row, uint32_t steps) {
    return curve_at(
        (const point_block *)((const float_quad *)space->arena + name.first_quad),
        term_weights(parameter_of_line(side_along_v(name), row, steps), creases.sharpness_v, 0));
}

typedef struct leaf_area {
    leaf_name name;
    tree_leaf creases;
    line_range columns, rows;
} leaf_area;

SHARED uint32_t leaves_with_areas(cached_quadrant part) {
    return part.chain ? part.cached_leaves : 0;
}

SHARED leaf_slots slots_with_areas(const surface_cache *cache) {
    return slots_of_counts(
        leaves_with_areas(cache->quadrants[0]), leaves_with_areas(cache->quadrants[1]),
        leaves_with_areas(cache->quadrants[2]), leaves_with_areas(cache->quadrants[3]));
}

/* The inverse of leaf_of_chain. */
SHARED leaf_area find_leaf_area(const surface_cache *cache, const placement *grid, leaf_slot slot) {
    const cached_quadrant part = cache->quadrants[slot.quadrant];
    const uint32_t levels = part.chain / 2u, level = min_u32(slot.leaf / 3 + 1, levels);
    const uint32_t child =
        level ? slot.leaf + 4 - 3 * level - (part.chain % 2 && level == levels) : 0;
    const leaf_name name = {(uint16_t)(part.first_quad + LEAF_STRIDE * slot.leaf), (uint8_t)level,
                            (uint8_t)(4 * slot.quadrant + child)};
    const leaf_area area = {name, cache->creases[part.first_slot + slot.leaf],
                            lines_of_leaf(side_along_u(name), grid->width),
                            lines_of_leaf(side_along_v(name), grid->height)};
    return area;
}

/* `controls` is scratch memory of MAX_CONTROL_BLOCKS. */
SHARED void cache_irregular_job(const frame *work, const job *task, const patch_setting *setting,
                                point_block *controls, irregular_workspace *space, team crew) {
    const surface_source source =
        positions_of_job(&work->tessellations[task->tessellation], task, KIND_IRREGULAR);
    const cache_request request = {setting->steps, POSITION_ARENA_BLOCKS, false};
    cache_surface(setting->tables, &source, request, controls, &space->cache, space->arena, crew);
    if (space->cache.has_huge_values)
        suspect_inactive(work);
}

#endif
