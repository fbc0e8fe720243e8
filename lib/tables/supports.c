#include "supports.h"

#include "kernel/core/scene_records.h"

/* A group that touches a large pole, or many, lists only its first edge, and frames always measure
 * it. */
enum {
    MOST_EDGES = 32 * GROUP_PATCHES
};

/* Each stamp is one more than the last group that met the face, edge or corner. */
typedef struct support_walk {
    const clustess_allocator *allocator;
    const cage_topology *topology;
    support_list *supports;
    uint32_t *face_stamps, *edge_stamps, *corner_stamps;
    uint32_t stamp;
} support_walk;

static bool is_new(const support_walk *walk, uint32_t *stamp) {
    const bool was_met = *stamp == walk->stamp;
    *stamp = walk->stamp;
    return !was_met;
}

/* A large face is longer than any of its edges, so its diagonals count too. */
static bool add_face(const support_walk *walk, uint32_t face) {
    const cage_topology *topology = walk->topology;
    const uint32_t size = face_size(topology, face);
    const face_corner *corners = topology->corners + topology->face_starts[face];
    if (!is_new(walk, &walk->face_stamps[face]))
        return true;
    if (!ARRAY_RESERVE(walk->allocator, walk->supports->edges, (size_t)2 * size))
        return false;
    support_edge *edges = walk->supports->edges.items;
    size_t *count = &walk->supports->edges.count;
    for (uint32_t i = 0; i < size; i++) {
        if (is_new(walk, &walk->edge_stamps[corners[i].edge]))
            edges[(*count)++] =
                (support_edge){corners[i].vertex, corners[i + 1 < size ? i + 1 : 0].vertex};
        if (size > 4 && i > 1 && i + 1 < size)
            edges[(*count)++] = (support_edge){corners[0].vertex, corners[i].vertex};
    }
    return true;
}

/* The faces around a corner's vertex, as far as manifold edges lead either way. */
static bool add_fan(const support_walk *walk, uint32_t start) {
    const cage_topology *topology = walk->topology;
    bool ok = true;
    uint32_t corner = start;
    for (; ok && corner != NO_INDEX && is_new(walk, &walk->corner_stamps[corner]);
         corner = topology->corners[previous_corner(topology, corner)].twin)
        ok = add_face(walk, topology->corners[corner].face);
    const bool is_open = corner == NO_INDEX;
    for (corner = start; ok && is_open && topology->corners[corner].twin != NO_INDEX;) {
        corner = next_corner(topology, topology->corners[corner].twin);
        walk->corner_stamps[corner] = walk->stamp;
        ok = add_face(walk, topology->corners[corner].face);
    }
    return ok;
}

bool ct_list_supports(const clustess_allocator *allocator, const cage_topology *topology,
                      const patch_list *origins, support_list *supports) {
    support_walk walk = {
        allocator,
        topology,
        supports,
        ct_allocate(allocator, topology->face_count, sizeof(uint32_t)),
        ct_allocate(allocator, topology->edge_count, sizeof(uint32_t)),
        ct_allocate(allocator, topology->face_starts[topology->face_count], sizeof(uint32_t)),
        0};
    const uint32_t groups = divide_up((uint32_t)origins->count, GROUP_PATCHES);
    bool ok = walk.face_stamps && walk.edge_stamps && walk.corner_stamps &&
              ARRAY_EXTEND(allocator, supports->starts, groups + 1);
    for (size_t i = 0; ok && i < origins->count; i++) {
        const uint32_t face = topology->corners[origins->items[i].corner].face;
        walk.stamp = (uint32_t)(i / GROUP_PATCHES) + 1;
        for (uint32_t k = topology->face_starts[face]; ok && k < topology->face_starts[face + 1];
             k++)
            ok = topology->flags & RULES_LINEAR ? add_face(&walk, face) : add_fan(&walk, k);
        const uint32_t start = supports->starts.items[walk.stamp - 1];
        const bool is_last = (i + 1) % GROUP_PATCHES == 0 || i + 1 == origins->count;
        if (is_last && supports->edges.count - start > MOST_EDGES)
            supports->edges.count = start + 1;
        supports->starts.items[walk.stamp] = (uint32_t)supports->edges.count;
    }
    ct_release(allocator, walk.face_stamps);
    ct_release(allocator, walk.edge_stamps);
    ct_release(allocator, walk.corner_stamps);
    return ok;
}
