/* The weights of a tile's columns or rows, eight at a time, with the bits of term_weights.
 * vertex_pairs.h says why the CPU has its own. */
#ifndef CLUSTESS_CPU_LINE_WEIGHTS_H
#define CLUSTESS_CPU_LINE_WEIGHTS_H

#include "float8.h"
#include "kernel/fill/leaf_areas.h"

/* For each line, its parameter, and on a spline the weights of its two bends. */
typedef struct line_weights {
    float of[3][MAX_TILE_SIDE + LANES];
} line_weights;

static inline void set_weights(line_weights *weights, uint32_t which, uint32_t first,
                               float8 values) {
    memcpy(weights->of[which] + first, &values, sizeof values);
}

/* The value of clustess_bend. */
static inline float8 bend_lanes(float8 distance, float8 nearness, float sharpness) {
    if (!(sharpness > 0))
        return multiply_lanes(multiply_lanes(nearness, nearness), nearness);
    const clustess_crease crease = clustess_make_crease(sharpness);
    const float8 zero = in_all_lanes(0);
    const float8 coarse = larger_lanes(
        multiply_add_lanes(in_all_lanes(-crease.growth), distance, in_all_lanes(1)), zero);
    const float8 fine =
        larger_lanes(multiply_add_lanes(in_all_lanes(2), coarse, in_all_lanes(-1)), zero);
    const float8 coarse_part =
                     multiply_lanes(in_all_lanes(crease.coarse), multiply_lanes(coarse, coarse)),
                 fine_part = multiply_lanes(in_all_lanes(crease.fine), multiply_lanes(fine, fine));
    return multiply_add_lanes(coarse_part, coarse, multiply_lanes(fine_part, fine));
}

/* Lines that lie `first`, `first + step` and so on from a side of a patch of `steps`. */
typedef struct line_run {
    float first, step, steps;
    uint32_t count;
    leaf_axis axis;
} line_run;

static inline void weigh_lines(line_run lines, float sharpness_low, float sharpness_high,
                               line_weights *weights) {
    const float8 step = in_all_lanes(lines.step);
    float8 distances = multiply_add_lanes(lane_numbers(), step, in_all_lanes(lines.first));
    NOT_UNROLLED
    for (uint32_t first = 0; first < lines.count; first += LANES) {
        const float8 t =
            multiply_add_lanes(divide_lanes(distances, in_all_lanes(lines.steps)),
                               in_all_lanes(lines.axis.scale), in_all_lanes(lines.axis.offset));
        const float8 rest = subtract_lanes(in_all_lanes(1), t);
        set_weights(weights, 0, first, t);
        set_weights(weights, 1, first, bend_lanes(t, rest, sharpness_low));
        set_weights(weights, 2, first, bend_lanes(rest, t, sharpness_high));
        distances = multiply_add_lanes(in_all_lanes(LANES), step, distances);
    }
}

/* A plain patch's lines need only their parameters, which run from -1 to 1. */
static inline void place_plain_lines(uint32_t first, uint32_t count, float inverse_steps,
                                     line_weights *weights) {
    for (uint32_t i = 0; i < count; i += LANES)
        set_weights(weights, 0, i,
                    multiply_add_lanes(add_lanes(lane_numbers(), in_all_lanes((float)(first + i))),
                                       in_all_lanes(2 * inverse_steps), in_all_lanes(-1)));
}

#endif
