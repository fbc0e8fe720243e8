/* Lets grid.h, basis.h, decode.h and attributes.h compile as C99, C++, CUDA and GLSL. */
#ifndef CLUSTESS_DIALECT_H
#define CLUSTESS_DIALECT_H

#ifndef CLUSTESS_GLSL /* decode.glsl defines the same names */

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define CLUSTESS_INLINE static __forceinline__ __host__ __device__
#else
#define CLUSTESS_INLINE static inline
#endif

/* Fixed-count loops are unrolled so that the arrays they index stay in registers. */
#if defined(__CUDA_ARCH__)
#define CLUSTESS_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__) && !defined(__clang__)
#define CLUSTESS_UNROLL _Pragma("GCC unroll 16")
#else
#define CLUSTESS_UNROLL
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CLUSTESS_TYPEDEF(name) typedef struct name name;
#define CLUSTESS_FLOAT(value) ((float)(value))
#define CLUSTESS_UINT(value) ((uint32_t)(value))
#define CLUSTESS_FMA fmaf
#define CLUSTESS_SQRT sqrtf
#define CLUSTESS_ROOT sqrtf

/* A pointer, as the device address that a shader would have. */
#define CLUSTESS_ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))

CLUSTESS_INLINE float clustess_float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The 32-bit word at `index` words from `address`. */
CLUSTESS_INLINE uint32_t clustess_load(uint64_t address, uint64_t index) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const uint32_t *word = (const uint32_t *)(uintptr_t)address + index;
#ifdef __CUDA_ARCH__
    return *word;
#else
    uint32_t copy;
    memcpy(&copy, word, sizeof copy);
    return copy;
#endif
}

#endif
#endif
