// Each ablation compiles some of the library's kernels again, in a namespace of its own, with one
// header replaced or one macro changed. A replacement takes the header's include guard.
#ifndef CLUSTESS_BENCH_SWAP_CUH
#define CLUSTESS_BENCH_SWAP_CUH

#include "../gpu.h"
#include "context.h"
#include "launches.cuh"

inline void swap_kernel(clustess_context *context, ct_launch ct_cuda_state::*launch,
                        ct_kernel kernel) {
    ct_cuda_state &cuda = *static_cast<ct_cuda_state *>(context->backend_state);
    require_cuda(ct_plan_launch(cuda, kernel, cuda.*launch));
}

#endif
