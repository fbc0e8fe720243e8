/* The library's promises, checked on a frame's output alone. The benchmark uses these too. */
#ifndef CLUSTESS_TESTS_CHECKS_H
#define CLUSTESS_TESTS_CHECKS_H

#include "io/complaint.h"
#include "oracle.h"
#include "shapes.h"
#include "tile_grid.h"

/* One tessellation of a frame, and the cage it came from. */
typedef struct diced_cage {
    const host_frame *frame;
    uint32_t tessellation;
    const host_cage *cage;
    oracle *reference;
} diced_cage;

/* The records agree with each other, and every element of every buffer has one owner. */
bool check_records(const host_frame *frame, clustess_error *error);

/* Every face is covered once, neighbours agree on their rates, and all copies of a border vertex
 * have equal bits. */
bool check_watertight(diced_cage diced, clustess_error *error);

/* The directed edges that have no opposite, once equal bits are welded. It reads no tile record. */
size_t count_open_edges(const host_frame *frame);

face_position position_of_sample(const clustess_tile *tile, clustess_sample sample);
/* Where the oracle may not have converged: see docs/limits.md. */
bool is_beside_corner(face_position at);

/* Every vertex of every `tile_stride`th tile is within `tolerance` of the limit surface. */
bool check_on_limit_surface(diced_cage diced, uint32_t tile_stride, double tolerance,
                            clustess_error *error);

/* Both have the same counts, rates, tiles and clusters, in any order, and close vertices and
 * attributes. */
bool check_same_frame(const host_frame *first, const host_frame *second, float tolerance,
                      clustess_error *error);

/* Both are packed, and every buffer has the same bytes. */
bool check_same_bytes(const host_frame *a, const host_frame *b, clustess_error *error);

/* Of two kept frames as they lie: the second's lists say all that differs, and no two of its
 * clusters overlap. `before` may be zeroed. */
bool check_changes(const host_frame *before, const host_frame *after, clustess_error *error);

#endif
