// Vertices and records are stored four bytes at a time, by the threads that made them.
#define clustess split_stores_variant
#define CLUSTESS_STORES_H
#define CLUSTESS_SCATTER_CUH
#define CLUSTESS_STAGED_TILE_CUH

#include "kernel/core/team.h"

SHARED void store_record(void *destination, const void *record) {
    uint32_t words[8];
    memcpy(words, record, sizeof words);
    CLUSTESS_UNROLL
    for (int i = 0; i < 8; i++)
        static_cast<uint32_t *>(destination)[i] = words[i];
}

#include "cuda/kernels.cuh"
#include "kernel/layout/tiles.h"

class Scatter {
  public:
    __device__ Scatter(uint32_t index, uint32_t count) : index(index), count(count) {}

    static __device__ Scatter in_a_row(uint32_t first, uint32_t count) {
        return {first + clustess::lane_in_warp(), count};
    }

    template <class Stored, class Vector>
    __device__ void store(Stored *vectors, Vector value) const {
        if (clustess::lane_in_warp() < count)
            vectors[index] = {value.x, value.y, value.z};
    }

  private:
    uint32_t index, count;
};

struct StagedTile {
    __device__ vec3 *vertices(const tile_area &tile, vec3 *all_vertices) {
        __syncwarp();
        return all_vertices + tile.first_vertex;
    }

    __device__ void store(const tile_area & /*tile*/, vec3 * /*all_vertices*/) const {}
};

#include "swap.cuh"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/fill_coarse.cu"
#include "cuda/fill_irregular.cu"
#include "cuda/fill_spline.cu"
#include "cuda/records.cu"
// NOLINTEND(bugprone-suspicious-include)

void split_stores(clustess_context *context) {
    swap_kernel(context, &ct_cuda_state::records, clustess::records_kernel());
    swap_fill(context, FILL_PLAIN, clustess::fill_plain_kernel());
    swap_fill(context, FILL_CREASED, clustess::fill_creased_kernel());
    swap_fill(context, FILL_IRREGULAR, clustess::fill_irregular_kernel());
    swap_fill(context, FILL_COARSE, clustess::fill_coarse_kernel());
}
