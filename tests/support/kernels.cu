#include "kernels.h"

constexpr uint32_t BLOCKS = 64, THREADS = 128;

static __global__ void answer_queries(hit_sources from, hit_query *queries, uint32_t count) {
    for (uint32_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS)
        answer_query(from, &queries[i]);
}

static __global__ void move_vertices(clustess_output output, float noise) {
    const uint64_t count = static_cast<const clustess_counts *>(output.counts.data)->used.vertices;
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += size_t{BLOCKS} * THREADS) {
        const float height =
            0.1f * static_cast<const float *>(output.uvs[0].data)[2 * i] +
            noise *
                static_cast<float>((static_cast<const uint32_t *>(output.faces.data)[i] + i) % 7);
        for (size_t axis = 3 * i; axis < 3 * i + 3; axis++) {
            const float along = height * static_cast<const float *>(output.normals.data)[axis];
            static_cast<float *>(output.vertices.data)[axis] += along;
            static_cast<float *>(output.previous_vertices.data)[axis] += along;
        }
    }
}

template <class... Arguments>
static bool run(void (*kernel)(Arguments...), Arguments... arguments) {
    void *addresses[] = {&arguments...};
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), BLOCKS, THREADS, addresses, 0,
                            nullptr) == cudaSuccess &&
           cudaDeviceSynchronize() == cudaSuccess;
}

bool answer_queries_on_gpu(hit_sources from, hit_query *queries, uint32_t count) {
    return run(answer_queries, from, queries, count);
}

bool move_vertices_on_gpu(const clustess_output *output, float noise) {
    return run(move_vertices, *output, noise);
}
