// Writes a box of one level of a displacement map.
#include "kernel/core/map_levels.h"
#include "kernels.cuh"

namespace clustess {

static __global__ void write_map_level(const __grid_constant__ map_level_pass pass) {
    const uint32_t width = pass.box.width, count = width * pass.box.height;
    for (uint32_t texel = thread_in_grid(); texel < count; texel += threads_in_grid())
        write_map_texels(&pass, texel / width, texel % width, texel % width + 1);
}

ct_kernel map_level_kernel() {
    return kernel_of(write_map_level, 256);
}

} // namespace clustess
