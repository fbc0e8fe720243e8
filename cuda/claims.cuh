// Takes room in global arrays. Sizes are summed in shared memory, for one global atomic a block.
#ifndef CLUSTESS_CLAIMS_CUH
#define CLUSTESS_CLAIMS_CUH

#include "group.cuh"

namespace clustess {

// Every thread of a block calls each of these.
class JobClaims {
  public:
    __device__ void start() {
        if (threadIdx.x < QUEUE_COUNT)
            counts[threadIdx.x] = 0;
        __syncthreads();
    }

    // Where the jobs of this lane's patches go in their queues.
    __device__ void claim(frame_counters &counters, const DicedGroup &group,
                          uint32_t (&positions)[PATCHES_PER_LANE]) {
#pragma unroll
        for (uint32_t half = 0; half < PATCHES_PER_LANE; half++) {
            const DicedPatch &diced = group.patches[half];
            positions[half] =
                diced.exists ? atomicAdd(&counts[diced.queue], job_count(&diced.grid)) : 0;
        }
        __syncthreads();
        if (threadIdx.x < QUEUE_COUNT) {
            const uint32_t count = counts[threadIdx.x];
            starts[threadIdx.x] = count ? atomicAdd(&counters.job_counts[threadIdx.x], count) : 0;
            counts[threadIdx.x] = 0;
        }
        __syncthreads();
#pragma unroll
        for (uint32_t half = 0; half < PATCHES_PER_LANE; half++)
            positions[half] += starts[group.patches[half].queue];
    }

  private:
    uint32_t counts[QUEUE_COUNT], starts[QUEUE_COUNT];
};

} // namespace clustess

#endif
