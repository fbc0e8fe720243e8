// Each ablation compiles some of the library's kernels again, in a namespace of its own, with one
// header replaced or one macro changed. A replacement takes the header's include guard.
#ifndef CLUSTESS_BENCH_SWAP_CUH
#define CLUSTESS_BENCH_SWAP_CUH

#include "../gpu.h"
#include "api/context.h"
#include "cuda/launches.cuh"

inline ct_cuda_state &kernels_of(clustess_context *context) {
    return *static_cast<ct_cuda_state *>(context->device.state);
}

inline void swap_kernel(clustess_context *context, ct_launch ct_cuda_state::*launch,
                        ct_kernel kernel) {
    const ct_context_scope scope(kernels_of(context).driver_context);
    require_cuda(ct_plan_launch(kernels_of(context), kernel, kernels_of(context).*launch));
}

inline void swap_fill(clustess_context *context, uint32_t kind, ct_kernel kernel) {
    const ct_context_scope scope(kernels_of(context).driver_context);
    require_cuda(ct_plan_launch(kernels_of(context), kernel, kernels_of(context).fills[kind]));
}

#endif
