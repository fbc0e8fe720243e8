/* A value for each of the vertices that one lane works on: eight with AVX2, and otherwise one. The
 * C operators work on them, and on them with scalars. All forms give the same bits. */
#ifndef CLUSTESS_VARYING_H
#define CLUSTESS_VARYING_H

#include "arithmetic.h"

#ifdef CLUSTESS_AVX2_VARIANT

#include <immintrin.h>

enum {
    ELEMENTS = 8
};

typedef float varying __attribute__((vector_size(32)));
typedef int32_t varying_int __attribute__((vector_size(32)));
typedef varying_int varying_bool;

#define ELEMENT(value, index) (value)[index]
#define BY_FORM(wide, single) (wide)

#else

enum {
    ELEMENTS = 1
};

typedef float varying;
typedef int32_t varying_int;
typedef bool varying_bool;

#define ELEMENT(value, index) (value)
#define BY_FORM(wide, single) (single)

#endif

#if defined(__CUDA_ARCH__)
#define BY_PROCESSOR(gpu, cpu) (gpu)
#else
#define BY_PROCESSOR(gpu, cpu) (cpu)
#endif

SHARED varying same(float value) {
    return BY_FORM(_mm256_set1_ps(value), value);
}

SHARED varying_int same_int(int32_t value) {
    return BY_FORM((varying_int)_mm256_set1_epi32(value), value);
}

SHARED varying_bool same_bool(bool value) {
    return BY_FORM(same_int(-value), value);
}

SHARED varying_int element_numbers(void) {
    return BY_FORM((varying_int)_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), 0);
}

SHARED varying_bool is_not(varying_bool holds) {
    return BY_FORM(~holds, !holds);
}

SHARED varying_bool both(varying_bool first, varying_bool second) {
    return BY_FORM(first & second, first && second);
}

/* A bit for each element. */
SHARED uint32_t elements_where(varying_bool holds) {
    return BY_FORM((uint32_t)_mm256_movemask_ps((varying)holds), holds);
}

SHARED varying choose(varying_bool holds, varying then, varying otherwise) {
    return BY_FORM(_mm256_blendv_ps(otherwise, then, (varying)holds), holds ? then : otherwise);
}

SHARED varying_int bits_of(varying value) {
    return BY_FORM((varying_int)value, (int32_t)bits_of_float(value));
}

SHARED varying with_bits(varying_int bits) {
    return BY_FORM((varying)bits, clustess_float_of_bits((uint32_t)bits));
}

SHARED varying_int choose_int(varying_bool holds, varying_int then, varying_int otherwise) {
    return BY_FORM(bits_of(choose(holds, with_bits(then), with_bits(otherwise))),
                   holds ? then : otherwise);
}

SHARED varying_int int_where(varying_bool holds, int32_t value) {
    return BY_FORM(holds & value, holds ? value : 0);
}

SHARED varying_int min_int(varying_int a, varying_int b) {
    return BY_FORM((varying_int)_mm256_min_epi32((__m256i)a, (__m256i)b), a < b ? a : b);
}

SHARED varying_int max_int(varying_int a, varying_int b) {
    return BY_FORM((varying_int)_mm256_max_epi32((__m256i)a, (__m256i)b), a > b ? a : b);
}

SHARED varying as_float(varying_int value) {
    return BY_FORM(_mm256_cvtepi32_ps((__m256i)value), (float)value);
}

SHARED varying_int truncated(varying value) {
    return BY_FORM((varying_int)_mm256_cvttps_epi32(value), (int32_t)value);
}

SHARED varying power_of_two(varying_int exponent) {
    return with_bits((exponent + 127) << 23);
}

SHARED varying mad(varying a, varying b, varying base) {
    return BY_FORM(_mm256_fmadd_ps(a, b, base), fmaf(a, b, base));
}

/* A NaN becomes the bound, which must be neither NaN nor a negative zero. */
SHARED varying at_least(varying value, varying bound) {
    return BY_FORM(_mm256_max_ps(value, bound),
                   BY_PROCESSOR(fmaxf(value, bound), larger(value, bound)));
}

SHARED varying at_most(varying value, varying bound) {
    return BY_FORM(_mm256_min_ps(value, bound),
                   BY_PROCESSOR(fminf(value, bound), smaller(value, bound)));
}

/* As larger and smaller: with a NaN in either argument, they give the second. */
SHARED varying larger_of(varying a, varying b) {
    return BY_FORM(_mm256_max_ps(a, b), larger(a, b));
}

SHARED varying smaller_of(varying a, varying b) {
    return BY_FORM(_mm256_min_ps(a, b), smaller(a, b));
}

SHARED varying size_of(varying value) {
    return BY_FORM(with_bits(bits_of(value) & INT32_MAX), fabsf(value));
}

SHARED varying floor_of(varying value) {
    return BY_FORM(_mm256_floor_ps(value), floorf(value));
}

/* The inverse and the square root of values from 1e-30 to 1e30. */
SHARED varying inverse_of(varying value) {
    return BY_FORM(1 / value, inverse_in_range(value));
}

SHARED varying root_of(varying value) {
    return BY_FORM(_mm256_sqrt_ps(value), root_in_range(value));
}

SHARED varying any_root_of(varying value) {
    return BY_FORM(_mm256_sqrt_ps(value), sqrtf(value));
}

/* A first guess at value^-1 with a `shift` of 0, or at value^-1/2 with 1, from its exponent. */
SHARED varying guess_inverse(uint32_t bias, varying value, int shift) {
    return BY_FORM((varying)_mm256_sub_epi32(_mm256_set1_epi32((int)bias),
                                             _mm256_srli_epi32((__m256i)value, shift)),
                   clustess_float_of_bits(bias - (bits_of_float(value) >> shift)));
}

/* Newton's steps make these two good to a few last bits. Unlike a processor's own estimates, they
 * are the same on both back ends for any value. */
SHARED varying newton_inverse(varying value) {
    varying inverse = guess_inverse(0x7ef00000, value, 0);
    CLUSTESS_UNROLL
    for (int step = 0; step < 3; step++)
        inverse = mad(mad(-value, inverse, same(1)), inverse, inverse);
    return inverse;
}

SHARED varying newton_inverse_root(varying value) {
    varying inverse = guess_inverse(0x5f380000, value, 1);
    CLUSTESS_UNROLL
    for (int step = 0; step < 3; step++)
        inverse = mad(mad(-0.5f * value * inverse, inverse, same(0.5f)), inverse, inverse);
    return inverse;
}

/* step / steps, with the bits of fraction_of. */
SHARED varying ratio_of(varying step, varying steps) {
    return BY_PROCESSOR(quotient_by(step, steps, rough_inverse(steps)), step / steps);
}

typedef struct varying_quad {
    varying at[4];
} varying_quad;

SHARED varying_quad same_quad(float_quad quad) {
    const varying_quad spread = {
        {same(quad.at[0]), same(quad.at[1]), same(quad.at[2]), same(quad.at[3])}};
    return spread;
}

/* A vector in space; or a UV, which leaves its z alone. */
typedef struct varying3 {
    varying x, y, z;
} varying3;

SHARED varying3 make3(varying x, varying y, varying z) {
    const varying3 made = {x, y, z};
    return made;
}

SHARED varying3 same3(vec3 a) {
    return make3(same(a.x), same(a.y), same(a.z));
}

SHARED varying3 zero3(void) {
    return make3(same(0), same(0), same(0));
}

SHARED varying3 plus3(varying3 a, varying3 b) {
    return make3(a.x + b.x, a.y + b.y, a.z + b.z);
}

SHARED varying3 minus3(varying3 a, varying3 b) {
    return make3(a.x - b.x, a.y - b.y, a.z - b.z);
}

SHARED varying3 times3(varying scale, varying3 a) {
    return make3(scale * a.x, scale * a.y, scale * a.z);
}

SHARED varying3 add_scaled3(varying3 base, varying scale, varying3 a) {
    return make3(mad(scale, a.x, base.x), mad(scale, a.y, base.y), mad(scale, a.z, base.z));
}

SHARED varying3 mix3(varying a_weight, varying3 a, varying b_weight, varying3 b) {
    return add_scaled3(times3(a_weight, a), b_weight, b);
}

SHARED varying dot3(varying3 a, varying3 b) {
    return mad(a.z, b.z, mad(a.y, b.y, a.x * b.x));
}

SHARED varying3 cross3(varying3 a, varying3 b) {
    return make3(mad(a.y, b.z, -a.z * b.y), mad(a.z, b.x, -a.x * b.z), mad(a.x, b.y, -a.y * b.x));
}

SHARED varying3 choose3(varying_bool holds, varying3 then, varying3 otherwise) {
    return make3(choose(holds, then.x, otherwise.x), choose(holds, then.y, otherwise.y),
                 choose(holds, then.z, otherwise.z));
}

SHARED varying size3(varying3 a) {
    return size_of(a.x) + size_of(a.y) + size_of(a.z);
}

#endif
