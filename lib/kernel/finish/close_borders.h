/* What a frame needs besides the stitch, once the renderer has moved its vertices. */
#ifndef CLUSTESS_CLOSE_BORDERS_H
#define CLUSTESS_CLOSE_BORDERS_H

#include "kernel/core/team.h"
#include "stitch.h"

/* A coordinate below 0 has wrapped to a large one, and so is outside too. */
SHARED bool is_in_patch(const patch_grid *grid, grid_vertex vertex) {
    return vertex.x <= grid->width &&
           vertex.y <= (is_triangle_grid(grid) ? vertex.x : grid->height);
}

SHARED bool is_inside_patch(const patch_grid *grid, grid_vertex vertex) {
    return vertex.x > 0 && vertex.y > 0 && vertex.x < grid->width &&
           vertex.y < (is_triangle_grid(grid) ? vertex.x : grid->height);
}

/* Makes the tiles of one patch agree where they meet. The patch's own sides are left to the stitch.
 */
SHARED void join_job_tiles(const stitch_pass *pass, const job_record *job, thread_team team) {
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    for (uint32_t index = job->first_tile, end = job_end(job, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        /* The first row and column belong to earlier tiles. */
        for (uint32_t i = team.lane; i <= tile.width + tile.height; i += team.lanes) {
            const grid_vertex vertex = {tile.x + (i <= tile.width ? i : 0),
                                        tile.y + (i <= tile.width ? 0 : i - tile.width)};
            const uint32_t source = index_in_patch(&grid, vertex),
                           copy = index_in_tile(&tile, vertex);
            if (source != copy && is_inside_patch(&grid, vertex))
                pass->vertices[copy] = pass->vertices[source];
        }
    }
}

/* Finds new normals from the moved triangles. */
typedef struct normals_pass {
    job_list jobs;
    const vec3 *vertices;

    vec3 *normals;
} normals_pass;

/* The sum of the normals of the patch's triangles around a vertex, by area. */
SHARED vec3 normal_from_triangles(const normals_pass *pass, const patch_grid *grid,
                                  grid_vertex centre) {
    const int32_t ring[7][2] = {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, 0}};
    const vec3 origin = pass->vertices[index_in_patch(grid, centre)];
    vec3 sum = {0, 0, 0}, last = sum;
    CLUSTESS_UNROLL
    for (int i = 0; i < 7; i++) {
        const grid_vertex vertex = {centre.x + (uint32_t)ring[i][0],
                                    centre.y + (uint32_t)ring[i][1]};
        const vec3 next = is_in_patch(grid, vertex)
                              ? minus(pass->vertices[index_in_patch(grid, vertex)], origin)
                              : make_vec3(0, 0, 0);
        sum = plus(sum, cross(last, next));
        last = next;
    }
    return sum;
}

SHARED uint32_t step_towards(uint32_t from, uint32_t to) {
    return from + (from < to) - (from > to);
}

/* Where snapping leaves a vertex's triangles no area, the nearest towards the middle stands in. In
 * a patch with no area it keeps the normal it had. */
SHARED void renew_normal(const normals_pass *pass, const patch_grid *grid, grid_vertex at,
                         vec3 *normal) {
    const grid_vertex middle = {(grid->width + 1u) / 2, grid->height / 2u};
    while (!find_direction(normal_from_triangles(pass, grid, at), normal) &&
           (at.x != middle.x || at.y != middle.y)) {
        at.x = step_towards(at.x, middle.x);
        at.y = step_towards(at.y, middle.y);
    }
}

SHARED void renew_job_normals(const normals_pass *pass, const job_record *job, thread_team team) {
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    for (uint32_t index = job->first_tile, end = job_end(job, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        for (uint32_t i = team.lane; i < clustess_tile_vertices(tile.width, tile.height);
             i += team.lanes)
            renew_normal(pass, &grid, vertex_of_tile(&tile, i),
                         &pass->normals[tile.first_vertex + i]);
    }
}

#endif
