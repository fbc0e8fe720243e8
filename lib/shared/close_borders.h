/* What a frame needs besides the stitch, once the renderer has moved its vertices. */
#ifndef CLUSTESS_CLOSE_BORDERS_H
#define CLUSTESS_CLOSE_BORDERS_H

#include "stitch.h"

/* Coordinates below 0 wrap, and so are outside too. */
SHARED bool is_in_patch(const placement *grid, grid_vertex vertex) {
    return vertex.x <= grid->width &&
           vertex.y <= (is_triangle_grid(grid) ? vertex.x : grid->height);
}

SHARED bool is_inside_patch(const placement *grid, grid_vertex vertex) {
    return vertex.x > 0 && vertex.y > 0 && vertex.x < grid->width &&
           vertex.y < (is_triangle_grid(grid) ? vertex.x : grid->height);
}

/* Joins the tiles of one patch. The stitch sees to the patch's own sides. */
SHARED void join_job_tiles(const frame *work, const job *task, uint32_t lane, uint32_t lanes) {
    const placement grid = work->placements[task->slot];
    for (uint32_t index = task->first_tile, end = job_end(task, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        /* The first row and column belong to earlier tiles. */
        for (uint32_t i = lane; i <= tile.width + tile.height; i += lanes) {
            const grid_vertex vertex = {tile.x + (i <= tile.width ? i : 0),
                                        tile.y + (i <= tile.width ? 0 : i - tile.width)};
            const uint32_t source = index_in_patch(&grid, vertex),
                           copy = index_in_tile(&tile, vertex);
            if (source != copy && is_inside_patch(&grid, vertex))
                work->vertices[copy] = work->vertices[source];
        }
    }
}

/* The sum of the normals of the patch's triangles around a vertex, by area. */
SHARED vec3 normal_from_triangles(const frame *work, const placement *grid, grid_vertex centre) {
    const int32_t ring[7][2] = {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, 0}};
    const vec3 origin = work->vertices[index_in_patch(grid, centre)];
    vec3 sum = {0, 0, 0}, last = sum;
    CLUSTESS_UNROLL
    for (int i = 0; i < 7; i++) {
        const grid_vertex vertex = {centre.x + (uint32_t)ring[i][0],
                                    centre.y + (uint32_t)ring[i][1]};
        const vec3 next = is_in_patch(grid, vertex)
                              ? minus(work->vertices[index_in_patch(grid, vertex)], origin)
                              : make_vec3(0, 0, 0);
        sum = plus(sum, cross(last, next));
        last = next;
    }
    return sum;
}

/* A vertex whose triangles have no area keeps the normal it had. */
SHARED void renew_job_normals(const frame *work, const job *task, uint32_t lane, uint32_t lanes) {
    const placement grid = work->placements[task->slot];
    for (uint32_t index = task->first_tile, end = job_end(task, &grid); index < end; index++) {
        const tile_area tile = tile_at(&grid, index);
        for (uint32_t i = lane; i < clustess_tile_vertices(tile.width, tile.height); i += lanes)
            find_direction(normal_from_triangles(work, &grid, vertex_of_tile(&tile, i)),
                           &work->normals[tile.first_vertex + i]);
    }
}

#endif
