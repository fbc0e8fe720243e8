/* The lanes that share one job: a warp or a part of one, or on the CPU one thread. */
#ifndef CLUSTESS_TEAM_H
#define CLUSTESS_TEAM_H

#include "varying.h"

typedef struct thread_team {
    uint32_t lane, lanes;
} thread_team;

/* On a GPU, all 32 lanes of a warp must call each of the next three together. */
SHARED bool in_any_lane(varying_bool holds) {
    return BY_PROCESSOR(__any_sync(~0u, holds), elements_where(holds));
}

/* The `value` of the first lane or element for which the condition holds. There must be one. */
SHARED int32_t first_where(varying_bool holds, varying_int value) {
    (void)holds;
    return BY_PROCESSOR(__shfl_sync(~0u, value, __ffs((int)__ballot_sync(~0u, holds)) - 1),
                        ELEMENT(value, __builtin_ctz(elements_where(holds))));
}

/* The union of the first four lanes' bits. */
SHARED uint32_t bits_of_four_lanes(uint32_t bits) {
#ifdef __CUDA_ARCH__
    bits |= __shfl_xor_sync(~0u, bits, 1);
    return __shfl_sync(~0u, bits, 0) | __shfl_sync(~0u, bits, 2);
#else
    return bits;
#endif
}

#ifdef __CUDA_ARCH__
SHARED uint32_t lanes_of_team(thread_team team) {
    return ~0u >> (32 - team.lanes) << (threadIdx.x & (32 - team.lanes));
}
#endif

SHARED void sync_team(thread_team team) {
#ifdef __CUDA_ARCH__
    __syncwarp(lanes_of_team(team));
#else
    (void)team;
#endif
}

SHARED bool in_team(thread_team team, bool holds) {
    (void)team;
    return BY_PROCESSOR(__any_sync(lanes_of_team(team), holds), holds);
}

SHARED uint32_t count_in_team(thread_team team, bool holds) {
    (void)team;
    return BY_PROCESSOR((uint32_t)__popc(__ballot_sync(lanes_of_team(team), holds)), holds);
}

SHARED uint32_t from_team_lane(thread_team team, uint32_t value, uint32_t lane) {
    (void)team, (void)lane;
    return BY_PROCESSOR(__shfl_sync(lanes_of_team(team), value, (int)lane, (int)team.lanes), value);
}

SHARED uint32_t least_in_team(thread_team team, uint32_t value) {
#if __CUDA_ARCH__ >= 800
    value = __reduce_min_sync(lanes_of_team(team), value);
#elif defined(__CUDA_ARCH__)
    for (uint32_t distance = team.lanes / 2; distance; distance /= 2)
        value = min_u32(value, __shfl_xor_sync(lanes_of_team(team), value, (int)distance));
#endif
    (void)team;
    return value;
}

SHARED uint64_t sum_in_team(thread_team team, uint64_t value) {
#ifdef __CUDA_ARCH__
    for (uint32_t distance = team.lanes / 2; distance; distance /= 2)
        value += __shfl_xor_sync(lanes_of_team(team), value, (int)distance);
#endif
    (void)team;
    return value;
}

/* A bit for each lane of a whole warp. */
SHARED uint32_t lanes_where(bool holds) {
    return BY_PROCESSOR(__ballot_sync(~0u, holds), holds);
}

/* No value may be NaN. */
SHARED float largest_in_team(thread_team team, float value) {
#ifdef __CUDA_ARCH__
#if __CUDA_ARCH__ >= 800
    if (team.lanes == 32) {
        /* With the size of a negative float inverted, bits are in the order of their floats. */
        const int bits = __float_as_int(value),
                  largest = __reduce_max_sync(~0u, bits ^ (bits >> 31 & INT32_MAX));
        return __int_as_float(largest ^ (largest >> 31 & INT32_MAX)) + 0;
    }
#endif
    for (uint32_t distance = team.lanes / 2; distance; distance /= 2)
        value = fmaxf(value, __shfl_xor_sync(lanes_of_team(team), value, (int)distance));
#else
    (void)team;
#endif
    return value + 0; /* which leaves no negative zero */
}

/* Any number of threads may call the rest at once. These three return the word as it was. */
SHARED uint32_t add_to_word(uint32_t *word, uint32_t amount) {
    return BY_PROCESSOR(atomicAdd(word, amount),
                        __atomic_fetch_add(word, amount, __ATOMIC_RELAXED));
}

/* The same, for a word that many lanes of a warp may name at once. They share one atomic. */
SHARED uint32_t add_with_peers(uint32_t *word, uint32_t amount) {
#ifdef __CUDA_ARCH__
    const uint32_t peers = __match_any_sync(__activemask(), (uint64_t)word),
                   lane = threadIdx.x % 32;
    uint32_t before = 0, total = 0;
    for (uint32_t left = peers; left; left &= left - 1) {
        const uint32_t other = lowest_bit(left), theirs = __shfl_sync(peers, amount, (int)other);
        before += other < lane ? theirs : 0;
        total += theirs;
    }
    const uint32_t first = lane == lowest_bit(peers) ? atomicAdd(word, total) : 0;
    return __shfl_sync(peers, first, (int)lowest_bit(peers)) + before;
#else
    return add_to_word(word, amount);
#endif
}

SHARED uint32_t set_in_word(uint32_t *word, uint32_t bits) {
    return BY_PROCESSOR(atomicOr(word, bits), __atomic_fetch_or(word, bits, __ATOMIC_RELAXED));
}

SHARED void add_to_total(uint64_t *total, uint64_t amount) {
    (void)BY_PROCESSOR(atomicAdd((unsigned long long *)total, amount),
                       __atomic_fetch_add(total, amount, __ATOMIC_RELAXED));
}

SHARED void raise_word(uint32_t *word, uint32_t value) {
#if defined(__CUDA_ARCH__)
    atomicMax(word, value);
#else
    uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
#endif
}

SHARED void raise_flag(uint32_t *flag) {
#if defined(__CUDA_ARCH__)
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

#endif
