/* Moves varying values to and from memory. */
#ifndef CLUSTESS_VARYING_MEMORY_H
#define CLUSTESS_VARYING_MEMORY_H

#include "varying.h"

/* Each element's own place in an array. */
typedef struct varying_index {
    varying_int of;
    bool is_same;
} varying_index;

SHARED varying_index make_index(varying_int of) {
    const varying_index index = {of, BY_FORM(!elements_where(of != of[0]), true)};
    return index;
}

#ifdef CLUSTESS_AVX2_VARIANT
/* For each element, the four floats that start at `stride` times its index. */
SHARED varying_quad gather_four(const float *floats, ptrdiff_t stride, varying_int index) {
    varying pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu2_m128(floats + stride * index[i + 4], floats + stride * index[i]);
    const varying low[2] = {_mm256_unpacklo_ps(pairs[0], pairs[1]),
                            _mm256_unpacklo_ps(pairs[2], pairs[3])},
                  high[2] = {_mm256_unpackhi_ps(pairs[0], pairs[1]),
                             _mm256_unpackhi_ps(pairs[2], pairs[3])};
    return (varying_quad){
        {_mm256_shuffle_ps(low[0], low[1], 0x44), _mm256_shuffle_ps(low[0], low[1], 0xee),
         _mm256_shuffle_ps(high[0], high[1], 0x44), _mm256_shuffle_ps(high[0], high[1], 0xee)}};
}
#endif

SHARED varying_quad same_four(const float *floats) {
    const varying_quad spread = {
        {same(floats[0]), same(floats[1]), same(floats[2]), same(floats[3])}};
    return spread;
}

SHARED varying_quad gather_quad(const float_quad *quads, varying_index index) {
    return BY_FORM(index.is_same ? same_four(quads[index.of[0]].at)
                                 : gather_four((const float *)quads, 4, index.of),
                   same_quad(quads[index.of]));
}

/* Four floats that may start anywhere. */
SHARED varying_quad gather_row(const float *floats, varying_index index) {
    return BY_FORM(index.is_same ? same_four(floats + index.of[0])
                                 : gather_four(floats, 1, index.of),
                   same_four(floats + index.of));
}

SHARED varying gather_floats(const float *floats, varying_int index) {
    return BY_FORM(_mm256_setr_ps(floats[index[0]], floats[index[1]], floats[index[2]],
                                  floats[index[3]], floats[index[4]], floats[index[5]],
                                  floats[index[6]], floats[index[7]]),
                   floats[index]);
}

SHARED void scatter_floats(float *floats, varying_int index, varying value,
                           varying_bool is_stored) {
    for (uint32_t i = 0; i < ELEMENTS; i++)
        if (ELEMENT(is_stored, i))
            floats[ELEMENT(index, i)] = ELEMENT(value, i);
}

/* It may read one float past the last of the `vectors`. */
SHARED varying3 gather_vectors(const vec3 *vectors, varying_int index) {
#ifdef CLUSTESS_AVX2_VARIANT
    const varying_quad read = gather_four((const float *)vectors, 3, index);
    return make3(read.at[0], read.at[1], read.at[2]);
#else
    return same3(vectors[index]);
#endif
}

SHARED varying pick_in_quad(const float_quad *quad, varying_int index) {
    return BY_FORM(
        _mm256_permutevar8x32_ps(_mm256_castps128_ps256(_mm_load_ps(quad->at)), (__m256i)index),
        quad->at[index]);
}

/* What follows moves only the first `count` elements. Here, those past them repeat the last. */
SHARED varying3 load_elements(const vec3 *vectors, uint32_t count) {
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

SHARED void store_floats(float *floats, uint32_t count, const varying *parts, int32_t part_count) {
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

SHARED void store_elements(vec3 *vectors, uint32_t count, varying3 value) {
    const varying x = _mm256_permutevar8x32_ps(value.x, _mm256_setr_epi32(0, 3, 6, 1, 4, 7, 2, 5)),
                  y = _mm256_permutevar8x32_ps(value.y, _mm256_setr_epi32(5, 0, 3, 6, 1, 4, 7, 2)),
                  z = _mm256_permutevar8x32_ps(value.z, _mm256_setr_epi32(2, 5, 0, 3, 6, 1, 4, 7));
    const varying parts[3] = {_mm256_blend_ps(_mm256_blend_ps(x, y, 0x92), z, 0x24),
                              _mm256_blend_ps(_mm256_blend_ps(x, y, 0x24), z, 0x49),
                              _mm256_blend_ps(_mm256_blend_ps(x, y, 0x49), z, 0x92)};
    store_floats(&vectors->x, count, parts, 3);
}

SHARED void store_pairs(float_pair *pairs, uint32_t count, varying3 value) {
    const varying low = _mm256_unpacklo_ps(value.x, value.y),
                  high = _mm256_unpackhi_ps(value.x, value.y);
    const varying parts[2] = {_mm256_permute2f128_ps(low, high, 0x20),
                              _mm256_permute2f128_ps(low, high, 0x31)};
    store_floats(&pairs->x, count, parts, 2);
}

#else

SHARED void store_elements(vec3 *vectors, uint32_t count, varying3 value) {
    (void)count;
    *vectors = make_vec3(value.x, value.y, value.z);
}

SHARED void store_pairs(float_pair *pairs, uint32_t count, varying3 value) {
    (void)count;
    const float_pair pair = {value.x, value.y};
    *pairs = pair;
}

#endif

#endif
