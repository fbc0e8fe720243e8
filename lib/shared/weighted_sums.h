/* Weighted sums of a patch's points, with weights from its plan. */
#ifndef CLUSTESS_WEIGHTED_SUMS_H
#define CLUSTESS_WEIGHTED_SUMS_H

#include "spline.h"

/* A processor's vector registers hold more than a GPU's lane. */
#if defined(__CUDACC__)
#define BLOCKS_AT_ONCE 1u
#else
#define BLOCKS_AT_ONCE 4u
#endif

SHARED void add_weighted(point_block *sum, float_quad weights, vec3 point) {
    CLUSTESS_UNROLL
    for (int i = 0; i < 4; i++) {
        sum->x.at[i] = fmaf(weights.at[i], point.x, sum->x.at[i]);
        sum->y.at[i] = fmaf(weights.at[i], point.y, sum->y.at[i]);
        sum->z.at[i] = fmaf(weights.at[i], point.z, sum->z.at[i]);
    }
}

/* Up to BLOCKS_AT_ONCE blocks of sums of the points in `sources`. Successive points' weights are
 * `stride` apart. It may read weights for more blocks than `count`; tables never end with those. */
#if defined(__CUDACC__)
SHARED void weigh_blocks(const float_quad *weights, size_t stride, const point_block *sources,
                         uint32_t source_count, point_block *sums, uint32_t /*count*/) {
    point_block sum = {};
    KEEP_ROLLED
    for (uint32_t block = 0; block < source_count; block += 2, weights += 8 * stride) {
        /* Two blocks' weights are in flight at once. */
        const bool has_second = block + 1 < source_count;
        float_quad quads[8] = {};
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 8; i++)
            if (i < 4 || has_second)
                quads[i] = table_quad(weights + i * stride);
        CLUSTESS_UNROLL
        for (uint32_t half = 0; half < 2; half++) {
            if (half && !has_second)
                break;
            const point_block source = sources[block + half];
            CLUSTESS_UNROLL
            for (uint32_t i = 0; i < 4; i++)
                add_weighted(&sum, quads[4 * half + i], point_of_blocks(&source, i));
        }
    }
    *sums = sum;
}
#else
SHARED void weigh_blocks(const float_quad *weights, size_t stride, const point_block *sources,
                         uint32_t source_count, point_block *sums, uint32_t count) {
    float x[4 * BLOCKS_AT_ONCE] = {0}, y[4 * BLOCKS_AT_ONCE] = {0}, z[4 * BLOCKS_AT_ONCE] = {0};
    for (uint32_t block = 0; block < source_count; block++) {
        const point_block source = sources[block];
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++, weights += stride) {
            const float *own = (const float *)weights;
#pragma GCC unroll 1 /* or it is not vectorised */
            for (uint32_t k = 0; k < 4 * BLOCKS_AT_ONCE; k++) {
                x[k] = fmaf(own[k], source.x.at[i], x[k]);
                y[k] = fmaf(own[k], source.y.at[i], y[k]);
                z[k] = fmaf(own[k], source.z.at[i], z[k]);
            }
        }
    }
    CLUSTESS_UNROLL
    for (size_t k = 0; k < BLOCKS_AT_ONCE; k++) {
        const point_block sum = {quad_of(x + 4 * k), quad_of(y + 4 * k), quad_of(z + 4 * k)};
        if (k < count)
            sums[k] = sum;
    }
}
#endif

/* One such sum. */
SHARED vec3 weigh_points(const float *weights, size_t stride, const point_block *sources,
                         uint32_t block_count) {
    vec3 sum = {0, 0, 0};
    KEEP_ROLLED
    for (uint32_t block = 0; block < block_count; block++) {
        const point_block source = sources[block];
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++, weights += 4 * stride)
            sum = add_scaled(sum, table_float(weights),
                             make_vec3(source.x.at[i], source.y.at[i], source.z.at[i]));
    }
    return sum;
}

#endif
