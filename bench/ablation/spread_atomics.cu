// Every patch takes its place in a queue with a global atomic of its own.
#define clustess spread_atomics_variant
#define CLUSTESS_CLAIMS_CUH

#include "cuda/group.cuh"
#include "swap.cuh"

namespace clustess {

struct JobClaims {
    __device__ void start() {
        __syncthreads();
    }

    __device__ void claim(frame_counters &counters, const DicedGroup &group,
                          uint32_t (&positions)[PATCHES_PER_LANE]) {
#pragma unroll
        for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
            const DicedPatch &diced = group.patches[half];
            positions[half] =
                diced.exists ? atomicAdd(&counters.job_counts[diced.queue], job_count(&diced.grid))
                             : 0;
        }
    }
};

} // namespace clustess

// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/emit.cu"
// NOLINTEND(bugprone-suspicious-include)

void spread_atomics(clustess_context *context) {
    swap_kernel(context, &ct_cuda_state::emit, clustess::emit_kernel());
}
