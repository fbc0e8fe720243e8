// A tile's vertices in shared memory, from where they are stored in whole sectors.
#ifndef CLUSTESS_STAGED_TILE_CUH
#define CLUSTESS_STAGED_TILE_CUH

#include "kernels.cuh"
#include "shared/tiles.h"

namespace clustess {

class StagedTile {
  public:
    __device__ vec3 *vertices(const tile_area &tile, vec3 * /*all_vertices*/) {
        wait_for_stores();
        return reinterpret_cast<vec3 *>(quads[0].at + lead_of(tile));
    }

    __device__ void store(const tile_area &tile, vec3 *all_vertices) const {
        const uint32_t lane = lane_in_warp(), lead = lead_of(tile);
        const uint32_t end = lead + 3 * (tile.width + 1) * (tile.height + 1);
        const uint32_t first_whole = divide_up(lead, 4), end_whole = end / 4;
        float *floats = reinterpret_cast<float *>(all_vertices + tile.first_vertex) - lead;
        store_quads(reinterpret_cast<float_quad *>(floats), first_whole, end_whole);
        // The first and last 16 bytes may be shared with other tiles.
        const uint32_t odd = lane < 4 ? lead + lane : 4 * end_whole + lane - 4;
        if (odd < (lane < 4 ? 4 * first_whole : end))
            floats[odd] = quads[odd / 4].at[odd % 4];
    }

    // Until the last tile has been read. A kernel must not end before that.
    static __device__ void wait_for_stores() {
#if __CUDA_ARCH__ >= 900
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
        __syncwarp();
    }

  private:
    static constexpr uint32_t MAX_VERTICES =
        (MAX_TILE_SIDE + 1) * (MAX_TILE_QUADS / MAX_TILE_SIDE + 1);
    static constexpr uint32_t QUADS = (3 * MAX_VERTICES + 7 + 3) / 4;

    // The floats lie at the same position within 32 bytes as they do in the vertex buffer.
    static __device__ uint32_t lead_of(const tile_area &tile) {
        return 3 * tile.first_vertex % 8;
    }

    // From sm_90 on, the copy engine does this while the warp goes on.
    __device__ void store_quads(float_quad *destination, uint32_t first, uint32_t end) const {
#if __CUDA_ARCH__ >= 900
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncwarp();
        if (lane_in_warp() == 0)
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; "
                         "cp.async.bulk.commit_group;" ::"l"(destination + first),
                         "r"(static_cast<uint32_t>(__cvta_generic_to_shared(quads + first))),
                         "r"(16 * (end - first))
                         : "memory");
#else
        __syncwarp();
#pragma unroll
        for (uint32_t i = 0; i < QUADS; i += WARP)
            if (i + lane_in_warp() < end && (i || lane_in_warp() >= first))
                destination[i + lane_in_warp()] = quads[i + lane_in_warp()];
#endif
    }

    float_quad quads[QUADS];
};

} // namespace clustess

#endif
