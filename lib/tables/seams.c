#include "seams.h"

#include "kernel/core/arithmetic.h"

/* The faces around one vertex: the island that holds a given corner, and all the others. */
typedef struct island_census {
    uint32_t own_faces, other_faces, other_islands;
    float own_sharpest, other_sharpest; /* of the edges inside islands */
    bool is_closed, reuses_own_value;
} island_census;

bool ct_is_seam(const cage_topology *topology, const uv_channel *uvs, uint32_t corner) {
    const uint32_t twin = topology->corners[corner].twin;
    return twin == NO_INDEX || uvs->values[corner] != uvs->values[next_corner(topology, twin)] ||
           uvs->values[twin] != uvs->values[next_corner(topology, corner)];
}

void ct_find_uv_corners(const cage_topology *topology, const uv_channel *uvs, uint32_t origin,
                        uint32_t found[4]) {
    const uint32_t next = next_corner(topology, origin),
                   corners[4] = {origin, next, next_corner(topology, next),
                                 previous_corner(topology, origin)};
    for (int i = 0; i < 4; i++) {
        const uint32_t from = topology->corners[corners[i]].vertex,
                       to = topology->corners[next_corner(topology, corners[i])].vertex;
        found[i] = uvs->values[corners[i]] | (to < from ? UV_RUNS_BACKWARDS : 0);
    }
}

static float sharpness_leaving(const cage_topology *topology, uint32_t corner) {
    return topology->edges[topology->corners[corner].edge].sharpness;
}

/* Counts the faces after `first`, one way round, until the cage ends or `first` comes again. */
static void count_faces(const cage_topology *topology, const uv_channel *uvs, uint32_t first,
                        bool is_forward, island_census *census) {
    bool is_own = true;
    for (uint32_t corner = first;;) {
        const uint32_t crossed = is_forward ? previous_corner(topology, corner) : corner;
        const uint32_t twin = topology->corners[crossed].twin;
        if (twin == NO_INDEX)
            return;
        corner = is_forward ? twin : next_corner(topology, twin);
        census->is_closed = corner == first;
        if (census->is_closed)
            return;
        float *sharpest = is_own ? &census->own_sharpest : &census->other_sharpest;
        if (ct_is_seam(topology, uvs, crossed)) {
            is_own = false;
            census->other_islands++;
        } else {
            *sharpest = larger(*sharpest, sharpness_leaving(topology, crossed));
        }
        ++*(is_own ? &census->own_faces : &census->other_faces);
        census->reuses_own_value |= !is_own && uvs->values[corner] == uvs->values[first];
    }
}

static bool is_linear(clustess_uv_interpolation mode, const island_census *census) {
    const bool is_dart = census->is_closed && !census->other_faces;
    return mode >= CLUSTESS_UV_LINEAR_BOUNDARIES ||
           (mode >= CLUSTESS_UV_LINEAR_CORNERS_ONLY && census->own_faces == 1) ||
           (mode >= CLUSTESS_UV_LINEAR_CORNERS_PLUS1 && census->other_islands > 1) ||
           (mode >= CLUSTESS_UV_LINEAR_CORNERS_PLUS2 && (is_dart || census->other_faces == 1));
}

bool ct_find_seam_sharpness(const cage_topology *topology, const uv_channel *uvs, uint32_t corner,
                            float *sharpness) {
    uint32_t first = corner;
    while (!ct_is_seam(topology, uvs, first)) {
        first = next_corner(topology, topology->corners[first].twin);
        if (first == corner)
            return false;
    }
    island_census census = {.own_faces = 1};
    count_faces(topology, uvs, first, true, &census);
    if (!census.is_closed)
        count_faces(topology, uvs, first, false, &census);

    const uint32_t vertex = topology->corners[corner].vertex;
    *sharpness = topology->vertex_sharpness[vertex];
    if (!topology->vertex_is_manifold[vertex] || census.reuses_own_value ||
        census.own_sharpest >= CLUSTESS_INFINITELY_SHARP || is_linear(uvs->interpolation, &census))
        *sharpness = CLUSTESS_INFINITELY_SHARP;
    /* A crease in the one other island sharpens this side too, so that the two still fit. */
    else if (uvs->interpolation >= CLUSTESS_UV_LINEAR_CORNERS_PLUS1 && census.own_sharpest == 0)
        *sharpness = larger(*sharpness, census.other_sharpest);
    return true;
}
