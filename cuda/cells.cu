// Counts, places and stitches the cells of a nested frame.
#include "group.cuh"
#include "kernel/finish/stitch_cells.h"
#include "kernel/layout/cell_layout.h"

namespace clustess {

constexpr uint32_t CELL_THREADS = 128, LANES_PER_CELL = 4, CELLS_PER_WARP = WARP / LANES_PER_CELL;
constexpr uint32_t BLOCKS_PER_BORDER = 4;

static __global__ void __launch_bounds__(CELL_THREADS, IS_DATA_CENTRE_GPU ? 0 : 4)
    count_cells(const __grid_constant__ count_pass pass) {
    follow_earlier_kernels();
    const uint32_t nodes = pass.inputs.cells.counters->nodes,
                   candidates = pass.search->candidate_count;
    for (uint32_t turn = thread_in_grid() / WARP;
         turn < candidates * divide_up(nodes, CELLS_PER_WARP); turn += threads_in_grid() / WARP) {
        const uint32_t index = turn / candidates * CELLS_PER_WARP + lane_in_warp() / LANES_PER_CELL;
        const clustess_amounts own = index < nodes ? tally_cell(&pass, index, turn % candidates)
                                                   : clustess_amounts{},
                               tally = warp_sum(lane_in_warp() % LANES_PER_CELL ? clustess_amounts{}
                                                                                : own);
        if (lane_in_warp() == 0 && tally.triangles)
            add_to_amounts(&pass.search->tallies[turn % candidates], &tally);
    }
}

static __global__ void __launch_bounds__(CELL_THREADS, 4)
    size_cells(const __grid_constant__ emit_pass pass) {
    follow_earlier_kernels();
    for (uint32_t index = thread_in_grid() / LANES_PER_CELL;
         index < pass.inputs.cells.counters->nodes; index += threads_in_grid() / LANES_PER_CELL)
        size_cell(&pass, index, {threadIdx.x % LANES_PER_CELL, LANES_PER_CELL});
}

static __global__ void __launch_bounds__(CELL_THREADS)
    emit_cells(const __grid_constant__ emit_pass pass) {
    follow_earlier_kernels();
    for (uint32_t index = thread_in_grid(); index < pass.inputs.cells.counters->nodes;
         index += threads_in_grid())
        emit_cell(&pass, index);
}

// It overlaps the patches' stitch, which has waited for the fills, and writes other vertices.
static __global__ void stitch_cells(const __grid_constant__ stitch_pass pass) {
    let_next_kernel_start();
    __threadfence();
    for (uint32_t turn = blockIdx.x; turn < BLOCKS_PER_BORDER * *pass.placed_cells;
         turn += gridDim.x)
        stitch_cell(
            &pass, turn / BLOCKS_PER_BORDER,
            {turn % BLOCKS_PER_BORDER * blockDim.x + threadIdx.x, BLOCKS_PER_BORDER * blockDim.x});
    if (thread_in_grid() == 0)
        wait_for_earlier_kernels();
}

ct_kernel count_cells_kernel() {
    return kernel_of(count_cells, CELL_THREADS, 4);
}

ct_kernel size_cells_kernel() {
    return kernel_of(size_cells, CELL_THREADS, 2);
}

ct_kernel emit_cells_kernel() {
    return kernel_of(emit_cells, CELL_THREADS, 1);
}

ct_kernel stitch_cells_kernel() {
    return kernel_of(stitch_cells, CELL_THREADS);
}

} // namespace clustess
