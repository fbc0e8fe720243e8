// Stores a vector from each lane of a warp, so that runs of indices fill whole sectors.
#ifndef CLUSTESS_SCATTER_CUH
#define CLUSTESS_SCATTER_CUH

#include "kernels.cuh"

namespace clustess {

// Of the warp's vectors, laid end to end, lane i stores words i, i + 32 and i + 64.
class Scatter {
  public:
    // The first `count` lanes each have an index.
    __device__ __forceinline__ Scatter(uint32_t index, uint32_t count) : count(count) {
#pragma unroll
        for (uint32_t i = 0; i < 3; i++)
            offsets[i] = size_t{from_lane(index, number(i) / 3)} * 3 + number(i) % 3;
    }

    static __device__ __forceinline__ Scatter in_a_row(uint32_t first, uint32_t count) {
        return {size_t{first} * 3 + lane_in_warp(), count};
    }

    template <class Stored, class Vector>
    __device__ __forceinline__ void store(Stored *vectors, Vector value) const {
        using Word = decltype(value.x);
        // Modulo 32, dividing by 3 is multiplying by 11.
        const int lane = static_cast<int>(lane_in_warp()), axis = lane % 3;
        const Word x = __shfl_sync(ALL_LANES, value.x, 11 * lane),
                   y = __shfl_sync(ALL_LANES, value.y, 11 * (lane + 31)),
                   z = __shfl_sync(ALL_LANES, value.z, 11 * (lane + 30));
        const Word words[3] = {axis == 0   ? x
                               : axis == 1 ? y
                                           : z,
                               axis == 0   ? z
                               : axis == 1 ? x
                                           : y,
                               axis == 0   ? y
                               : axis == 1 ? z
                                           : x};
#pragma unroll
        for (uint32_t i = 0; i < 3; i++)
            if (number(i) < 3 * count)
                reinterpret_cast<Word *>(vectors)[offsets[i]] = words[i];
    }

  private:
    __device__ __forceinline__ Scatter(size_t offset, uint32_t count)
        : offsets{offset, offset + WARP, offset + WARP + WARP}, count(count) {}

    static __device__ __forceinline__ uint32_t number(uint32_t turn) {
        return lane_in_warp() + WARP * turn;
    }

    size_t offsets[3];
    uint32_t count;
};

} // namespace clustess

#endif
