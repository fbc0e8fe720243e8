/* Weighted sums of a patch's points, with weights from its plan. Points come in blocks of four,
 * with a quad for each of their 2 or 3 axes. */
#ifndef CLUSTESS_WEIGHTED_SUMS_H
#define CLUSTESS_WEIGHTED_SUMS_H

#include "spline.h"
#include "team.h"

/* One patch of a mesh's positions or UVs. */
typedef struct surface_source {
    const uint32_t *surface;
    const char *values;
    uint32_t stride;
    uint32_t kind;
} surface_source;

SHARED vec3 value_at(const surface_source *source, uint32_t index) {
    return *(const vec3 *)(source->values + (size_t)index * source->stride);
}

SHARED void put_in_blocks(float_quad *blocks, uint32_t axes, uint32_t index, vec3 point) {
    float *first = blocks[(size_t)index / 4 * axes].at + index % 4;
    first[0] = point.x;
    first[4] = point.y;
    if (axes == 3)
        first[8] = point.z;
}

/* Points are relative to the patch's first, so that rounding in the weights does not grow with
 * distance from the origin. */
SHARED void gather_blocks(const surface_source *source, vec3 origin, uint32_t count,
                          float_quad *blocks, uint32_t axes, team crew) {
    const uint32_t *indices = source->surface + SURFACE_POINTS;
    KEEP_ROLLED
    for (uint32_t i = crew.lane; i < 4 * count; i += crew.lanes)
        put_in_blocks(blocks, axes, i, minus(value_at(source, indices[i]), origin));
}

/* A sum for each element. Successive points' weights are `stride` floats apart. */
SHARED varying3 weigh_blocks(const float *weights, uint32_t stride,
                             const float_quad *blocks, uint32_t count, uint32_t axes) {
    varying3 sum = zero3();
    KEEP_ROLLED
    for (uint32_t block = 0; block < count; block++, blocks += axes) {
        const point_block points = {blocks[0], blocks[1], blocks[axes - 1]};
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4; i++, weights += stride)
            sum = add_scaled3(sum, BY_FORM(_mm256_loadu_ps(weights), table_float(weights)),
                              same3(point_in_block(&points, i)));
    }
    return sum;
}

/* The elements become points `first` and onwards, as far as `end`. Both count whole blocks. */
SHARED void put_sums(float_quad *blocks, uint32_t axes, uint32_t first, uint32_t end,
                     varying3 sums) {
#ifdef CLUSTESS_AVX2_VARIANT
    const varying by_axis[3] = {sums.x, sums.y, sums.z};
    float_quad *block = blocks + (size_t)first / 4 * axes;
    for (uint32_t axis = 0; axis < axes; axis++) {
        _mm_store_ps(block[axis].at, _mm256_castps256_ps128(by_axis[axis]));
        if (first + 4 < end)
            _mm_store_ps(block[axes + axis].at, _mm256_extractf128_ps(by_axis[axis], 1));
    }
#else
    (void)end;
    put_in_blocks(blocks, axes, first, make_vec3(sums.x, sums.y, sums.z));
#endif
}

/* Weights in the layout [source][sum]. It may read a quad past them; tables never end there. */
SHARED void weigh_into_blocks(const float_quad *weights, const float_quad *sources,
                              uint32_t source_blocks, float_quad *sums, uint32_t sum_blocks,
                              uint32_t axes, team crew) {
    KEEP_ROLLED
    for (uint32_t i = ELEMENTS * crew.lane; i < 4 * sum_blocks; i += ELEMENTS * crew.lanes)
        put_sums(sums, axes, i, 4 * sum_blocks,
                 weigh_blocks((const float *)weights + i, 4 * sum_blocks, sources,
                              source_blocks, axes));
}

/* The same of a wide patch's control points, which each lane reads for itself. */
SHARED varying3 weigh_controls(const float *weights, uint32_t stride, const surface_source *source,
                               vec3 origin) {
    varying3 sum = zero3();
    const uint32_t *indices = source->surface + SURFACE_POINTS;
    for (uint32_t i = 0; i < 4 * source->surface[SURFACE_BLOCK_COUNT]; i++, weights += stride)
        sum = add_scaled3(sum, BY_FORM(_mm256_loadu_ps(weights), table_float(weights)),
                          same3(minus(value_at(source, indices[i]), origin)));
    return sum;
}

#endif
