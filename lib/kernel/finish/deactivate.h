/* Vulkan skips a triangle that has a vertex whose x is NaN, and leaves any other value that is not
 * finite undefined. This pass runs only in a frame whose fills saw a reason for it. */
#ifndef CLUSTESS_DEACTIVATE_H
#define CLUSTESS_DEACTIVATE_H

#include "kernel/core/team.h"
#include "kernel/layout/tiles.h"

#define INACTIVE_BITS 0x7fc00000u

typedef struct deactivate_pass {
    scene_records scene;
    job_list jobs;
    const uint32_t *active_groups;   /* see rates_pass */
    const uint32_t *may_be_inactive; /* if not, the pass has nothing to do */

    vec3 *vertices;
    uint32_t *inactive_triangles;
} deactivate_pass;

SHARED bool is_finite(vec3 a) {
    return fabsf(a.x) < INFINITY && fabsf(a.y) < INFINITY && fabsf(a.z) < INFINITY;
}

/* Returns this lane's share of the job's inactive triangles. */
SHARED uint32_t deactivate_job(const deactivate_pass *pass, const job_record *job,
                               thread_team team) {
    const tessellation_record *tessellation = &pass->scene.tessellations[job->tessellation];
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    const bool is_active =
        pass->active_groups[pass->scene.first_groups[job->tessellation] +
                            patch_of_job(&pass->jobs, tessellation, job) / GROUP_PATCHES];
    const float inactive = clustess_float_of_bits(INACTIVE_BITS);
    uint32_t count = 0;
    for (uint32_t index = job->first_tile, end = job_end(job, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        vec3 *vertices = pass->vertices + tile.first_vertex;
        for (uint32_t i = team.lane; i < clustess_tile_vertices(tile.width, tile.height);
             i += team.lanes)
            if (!is_active || !is_finite(vertices[i]))
                vertices[i] = make_vec3(inactive, inactive, inactive);
        sync_team(team);
        for (uint32_t i = team.lane; i < clustess_tile_triangles(tile.width, tile.height);
             i += team.lanes) {
            uint32_t corners[3];
            clustess_triangle_corners(tile.width, tile.height, i, corners);
            count += !is_finite(vertices[corners[0]]) || !is_finite(vertices[corners[1]]) ||
                     !is_finite(vertices[corners[2]]);
        }
    }
    return count;
}

#endif
