// Stores a small struct that travels as a kernel argument. Unlike a copy from pageable memory, that
// never makes the host wait.
#include "kernels.cuh"

namespace clustess {

template <class Value>
static __global__ void store(Value *to, const __grid_constant__ Value value) {
    for (uint32_t i = threadIdx.x; i < sizeof value / sizeof(uint32_t); i += blockDim.x)
        reinterpret_cast<uint32_t *>(to)[i] = reinterpret_cast<const uint32_t *>(&value)[i];
}

ct_kernel store_settings_kernel() {
    return kernel_of(store<dicing_settings>, 128);
}

ct_kernel store_pyramid_header_kernel() {
    return kernel_of(store<pyramid_header>, WARP);
}

} // namespace clustess
