// Makes one level of a depth pyramid.
#include "kernel/rates/pyramid.h"
#include "kernels.cuh"

namespace clustess {

static __global__ void reduce_depth(const __grid_constant__ pyramid_pass pass) {
    const uint32_t width = texels_across(pass.source_width, 0);
    const uint32_t count = width * texels_across(pass.source_height, 0);
    for (uint32_t texel = thread_in_grid(); texel < count; texel += threads_in_grid())
        reduce_texel(&pass, texel % width, texel / width);
}

ct_kernel reduce_depth_kernel() {
    return kernel_of(reduce_depth, 256);
}

} // namespace clustess
