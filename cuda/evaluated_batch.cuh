// Fills a batch of evaluated jobs. A few lanes prepare each job in shared memory, and the warp then
// shares the vertices of all their tiles. Jobs that may have plans go one at a time.
#ifndef CLUSTESS_EVALUATED_BATCH_CUH
#define CLUSTESS_EVALUATED_BATCH_CUH

#include "fill.cuh"
#include "kernel/fill/evaluated.h"
#include "warp_items.cuh"

namespace clustess {

// No register is free to hold these through a sweep.
struct NextSweep {
    job_record job;
    uint32_t sets;
};

struct PolynomialSpace {
    static constexpr uint32_t JOBS = MAX_BATCH, TILES = WARP;
    static constexpr uint32_t ARENA_QUADS = 3 * MAX_POLYNOMIAL_BLOCKS;

    NextSweep next_sweeps[JOBS];
    evaluated_job jobs[JOBS];
    union {
        float_quad arenas[JOBS][ARENA_QUADS];
        tile_walk walks[TILES];
    };

    __device__ job_caches *caches() {
        return nullptr;
    }

    __device__ window_cache *windows(uint32_t /*job*/) {
        return nullptr;
    }
};

template <uint32_t quads> struct SpaceForPlans {
    static constexpr uint32_t JOBS = 1, TILES = JOB_TILES, ARENA_QUADS = quads;

    NextSweep next_sweeps[JOBS];
    evaluated_job jobs[JOBS];
    job_caches own_caches;
    float_quad arenas[JOBS][ARENA_QUADS];
    tile_walk walks[TILES];

    __device__ job_caches *caches() {
        return &own_caches;
    }

    __device__ window_cache *windows(uint32_t /*job*/) {
        return nullptr;
    }
};

using PlannedSpace = SpaceForPlans<IS_DATA_CENTRE_GPU ? 536 : LEAST_ARENA_QUADS>;

struct GeneralSpace : SpaceForPlans<600> {
    window_cache own_windows[2];

    __device__ window_cache *windows(uint32_t /*job*/) {
        return own_windows;
    }
};

// These fills are bound by their instructions and not by memory, so they spend none on gathering
// stores into whole sectors.
static __device__ __forceinline__ void store_vector(vec3 *vectors, uint32_t index, varying3 value) {
    __stwb(&vectors[index].x, value.x);
    __stwb(&vectors[index].y, value.y);
    __stwb(&vectors[index].z, value.z);
}

template <class Space> class EvaluatedBatch {
  public:
    __device__ EvaluatedBatch(const fill_pass &pass, Space &space, evaluation kind)
        : pass(pass), space(space), kind(kind) {}

    __device__ __forceinline__ void run(const job_record *jobs, uint32_t count,
                                        uint32_t stride = 1) {
        const uint32_t own = Space::JOBS > 1 ? lane / LANES : 0;
        // A job that is alone has the others' room too.
        arena_quads = count > 1 ? Space::ARENA_QUADS : Space::JOBS * Space::ARENA_QUADS;
        job_record job = jobs[size_t{stride} * min_u32(own, count - 1)];
        uint32_t later_sets = own < count;
        for (bool is_first = true;; is_first = false) {
            tables = &pass.scene.tessellations[job.tessellation].tables;
            const bool takes_part = later_sets;
            __syncwarp();
            if (takes_part) {
                const job_space prepared = space_of(own);
                prepare_job(&pass, &job, kind, is_first, &later_sets, &prepared);
            }
            if (kind.order && lane % LANES == 0)
                space.next_sweeps[own] = {job, later_sets};
            __syncwarp();
            fill_tiles(outputs_of_sweep(&pass, kind, is_first), job.first_tile,
                       takes_part && lane % LANES == 0
                           ? job_end(&job, &space.jobs[own].grid) - job.first_tile
                           : 0);
            later_sets = kind.order ? space.next_sweeps[own].sets : 0;
            if (!kind.order || !in_any_lane(later_sets != 0))
                return;
            job = space.next_sweeps[own].job;
        }
    }

  private:
    static constexpr uint32_t LANES = WARP / Space::JOBS;

    __device__ __forceinline__ job_space space_of(uint32_t number) const {
        return {&space.jobs[number],
                space.caches(),
                space.windows(number),
                {tables, &space.arenas[0][0] + number * Space::ARENA_QUADS, {lane % LANES, LANES}},
                arena_quads};
    }

    // The first lane of each job passes the job's tile count, and all other lanes pass 0.
    __device__ __forceinline__ void fill_tiles(const sweep_outputs &outputs, uint32_t first_tile,
                                               uint32_t tile_count) {
        const uint32_t tile_sum = Space::JOBS > 1 ? running_sum(tile_count) : tile_count,
                       tiles = from_lane(tile_sum, Space::JOBS > 1 ? WARP - 1 : 0);
        // One job's tiles never take a second round.
        for (uint32_t done = 0; done < (Space::JOBS > 1 ? tiles : 1); done += WARP) {
            const uint32_t item = done + lane,
                           holder = Space::JOBS > 1 ? lane_of_item(tile_sum, item) : 0,
                           index = item + from_lane(first_tile + tile_count - tile_sum, holder);
            uint32_t size = 0;
            bool is_unusual = false;
            __syncwarp();
            if (item < tiles) {
                const patch_grid grid = space.jobs[holder / LANES].grid;
                const patch_grid known = kind.is_triangle ? grid : quad_grid(grid);
                const tile_area tile = tile_at(&known, index);
                tile_walk walk =
                    start_walk(&known, &space.jobs[holder / LANES].steps, &tile, kind.is_triangle);
                walk.owner = static_cast<uint16_t>(holder / LANES);
                space.walks[lane] = walk;
                size = clustess_tile_vertices(tile.width, tile.height);
                is_unusual = !reads_usual_map(&outputs, &space.jobs[walk.owner]) ||
                             space.jobs[walk.owner].steps.is_nested != (pass.jobs.cells != nullptr);
            }
            __syncwarp();
            const bool has_spare_registers = IS_DATA_CENTRE_GPU || !kind.has_plans;
            if (!kind.order || kind.has_windows || !has_spare_registers || in_any_lane(is_unusual))
                fill_vertices(outputs, size);
            else if (pass.jobs.cells)
                fill_vertices(knowing_usual_maps(outputs, true), size);
            else
                fill_vertices(knowing_usual_maps(outputs, false), size);
        }
    }

    // Each lane passes the number of vertices in the tile of its walk.
    __device__ __forceinline__ void fill_vertices(const sweep_outputs &outputs, uint32_t size) {
        const uint32_t sum = running_sum<Space::TILES>(size),
                       total = from_lane(sum, Space::TILES - 1),
                       end = size && sum < total ? sum : UINT32_MAX / 2;
        for (uint32_t done = 0; done < total; done += WARP) {
            const uint32_t item = min_u32(done + lane, total - 1),
                           tile = lane_of_own_item(end, done);
            const uint32_t index = item - from_lane(sum - size, tile);
            fill_vertex(outputs, space.walks[tile], index, done + lane < total);
        }
    }

    __device__ __forceinline__ void fill_vertex(const sweep_outputs &outputs, tile_walk walk,
                                                uint32_t index, bool is_stored) {
        const uint32_t vertex = walk.first_vertex + index;
        const job_space owner = space_of(Space::JOBS > 1 ? walk.owner : 0);
        const evaluated_vertex made = evaluate_vertex(
            kind, &outputs, &owner,
            point_in_tile(&owner.own->grid, &owner.own->steps, &walk, static_cast<int32_t>(index),
                          kind.is_triangle, is_nested_job(&outputs, owner.own),
                          outputs.has_usual_maps),
            outputs.has_map_values ? same3(pass.vertices[vertex]) : zero3());
        if (!is_stored)
            return;
        if (outputs.has_usual_maps || outputs.vertices) {
            store_vector(outputs.vertices, vertex, made.position);
            if (!is_surely_finite(made.position))
                suspect_inactive(&pass);
        }
        if (!kind.order || !has_attributes)
            return;
        if (outputs.normals)
            store_vector(outputs.normals, vertex, made.normal);
        if (outputs.map_values)
            store_vector(outputs.map_values, vertex, made.mapped);
        if (owner.own->uv_output)
            __stwb(reinterpret_cast<float2 *>(owner.own->uv_output) + vertex,
                   {made.uv.x, made.uv.y});
        if (outputs.faces)
            outputs.faces[vertex] = owner.own->face;
    }

    const fill_pass &pass;
    Space &space;
    const evaluation kind;
    const bool has_attributes =
        pass.normals || pass.previous_vertices || pass.uv_sets || pass.faces;
    const uint32_t lane = lane_in_warp();
    const mesh_tables *tables = nullptr;
    uint32_t arena_quads = 0;
};

} // namespace clustess

#endif
