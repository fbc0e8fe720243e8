/* Weighted sums of a patch's points, with weights from its plan. Points come in blocks of four,
 * with a quad for each of their 2 or 3 axes. */
#ifndef CLUSTESS_WEIGHTED_SUMS_H
#define CLUSTESS_WEIGHTED_SUMS_H

#include "kernel/core/team.h"
#include "spline.h"

/* One patch of a mesh's positions or UVs. */
typedef struct surface_source {
    const uint32_t *surface;
    const char *values;
    const vec3 *rings;
    const spoke_rule *rules;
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
 * distance from the origin. True if one of this lane's may not be finite. */
SHARED bool gather_blocks(const surface_source *source, vec3 origin, uint32_t count,
                          float_quad *blocks, uint32_t axes, thread_team team) {
    const uint32_t *indices = source->surface + SURFACE_POINTS;
    /* Read before `count` is known, to spare a wait: see BYTES_READ_PAST_SURFACE. */
    const uint32_t first = indices[team.lane];
    bool is_huge = false;
    KEEP_ROLLED
    for (uint32_t i = team.lane; i < 4 * count; i += team.lanes) {
        const vec3 value = value_at(source, i == team.lane ? first : indices[i]);
        put_in_blocks(blocks, axes, i, minus(value, origin));
        is_huge |= may_be_infinite(value);
    }
    return is_huge;
}

/* A lane computes either one vector of sums at a time, which takes few registers, or MANY_VECTORS,
 * which takes fewer loads. */
enum {
    MANY_VECTORS = BY_FORM(2, 4),
    MANY_SUMS = MANY_VECTORS * ELEMENTS
};

typedef struct weight_vectors {
    varying at[MANY_VECTORS];
} weight_vectors;

SHARED weight_vectors load_weights(const float *weights, uint32_t vectors) {
    weight_vectors loaded = {{same(0)}};
#ifdef CLUSTESS_AVX2_VARIANT
    for (size_t i = 0; i < vectors; i++)
        loaded.at[i] = _mm256_loadu_ps(weights + ELEMENTS * i);
#else
    const float_quad quad = {{table_float(weights), 0, 0, 0}},
                     read = vectors > 1 ? table_quad((const float_quad *)weights) : quad;
    memcpy(&loaded, &read, sizeof read);
#endif
    return loaded;
}

typedef struct sum_vectors {
    varying3 at[MANY_VECTORS];
} sum_vectors;

SHARED void add_weighted(sum_vectors *sums, uint32_t vectors, const weight_vectors *weights,
                         vec3 point) {
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < vectors; i++)
        sums->at[i] = add_scaled3(sums->at[i], weights->at[i], same3(point));
}

SHARED sum_vectors zero_sums(void) {
    sum_vectors sums;
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < MANY_VECTORS; i++)
        sums.at[i] = zero3();
    return sums;
}

/* As weigh_blocks with one vector, in the fewest registers: it may interrupt an evaluation. */
SHARED sum_vectors weigh_pairs(const float *weights, size_t stride, const float_quad *blocks,
                               uint32_t count, uint32_t axes) {
    sum_vectors sums = zero_sums();
    KEEP_ROLLED
    for (uint32_t pair = 0; pair < 2 * count; pair++) {
        const float *x = blocks[(size_t)(pair / 2) * axes].at + (size_t)2 * (pair % 2);
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 2; i++, x++, weights += stride) {
            const weight_vectors loaded = load_weights(weights, 1);
            add_weighted(&sums, 1, &loaded, make_vec3(x[0], x[4], x[4 * axes - 4]));
        }
    }
    return sums;
}

/* Successive points' weights are `stride` floats apart. */
SHARED sum_vectors weigh_blocks(const float *weights, size_t stride, const float_quad *blocks,
                                uint32_t count, uint32_t axes, uint32_t vectors) {
    if (BY_PROCESSOR(vectors == 1 && !IS_DATA_CENTRE_GPU, false))
        return weigh_pairs(weights, stride, blocks, count, axes);
    /* A GPU has two blocks' weights in flight at once. */
    const uint32_t step = BY_PROCESSOR(vectors > 1 ? 2 : 1, 1);
    sum_vectors sums = zero_sums();
    KEEP_ROLLED
    for (uint32_t block = 0; block < count; block += step, weights += 4 * stride * step) {
        const uint32_t taken = step > 1 && block + 1 < count ? 8 : 4;
        weight_vectors loaded[8] = {{{same(0)}}};
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4 * step; i++)
            if (i < 4 || taken > 4)
                loaded[i] = load_weights(weights + i * stride, vectors);
        CLUSTESS_UNROLL
        for (uint32_t half = 0; half < step && (!half || taken > 4); half++, blocks += axes) {
            const point_block points = {blocks[0], blocks[1], blocks[axes - 1]};
            CLUSTESS_UNROLL
            for (uint32_t i = 0; i < 4; i++)
                add_weighted(&sums, vectors, &loaded[4 * half + i], point_in_block(&points, i));
        }
    }
    return sums;
}

/* The sums become points `first` and onwards, as far as `end`, which counts whole blocks. */
SHARED void put_sums(float_quad *blocks, uint32_t axes, uint32_t first, uint32_t end,
                     const sum_vectors *sums, uint32_t vectors) {
    float_quad *block = blocks + (size_t)first / 4 * axes;
    const varying3 *at = sums->at;
#ifdef CLUSTESS_AVX2_VARIANT
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 2 * vectors; i++, block += axes) {
        const varying by_axis[3] = {at[i / 2].x, at[i / 2].y, at[i / 2].z};
        for (uint32_t axis = 0; axis < axes && first + 4 * i < end; axis++)
            _mm_store_ps(block[axis].at, i % 2 ? _mm256_extractf128_ps(by_axis[axis], 1)
                                               : _mm256_castps256_ps128(by_axis[axis]));
    }
#else
    (void)end;
    const point_block made = {{{at[0].x, at[1].x, at[2].x, at[3].x}},
                              {{at[0].y, at[1].y, at[2].y, at[3].y}},
                              {{at[0].z, at[1].z, at[2].z, at[3].z}}};
    if (vectors == 1) {
        put_in_blocks(blocks, axes, first, point_in_block(&made, 0));
        return;
    }
    block[0] = made.x;
    block[1] = made.y;
    if (axes == 3)
        block[2] = made.z;
#endif
}

/* Blocks of sums, with weights in the layout [source][sum]. */
typedef struct sum_table {
    const float_quad *weights;
    float_quad *sums;
    uint32_t blocks;
} sum_table;

/* Fills two tables at once. It may read QUADS_READ_PAST_PLAN past their weights. */
SHARED void weigh_into_tables(sum_table first, sum_table second, const float_quad *sources,
                              uint32_t source_blocks, uint32_t axes, thread_team team) {
    const uint32_t split = divide_up(4 * first.blocks, MANY_SUMS) * MANY_SUMS;
    KEEP_ROLLED
    for (uint32_t i = MANY_SUMS * team.lane; i < split + 4 * second.blocks;
         i += MANY_SUMS * team.lanes) {
        const bool is_second = second.blocks && i >= split;
        const sum_table table = is_second ? second : first;
        const uint32_t index = is_second ? i - split : i;
        const sum_vectors sums =
            weigh_blocks((const float *)table.weights + index, (size_t)4 * table.blocks, sources,
                         source_blocks, axes, MANY_VECTORS);
        put_sums(table.sums, axes, index, 4 * table.blocks, &sums, MANY_VECTORS);
    }
}

#endif
