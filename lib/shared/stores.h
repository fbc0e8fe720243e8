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

/* Each lane has the value for `first + lane`. Only indices from 0 to below `count` are stored. */
SHARED void store_vectors(vec3 *vectors, int32_t first, uint32_t count, vec3 value, team crew) {
#if defined(__CUDA_ARCH__)
    /* Lane i takes floats i, i + 32 and i + 64. Modulo 32, dividing by 3 is multiplying by 11. */
    const int lane = (int)crew.lane;
    const float x = __shfl_sync(~0u, value.x, 11 * lane),
                y = __shfl_sync(~0u, value.y, 11 * (lane + 31)),
                z = __shfl_sync(~0u, value.z, 11 * (lane + 30));
    const uint32_t axis = crew.lane % 3;
    const float taken[3] = {axis == 0   ? x
                            : axis == 1 ? y
                                        : z,
                            axis == 0   ? z
                            : axis == 1 ? x
                                        : y,
                            axis == 0   ? y
                            : axis == 1 ? z
                                        : x};
    const int32_t index = 3 * first + lane;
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
