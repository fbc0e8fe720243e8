// Fixed-count loops stay loops, so the arrays that they index land in local memory.
#include <clustess/dialect.h>

#undef CLUSTESS_UNROLL
#ifdef __CUDA_ARCH__
#define CLUSTESS_UNROLL _Pragma("unroll 1")
#else
#define CLUSTESS_UNROLL
#endif
#define clustess rolled_loops

#include "swap.cuh"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/count.cu"
#include "cuda/emit.cu"
#include "cuda/fill_coarse.cu"
#include "cuda/fill_irregular.cu"
#include "cuda/fill_spline.cu"
// NOLINTEND(bugprone-suspicious-include)

void roll_loops(clustess_context *context) {
    swap_kernel(context, &ct_cuda_state::count, clustess::count_kernel());
    swap_kernel(context, &ct_cuda_state::emit, clustess::emit_kernel());
    swap_fill(context, FILL_PLAIN, clustess::fill_plain_kernel());
    swap_fill(context, FILL_CREASED, clustess::fill_creased_kernel());
    swap_fill(context, FILL_IRREGULAR, clustess::fill_irregular_kernel());
    swap_fill(context, FILL_COARSE, clustess::fill_coarse_kernel());
}
