/* Arithmetic for code that both gcc and nvcc compile. Contraction is off in both and every fused
 * operation is spelled out, so the two back ends compute the same bits. */
#ifndef CLUSTESS_ARITHMETIC_H
#define CLUSTESS_ARITHMETIC_H

#include <clustess/dialect.h>

#include <stdalign.h>
#include <stddef.h>

#define SHARED CLUSTESS_INLINE

/* On a CPU too, this code is written to be inlined whole, which folds its constant arguments. Under
 * a sanitizer that takes minutes to compile, so such builds define this as nothing. */
#ifndef FLATTENED
#define FLATTENED __attribute__((flatten))
#endif

/* For a long function that seldom runs. A CPU calls it, which spares compiling it for each use. */
#ifdef __CUDACC__
#define SHARED_AND_RARE SHARED
#else
#define SHARED_AND_RARE static FLATTENED __attribute__((noinline, unused))
#endif

/* A long body stays a loop, so that a kernel fits a GPU's instruction cache. */
#if defined(__CUDA_ARCH__)
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define KEEP_ROLLED
#endif

/* In a loop, keeps a GPU from holding in registers what each round could load again. */
#if defined(__CUDA_ARCH__)
#define LOAD_AGAIN() asm volatile("" ::: "memory")
#else
#define LOAD_AGAIN() (void)0
#endif

/* The other GPUs, among them all that trace rays, have at most 100 KB of shared memory, which is 6
 * KB for each of 16 warps. The same code also takes more of their registers. Defining this as false
 * runs their form of the kernels on any GPU. */
#ifndef IS_DATA_CENTRE_GPU
#if __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200)
#define IS_DATA_CENTRE_GPU true
#else
#define IS_DATA_CENTRE_GPU false
#endif
#endif

typedef struct vec3 {
    float x, y, z;
} vec3;

typedef struct float_pair {
    alignas(8) float x;
    float y;
} float_pair;

typedef struct float_quad {
    alignas(16) float at[4];
} float_quad;

/* With a NaN, these give their second argument. fminf and fmaxf would not do, since the back ends
 * may differ on the sign of a zero. */
SHARED float smaller(float a, float b) {
    return a < b ? a : b;
}

SHARED float larger(float a, float b) {
    return a > b ? a : b;
}

/* NaN becomes `low`. */
SHARED float clamped(float value, float low, float high) {
    return smaller(larger(value, low), high);
}

SHARED uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

SHARED uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

SHARED uint32_t divide_up(uint32_t value, uint32_t divisor) {
    return (value + divisor - 1) / divisor;
}

SHARED uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The back ends may differ in its last bit, so no output may depend on that. */
SHARED float rough_inverse(float value) {
#if defined(__CUDA_ARCH__)
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return 1 / value;
#endif
}

/* These two are correctly rounded from 1e-30 to 1e30. On a GPU they are the compiler's own division
 * and square root, without the branch for other values. */
SHARED float inverse_in_range(float value) {
#if defined(__CUDA_ARCH__)
    const float rough = rough_inverse(value);
    return fmaf(fmaf(-value, rough, 1), rough, rough);
#else
    return 1 / value;
#endif
}

SHARED float root_in_range(float value) {
#if defined(__CUDA_ARCH__)
    float inverse = value;
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(inverse));
    const float rough = value * inverse;
    return fmaf(fmaf(-rough, rough, value), 0.5f * inverse, rough);
#else
    return sqrtf(value);
#endif
}

/* value / divisor, from a rough `inverse` of the divisor. One step of refinement makes it as good
 * as a division. */
SHARED float quotient_by(float value, float divisor, float inverse) {
    const float rough = value * inverse;
    return fmaf(fmaf(-rough, divisor, value), inverse, rough);
}

/* step / steps, correctly rounded on both back ends for up to 2^16 steps. */
SHARED float fraction_of(uint32_t step, uint32_t steps) {
#if defined(__CUDA_ARCH__)
    return quotient_by((float)step, (float)steps, rough_inverse((float)steps));
#else
    return (float)step / (float)steps;
#endif
}

/* Integer division for values below 2^20. A GPU has no integer divider, and floats are exact enough
 * there. */
SHARED uint32_t small_quotient(uint32_t value, uint32_t divisor) {
#if defined(__CUDA_ARCH__)
    return (uint32_t)(((float)value + 0.5f) * rough_inverse((float)divisor));
#else
    return value / divisor;
#endif
}

SHARED uint32_t count_bits(uint64_t bits) {
#if defined(__CUDA_ARCH__)
    return (uint32_t)__popcll(bits);
#else
    return (uint32_t)__builtin_popcountll(bits);
#endif
}

/* The number of bits that `value` needs: 0 for 0. */
SHARED uint32_t bit_width(uint32_t value) {
#if defined(__CUDA_ARCH__)
    return 32 - (uint32_t)__clz((int)value);
#else
    return value ? 32 - (uint32_t)__builtin_clz(value) : 0;
#endif
}

/* `bits` must not be 0. */
SHARED uint32_t lowest_bit(uint32_t bits) {
    return bit_width(bits & (0 - bits)) - 1;
}

SHARED vec3 make_vec3(float x, float y, float z) {
    const vec3 made = {x, y, z};
    return made;
}

SHARED vec3 plus(vec3 a, vec3 b) {
    return make_vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

SHARED vec3 minus(vec3 a, vec3 b) {
    return make_vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

SHARED vec3 times(float scale, vec3 a) {
    return make_vec3(scale * a.x, scale * a.y, scale * a.z);
}

SHARED vec3 add_scaled(vec3 base, float scale, vec3 a) {
    return make_vec3(fmaf(scale, a.x, base.x), fmaf(scale, a.y, base.y), fmaf(scale, a.z, base.z));
}

SHARED float dot(vec3 a, vec3 b) {
    return fmaf(a.z, b.z, fmaf(a.y, b.y, a.x * b.x));
}

SHARED vec3 cross(vec3 a, vec3 b) {
    return make_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

SHARED float norm(vec3 a) {
    return sqrtf(dot(a, a));
}

SHARED vec3 absolute(vec3 a) {
    return make_vec3(fabsf(a.x), fabsf(a.y), fabsf(a.z));
}

/* A cheap test that never misses an infinity or a NaN, but is also true for some huge finite
 * vectors. */
SHARED bool may_be_infinite(vec3 a) {
    return !(fabsf(a.x) + fabsf(a.y) + fabsf(a.z) < 1e36f);
}

/* False, with `unit` untouched, for a vector that is zero or not finite. */
SHARED bool find_direction(vec3 a, vec3 *unit) {
    const float largest = larger(larger(fabsf(a.x), fabsf(a.y)), fabsf(a.z));
    /* Scaled first, so that its square neither overflows nor vanishes. */
    const vec3 scaled = times(1 / largest, a);
    const float length = norm(scaled);
    if (!(length > 0.5f && length < 2))
        return false;
    /* Dividing keeps an axis exact, and adding 0 leaves no negative zero. */
    *unit = make_vec3(scaled.x / length + 0, scaled.y / length + 0, scaled.z / length + 0);
    return true;
}

typedef struct box {
    vec3 low, high;
} box;

SHARED box box_of_point(vec3 point) {
    const box made = {point, point};
    return made;
}

SHARED box box_with(box bound, vec3 point) {
    bound.low = make_vec3(smaller(point.x, bound.low.x), smaller(point.y, bound.low.y),
                          smaller(point.z, bound.low.z));
    bound.high = make_vec3(larger(point.x, bound.high.x), larger(point.y, bound.high.y),
                           larger(point.z, bound.high.z));
    return bound;
}

/* A linear map, by rows. */
typedef struct matrix3 {
    vec3 x, y, z;
} matrix3;

SHARED vec3 transformed(const matrix3 *matrix, vec3 a) {
    return make_vec3(dot(matrix->x, a), dot(matrix->y, a), dot(matrix->z, a));
}

SHARED vec3 transformed_by_transpose(const matrix3 *matrix, vec3 a) {
    return add_scaled(add_scaled(times(a.x, matrix->x), a.y, matrix->y), a.z, matrix->z);
}

#endif
