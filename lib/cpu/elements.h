/* Moves the first `count` elements of varying vectors to and from the output buffers. */
#ifndef CLUSTESS_CPU_ELEMENTS_H
#define CLUSTESS_CPU_ELEMENTS_H

#include "shared/varying.h"

/* The elements past `count` repeat the last. */
static inline varying3 load_elements(const vec3 *vectors, uint32_t count) {
    varying3 loaded = zero3();
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        const vec3 vector = vectors[min_u32(i, count - 1)];
        ELEMENT(loaded.x, i) = vector.x;
        ELEMENT(loaded.y, i) = vector.y;
        ELEMENT(loaded.z, i) = vector.z;
    }
    return loaded;
}

#ifdef CLUSTESS_AVX2_VARIANT

static inline void store_floats(float *floats, uint32_t count, const varying *parts,
                                int32_t part_count) {
    CLUSTESS_UNROLL
    for (int32_t i = 0; i < part_count; i++, floats += ELEMENTS) {
        if (count == ELEMENTS)
            _mm256_storeu_ps(floats, parts[i]);
        else
            _mm256_maskstore_ps(
                floats, (__m256i)(element_numbers() + ELEMENTS * i < part_count * (int32_t)count),
                parts[i]);
    }
}

static inline void store_elements(vec3 *vectors, uint32_t count, varying3 value) {
    const varying x = _mm256_permutevar8x32_ps(value.x, _mm256_setr_epi32(0, 3, 6, 1, 4, 7, 2, 5)),
                  y = _mm256_permutevar8x32_ps(value.y, _mm256_setr_epi32(5, 0, 3, 6, 1, 4, 7, 2)),
                  z = _mm256_permutevar8x32_ps(value.z, _mm256_setr_epi32(2, 5, 0, 3, 6, 1, 4, 7));
    const varying parts[3] = {_mm256_blend_ps(_mm256_blend_ps(x, y, 0x92), z, 0x24),
                              _mm256_blend_ps(_mm256_blend_ps(x, y, 0x24), z, 0x49),
                              _mm256_blend_ps(_mm256_blend_ps(x, y, 0x49), z, 0x92)};
    store_floats(&vectors->x, count, parts, 3);
}

static inline void store_pairs(float_pair *pairs, uint32_t count, varying3 value) {
    const varying low = _mm256_unpacklo_ps(value.x, value.y),
                  high = _mm256_unpackhi_ps(value.x, value.y);
    const varying parts[2] = {_mm256_permute2f128_ps(low, high, 0x20),
                              _mm256_permute2f128_ps(low, high, 0x31)};
    store_floats(&pairs->x, count, parts, 2);
}

#else

static inline void store_elements(vec3 *vectors, uint32_t count, varying3 value) {
    (void)count;
    *vectors = make_vec3(value.x, value.y, value.z);
}

static inline void store_pairs(float_pair *pairs, uint32_t count, varying3 value) {
    (void)count;
    *pairs = (float_pair){value.x, value.y};
}

#endif

#endif
