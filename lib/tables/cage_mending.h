/* Makes a checked cage into the one that is built: without its bad parts, with UVs welded, and with
 * a polygon mesh's faces cut into triangles. */
#ifndef CLUSTESS_CAGE_MENDING_H
#define CLUSTESS_CAGE_MENDING_H

#include "cage_warnings.h"

enum {
    MOST_MENDED_ARRAYS = 20 + 3 * CLUSTESS_MAX_UV_SETS
};

/* Its arrays are the caller's, or where those had to change, its own. */
typedef struct mended_cage {
    const clustess_allocator *allocator;
    clustess_cage cage;
    clustess_uv_set uv_sets[CLUSTESS_MAX_UV_SETS];
    const uint32_t *given_faces; /* the caller's number for each face; NULL if that is its own */
    const uint32_t *subfaces;    /* which triangle of that it is; NULL unless faces were cut */
    void *own_arrays[MOST_MENDED_ARRAYS];
    uint32_t own_count;
} mended_cage;

/* It starts with an allocator, a cage and its UV sets. Release it after a failure too. */
clustess_status ct_mend_cage(mended_cage *self, cage_warnings *warnings, clustess_error *error);
void ct_release_mended_cage(mended_cage *self);

#endif
