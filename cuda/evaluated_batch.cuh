// Fills a batch of evaluated jobs. A few lanes prepare each job in shared memory, and the warp then
// shares the vertices of all their tiles. Jobs that may have plans go one at a time.
#ifndef CLUSTESS_EVALUATED_BATCH_CUH
#define CLUSTESS_EVALUATED_BATCH_CUH

#include "fill.cuh"
#include "scatter.cuh"
#include "shared/fill_evaluated.h"
#include "warp_items.cuh"

namespace clustess {

struct PolynomialSpace {
    static constexpr uint32_t JOBS = MAX_BATCH, TILES = WARP;
    static constexpr int32_t ARENA_QUADS = 3 * MAX_POLYNOMIAL_BLOCKS;

    evaluated_job jobs[JOBS];
    union {
        float_quad arenas[JOBS][ARENA_QUADS];
        tile_walk walks[TILES];
    };

    __device__ job_caches *caches() {
        return nullptr;
    }
};

struct PlannedSpace {
    static constexpr uint32_t JOBS = 1, TILES = JOB_TILES;
    static constexpr int32_t ARENA_QUADS = LEAST_ARENA_QUADS;

    evaluated_job jobs[JOBS];
    job_caches own_caches;
    float_quad arenas[JOBS][ARENA_QUADS];
    tile_walk walks[TILES];

    __device__ job_caches *caches() {
        return &own_caches;
    }
};

template <class Space> class EvaluatedBatch {
  public:
    __device__ EvaluatedBatch(const frame &work, Space &space, fill_order fill, evaluation kind)
        : work(work), space(space), fill(fill), kind(kind) {}

    __device__ __forceinline__ void run(const job *jobs, uint32_t count) {
        const uint32_t own = Space::JOBS > 1 ? lane / LANES : 0;
        const job task = jobs[min_u32(own, count - 1)];
        tables = &work.tessellations[task.tessellation].tables;
        uint32_t later_sets = 0;
        bool is_first = true;
        do {
            const bool takes_part = own < count && (is_first || later_sets);
            __syncwarp();
            if (takes_part) {
                const job_space prepared = space_of(own);
                prepare_job(&work, &task, fill, kind, is_first, &later_sets, &prepared);
            }
            __syncwarp();
            fill_tiles(outputs_of_pass(&work, fill, kind, is_first), task.first_tile,
                       takes_part && lane % LANES == 0
                           ? job_end(&task, &space.jobs[own].grid) - task.first_tile
                           : 0);
            is_first = false;
        } while (kind.order && __any_sync(ALL_LANES, later_sets));
    }

  private:
    static constexpr uint32_t LANES = WARP / Space::JOBS;

    __device__ __forceinline__ job_space space_of(uint32_t number) const {
        return {&space.jobs[number],
                space.caches(),
                {tables, space.arenas[number], kind.may_be_wide, {lane % LANES, LANES}},
                Space::ARENA_QUADS};
    }

    // The first lane of each job has its tiles.
    __device__ __forceinline__ void fill_tiles(const pass_outputs &outputs, uint32_t first_tile,
                                               uint32_t tile_count) {
        const uint32_t tile_sum = Space::JOBS > 1 ? running_sum(tile_count) : tile_count,
                       tiles = from_lane(tile_sum, Space::JOBS > 1 ? WARP - 1 : 0);
        for (uint32_t done = 0; done < tiles; done += WARP) {
            const uint32_t item = done + lane,
                           holder = Space::JOBS > 1 ? lane_of_item(tile_sum, item) : 0,
                           index = item + from_lane(first_tile + tile_count - tile_sum, holder);
            uint32_t size = 0, first_vertex = 0;
            __syncwarp();
            if (item < tiles) {
                const placement grid = space.jobs[holder / LANES].grid;
                const placement known = kind.is_triangle ? grid : quad_grid(grid);
                const tile_area tile = tile_at(&known, index);
                tile_walk walk = start_walk(&known, &tile, kind.is_triangle);
                walk.owner = holder / LANES;
                space.walks[lane] = walk;
                size = clustess_tile_vertices(tile.width, tile.height);
                first_vertex = tile.first_vertex;
            }
            __syncwarp();
            fill_vertices(outputs, first_vertex, size);
        }
    }

    // Each lane has one tile's vertices.
    __device__ __forceinline__ void fill_vertices(const pass_outputs &outputs,
                                                  uint32_t first_vertex, uint32_t size) {
        const uint32_t sum = running_sum<Space::TILES>(size),
                       total = from_lane(sum, Space::TILES - 1);
        for (uint32_t done = 0; done < total; done += WARP) {
            const uint32_t item = min_u32(done + lane, total - 1),
                           tile = lane_of_item<Space::TILES>(sum, item);
            const uint32_t index = item - from_lane(sum - size, tile);
            fill_vertex(outputs, space.walks[tile], index, from_lane(first_vertex, tile) + index,
                        total - done);
        }
    }

    // Only the first `count` lanes store.
    __device__ __forceinline__ void fill_vertex(const pass_outputs &outputs, tile_walk walk,
                                                uint32_t index, uint32_t vertex, uint32_t count) {
        const job_space owner = space_of(Space::JOBS > 1 ? walk.owner : 0);
        const bool has_amounts =
            kind.order && work.is_previous_pose && is_displaced_queue(fill.queue);
        const shaded_vertex made = shade_vertex(
            &work, kind, &outputs, &owner,
            point_in_tile(&owner.own->grid, &walk, static_cast<int32_t>(index), kind.is_triangle),
            has_amounts ? same3(work.vertices[vertex]) : zero3());
        const Scatter scatter(vertex, count);
        if (outputs.vertices) {
            scatter.store(outputs.vertices, made.position);
            if (!is_surely_finite(made.position))
                suspect_inactive(&work);
        }
        if (outputs.normals)
            scatter.store(outputs.normals, made.normal);
        if (outputs.amounts)
            scatter.store(outputs.amounts, made.amount);
        if (kind.order && lane < count && owner.own->uv_output)
            owner.own->uv_output[vertex] = {made.uv.x, made.uv.y};
        if (outputs.faces && lane < count)
            outputs.faces[vertex] = owner.own->face;
    }

    const frame &work;
    Space &space;
    const fill_order fill;
    const evaluation kind;
    const uint32_t lane = lane_in_warp();
    const mesh_tables *tables = nullptr;
};

} // namespace clustess

#endif
