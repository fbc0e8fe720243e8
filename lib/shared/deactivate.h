/* Vulkan skips a triangle that has a vertex whose x is NaN, and leaves any other value that is not
 * finite undefined. This pass runs only in a frame whose fills saw a reason for it. */
#ifndef CLUSTESS_DEACTIVATE_H
#define CLUSTESS_DEACTIVATE_H

#include "team.h"
#include "tiles.h"

#define INACTIVE_BITS 0x7fc00000u

SHARED bool is_finite(vec3 a) {
    return fabsf(a.x) < INFINITY && fabsf(a.y) < INFINITY && fabsf(a.z) < INFINITY;
}

/* Returns this lane's share of the job's inactive triangles. */
SHARED uint32_t deactivate_job(const frame *work, const job *task, team crew) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const placement grid = work->placements[task->slot];
    const bool is_placed =
        work->placed_groups[work->tessellation_groups[task->tessellation] +
                            (task->slot - tessellation->first_slot) / GROUP_PATCHES];
    const float inactive = clustess_float_of_bits(INACTIVE_BITS);
    uint32_t count = 0;
    for (uint32_t index = task->first_tile, end = job_end(task, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        vec3 *vertices = work->vertices + tile.first_vertex;
        for (uint32_t i = crew.lane; i < clustess_tile_vertices(tile.width, tile.height);
             i += crew.lanes)
            if (!is_placed || !is_finite(vertices[i]))
                vertices[i] = make_vec3(inactive, inactive, inactive);
        sync_team(crew);
        for (uint32_t i = crew.lane; i < clustess_tile_triangles(tile.width, tile.height);
             i += crew.lanes) {
            uint32_t corners[3];
            clustess_triangle_corners(tile.width, tile.height, i, corners);
            count += !is_finite(vertices[corners[0]]) || !is_finite(vertices[corners[1]]) ||
                     !is_finite(vertices[corners[2]]);
        }
    }
    return count;
}

#endif
