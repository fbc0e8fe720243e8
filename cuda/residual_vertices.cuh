// Shares out the vertices that an irregular job's areas leave over. If one round can evaluate all
// that the patch has, lanes keep theirs for the later tiles.
#ifndef CLUSTESS_RESIDUAL_VERTICES_CUH
#define CLUSTESS_RESIDUAL_VERTICES_CUH

#include "kernel/fill/residual_vertices.h"
#include "warp_items.cuh"

namespace clustess {

class ResidualVertices {
  public:
    // `parts` is scratch memory of RESIDUAL_PARTS. `is_copied` is of this lane's side, modulo 4.
    __device__ ResidualVertices(const leaf_cache &cache, const patch_grid &grid, bool is_copied,
                                grid_area *parts)
        : parts(parts) {
        const grid_area own = find_residual(&cache, &grid, lane_in_warp(), is_copied);
        if (lane_in_warp() < RESIDUAL_PARTS)
            parts[lane_in_warp()] = own;
        total = warp_sum(count_vertices(own));
    }

    __device__ void fill(const cache_context &context, const irregular_patch &form,
                         const patch_grid &grid, const tile_area &tile, vec3 *vertices) {
        if (!total)
            return;
        if (is_kept) {
            put(tile, vertices);
            return;
        }
        is_kept = total <= WARP;
        const grid_area own = parts[lane_in_warp() % RESIDUAL_PARTS],
                        in_tile = {lines_in_tile(own.columns, tile.x, tile.width),
                                   lines_in_tile(own.rows, tile.y, tile.height)},
                        area = is_kept ? own : in_tile;
        const uint32_t count = count_vertices(area), sum = running_sum<RESIDUAL_PARTS>(count),
                       items = from_lane(sum, RESIDUAL_PARTS - 1);
        for (uint32_t first = 0; first < items; first += WARP) {
            const uint32_t item = min_u32(first + lane_in_warp(), items - 1),
                           owner = lane_of_item<RESIDUAL_PARTS>(sum, item);
            const uint32_t number = item - from_lane(sum - count, owner),
                           columns = from_lane(count_lines(area.columns), owner),
                           row = small_quotient(number, columns);
            const grid_vertex vertex = {from_lane(area.columns.first, owner) + number -
                                            row * columns,
                                        from_lane(area.rows.first, owner) + row};
            const varying3 made =
                evaluate_residual(&context, &form, &grid, static_cast<int32_t>(vertex.x),
                                  static_cast<int32_t>(vertex.y));
            position = {made.x, made.y, made.z};
            place = first + lane_in_warp() < items ? vertex.x | vertex.y << 16 : UINT32_MAX;
            put(tile, vertices);
        }
    }

  private:
    __device__ void put(const tile_area &tile, vec3 *vertices) const {
        const uint32_t x = (place & 0xffff) - tile.x, y = (place >> 16) - tile.y;
        if (x <= tile.width && y <= tile.height)
            vertices[y * (tile.width + 1) + x] = position;
    }

    const grid_area *parts;
    uint32_t total = 0;
    bool is_kept = false;
    uint32_t place = UINT32_MAX; // in the grid: x, and y above it
    vec3 position = {};
};

} // namespace clustess

#endif
