#include "poles.h"

#include "kernel/core/tables.h"

enum {
    LARGEST_FAN = 32 /* growth has all but reached its limit by then */
};

/* Each level of subdivision shrinks the first step by the subdominant eigenvalue. */
static uint32_t growth_of_valence(uint32_t flags, uint32_t valence) {
    if (valence <= (flags & RULES_LOOP ? 6u : 4u))
        return 0;
    const double angle = acos(-1) / valence, c = cos(2 * angle),
                 shrinkage = flags & RULES_LOOP ? (3 + 2 * c) / 8
                                                : (5 + c + cos(angle) * sqrt(2 * (9 + c))) / 16;
    return (uint32_t)ceil(16 * (-1 / log2(shrinkage) - 1));
}

static bool is_smooth(const cage_topology *topology, uint32_t corner) {
    const face_corner *own = &topology->corners[corner];
    return own->twin != NO_INDEX && topology->edges[own->edge].sharpness == 0;
}

/* The faces between two sharp edges behave as half of a smooth fan. */
static uint32_t effective_valence(const cage_topology *topology, uint32_t corner) {
    const uint32_t *starts = topology->vertex_starts + topology->corners[corner].vertex,
                   valence = starts[1] - starts[0];
    uint32_t faces = 1;
    for (uint32_t at = corner; faces < LARGEST_FAN && is_smooth(topology, at); faces++) {
        at = next_corner(topology, topology->corners[at].twin);
        if (at == corner)
            return valence;
    }
    for (uint32_t at = previous_corner(topology, corner);
         faces < LARGEST_FAN && is_smooth(topology, at); faces++)
        at = previous_corner(topology, topology->corners[at].twin);
    return max_u32(valence, 2 * faces);
}

static uint32_t traits_of_corner(const cage_topology *topology, uint32_t number, uint32_t valence) {
    return growth_of_valence(topology->flags, valence) << (PATCH_POLE_SHIFT + 4 * number);
}

uint32_t ct_find_poles(const cage_topology *topology, uint32_t corner) {
    const uint32_t face = topology->corners[corner].face;
    if (topology->flags & RULES_LINEAR)
        return 0;
    if (!is_one_patch(topology, face))
        return traits_of_corner(topology, 0, effective_valence(topology, corner)) |
               traits_of_corner(topology, 2, face_size(topology, face));
    uint32_t traits = 0;
    for (uint32_t i = 0; i < face_size(topology, face); i++)
        traits |= traits_of_corner(topology, i, effective_valence(topology, corner + i));
    return traits;
}
