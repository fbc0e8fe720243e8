// Vertices and records are stored four bytes at a time, by the threads that made them.
#define clustess split_stores_variant
#define CLUSTESS_STORES_H
#define CLUSTESS_STAGED_TILE_CUH

#include "kernels.cuh"
#include "shared/team.h"
#include "shared/tiles.h"
#include "swap.cuh"

SHARED void store_record(void *destination, const void *record) {
    uint32_t words[8];
    memcpy(words, record, sizeof words);
    CLUSTESS_UNROLL
    for (int i = 0; i < 8; i++)
        static_cast<uint32_t *>(destination)[i] = words[i];
}

static __device__ void scatter_vectors(vec3 *vectors, uint32_t index, uint32_t count, vec3 value,
                                       uint32_t lane) {
    if (lane < count)
        vectors[index] = value;
}

struct StagedTile {
    __device__ vec3 *vertices(const tile_area &tile, vec3 *all_vertices) {
        __syncwarp();
        return all_vertices + tile.first_vertex;
    }

    __device__ void store(const tile_area & /*tile*/, vec3 * /*all_vertices*/) const {}
};

// NOLINTBEGIN(bugprone-suspicious-include)
#include "fill_coarse.cu"
#include "fill_irregular.cu"
#include "fill_spline.cu"
#include "records.cu"
// NOLINTEND(bugprone-suspicious-include)

void split_stores(clustess_context *context) {
    swap_kernel(context, &ct_cuda_state::records, clustess::records_kernel());
    swap_kernel(context, &ct_cuda_state::fill_plain, clustess::fill_plain_kernel());
    swap_kernel(context, &ct_cuda_state::fill_creased, clustess::fill_creased_kernel());
    swap_kernel(context, &ct_cuda_state::fill_irregular, clustess::fill_irregular_kernel());
    swap_kernel(context, &ct_cuda_state::fill_coarse, clustess::fill_coarse_kernel());
}
