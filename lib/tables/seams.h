/* A UV set is a surface of its own, over the cage cut along its seams. */
#ifndef CLUSTESS_SEAMS_H
#define CLUSTESS_SEAMS_H

#include "osd_adapter.h"

typedef struct uv_channel {
    const uint32_t *values; /* the index at each face corner */
    uint32_t value_count;
    clustess_uv_interpolation interpolation;
} uv_channel;

/* In a patch's UV corners: the side that starts here leads to a vertex of a lower number. */
#define UV_RUNS_BACKWARDS 0x80000000u

/* The UV index at each corner of the patch at `origin`. A sub-quad has the far ends of its two
 * edges for its corners 1 and 3, and nothing for 2. */
void ct_find_uv_corners(const cage_topology *topology, const uv_channel *uvs, uint32_t origin,
                        uint32_t found[4]);

/* Whether the edge that leaves `corner` is a seam. A border of the cage is one too. */
bool ct_is_seam(const cage_topology *topology, const uv_channel *uvs, uint32_t corner);

/* False if no seam touches the vertex at `corner`. Otherwise sets the sharpness of its UV. */
bool ct_find_seam_sharpness(const cage_topology *topology, const uv_channel *uvs, uint32_t corner,
                            float *sharpness);

#endif
