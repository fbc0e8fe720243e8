/* Cages whose tables are costly: all their neighbourhoods differ, or their valences are high. */
#ifndef CLUSTESS_TESTS_COSTLY_CAGES_H
#define CLUSTESS_TESTS_COSTLY_CAGES_H

#include "shapes.h"

/* Each has about `size` faces. */
typedef host_cage cage_maker(int32_t size);

/* A torus with a sharpness from 0 to 3 on every edge, or on one in twenty. */
cage_maker make_creased, make_few_creases;
/* A Loop torus with a sharpness from 0 to 9.9 on every edge. */
cage_maker make_loop_creased;
/* A torus of triangles with valences from 3 to 14, under Catmull-Clark or Loop. */
cage_maker make_decimated, make_loop_decimated;
/* A cylinder with two faces for caps. */
cage_maker make_capped;
/* Triangles around one vertex of a border. */
cage_maker make_fan;
/* A plane with UVs. */
cage_maker make_ground;

/* 74 faces, with creased edges and a UV island for each side. Seed 0 gives all creases one
 * sharpness, and any other gives each its own. */
host_cage make_crate(uint32_t seed);

/* Gives a `share` of the edges a sharpness from 0 to `sharpest`. */
void paint_creases(host_cage *cage, float share, float sharpest, uint32_t seed);

#endif
