/* Fills irregular quads leaf by leaf. The vertices in one leaf of a chain form a rectangle, so a
 * leaf is collapsed once for each row, as a regular patch is. The bits are those of evaluate.h,
 * which does the few vertices that are left. */
#ifndef CLUSTESS_LEAF_AREAS_H
#define CLUSTESS_LEAF_AREAS_H

#include "fill_pass.h"
#include "kernel/eval/evaluate.h"
#include "kernel/layout/tiles.h"

/* An irregular patch, ready to fill. Its leaves lie in the team's arena. */
typedef struct irregular_patch {
    surface_head head;
    leaf_cache cache;
} irregular_patch;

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

/* A kept leaf, in few enough bits to pass between lanes. */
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

SHARED row_curve curve_of_row(const float_quad *arena, leaf_name name, tree_leaf creases,
                              uint32_t row, uint32_t steps) {
    return curve_at(
        (const point_block *)(arena + name.first_quad),
        term_weights(parameter_of_line(side_along_v(name), row, steps), creases.sharpness_v, 0));
}

typedef struct leaf_area {
    leaf_name name;
    tree_leaf creases;
    line_range columns, rows;
} leaf_area;

SHARED uint32_t leaves_with_areas(quadrant_shape shape) {
    return shape.levels < 0 ? 0 : kept_leaves(shape);
}

SHARED leaf_sequence sequence_with_areas(const leaf_cache *cache) {
    uint32_t counts = 0;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 4; i++)
        counts |= leaves_with_areas(shape_of_quadrant(cache, i)) << 8 * i;
    return sequence_of(counts);
}

SHARED tree_leaf creases_in_label(const float_quad *label) {
    const tree_leaf creases = {label->at[0], label->at[1]};
    return creases;
}

/* The inverse of leaf_of_chain. */
SHARED leaf_area find_leaf_area(const leaf_cache *cache, const float_quad *arena,
                                const patch_grid *grid, leaf_number leaf) {
    const quadrant_shape shape = shape_of_quadrant(cache, leaf.quadrant);
    const uint32_t levels = (uint32_t)shape.levels, level = min_u32(leaf.index / 3 + 1, levels),
                   offset = quads_of_leaf(3) * leaf.index;
    const uint32_t child =
        level ? leaf.index + 4 - 3 * level - ((shape.kept_and_ends & 1) && level == levels) : 0;
    const leaf_name name = {(uint16_t)((uint32_t)shape.first_leaf + offset), (uint8_t)level,
                            (uint8_t)(4 * leaf.quadrant + child)};
    const leaf_area area = {name, creases_in_label(arena + shape.first_label + offset),
                            lines_of_leaf(side_along_u(name), grid->width),
                            lines_of_leaf(side_along_v(name), grid->height)};
    return area;
}

/* A warp has a lane for each area, and three may be whole quadrants. */
enum {
    MAX_WARP_AREAS = 32
};

/* `controls` is scratch memory of MAX_CONTROL_BLOCKS. */
SHARED void prepare_irregular_job(const fill_pass *pass, const job_record *job,
                                  const patch_grid *grid, const cache_context *context,
                                  uint32_t arena_quads, float_quad *controls,
                                  irregular_patch *form) {
    const surface_source source =
        positions_of_job(&pass->scene.tessellations[job->tessellation], job, KIND_IRREGULAR);
    const cache_request request = {&source,
                                   value_at(&source, source.surface[SURFACE_POINTS]),
                                   3,
                                   max_u32(grid->width, grid->height),
                                   BY_PROCESSOR(MAX_WARP_AREAS - 3, UINT32_MAX),
                                   0,
                                   arena_quads,
                                   controls,
                                   NULL};
    sync_team(context->team); /* the memory may still be in use */
    if (start_leaf_cache(context, &form->cache, &request))
        suspect_inactive(pass);
    const surface_head head = {{{0, 0, 0, 0}}, request.origin, FORM_PLANNED};
    if (context->team.lane == 0)
        form->head = head;
    sync_team(context->team);
}

#endif
