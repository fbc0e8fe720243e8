/* Stores that fill whole 32-byte sectors of a GPU's memory. */
#ifndef CLUSTESS_STORES_H
#define CLUSTESS_STORES_H

#include "team.h"

typedef struct record_bytes {
    alignas(16) uint32_t words[8];
} record_bytes;

/* The public structs promise no alignment, but their buffers have it: use 16-byte stores. */
SHARED void store_record(void *destination, const void *record) {
#if defined(__CUDA_ARCH__)
    record_bytes bytes;
    memcpy(&bytes, record, sizeof bytes);
    *(record_bytes *)destination = bytes;
#else
    memcpy(destination, record, sizeof(record_bytes));
#endif
}

#if defined(__CUDACC__)
/* Of a warp's vectors, laid end to end, lane i takes floats i, i + 32 and i + 64. */
static __device__ __forceinline__ void deal_floats(vec3 value, uint32_t lane, float floats[3]) {
    /* Modulo 32, dividing by 3 is multiplying by 11. */
    const float x = __shfl_sync(~0u, value.x, (int)(11 * lane)),
                y = __shfl_sync(~0u, value.y, (int)(11 * (lane + 31))),
                z = __shfl_sync(~0u, value.z, (int)(11 * (lane + 30)));
    const uint32_t axis = lane % 3;
    floats[0] = axis == 0 ? x : axis == 1 ? y : z;
    floats[1] = axis == 0 ? z : axis == 1 ? x : y;
    floats[2] = axis == 0 ? y : axis == 1 ? z : x;
}

/* The first `count` lanes each have a value and its index. Runs of indices are stored whole. */
static __device__ __forceinline__ void scatter_vectors(vec3 *vectors, uint32_t index,
                                                       uint32_t count, vec3 value, uint32_t lane) {
    float taken[3];
    deal_floats(value, lane, taken);
    CLUSTESS_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t number = lane + 32 * i, theirs = __shfl_sync(~0u, index, (int)(number / 3));
        if (number / 3 < count)
            ((float *)(vectors + theirs))[number % 3] = taken[i];
    }
}
#endif

/* Each lane has the value for `first + lane`. Only indices from 0 to below `count` are stored. */
SHARED void store_vectors(vec3 *vectors, int32_t first, uint32_t count, vec3 value, team crew) {
#if defined(__CUDA_ARCH__)
    float taken[3];
    deal_floats(value, crew.lane, taken);
    const int32_t index = 3 * first + (int32_t)crew.lane;
    float *floats = (float *)vectors + index;
    CLUSTESS_UNROLL
    for (int i = 0; i < 3; i++)
        if ((uint32_t)(index + 32 * i) < 3 * count)
            floats[32 * i] = taken[i];
#else
    (void)count, (void)crew;
    vectors[first] = value;
#endif
}

#endif
