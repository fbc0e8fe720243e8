// The kernels that fill triangles, displaced patches, and attributes.
#include "evaluated_batch.cuh"

#include <type_traits>
#include <utility>

namespace clustess {

// The blocks on one multiprocessor that registers and shared memory allow.
constexpr uint32_t blocks_of_fill(uint32_t kind) {
    return IS_DATA_CENTRE_GPU && kind <= FILL_EVALUATED + FOR_EACH_ORDER ? 5 : 4;
}

template <uint32_t kind>
static __global__ void __launch_bounds__(FILL_WARPS *WARP, blocks_of_fill(kind))
    fill_evaluated(const __grid_constant__ fill_pass pass) {
    constexpr bool has_plans = ((kind - FILL_EVALUATED) & FOR_PLANS) != 0;
    using Space = std::conditional_t<has_plans, PlannedSpace, PolynomialSpace>;
    __shared__ Space spaces[FILL_WARPS];
    Space &space = spaces[warp_in_block()];
    const auto fill_job = [&](const job_record *job) {
        EvaluatedBatch<Space>(pass, space, evaluation_of(kind)).run(job, 1);
    };
    if constexpr (has_plans && !IS_DATA_CENTRE_GPU && kind >= FILL_EVALUATED + FOR_EACH_ORDER)
        for_each_lone_job(pass, fill_job);
    else if constexpr (has_plans)
        for_each_own_job(pass, fill_job);
    else
        for_each_batch<true>(
            pass, EVALUATED_BATCH_VERTICES,
            [&](const job_record *jobs, uint32_t count, uint32_t stride) {
                EvaluatedBatch<Space>(pass, space, evaluation_of(kind)).run(jobs, count, stride);
            });
}

template <uint32_t kind> static ct_kernel kernel_of_kind() {
    if constexpr (kind == FILL_IRREGULAR)
        return fill_irregular_kernel();
    else
        return kernel_of(fill_evaluated<kind>, FILL_WARPS * WARP);
}

template <uint32_t... offsets>
static ct_kernel pick_kernel(uint32_t kind, std::integer_sequence<uint32_t, offsets...> /*all*/) {
    const ct_kernel kernels[] = {kernel_of_kind<FILL_EVALUATED + offsets>()...};
    return kernels[kind - FILL_EVALUATED];
}

ct_kernel fill_evaluated_kernel(uint32_t kind) {
    return pick_kernel(kind, std::make_integer_sequence<uint32_t, FILL_KINDS - FILL_EVALUATED>());
}

} // namespace clustess
