/* Eight floats that are worked on at once: in a register with AVX2, and otherwise in loops. Unlike
 * `varying` it always has eight, since vertex_pairs.h lays coordinates side by side in it. */
#ifndef CLUSTESS_CPU_FLOAT8_H
#define CLUSTESS_CPU_FLOAT8_H

#include "kernel/core/arithmetic.h"

enum {
    LANES = 8
};

/* For loops of a few rounds, which would take longer to set up unrolled than to run. */
#define NOT_UNROLLED _Pragma("GCC unroll 1")

#ifdef CLUSTESS_AVX2_VARIANT

#include <immintrin.h>

typedef __m256 float8;

static inline float8 in_all_lanes(float value) {
    return _mm256_set1_ps(value);
}

static inline float8 lane_numbers(void) {
    return _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7);
}

static inline float8 lanes_of_quads(const float_quad *low, const float_quad *high) {
    return _mm256_setr_m128(_mm_load_ps(low->at), _mm_load_ps(high->at));
}

static inline float8 add_lanes(float8 a, float8 b) {
    return _mm256_add_ps(a, b);
}

static inline float8 subtract_lanes(float8 a, float8 b) {
    return _mm256_sub_ps(a, b);
}

static inline float8 multiply_lanes(float8 a, float8 b) {
    return _mm256_mul_ps(a, b);
}

static inline float8 divide_lanes(float8 a, float8 b) {
    return _mm256_div_ps(a, b);
}

static inline float8 larger_lanes(float8 a, float8 b) {
    return _mm256_max_ps(a, b);
}

static inline float8 multiply_add_lanes(float8 a, float8 b, float8 base) {
    return _mm256_fmadd_ps(a, b, base);
}

static inline float8 pick_lanes(float8 from, const int32_t indices[LANES]) {
    return _mm256_permutevar8x32_ps(from, _mm256_loadu_si256((const void *)indices));
}

/* In each half: two lanes of `a`, then those two of `b`. */
static inline float8 zip_lanes(float8 a, float8 b, bool takes_last_two) {
    return takes_last_two ? _mm256_shuffle_ps(a, b, 0xee) : _mm256_shuffle_ps(a, b, 0x44);
}

/* The lanes repeat `values`. */
static inline float8 lanes_of_two(const float values[2]) {
    double both;
    memcpy(&both, values, sizeof both);
    return _mm256_castpd_ps(_mm256_set1_pd(both));
}

static inline void store_three_lanes(vec3 *to, float8 from) {
    _mm_storeu_si64(to, _mm_castps_si128(_mm256_castps256_ps128(from)));
    to->z = from[2];
}

static inline void store_six_lanes(vec3 *to, float8 from) {
    _mm_storeu_ps(&to->x, _mm256_castps256_ps128(from));
    _mm_storeu_si64(&to[1].y, _mm_castps_si128(_mm256_extractf128_ps(from, 1)));
}

/* Faster, but it may spoil the third vertex. */
static inline void spill_six_lanes(vec3 *to, float8 from) {
    _mm256_storeu_ps(&to->x, from);
}

#else

typedef struct float8 {
    float at[LANES];
} float8;

#define RETURN_LANES(expression)                                                                   \
    float8 made;                                                                                   \
    for (int i = 0; i < LANES; i++)                                                                \
        made.at[i] = (expression);                                                                 \
    return made

static inline float8 in_all_lanes(float value) {
    RETURN_LANES(value);
}

static inline float8 lane_numbers(void) {
    RETURN_LANES((float)i);
}

static inline float8 lanes_of_quads(const float_quad *low, const float_quad *high) {
    RETURN_LANES((i < 4 ? low : high)->at[i % 4]);
}

static inline float8 add_lanes(float8 a, float8 b) {
    RETURN_LANES(a.at[i] + b.at[i]);
}

static inline float8 subtract_lanes(float8 a, float8 b) {
    RETURN_LANES(a.at[i] - b.at[i]);
}

static inline float8 multiply_lanes(float8 a, float8 b) {
    RETURN_LANES(a.at[i] * b.at[i]);
}

static inline float8 divide_lanes(float8 a, float8 b) {
    RETURN_LANES(a.at[i] / b.at[i]);
}

static inline float8 larger_lanes(float8 a, float8 b) {
    RETURN_LANES(larger(a.at[i], b.at[i]));
}

static inline float8 multiply_add_lanes(float8 a, float8 b, float8 base) {
    RETURN_LANES(fmaf(a.at[i], b.at[i], base.at[i]));
}

static inline float8 pick_lanes(float8 from, const int32_t indices[LANES]) {
    RETURN_LANES(from.at[indices[i]]);
}

static inline float8 zip_lanes(float8 a, float8 b, bool takes_last_two) {
    RETURN_LANES((i & 2 ? &b : &a)->at[(i & 5) + 2 * takes_last_two]);
}

static inline float8 lanes_of_two(const float values[2]) {
    RETURN_LANES(values[i % 2]);
}

static inline void store_three_lanes(vec3 *to, float8 from) {
    memcpy(to, from.at, sizeof *to);
}

static inline void store_six_lanes(vec3 *to, float8 from) {
    memcpy(to, from.at, 2 * sizeof *to);
}

#define spill_six_lanes store_six_lanes

#endif

#endif
