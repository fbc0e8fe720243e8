/* One step of subdivision on one coordinate of a regular grid: from the 4×4 points around a cell to
 * the 5×5 around its four quarters. Under Loop a cell is two triangles, and edges join (x + 1, y)
 * to (x, y + 1). Only the two lines through point (1, 1) can be creases. */
#ifndef CLUSTESS_WINDOW_H
#define CLUSTESS_WINDOW_H

#include "kernel/core/varying.h"

#include <clustess/basis.h>

/* Points are [y][x], and relative to `offset`. */
typedef struct window {
    varying at[4][4], offset;
} window;

typedef struct fine_window {
    varying at[5][5], offset;
} fine_window;

/* The sharpness of a line's three edges, and of the outer halves of the outer two. Only under
 * Chaikin's rule can they differ. */
typedef struct crease_line {
    varying far_before, before, own, after, far_after;
} crease_line;

typedef struct line_step {
    varying shares[5]; /* of the crease's rule, in each of the line's new points */
    crease_line halves[2];
} line_step;

SHARED varying_bool is_finite_crease(varying sharpness) {
    return both(sharpness > 0.0f, sharpness < CLUSTESS_INFINITELY_SHARP);
}

SHARED varying decayed(varying sharpness) {
    return choose(sharpness < CLUSTESS_INFINITELY_SHARP, at_least(sharpness - 1.0f, same(0)),
                  sharpness);
}

/* The next three follow OpenSubdiv's Sdc, for a vertex with just two edges that may be sharp. */
SHARED varying half_beside(varying own, varying other) {
    const varying_bool blends =
        both(both(is_finite_crease(own), is_finite_crease(other)), own != other);
    return decayed(choose(blends, 0.75f * own + 0.25f * ((own + other) - own), own));
}

SHARED varying share_at_edge(varying sharpness, varying first_half, varying second_half) {
    return choose(both(first_half > 0.0f, second_half > 0.0f), same(1), sharpness);
}

SHARED varying share_at_vertex(varying first, varying second, varying first_half,
                               varying second_half) {
    const varying ending = choose(first_half > 0.0f, choose(second_half > 0.0f, same(1), second),
                                  choose(second_half > 0.0f, first, 0.5f * (first + second)));
    return choose(both(first > 0.0f, second > 0.0f), at_most(ending, same(1)), same(0));
}

SHARED crease_line even_line(varying sharpness) {
    const varying half = decayed(sharpness);
    const crease_line line = {half, sharpness, sharpness, sharpness, half};
    return line;
}

SHARED varying_bool is_even_line(const crease_line *line) {
    const varying half = decayed(line->own);
    return both(both(line->before == line->own, line->after == line->own),
                both(line->far_before == half, line->far_after == half));
}

SHARED line_step step_even_line(varying sharpness) {
    const varying share = at_most(sharpness, same(1));
    const crease_line half = even_line(decayed(sharpness));
    const line_step step = {{share, share, share, share, share}, {half, half}};
    return step;
}

/* At a patch's corner more edges meet, so there the fan's rules give `near_half`, and the
 * `near_quarter` of that. */
SHARED line_step step_any_line(const crease_line *line, varying_bool is_at_corner,
                               varying near_half, varying near_quarter) {
    const varying a = line->far_before,
                  b = choose(is_at_corner, near_half, half_beside(line->before, line->own)),
                  c = choose(is_at_corner, near_half, half_beside(line->own, line->before)),
                  d = half_beside(line->own, line->after), e = half_beside(line->after, line->own),
                  f = line->far_after;
    const line_step step = {
        {share_at_edge(line->before, a, b), share_at_vertex(line->before, line->own, b, c),
         share_at_edge(line->own, c, d), share_at_vertex(line->own, line->after, d, e),
         share_at_edge(line->after, e, f)},
        {{half_beside(b, a), b, c, d, half_beside(d, e)},
         {choose(is_at_corner, near_quarter, half_beside(c, b)), c, d, e, half_beside(e, f)}}};
    return step;
}

/* A quarter that does not touch the line has no crease there. */
SHARED crease_line line_of_quarter(const line_step *step, varying_bool is_far,
                                   varying_bool is_away) {
    const crease_line *low = &step->halves[0], *high = &step->halves[1];
    const varying none = same(0);
    const crease_line line = {
        choose(is_away, none, choose(is_far, high->far_before, low->far_before)),
        choose(is_away, none, choose(is_far, high->before, low->before)),
        choose(is_away, none, choose(is_far, high->own, low->own)),
        choose(is_away, none, choose(is_far, high->after, low->after)),
        choose(is_away, none, choose(is_far, high->far_after, low->far_after))};
    return line;
}

SHARED varying point_at_vertex(varying before, varying vertex, varying after) {
    return mad(same(0.125f), (before + vertex) + (vertex + after), 0.5f * vertex);
}

SHARED void halve_curve(varying a, varying b, varying c, varying d, varying fine[5]) {
    fine[0] = 0.5f * (a + b);
    fine[1] = point_at_vertex(a, b, c);
    fine[2] = 0.5f * (b + c);
    fine[3] = point_at_vertex(b, c, d);
    fine[4] = 0.5f * (c + d);
}

SHARED void smooth_quads(const window *coarse, fine_window *fine) {
    varying rows[4][5];
    CLUSTESS_UNROLL
    for (int y = 0; y < 4; y++)
        halve_curve(coarse->at[y][0], coarse->at[y][1], coarse->at[y][2], coarse->at[y][3],
                    rows[y]);
    CLUSTESS_UNROLL
    for (int x = 0; x < 5; x++) {
        varying column[5];
        halve_curve(rows[0][x], rows[1][x], rows[2][x], rows[3][x], column);
        CLUSTESS_UNROLL
        for (int y = 0; y < 5; y++)
            fine->at[y][x] = column[y];
    }
}

SHARED varying point_on_loop_edge(varying ends, varying sides) {
    return mad(same(0.375f), ends, 0.125f * sides);
}

SHARED void smooth_triangles(const window *coarse, fine_window *fine) {
    const varying(*at)[4] = coarse->at;
    CLUSTESS_UNROLL
    for (int j = 0; j < 5; j++) {
        CLUSTESS_UNROLL
        for (int i = 0; i < 5; i++) {
            const int x = (i + 1) / 2, y = (j + 1) / 2;
            if (i % 2 && j % 2)
                fine->at[j][i] =
                    mad(same(0.625f), at[y][x],
                        0.0625f * (at[y][x - 1] + at[y][x + 1] + at[y - 1][x] + at[y + 1][x] +
                                   at[y - 1][x + 1] + at[y + 1][x - 1]));
            else if (j % 2)
                fine->at[j][i] =
                    point_on_loop_edge(at[y][x] + at[y][x + 1], at[y + 1][x] + at[y - 1][x + 1]);
            else if (i % 2)
                fine->at[j][i] =
                    point_on_loop_edge(at[y][x] + at[y + 1][x], at[y][x + 1] + at[y + 1][x - 1]);
            else
                fine->at[j][i] =
                    point_on_loop_edge(at[y][x + 1] + at[y + 1][x], at[y][x] + at[y + 1][x + 1]);
        }
    }
}

SHARED void sharpen(varying *point, varying share, varying sharp) {
    *point = mad(share, sharp - *point, *point);
}

/* `lines` run along x and along y. The result is relative to the coarse point (1, 1). */
SHARED fine_window step_window(window coarse, const line_step lines[2], bool is_triangle) {
    const varying centre = coarse.at[1][1];
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++)
        coarse.at[i / 4][i % 4] -= centre;
    fine_window fine;
    fine.offset = coarse.offset + centre;
    if (is_triangle)
        smooth_triangles(&coarse, &fine);
    else
        smooth_quads(&coarse, &fine);
    varying row[5], column[5];
    halve_curve(coarse.at[1][0], coarse.at[1][1], coarse.at[1][2], coarse.at[1][3], row);
    halve_curve(coarse.at[0][1], coarse.at[1][1], coarse.at[2][1], coarse.at[3][1], column);
    CLUSTESS_UNROLL
    for (int i = 0; i < 5; i++) {
        sharpen(&fine.at[1][i], lines[0].shares[i], row[i]);
        sharpen(&fine.at[i][1], lines[1].shares[i], column[i]);
    }
    return fine;
}

/* A triangle's third side crosses the window of a whole quadrant, from (3, 1) to (1, 3). */
SHARED void sharpen_third_side(const window *coarse, varying_quad shares, fine_window *fine) {
    const varying centre = coarse->at[1][1], a = coarse->at[1][3] - centre,
                  b = coarse->at[2][2] - centre, c = coarse->at[3][1] - centre;
    sharpen(&fine->at[2][4], shares.at[0], 0.5f * (a + b));
    sharpen(&fine->at[3][3], shares.at[1], point_at_vertex(a, b, c));
    sharpen(&fine->at[4][2], shares.at[2], 0.5f * (b + c));
}

SHARED window quarter_of(const fine_window *fine, varying_bool is_right, varying_bool is_top) {
    window quarter;
    quarter.offset = fine->offset;
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++) {
        const varying *low = &fine->at[i / 4][i % 4], *high = &fine->at[i / 4 + 1][i % 4];
        quarter.at[i / 4][i % 4] =
            choose(is_top, choose(is_right, high[1], high[0]), choose(is_right, low[1], low[0]));
    }
    return quarter;
}

#endif
