/* Cages of the project's own making. */
#ifndef CLUSTESS_TESTS_SHAPES_H
#define CLUSTESS_TESTS_SHAPES_H

#include "io/host_cage.h"

void add_face(host_cage *cage, const int32_t *vertices, int32_t size);

/* side × side quads that span [-radius, radius] in x and y, and face +z. Its corners are sharp. */
host_cage make_plane(int32_t side, float radius);
/* side × side quads around the y axis, with radii 2 and 1. */
host_cage make_torus(int32_t side);
/* Spans [-1, 1], with all edges at one sharpness. */
host_cage make_cube(float sharpness);
/* Two fans of `valence` triangles, joined by a band of quads. */
host_cage make_spindle(int32_t valence);
/* `valence` quads around one vertex, inside a ring of holes that keeps their other corners regular.
 */
host_cage make_star(int32_t valence);
/* Copies on a square x-z grid, at 1.1 times their extents, as one cage. It keeps the first UV set.
 */
host_cage repeat_cage(const host_cage *cage, int32_t copies);

/* Adds a UV set with no seams: scale × (x, y) + offset at each point. */
void project_uvs(host_cage *cage, float scale, float offset);
/* Splits every face of a cage with no holes into a fan of triangles, for the Loop scheme. It keeps
 * the first UV set. */
host_cage triangulate_cage(const host_cage *cage);
/* The same in place, for any scheme. */
void fan_into_triangles(host_cage *cage, clustess_scheme scheme);

void move_cage(host_cage *cage, float scale, point offset);
/* Moves every point by up to `amount`, differently for each seed. */
void jiggle_cage(host_cage *cage, float amount, uint32_t seed);

/* From 0 to 1. */
float next_random(uint32_t *state);

static inline bool has_triangle_patches(const host_cage *cage) {
    return cage->scheme == CLUSTESS_SCHEME_LOOP || cage->scheme == CLUSTESS_SCHEME_NONE;
}

static inline float cage_diagonal(const host_cage *cage) {
    return point_length(size_of_bounds(cage_bounds(cage)));
}

#endif
