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

#endif
