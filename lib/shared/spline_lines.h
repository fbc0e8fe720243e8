/* A spline's tile, collapsed once for each row and column, which leaves little to do for a vertex
 * and its tangents. The bits are those of evaluate.h. */
#ifndef CLUSTESS_SPLINE_LINES_H
#define CLUSTESS_SPLINE_LINES_H

#include "evaluate.h"
#include "tile_points.h"

enum {
    MAX_SPLINE_ROWS = 17 /* so that the tables fit in an arena. Taller tiles are rare. */
};

typedef struct spline_row {
    float_quad curve[3], rise[3]; /* by coordinate: the terms of the value, and of its dv */
} spline_row;

/* By variant and line, as in tile_points. */
typedef struct spline_lines {
    point_block terms[4];                     /* the patch's, where its arena has them */
    float_quad columns[3][MAX_TILE_SIDE + 1]; /* the weights of the two bends, then their slopes */
    spline_row rows[3][MAX_SPLINE_ROWS];
} spline_lines;

SHARED void collapse_along_line(tile_line line, float_quad sides, spline_lines *found) {
    const clustess_curve_weights weights = clustess_term_weights(
        line.at, line.is_row ? sides.at[0] : sides.at[3], line.is_row ? sides.at[2] : sides.at[1]);
    if (!line.is_row) {
        const float_quad bends = {
            {weights.value[2], weights.value[3], weights.slope[2], weights.slope[3]}};
        found->columns[line.variant][line.number] = bends;
        return;
    }
    spline_row *row = &found->rows[line.variant][line.number];
    CLUSTESS_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float_quad *terms = (const float_quad *)found->terms + axis;
        const float_quad a = terms[0], b = terms[3], c = terms[6], d = terms[9];
        row->curve[axis] = blend_quads(quad_of(weights.value), a, b, c, d);
        row->rise[axis] = slope_of_quads(quad_of(weights.slope), b, c, d);
    }
}

SHARED jet evaluate_on_lines(const spline_lines *tables, line_pair lines, float u, vec3 origin) {
    const float_quad bends = tables->columns[lines.u_variant][lines.x],
                     along_u = {{1, u, bends.at[0], bends.at[1]}},
                     u_slope = {{0, 1, bends.at[2], bends.at[3]}};
    const spline_row *row = &tables->rows[lines.v_variant][lines.y];
    const vec3 x = weigh_curve(along_u, u_slope, row->curve[0], row->rise[0]),
               y = weigh_curve(along_u, u_slope, row->curve[1], row->rise[1]),
               z = weigh_curve(along_u, u_slope, row->curve[2], row->rise[2]);
    const jet found = {
        plus(make_vec3(x.x, y.x, z.x), origin), {x.y, y.y, z.y}, {x.z, y.z, z.z}, NO_CORNER};
    return found;
}

#endif
