/* The way down a quadrant of a patch that has no plan. It starts from a window on the rings of the
 * patch's corners. While it stays at the corner, each step takes the points there from the next
 * ring. */
#ifndef CLUSTESS_DESCENT_H
#define CLUSTESS_DESCENT_H

#include "leaves.h"
#include "weighted_sums.h"
#include "window_surface.h"

SHARED const unplanned_surface *unplanned_of(const surface_source *source) {
    return (const unplanned_surface *)source->surface;
}

/* One of the six quads of a ring_corner. */
SHARED varying_quad part_of_corner(const surface_source *source, varying_int corner,
                                   uint32_t part) {
    return gather_quad((const float_quad *)unplanned_of(source)->corners + part,
                       make_index(6 * corner));
}

SHARED varying_int half_of_word(varying word, int half) {
    return bits_of(word) >> 16 * half & 0xffff;
}

SHARED varying ring_value(const surface_source *source, varying_int point, varying_int axis) {
    return gather_floats((const float *)source->rings, 3 * point + axis);
}

typedef struct corner_head {
    varying_int anchor, first_point, ring_points, steps;
} corner_head;

SHARED corner_head head_of_corner(const surface_source *source, varying_int corner) {
    const varying_quad read = part_of_corner(source, corner, 0);
    const corner_head head = {bits_of(read.at[0]), bits_of(read.at[1]), bits_of(read.at[2]),
                              bits_of(read.at[3])};
    return head;
}

SHARED vec3 origin_of_unplanned(const surface_source *source) {
    return value_at(source, unplanned_of(source)->corners[0].anchor);
}

/* This and all that follows is relative to the patch's origin. */
SHARED varying anchor_of_corner(const surface_source *source, const corner_head *head,
                                varying_int axis) {
    const char *values = source->values;
    const float *origin =
        (const float *)(values + (size_t)unplanned_of(source)->corners[0].anchor * source->stride);
    varying found = same(0);
    for (uint32_t i = 0; i < ELEMENTS; i++)
        ELEMENT(found, i) = ((const float *)(values + (size_t)ELEMENT(head->anchor, i) *
                                                          source->stride))[ELEMENT(axis, i)] -
                            origin[ELEMENT(axis, i)];
    return found;
}

/* What the ring that a corner's window starts from is relative to. */
SHARED varying offset_of_corner(const surface_source *source, const corner_head *head,
                                varying_int axis) {
    const varying anchor = anchor_of_corner(source, head, axis);
    return unplanned_of(source)->flags & UNPLANNED_SUB_QUAD
               ? anchor + ring_value(source, head->first_point - head->ring_points, axis)
               : anchor;
}

/* The level of the rings that the first windows are in. */
SHARED int32_t first_level_of(const surface_source *source) {
    return unplanned_of(source)->flags & UNPLANNED_SUB_QUAD ? 2 : 1;
}

SHARED varying_int ring_at_level(const surface_source *source, const corner_head *head,
                                 varying_int level) {
    return head->first_point + (level - first_level_of(source)) * head->ring_points;
}

/* The limit for `which` 0, and then the tangents. */
SHARED varying limit_value(const surface_source *source, const corner_head *head, int32_t which,
                           varying_int axis) {
    return ring_value(source, ring_at_level(source, head, same_int(1)) + (which - LIMIT_POINTS),
                      axis);
}

SHARED varying limit_of_corner(const surface_source *source, const corner_head *head,
                               varying_int axis) {
    return anchor_of_corner(source, head, axis) + limit_value(source, head, 0, axis);
}

/* The corner whose ring has a window's last column, its last row, or the point in both. */
SHARED varying_int neighbour_of(varying_int corner, int which, bool is_triangle) {
    const int32_t of_quad[3] = {0xb1, 0x1b, 0x4e}, of_triangle[3] = {0x49, 0x92, 0x24};
    return same_int(is_triangle ? of_triangle[which] : of_quad[which]) >> 2 * corner & 3;
}

/* A quadrant, for each element its own. */
typedef struct descent {
    const surface_source *source;
    bool is_triangle, is_chaikin;
    varying_int corner;
    corner_head head;
    varying_quad slots[2];
    crease_line lines[2];
} descent;

SHARED descent start_descent(const surface_source *source, varying_int corner, bool is_triangle) {
    const varying_quad early = part_of_corner(source, corner, 3),
                       late = part_of_corner(source, corner, 4);
    const descent made = {source,
                          is_triangle,
                          (unplanned_of(source)->flags & UNPLANNED_CHAIKIN) != 0,
                          corner,
                          head_of_corner(source, corner),
                          {part_of_corner(source, corner, 1), part_of_corner(source, corner, 2)},
                          {{early.at[0], early.at[0], early.at[0], early.at[1], early.at[2]},
                           {early.at[3], early.at[3], early.at[3], late.at[0], late.at[1]}}};
    return made;
}

SHARED varying_int slot_at(const descent *self, int x, int y) {
    return half_of_word(self->slots[y / 2].at[2 * (y % 2) + x / 2], x % 2);
}

SHARED window first_window(const descent *self, varying_int axis) {
    const surface_source *source = self->source;
    window first;
    first.offset = offset_of_corner(source, &self->head, axis);
    varying_int starts[4] = {self->head.first_point};
    varying shifts[4] = {same(0)};
    CLUSTESS_UNROLL
    for (int i = 1; i < 4; i++) {
        const corner_head other =
            head_of_corner(source, neighbour_of(self->corner, i - 1, self->is_triangle));
        starts[i] = other.first_point;
        shifts[i] = offset_of_corner(source, &other, axis) - first.offset;
    }
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++) {
        const int x = i % 4, y = i / 4, owner = (x == 3) + 2 * (y == 3);
        /* The middle of a triangle's third side is not in this corner's ring. */
        const bool is_next = x == 2 && y == 2 && self->is_triangle;
        first.at[y][x] =
            ring_value(source, (is_next ? starts[1] : starts[owner]) + slot_at(self, x, y), axis) +
            (is_next ? shifts[1] : shifts[owner]);
    }
    return first;
}

/* Step `number` of a descent, counting from 0. */
typedef struct descent_step {
    line_step lines[2];
    int32_t number;
    varying_bool is_at_corner;
} descent_step;

SHARED descent_step plan_step(const descent *self, int32_t number, varying_bool is_at_corner) {
    descent_step step = {{step_even_line(self->lines[0].own), step_even_line(self->lines[1].own)},
                         number,
                         is_at_corner};
    if (!self->is_chaikin)
        return step;
    const varying_int points = self->head.ring_points,
                      spokes = self->is_triangle ? points - 1 : points >> 1;
    const varying_int row = bits_of(part_of_corner(self->source, self->corner, 5).at[3]) +
                            min_int(same_int(number), self->head.steps - 1) * spokes;
    const varying both_spokes = part_of_corner(self->source, self->corner, 4).at[2];
    CLUSTESS_UNROLL
    for (int i = 0; i < 2; i++) {
        const varying_int rule = row + half_of_word(both_spokes, i);
        const float_quad *rules = (const float_quad *)self->source->rules;
        step.lines[i] =
            step_any_line(&self->lines[i], is_at_corner, gather_quad(rules, make_index(rule)).at[3],
                          gather_quad(rules, make_index(rule + spokes)).at[3]);
    }
    return step;
}

SHARED fine_window take_step(const descent *self, const descent_step *step, const window *coarse,
                             varying_int axis) {
    fine_window fine = step_window(*coarse, step->lines, self->is_triangle);
    if (self->is_triangle && step->number == 0)
        sharpen_third_side(coarse, part_of_corner(self->source, self->corner, 5), &fine);
    const varying_int ring =
        self->head.first_point +
        min_int(same_int(step->number + 1), self->head.steps) * self->head.ring_points;
    CLUSTESS_UNROLL
    for (int i = 0; i < 9; i++) {
        varying *point = &fine.at[i / 3][i % 3];
        if (i < 8 || !self->is_triangle)
            *point =
                choose(step->is_at_corner,
                       ring_value(self->source, ring + slot_at(self, i % 3, i / 3), axis), *point);
    }
    return fine;
}

/* A triangle has no middle quadrant: every sample goes by the corner that it is nearest to. */
SHARED tree_place place_by_corner(patch_point at, bool is_triangle) {
    if (!is_triangle)
        return place_in_quadrant(at, false);
    const varying_bool is_first = both(at.rest_u >= at.u, at.rest_u >= at.v),
                       is_second = at.u >= at.v;
    const varying two = same(2), none = same(0);
    const tree_place place = {int_where(is_not(is_first), 2) -
                                  int_where(both(is_not(is_first), is_second), 1),
                              2.0f * choose(is_first, at.u, choose(is_second, at.v, at.rest_u)),
                              2.0f * choose(is_first, at.v, choose(is_second, at.rest_u, at.u)),
                              {choose(is_first, two, choose(is_second, none, -two)),
                               choose(is_first, none, choose(is_second, two, -two))},
                              {choose(is_first, none, choose(is_second, -two, two)),
                               choose(is_first, two, choose(is_second, -two, none))}};
    return place;
}

SHARED window choose_window(varying_bool holds, window then, const window *otherwise) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++)
        then.at[i / 4][i % 4] = choose(holds, then.at[i / 4][i % 4], otherwise->at[i / 4][i % 4]);
    then.offset = choose(holds, then.offset, otherwise->offset);
    return then;
}

/* Takes one axis of each element down to a cell whose creases are even. Returns how many times
 * smaller than the quadrant that is. */
SHARED varying descend_to_cell(descent way, varying_int axis, window_sample *sample) {
    window *own = &sample->axes[0];
    *own = first_window(&way, axis);
    sample->sharpnesses[0] = way.lines[0].own;
    sample->sharpnesses[1] = way.lines[1].own;
    varying growth = same(1);
    varying_bool is_at_corner = same_bool(true), goes_on = way.head.steps > 0;
    KEEP_ROLLED
    for (int32_t number = 0; elements_where(goes_on); number++) {
        const descent_step step = plan_step(&way, number, is_at_corner);
        const varying x = 2.0f * sample->x, y = 2.0f * sample->y;
        const varying_bool is_right = x >= 1.0f, is_top = y >= 1.0f;
        const fine_window fine = take_step(&way, &step, own, axis);
        *own = choose_window(goes_on, quarter_of(&fine, is_right, is_top), own);
        way.lines[0] = line_of_quarter(&step.lines[0], is_right, is_top);
        way.lines[1] = line_of_quarter(&step.lines[1], is_top, is_right);
        sample->sharpnesses[0] = choose(goes_on, way.lines[0].own, sample->sharpnesses[0]);
        sample->sharpnesses[1] = choose(goes_on, way.lines[1].own, sample->sharpnesses[1]);
        sample->x = choose(goes_on, choose(is_right, x - 1.0f, x), sample->x);
        sample->y = choose(goes_on, choose(is_top, y - 1.0f, y), sample->y);
        growth = choose(goes_on, 2.0f * growth, growth);
        is_at_corner = both(is_at_corner, both(is_not(is_right), is_not(is_top)));
        const varying_bool is_even = both(is_even_line(&way.lines[0]), is_even_line(&way.lines[1]));
        goes_on = both(both(goes_on, is_not(both(is_at_corner, way.head.steps == number + 1))),
                       is_not(both(is_not(is_at_corner), is_even)));
    }
    return growth;
}

/* Its derivatives are along the cell, which is `growth` times smaller than the quadrant. */
typedef struct cell_jet {
    jet at;
    varying growth;
} cell_jet;

/* The last axis also stands for any that a UV lacks. */
SHARED varying3 with_axis(varying3 vector, uint32_t axis, varying3 from) {
    return make3(axis == 0 ? from.x : vector.x, axis == 1 ? from.x : vector.y, from.x);
}

/* One axis at a time, since all three would not fit in a GPU's registers. */
SHARED_AND_RARE cell_jet evaluate_by_descent(const surface_source *source, const tree_place *start,
                                             uint32_t axes, bool is_triangle) {
    cell_jet found = {zero_jet(), same(1)};
    KEEP_ROLLED
    for (uint32_t axis = 0; axis < axes; axis++) {
        LOAD_AGAIN();
        window_sample sample;
        sample.x = start->u;
        sample.y = start->v;
        found.growth = descend_to_cell(start_descent(source, start->child, is_triangle),
                                       same_int((int32_t)axis), &sample);
        sample.axes[1] = sample.axes[2] = sample.axes[0];
        const jet own = evaluate_cell(&sample, is_triangle), *all = &found.at;
        const jet joined = {
            with_axis(all->value, axis, own.value), with_axis(all->du, axis, own.du),
            with_axis(all->dv, axis, own.dv),       with_axis(all->duu, axis, own.duu),
            with_axis(all->duv, axis, own.duv),     with_axis(all->dvv, axis, own.dvv)};
        found.at = joined;
    }
    return found;
}

#endif
