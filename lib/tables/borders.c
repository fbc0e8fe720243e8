#include "borders.h"

#include "neighbourhood.h"

/* Where a side lies on an edge. A spoke is the first half of an edge that has no second. */
typedef struct edge_span {
    uint32_t edge;
    uint32_t half;                 /* 0 for a whole edge too */
    uint32_t is_whole, is_forward; /* as bytes, they would stall the loads that copy this */
} edge_span;

typedef struct half_owner {
    uint32_t link;
    bool is_set, is_whole, is_forward;
} half_owner;

typedef struct edge_claims {
    half_owner halves[2];
    uint32_t middle;     /* a link plus one; a face's first spoke keeps the face's centre here */
    uint32_t first_side; /* likewise */
    uint32_t flags;      /* EDGE_EVEN and EDGE_DEGENERATE; EDGE_COUNTED until a side takes it */
} edge_claims;

/* For normals, each face's corner also has a vertex and an edge of its own, after the shared ones.
 */
typedef struct border_map {
    const cage_topology *topology;
    bool is_for_normals;
    uint32_t edge_count;    /* with the spokes */
    uint32_t *first_spokes; /* by face */
    edge_claims *edges;
    uint32_t *vertex_owners; /* links plus one */
    index_quad *twins;       /* NULL for normals */
} border_map;

static bool is_in_whole_patch(const cage_topology *topology, uint32_t corner) {
    return is_one_patch(topology, topology->corners[corner].face);
}

static uint32_t edge_leaving(const cage_topology *topology, uint32_t corner) {
    return topology->edges[topology->corners[corner].edge].first_alike;
}

static bool leaves_along_crease(const cage_topology *topology, uint32_t corner) {
    return is_bilinear_cage(topology) || topology->corners[corner].twin == NO_INDEX ||
           is_infinite(topology->edges[topology->corners[corner].edge].sharpness);
}

/* A number that is the same for all the corners around a vertex that no crease separates. */
static uint32_t sector_of_corner(const cage_topology *topology, uint32_t corner) {
    const uint32_t vertex = topology->corners[corner].vertex;
    uint32_t first = corner;
    while (!is_infinite(topology->vertex_sharpness[vertex]) &&
           !leaves_along_crease(topology, first)) {
        first = next_corner(topology, topology->corners[first].twin);
        if (first == corner)
            return vertex;
    }
    return topology->vertex_count + first;
}

static uint32_t *vertex_owner(const border_map *map, uint32_t corner) {
    return &map->vertex_owners[map->is_for_normals ? sector_of_corner(map->topology, corner)
                                                   : map->topology->corners[corner].vertex];
}

static inline edge_span span_of_side(const border_map *map, uint32_t origin, uint32_t side) {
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
    const bool is_own = map->is_for_normals && leaves_along_crease(topology, corner);
    return (edge_span){is_own ? map->edge_count + corner : edge,
                       !is_whole && (side == 0) != is_forward, is_whole, is_forward};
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

static uint32_t *twin_of(const border_map *map, uint32_t link) {
    return &map->twins[link >> LINK_PATCH_SHIFT].at[link & LINK_SIDE_MASK];
}

static void join_twins(const border_map *map, edge_claims *claims, edge_span span,
                       uint32_t own_link) {
    if (!claims->first_side) {
        claims->first_side = own_link + 1;
        *twin_of(map, own_link) = own_link;
    }
    uint32_t *first = twin_of(map, claims->first_side - 1);
    const uint32_t next = *first & ~(uint32_t)TWIN_BITS;
    *first = (*first & TWIN_BITS) | own_link;
    *twin_of(map, own_link) =
        next | (span.is_forward ? 0 : TWIN_IS_BACKWARDS) | (span.half ? TWIN_IS_SECOND_HALF : 0);
}

/* Where the owner of a patch's corner is kept. */
static uint32_t *corner_owner(const border_map *map, uint32_t origin, uint32_t corner) {
    const cage_topology *topology = map->topology;
    if (corner == 0 || is_in_whole_patch(topology, origin))
        return vertex_owner(map, origin + corner);
    if (corner == 2)
        return &map->edges[map->first_spokes[topology->corners[origin].face]].middle;
    edge_claims *claims = &map->edges[span_of_side(map, origin, corner == 1 ? 0 : 3).edge];
    return claims->flags & EDGE_DEGENERATE ? vertex_owner(map, origin) : &claims->middle;
}

static void link_patch(border_map *map, uint32_t origin, uint32_t index, patch_record *patch,
                       patch_links *links) {
    const cage_topology *topology = map->topology;
    /* The sub-quads of a flat face lie in one plane only if it is a triangle. */
    const bool is_apart = map->is_for_normals && is_bilinear_cage(topology) &&
                          face_size(topology, topology->corners[origin].face) > 3;
    uint32_t edges[4] = {[3] = EDGE_DEGENERATE}; /* which a triangle keeps */
    for (uint32_t side = 0; side < patch_sides(topology->flags); side++) {
        const uint32_t own_link = index << LINK_PATCH_SHIFT | side;
        const edge_span span = span_of_side(map, origin, side);
        edge_claims *claims = &map->edges[span.edge];
        edges[side] =
            span.edge << EDGE_INDEX_SHIFT | claims->flags | (span.is_whole ? 0 : EDGE_HALF);
        claims->flags &= ~(uint32_t)EDGE_COUNTED;
        links->sides[side] = is_apart ? own_link : link_side(claims, span, own_link);
        if (map->twins)
            join_twins(map, claims, span, own_link);
        uint32_t *owner = corner_owner(map, origin, side);
        if (!*owner || is_apart)
            *owner = own_link + 1;
        links->corners[side] = *owner - 1;
    }
    if (!map->is_for_normals)
        memcpy(patch->edges, edges, sizeof edges);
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

/* Plain patches claim first, since they agree among themselves, and irregular ones late, since
 * their sides cost most. Sub-quads claim last, so that no side has to copy from two owners. */
static int turn_to_claim(const patch_record *patch) {
    return patch->flags & CLUSTESS_TILE_SUBFACE ? 3 : (int)min_u32(patch->kind, KIND_IRREGULAR);
}

static bool link_patches(const clustess_allocator *allocator, border_map *map,
                         const patch_list *origins, patch_record *patches, patch_links *links) {
    const cage_topology *topology = map->topology;
    const size_t own = map->is_for_normals ? topology->face_starts[topology->face_count] : 0;
    map->first_spokes = ct_allocate(allocator, topology->face_count, sizeof(uint32_t));
    map->vertex_owners = ct_allocate(allocator, topology->vertex_count + own, sizeof(uint32_t));
    map->edge_count = topology->edge_count;
    for (uint32_t face = 0; map->first_spokes && face < topology->face_count; face++) {
        map->first_spokes[face] = map->edge_count;
        map->edge_count += is_one_patch(topology, face) ? 0 : face_size(topology, face);
    }
    map->edges = ct_allocate(allocator, map->edge_count + own, sizeof *map->edges);
    const bool has_room = map->first_spokes && map->vertex_owners && map->edges;
    if (has_room) {
        flag_edges(map);
        for (int turn = 0; turn < 4; turn++)
            for (uint32_t i = 0; i < origins->count; i++)
                if (turn_to_claim(&patches[i]) == turn)
                    link_patch(map, origins->items[i].corner, i, &patches[i], &links[i]);
    }
    ct_release(allocator, map->first_spokes);
    ct_release(allocator, map->vertex_owners);
    ct_release(allocator, map->edges);
    return has_room;
}

bool ct_link_borders(const clustess_allocator *allocator, const cage_topology *topology,
                     const patch_list *origins, patch_record *patches, patch_links *links,
                     index_quad *twins, uint32_t *edge_count) {
    border_map map = {.topology = topology, .twins = twins};
    const bool has_room = link_patches(allocator, &map, origins, patches, links);
    *edge_count = map.edge_count;
    return has_room;
}

bool ct_splits_normals(const cage_topology *topology) {
    bool splits = is_bilinear_cage(topology);
    for (uint32_t i = 0; !splits && i < topology->face_starts[topology->face_count]; i++) {
        const face_corner *corner = &topology->corners[i];
        splits =
            !topology->vertex_is_manifold[corner->vertex] ||
            (corner->twin != NO_INDEX && (leaves_along_crease(topology, i) ||
                                          is_infinite(topology->vertex_sharpness[corner->vertex])));
    }
    return splits;
}

bool ct_link_normals(const clustess_allocator *allocator, const cage_topology *topology,
                     const patch_list *origins, patch_record *patches, patch_links *links) {
    border_map map = {.topology = topology, .is_for_normals = true};
    return link_patches(allocator, &map, origins, patches, links);
}

/* One of a plain patch's points, with the patch turned so that `side` is its side 0. */
static uint32_t turned_point(const uint32_t *points, uint32_t side, int x, int y) {
    for (; side; side--) {
        const int turned = 3 - y;
        y = x;
        x = turned;
    }
    return points[4 * y + x];
}

static bool share_side(const uint32_t *first, uint32_t side, const uint32_t *second,
                       uint32_t link) {
    bool is_shared = link & LINK_REVERSED;
    for (int i = 0; i < 12; i++)
        is_shared =
            is_shared && turned_point(first, side, i % 4, i / 4) ==
                             turned_point(second, link & LINK_SIDE_MASK, 3 - i % 4, 2 - i / 4);
    return is_shared;
}

static bool share_corner(const uint32_t *first, uint32_t corner, const uint32_t *second,
                         uint32_t link) {
    uint32_t around[9];
    for (int i = 0; i < 9; i++)
        around[i] = turned_point(second, link & LINK_SIDE_MASK, i % 3, i / 3);
    bool is_shared[4] = {true, true, true, true}; /* under each turn */
    for (int i = 0; i < 9; i++) {
        const int x = i % 3, y = i / 3;
        const uint32_t own = turned_point(first, corner, x, y);
        is_shared[0] &= own == around[i];
        is_shared[1] &= own == around[3 * x + 2 - y];
        is_shared[2] &= own == around[8 - i];
        is_shared[3] &= own == around[3 * (2 - x) + y];
    }
    return is_shared[0] || is_shared[1] || is_shared[2] || is_shared[3];
}

typedef struct marking {
    const build_threads *workers;
    const patch_record *patches;
    uint32_t count;
    const uint32_t *plain_surfaces;
    patch_links *links;
    bool needs_stitch[MAX_CHUNKS];
} marking;

static void mark_chunk(void *data, uint32_t chunk) {
    marking *job = data;
    const patch_record *patches = job->patches;
    const uint32_t *plain_surfaces = job->plain_surfaces,
                   end = start_of_chunk(job->workers, chunk + 1, job->count);
    patch_links *links = job->links;
    bool needs_stitch = false;
    for (uint32_t i = start_of_chunk(job->workers, chunk, job->count); i < end; i++) {
        for (uint32_t k = 0; k < 8; k++) {
            uint32_t *link = k < 4 ? &links[i].sides[k] : &links[i].corners[k - 4];
            const patch_record *owner = &patches[*link >> LINK_PATCH_SHIFT];
            if (*link == (i << LINK_PATCH_SHIFT | k % 4))
                continue;
            const bool is_equal =
                patches[i].kind == KIND_PLAIN && owner->kind == KIND_PLAIN &&
                (k < 4 ? share_side : share_corner)(plain_surfaces + patches[i].surface, k % 4,
                                                    plain_surfaces + owner->surface, *link);
            *link |= is_equal ? LINK_SAME_BITS : 0;
            needs_stitch |= !is_equal;
        }
    }
    job->needs_stitch[chunk] = needs_stitch;
}

bool ct_mark_equal_borders(const build_threads *workers, const patch_record *patches,
                           uint32_t count, const uint32_t *plain_surfaces, patch_links *links) {
    marking job = {workers, patches, count, plain_surfaces, links, {false}};
    ct_run_tasks(workers, mark_chunk, &job, workers->chunks);
    bool needs_stitch = false;
    for (uint32_t chunk = 0; chunk < workers->chunks; chunk++)
        needs_stitch |= job.needs_stitch[chunk];
    return needs_stitch;
}
