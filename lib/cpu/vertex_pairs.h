/* Fills a rectangle of a bicubic patch two vertices at a time. A pair lies in six lanes, as it will
 * in memory. This repeats the operations of kernel/eval/curve.h in their order, and test_scene
 * compares the bytes. It is not written once over `varying`, because a leaf's rows are often one to
 * four vertices long and would leave most of eight elements idle: through the fill that is,
 * osd_car.obj at rate 16 takes three times as long. */
#ifndef CLUSTESS_CPU_VERTEX_PAIRS_H
#define CLUSTESS_CPU_VERTEX_PAIRS_H

#include "kernel/eval/spline.h"
#include "line_weights.h"

/* Four points in two registers: x0 x1 z0 z1 y0 y1 z0 z1, and the same of the last two. */
typedef struct packed_row {
    float8 first, last;
} packed_row;

static inline packed_row pack_row(const float_quad *x, const float_quad *y, const float_quad *z) {
    const float8 xy = lanes_of_quads(x, y), zz = lanes_of_quads(z, z);
    return (packed_row){zip_lanes(xy, zz, false), zip_lanes(xy, zz, true)};
}

static inline packed_row add_scaled_row(packed_row base, float scale, packed_row row) {
    return (packed_row){multiply_add_lanes(in_all_lanes(scale), row.first, base.first),
                        multiply_add_lanes(in_all_lanes(scale), row.last, base.last)};
}

/* A spline's terms, or a cubic's coefficients, each as a pair. */
typedef struct paired_curve {
    float8 parts[4];
} paired_curve;

static inline paired_curve pair_row(packed_row row) {
    static const int32_t even[LANES] = {0, 4, 2, 0, 4, 2}, odd[LANES] = {1, 5, 3, 1, 5, 3};
    return (paired_curve){{pick_lanes(row.first, even), pick_lanes(row.first, odd),
                           pick_lanes(row.last, even), pick_lanes(row.last, odd)}};
}

static inline float8 pair_point(vec3 point) {
    const float_quad low = {{point.x, point.y, point.z, point.x}}, high = {{point.y, point.z}};
    return lanes_of_quads(&low, &high);
}

enum {
    MAX_PAIRS = MAX_TILE_SIDE / 2 + 1
};

typedef struct pair_weights {
    float8 of[3];
} pair_weights;

typedef enum patch_form {
    OF_TERMS,
    OF_POWERS
} patch_form;

typedef struct packed_patch {
    packed_row rows[4];
    float8 origin; /* with terms */
} packed_patch;

static inline packed_patch pack_terms(const point_block rows[4], float8 origin) {
    packed_patch packed;
    for (int i = 0; i < 4; i++)
        packed.rows[i] = pack_row(&rows[i].x, &rows[i].y, &rows[i].z);
    packed.origin = origin;
    return packed;
}

static inline pair_weights weights_of_pair(patch_form form, const line_weights *columns,
                                           uint32_t first) {
    static const int32_t by_vertex[LANES] = {0, 0, 0, 1, 1, 1};
    pair_weights weights;
    for (int i = 0; i < 3; i++)
        weights.of[i] =
            pick_lanes(lanes_of_two(columns->of[form == OF_TERMS ? i : 0] + first), by_vertex);
    return weights;
}

/* Collapses the patch to one row, with the bits of curve_at or plain_curve. */
static inline paired_curve curve_in_row(patch_form form, const packed_patch *surface,
                                        const line_weights *rows, uint32_t row) {
    packed_row sum = surface->rows[form == OF_TERMS ? 0 : 3];
    for (int i = 1; i < 4; i++)
        sum = form == OF_TERMS ? add_scaled_row(sum, rows->of[i - 1][row], surface->rows[i])
                               : add_scaled_row(surface->rows[3 - i], rows->of[0][row], sum);
    return pair_row(sum);
}

static inline float8 pair_on_cubic(const paired_curve *curve, float8 t) {
    float8 sum = curve->parts[3];
    for (int i = 2; i >= 0; i--)
        sum = multiply_add_lanes(t, sum, curve->parts[i]);
    return sum;
}

/* Two vertices of a row, with the bits of point_on_curve or point_on_cubic. */
static inline float8 pair_on_curve(patch_form form, const paired_curve *curve,
                                   const pair_weights *weights, float8 origin) {
    if (form == OF_POWERS)
        return pair_on_cubic(curve, weights->of[0]);
    float8 sum = curve->parts[0];
    for (int i = 1; i < 4; i++)
        sum = multiply_add_lanes(weights->of[i - 1], curve->parts[i], sum);
    return add_lanes(sum, origin);
}

typedef struct rectangle {
    vec3 *first;
    uint32_t columns, rows; /* at least 1 */
    uint32_t stride;
} rectangle;

/* It writes no other vertex. In an odd number of columns, the last two pairs overlap. */
static inline void fill_rectangle(patch_form form, const packed_patch *surface,
                                  const line_weights *columns, const line_weights *rows,
                                  rectangle area) {
    const uint32_t early_pairs = (area.columns - 1) / 2, last = max_u32(area.columns, 2) - 2;
    const pair_weights last_weights = weights_of_pair(form, columns, last);
    pair_weights weights[MAX_PAIRS];
    NOT_UNROLLED
    for (uint32_t i = 0; i < early_pairs; i++)
        weights[i] = weights_of_pair(form, columns, 2 * i);
    vec3 *run = area.first;
    for (uint32_t row = 0; row < area.rows; row++, run += area.stride) {
        const paired_curve curve = curve_in_row(form, surface, rows, row);
        NOT_UNROLLED
        for (size_t i = 0; i < early_pairs; i++)
            spill_six_lanes(run + 2 * i, pair_on_curve(form, &curve, &weights[i], surface->origin));
        const float8 pair = pair_on_curve(form, &curve, &last_weights, surface->origin);
        if (area.columns > 1)
            store_six_lanes(run + last, pair);
        else
            store_three_lanes(run, pair);
    }
}

#endif
