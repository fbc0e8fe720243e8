// The kernel that fills plans and triangles, displaced patches, and attributes.
#ifndef CLUSTESS_FILL_EVALUATED_CUH
#define CLUSTESS_FILL_EVALUATED_CUH

#include "evaluated_batch.cuh"

#include <type_traits>

namespace clustess {

constexpr uint32_t EVALUATING_WARPS = 4;

// What the registers of each order allow.
constexpr uint32_t blocks_of_fill(uint32_t kind) {
    return kind == FILL_WIDE ? 2 : kind < FILL_EVALUATED + FOR_EACH_ORDER ? 6 : 4;
}

template <uint32_t kind>
static __global__ void __launch_bounds__(EVALUATING_WARPS *WARP, blocks_of_fill(kind))
    fill_evaluated(const __grid_constant__ frame work, Fill fill) {
    constexpr bool has_plans = kind == FILL_WIDE || ((kind - FILL_EVALUATED) & FOR_PLANS) != 0;
    using Space = std::conditional_t<has_plans, PlannedSpace, PolynomialSpace>;
    __shared__ Space spaces[EVALUATING_WARPS];
    Space &space = spaces[warp_in_block()];
    if constexpr (has_plans)
        for_each_own_job(work, fill, SLOW_BATCH_TILES, [&](const job *task) {
            EvaluatedBatch<Space>(work, space, fill.order, evaluation_of_job(&work, task, kind))
                .run(task, 1);
        });
    else
        for_each_batch(work, fill, QUICK_BATCH_TILES, [&](const job *jobs, uint32_t count) {
            EvaluatedBatch<Space>(work, space, fill.order, evaluation_of(kind)).run(jobs, count);
        });
}

template <uint32_t kind> ct_kernel kernel_of_evaluated_fill() {
    return kernel_of(fill_evaluated<kind>, EVALUATING_WARPS * WARP);
}

} // namespace clustess

#endif
