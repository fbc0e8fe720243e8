// What the fill kernels share. A warp takes one job at a time, builds each tile in shared memory,
// and stores it in whole 16-byte pieces.
#ifndef CLUSTESS_FILL_CUH
#define CLUSTESS_FILL_CUH

#include "kernels.cuh"
#include "shared/tiling.h"

namespace clustess {

constexpr uint32_t FILL_WARPS = 4;
constexpr uint32_t FILL_THREADS = FILL_WARPS * WARP;
constexpr uint32_t MAX_TILE_VERTICES = (MAX_TILE_SIDE + 1) * (MAX_TILE_QUADS / MAX_TILE_SIDE + 1);

// A tile's floats, at the same position within 16 bytes as they have in the vertex buffer.
struct StagedTile {
    float_quad quads[(3 * MAX_TILE_VERTICES + 6) / 4];

    static __device__ uint32_t lead_of(const tile_area &tile) {
        return 3 * tile.first_vertex % 4;
    }

    __device__ vec3 *vertices(const tile_area &tile) {
        return reinterpret_cast<vec3 *>(quads[0].at + lead_of(tile));
    }

    __device__ void store(const tile_area &tile, vec3 *all_vertices) const {
        const uint32_t lane = lane_in_warp(), lead = lead_of(tile);
        const uint32_t end = lead + 3 * (tile.width + 1) * (tile.height + 1);
        float *floats = reinterpret_cast<float *>(all_vertices + tile.first_vertex) - lead;
        for (uint32_t i = (lead != 0) + lane; i < end / 4; i += WARP)
            reinterpret_cast<float_quad *>(floats)[i] = quads[i];
        // The first and last 16 bytes may be shared with other tiles.
        const uint32_t odd = lane < 4 ? lane : end / 4 * 4 + lane - 4;
        if (lane < 4 ? lead && lane >= lead : odd < end)
            floats[odd] = quads[odd / 4].at[odd % 4];
    }
};

// Calls visit(vertex, x, y) for this lane's share of a tile's vertices.
template <class Visitor>
static __device__ __forceinline__ void for_each_vertex(const tile_area &tile, Visitor visit) {
    const uint32_t columns = tile.width + 1, count = columns * (tile.height + 1);
    const uint32_t reciprocal = 65536 / columns + 1; // exact for the 256 vertices of a cluster
    for (uint32_t vertex = lane_in_warp(); vertex < count; vertex += WARP) {
        const uint32_t y = vertex * reciprocal >> 16;
        visit(vertex, vertex - y * columns, y);
    }
}

} // namespace clustess

#endif
