// Compiles every kind of evaluated fill.
#include "fill_evaluated.cuh"

#include <utility>

namespace clustess {

template <uint32_t... offsets>
static ct_kernel pick_kernel(uint32_t kind, std::integer_sequence<uint32_t, offsets...> /*all*/) {
    const ct_kernel kernels[] = {kernel_of_evaluated_fill<FILL_WIDE + offsets>()...};
    return kernels[kind - FILL_WIDE];
}

ct_kernel fill_evaluated_kernel(uint32_t kind) {
    return pick_kernel(kind, std::make_integer_sequence<uint32_t, FILL_KINDS - FILL_WIDE>());
}

} // namespace clustess
