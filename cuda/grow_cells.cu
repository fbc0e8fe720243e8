// Grows the tree of cells in one launch. A warp takes a ticket for an item, and waits until its
// level is open. It only waits for running warps, so the grid need not be resident at once.
#define WITH_WINDOWS
#include "evaluated_batch.cuh"
#include "kernel/fill/probe_cells.h"

namespace clustess {

constexpr uint32_t GROWTH_WARPS = 2, POLL_NANOSECONDS = 200, IDLE_NANOSECONDS = 2000;
constexpr uint32_t IS_OVER = 1u << 31; // beside the number of open nodes

struct GrowthSpace : GeneralSpace {
    cell_samples samples;
    patch_probes probes[WARP];
};

static __device__ __forceinline__ volatile uint32_t &live(uint32_t &word) {
    return word;
}

// UINT32_MAX when the tree is whole.
static __device__ __forceinline__ uint32_t take_item(cell_counters &counters, uint32_t queued) {
    uint32_t item = 0;
    if (lane_in_warp() == 0) {
        item = atomicAdd(&counters.taken, 1);
        uint32_t open = live(counters.open);
        for (; item >= queued + open && open < IS_OVER; open = live(counters.open))
            __nanosleep(item / 4 < queued + open ? POLL_NANOSECONDS : IDLE_NANOSECONDS);
        item = item < queued + open % IS_OVER ? item : UINT32_MAX;
    }
    item = from_lane(item, 0);
    __threadfence();
    return item;
}

// The warp that finishes a level opens the next.
static __device__ __forceinline__ void finish_item(const cell_tree &cells, uint32_t queued) {
    cell_counters &counters = *cells.counters;
    const uint32_t nodes = from_lane(uint32_t{live(counters.nodes)}, 0);
    __threadfence();
    __syncwarp();
    if (from_lane(lane_in_warp() ? 0 : atomicAdd(&counters.done, 1) + 1, 0) < queued + nodes)
        return;
    __threadfence();
    const uint32_t with_next = end_level(&cells, nodes, live(counters.reserved), whole_warp());
    if (lane_in_warp() == 0) {
        live(counters.nodes) = with_next;
        __threadfence();
        live(counters.open) = with_next > nodes ? with_next : nodes | IS_OVER;
    }
}

static __global__ void __launch_bounds__(GROWTH_WARPS *WARP, 4)
    grow_cells(const __grid_constant__ rates_pass given) {
    __shared__ GrowthSpace spaces[GROWTH_WARPS];
    __shared__ dicing_settings settings; // the fences between items empty the L1 cache
    follow_earlier_kernels();
    const uint32_t queued = given.cells.counters->queued;
    if (!queued)
        return;
    for (uint32_t i = threadIdx.x; i < sizeof settings / sizeof(uint32_t); i += blockDim.x)
        reinterpret_cast<uint32_t *>(&settings)[i] =
            reinterpret_cast<const uint32_t *>(given.settings)[i];
    __syncthreads();
    rates_pass pass = given;
    pass.settings = &settings;
    GrowthSpace &space = spaces[warp_in_block()];
    for (;;) {
        const uint32_t item = take_item(*pass.cells.counters, queued);
        if (item == UINT32_MAX)
            break;
        measure_item(&pass, item,
                     {space.jobs,
                      space.caches(),
                      space.windows(0),
                      {nullptr, space.arenas[0], whole_warp()},
                      GrowthSpace::ARENA_QUADS},
                     &space.samples, &space.probes[lane_in_warp()]);
        finish_item(pass.cells, queued);
    }
}

ct_kernel grow_cells_kernel() {
    return kernel_of(grow_cells, GROWTH_WARPS * WARP);
}

} // namespace clustess
