#include "borders.h"

/* Where a side lies on an edge. A spoke is the first half of an edge that has no second. */
typedef struct edge_span {
    uint32_t edge;
    uint32_t half; /* 0 for a whole edge too */
    bool is_whole, is_forward;
} edge_span;

typedef struct half_owner {
    uint32_t link;
    bool is_set, is_whole, is_forward;
} half_owner;

typedef struct edge_claims {
    half_owner halves[2];
    uint32_t middle; /* a link plus one; a face's first spoke keeps the face's centre here */
    uint32_t flags;  /* EDGE_EVEN and EDGE_DEGENERATE; EDGE_COUNTED until a side takes it */
} edge_claims;

typedef struct border_map {
    const cage_topology *topology;
    uint32_t *first_spokes; /* by face */
    edge_claims *edges;
    uint32_t *vertex_owners; /* links plus one */
} border_map;

static bool is_in_whole_patch(const cage_topology *topology, uint32_t corner) {
    return is_one_patch(topology, topology->corners[corner].face);
}

static uint32_t edge_leaving(const cage_topology *topology, uint32_t corner) {
    return topology->edges[topology->corners[corner].edge].first_alike;
}

static edge_span span_of_side(const border_map *map, uint32_t origin, uint32_t side) {
    const cage_topology *topology = map->topology;
    const uint32_t face = topology->corners[origin].face;
    const bool is_whole = is_in_whole_patch(topology, origin);
    const uint32_t corner = is_whole   ? origin + side
                            : side < 2 ? origin
                                       : previous_corner(topology, origin);
    if (!is_whole && (side == 1 || side == 2))
        return (edge_span){map->first_spokes[face] + corner - topology->face_starts[face], 0, false,
                           side == 1};
    const uint32_t edge = edge_leaving(topology, corner);
    const bool is_forward = topology->edges[edge].vertices[0] == topology->corners[corner].vertex;
    return (edge_span){edge, !is_whole && (side == 0) != is_forward, is_whole, is_forward};
}

static uint32_t link_side(edge_claims *claims, edge_span span, uint32_t own_link) {
    if (!claims->halves[span.half].is_set) {
        claims->halves[span.half] = (half_owner){own_link, true, span.is_whole, span.is_forward};
        if (span.is_whole) {
            claims->halves[1] = claims->halves[0];
            claims->middle = (own_link | LINK_FROM_MIDDLE) + 1;
        }
    }
    const half_owner *owner = &claims->halves[span.half];
    const bool is_second_half = !span.is_whole && owner->is_whole && span.half == owner->is_forward;
    return owner->link | (owner->is_forward != span.is_forward ? LINK_REVERSED : 0) |
           (is_second_half ? LINK_FROM_MIDDLE : 0);
}

/* Where the owner of a patch's corner is kept. */
static uint32_t *corner_owner(const border_map *map, uint32_t origin, uint32_t corner) {
    const cage_topology *topology = map->topology;
    if (corner == 0 || is_in_whole_patch(topology, origin))
        return &map->vertex_owners[topology->corners[origin + corner].vertex];
    if (corner == 2)
        return &map->edges[map->first_spokes[topology->corners[origin].face]].middle;
    edge_claims *claims = &map->edges[span_of_side(map, origin, corner == 1 ? 0 : 3).edge];
    return claims->flags & EDGE_DEGENERATE ? &map->vertex_owners[topology->corners[origin].vertex]
                                           : &claims->middle;
}

static void link_patch(border_map *map, uint32_t origin, uint32_t index, patch *piece,
                       patch_links *links) {
    piece->edges[3] = EDGE_DEGENERATE; /* which a triangle keeps */
    for (uint32_t side = 0; side < patch_sides(map->topology->flags); side++) {
        const uint32_t own_link = index << LINK_PATCH_SHIFT | side;
        const edge_span span = span_of_side(map, origin, side);
        edge_claims *claims = &map->edges[span.edge];
        piece->edges[side] =
            span.edge << EDGE_INDEX_SHIFT | claims->flags | (span.is_whole ? 0 : EDGE_HALF);
        claims->flags &= ~(uint32_t)EDGE_COUNTED;
        links->sides[side] = link_side(claims, span, own_link);
        uint32_t *owner = corner_owner(map, origin, side);
        if (!*owner)
            *owner = own_link + 1;
        links->corners[side] = *owner - 1;
    }
}

static void flag_edges(border_map *map) {
    const cage_topology *topology = map->topology;
    for (uint32_t edge = 0; edge < topology->edge_count; edge++) {
        const uint32_t *ends = topology->edges[edge].vertices;
        map->edges[edge].flags = ends[0] == ends[1] ? EDGE_DEGENERATE : EDGE_COUNTED;
    }
    for (uint32_t corner = 0; corner < topology->face_starts[topology->face_count]; corner++)
        if (!is_in_whole_patch(topology, corner))
            map->edges[edge_leaving(topology, corner)].flags |= EDGE_EVEN;
}

bool ct_link_borders(const clustess_allocator *allocator, const cage_topology *topology,
                     const patch_list *origins, patch *patches, patch_links *links,
                     uint32_t *edge_count) {
    border_map map = {topology, ct_allocate(allocator, topology->face_count, sizeof(uint32_t)),
                      NULL, ct_allocate(allocator, topology->vertex_count, sizeof(uint32_t))};
    *edge_count = topology->edge_count;
    for (uint32_t face = 0; map.first_spokes && face < topology->face_count; face++) {
        map.first_spokes[face] = *edge_count;
        *edge_count += is_one_patch(topology, face) ? 0 : face_size(topology, face);
    }
    map.edges = ct_allocate(allocator, *edge_count, sizeof *map.edges);
    const bool has_room = map.first_spokes && map.vertex_owners && map.edges;
    if (has_room) {
        flag_edges(&map);
        /* Quads claim first, so that no side has to copy from two owners. */
        for (int pass = 0; pass < 2; pass++)
            for (uint32_t i = 0; i < origins->count; i++)
                if (is_in_whole_patch(topology, origins->items[i].corner) == (pass == 0))
                    link_patch(&map, origins->items[i].corner, i, &patches[i], &links[i]);
    }
    ct_release(allocator, map.first_spokes);
    ct_release(allocator, map.vertex_owners);
    ct_release(allocator, map.edges);
    return has_room;
}
