// A tile's vertices in shared memory, from where they are stored in whole sectors.
#ifndef CLUSTESS_STAGED_TILE_CUH
#define CLUSTESS_STAGED_TILE_CUH

#include "kernel/layout/tiles.h"
#include "kernels.cuh"

namespace clustess {

class StagedTile {
  public:
    __device__ vec3 *vertices(const tile_area &tile, vec3 * /*all_vertices*/) {
        __syncwarp();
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

  private:
    static constexpr uint32_t MAX_VERTICES =
        (MAX_TILE_SIDE + 1) * (MAX_TILE_QUADS / MAX_TILE_SIDE + 1);
    static constexpr uint32_t QUADS = (3 * MAX_VERTICES + 7 + 3) / 4;

    // The floats lie at the same position within 32 bytes as they do in the vertex buffer.
    static __device__ uint32_t lead_of(const tile_area &tile) {
        return 3 * tile.first_vertex % 8;
    }

    __device__ void store_quads(float_quad *destination, uint32_t first, uint32_t end) const {
        __syncwarp();
#pragma unroll
        for (uint32_t i = 0; i < QUADS; i += WARP)
            if (i + lane_in_warp() < end && (i || lane_in_warp() >= first))
                destination[i + lane_in_warp()] = quads[i + lane_in_warp()];
    }

    float_quad quads[QUADS];
};

} // namespace clustess

#endif
