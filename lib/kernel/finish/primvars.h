/* Writes primvars at a frame's vertices, from its public records and the tables for hits. */
#ifndef CLUSTESS_PRIMVARS_H
#define CLUSTESS_PRIMVARS_H

#include "kernel/core/team.h"
#include "kernel/layout/tiles.h"

enum {
    PRIMVARS_PER_PASS = 96 /* they travel as a kernel's argument */
};

typedef struct primvar_source {
    clustess_primvar_values values;
    uint64_t tables;
    uint32_t tessellation, patch_count;
} primvar_source;

typedef struct primvars_pass {
    const clustess_cluster *clusters;
    const clustess_tile *tiles;
    const clustess_range *ranges;
    const uint32_t *cluster_ids; /* NULL unless the frame is kept */
    uint32_t count;
    primvar_source sources[PRIMVARS_PER_PASS];

    float *written;
} primvars_pass;

/* `number` counts within the source's range. */
SHARED void write_cluster_primvar(const primvars_pass *pass, const primvar_source *source,
                                  uint32_t number, thread_team team) {
    const clustess_cluster cluster = pass->clusters[clustess_cluster_at(
        CLUSTESS_ADDRESS(pass->cluster_ids),
        pass->ranges[source->tessellation].first_cluster + number)];
    const tile_area area = {0, 0, cluster.tile_width, cluster.tile_height, 0, 0};
    const uint32_t in_tile = clustess_tile_vertices(area.width, area.height),
                   floats = source->values.floats;
    for (uint32_t i = team.lane; i < cluster.vertex_count; i += team.lanes) {
        const clustess_tile tile = pass->tiles[cluster.first_tile + i / in_tile];
        if (tile.patch >= source->patch_count) /* the frame is of an earlier commit */
            continue;
        const grid_vertex vertex = vertex_of_tile(&area, i % in_tile);
        const clustess_sample at = clustess_tile_sample(&cluster, &tile, vertex.x, vertex.y);
        const float x = (float)at.u / (float)at.u_steps, y = (float)at.v / (float)at.v_steps;
        const bool is_transposed = tile.flags & CLUSTESS_TILE_TRANSPOSED;
        const clustess_hit hit = {
            cluster.tessellation,  cluster.material,      tile.face,  tile.subface,
            is_transposed ? y : x, is_transposed ? x : y, tile.patch, tile.flags};
        const clustess_primvar_jet found =
            clustess_hit_primvar(source->tables, hit, source->values);
        CLUSTESS_UNROLL
        for (uint32_t k = 0; k < 4; k++)
            if (k < floats)
                pass->written[(size_t)floats * (cluster.first_vertex + i) + k] = found.value[k];
    }
}

#endif
