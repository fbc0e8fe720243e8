/* A UV set is a surface of its own, over the cage cut along its seams. */
#ifndef CLUSTESS_SEAMS_H
#define CLUSTESS_SEAMS_H

#include "osd_adapter.h"

typedef struct uv_channel {
    const uint32_t *values; /* the index at each face corner */
    uint32_t value_count;
    clustess_uv_interpolation interpolation;
} uv_channel;

/* Whether the edge that leaves `corner` is a seam. A border of the cage is one too. */
bool ct_is_seam(const cage_topology *topology, const uv_channel *uvs, uint32_t corner);

/* False if no seam touches the vertex at `corner`. Otherwise sets the sharpness of its UV. */
bool ct_find_seam_sharpness(const cage_topology *topology, const uv_channel *uvs, uint32_t corner,
                            float *sharpness);

#endif
