#include "gather.h"

bool ct_start_gatherer(gatherer *gather, const clustess_allocator *allocator,
                       const cage_topology *topology) {
    *gather = (gatherer){
        .allocator = allocator,
        .topology = topology,
        .shape.flags = topology->flags,
        .point_of_vertex = ct_allocate(allocator, topology->vertex_count, sizeof(uint32_t)),
        .edge_is_in_fan = ct_allocate(allocator, topology->edge_count, sizeof(bool))};
    return gather->point_of_vertex && gather->edge_is_in_fan &&
           ARRAY_RESERVE(allocator, gather->vertices, topology->vertex_count);
}

void ct_release_gatherer(gatherer *gather) {
    ct_release_neighbourhood(gather->allocator, &gather->shape);
    ct_release(gather->allocator, gather->vertices.items);
    ct_release(gather->allocator, gather->point_of_vertex);
    ct_release(gather->allocator, gather->edge_is_in_fan);
}

static uint32_t point_for(gatherer *gather, uint32_t vertex) {
    uint32_t *point = &gather->point_of_vertex[vertex];
    if (*point >= gather->vertices.count || gather->vertices.items[*point] != vertex) {
        *point = gather->shape.point_count++;
        gather->vertices.items[gather->vertices.count++] = vertex;
    }
    return *point;
}

static uint32_t sharpnesses_at(const cage_topology *topology, uint32_t vertex, float *sharpnesses) {
    const uint32_t first = topology->vertex_starts[vertex];
    const uint32_t count = topology->vertex_starts[vertex + 1] - first;
    for (uint32_t i = 0; i < count; i++)
        sharpnesses[i] = topology->edges[topology->vertex_edges[first + i]].sharpness;
    return count;
}

static spoke make_spoke(gatherer *gather, uint32_t edge, uint32_t far_vertex) {
    const cage_topology *topology = gather->topology;
    spoke made = {point_for(gather, far_vertex), topology->edges[edge].sharpness, 0, 0, 0};
    if (made.sharpness > 0) {
        float around[MAX_VERTEX_EDGES];
        const uint32_t count = sharpnesses_at(topology, far_vertex, around);
        made.far_child_sharpness =
            ct_child_sharpness(topology->flags, made.sharpness, around, count);
    }
    gather->edge_is_in_fan[edge] = true;
    return made;
}

/* Adds the spoke that leaves `corner`, and its face. */
static bool add_face(gatherer *gather, uint32_t corner) {
    const cage_topology *topology = gather->topology;
    neighbourhood *shape = &gather->shape;
    uint32_t at = next_corner(topology, corner);
    spoke leading =
        make_spoke(gather, topology->corners[corner].edge, topology->corners[at].vertex);
    leading.first_inner = (uint32_t)shape->inner_points.count;
    leading.inner_count = face_size(topology, topology->corners[corner].face) - 3;
    for (uint32_t i = 0; i < leading.inner_count; i++) {
        at = next_corner(topology, at);
        if (!ARRAY_PUSH(gather->allocator, shape->inner_points,
                        point_for(gather, topology->corners[at].vertex)))
            return false;
    }
    return ARRAY_PUSH(gather->allocator, shape->spokes, leading);
}

/* Adds the semi-sharp edges that the fan left out, and clears the marks of the others. */
static bool add_outside_spokes(gatherer *gather, uint32_t vertex) {
    const cage_topology *topology = gather->topology;
    for (uint32_t i = topology->vertex_starts[vertex]; i < topology->vertex_starts[vertex + 1];
         i++) {
        const uint32_t edge = topology->vertex_edges[i];
        const spoke outside = {NO_INDEX, topology->edges[edge].sharpness, 0, 0, 0};
        if (!gather->edge_is_in_fan[edge] && outside.sharpness > 0 &&
            !is_infinite(outside.sharpness) &&
            !ARRAY_PUSH(gather->allocator, gather->shape.spokes, outside))
            return false;
        gather->edge_is_in_fan[edge] = false;
    }
    return true;
}

/* The corner across the edge that leaves `corner`, or NO_INDEX where a fan stops. */
static uint32_t across(const cage_topology *topology, uint32_t corner, bool stops_at_creases) {
    const face_corner *from = &topology->corners[corner];
    return stops_at_creases && is_infinite(topology->edges[from->edge].sharpness) ? NO_INDEX
                                                                                  : from->twin;
}

static bool add_fan(gatherer *gather, uint32_t own_corner) {
    const cage_topology *topology = gather->topology;
    neighbourhood *shape = &gather->shape;
    const uint32_t vertex = topology->corners[own_corner].vertex;
    uint32_t infinite_edges = 0;
    for (uint32_t i = topology->vertex_starts[vertex]; i < topology->vertex_starts[vertex + 1]; i++)
        infinite_edges += is_infinite(topology->edges[topology->vertex_edges[i]].sharpness);
    /* A dart's vertex is smooth: it sees all the way round. */
    const bool stops_at_creases = infinite_edges >= 2;
    fan around = {.point = point_for(gather, vertex),
                  .sharpness = infinite_edges > 2 ? CLUSTESS_INFINITELY_SHARP
                                                  : topology->vertex_sharpness[vertex],
                  .first_spoke = (uint32_t)shape->spokes.count};

    uint32_t first = own_corner;
    for (uint32_t twin;
         !around.is_closed && (twin = across(topology, first, stops_at_creases)) != NO_INDEX;) {
        first = next_corner(topology, twin);
        around.is_closed = first == own_corner;
        around.own_face = around.is_closed ? 0 : around.own_face + 1;
    }
    uint32_t corner = first, trailing;
    do {
        if (!add_face(gather, corner))
            return false;
        around.face_count++;
        trailing = previous_corner(topology, corner);
        corner = across(topology, trailing, stops_at_creases);
    } while (corner != NO_INDEX && corner != first);

    const face_corner *end = &topology->corners[trailing];
    if ((!around.is_closed && !ARRAY_PUSH(gather->allocator, shape->spokes,
                                          make_spoke(gather, end->edge, end->vertex))) ||
        !add_outside_spokes(gather, vertex))
        return false;
    around.spoke_count = (uint32_t)shape->spokes.count - around.first_spoke;
    return ARRAY_PUSH(gather->allocator, shape->fans, around);
}

bool ct_gather_face(gatherer *gather, uint32_t first_corner) {
    ct_clear_neighbourhood(&gather->shape);
    gather->vertices.count = 0;
    uint32_t corner = first_corner;
    do {
        if (!add_fan(gather, corner))
            return false;
        corner = next_corner(gather->topology, corner);
    } while (corner != first_corner);
    return true;
}
