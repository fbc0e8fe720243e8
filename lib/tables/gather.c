#include "gather.h"

#include "kernel/core/arithmetic.h"

/* Borders and non-manifold edges are sharp, and for UVs so are seams. */
static void mark_sharp_vertices(const cage_topology *topology, const uv_channel *uvs,
                                bool *has_sharp_edge) {
    for (uint32_t i = 0; i < topology->edge_count; i++) {
        const cage_edge *edge = &topology->edges[i];
        if (edge->sharpness > 0)
            has_sharp_edge[edge->vertices[0]] = has_sharp_edge[edge->vertices[1]] = true;
    }
    for (uint32_t i = 0; uvs && i < topology->face_starts[topology->face_count]; i++)
        has_sharp_edge[topology->corners[i].vertex] |= ct_is_seam(topology, uvs, i);
}

bool ct_start_gatherer(gatherer *gather, const clustess_allocator *allocator,
                       const cage_topology *topology, const uv_channel *uvs) {
    const uint32_t count = uvs ? uvs->value_count : topology->vertex_count;
    const bool is_linear = uvs && uvs->interpolation == CLUSTESS_UV_LINEAR_ALL;
    *gather =
        (gatherer){.allocator = allocator,
                   .topology = topology,
                   .uvs = uvs,
                   .most_points = UINT32_MAX,
                   .shape.flags = topology->flags | (is_linear ? RULES_LINEAR : 0),
                   .point_of_vertex = ct_allocate(allocator, count, sizeof(uint32_t)),
                   .edge_is_in_fan = ct_allocate(allocator, topology->edge_count, sizeof(bool)),
                   .has_sharp_edge = ct_allocate(allocator, topology->vertex_count, sizeof(bool))};
    if (gather->has_sharp_edge && !(gather->shape.flags & RULES_LINEAR))
        mark_sharp_vertices(topology, uvs, gather->has_sharp_edge);
    return gather->point_of_vertex && gather->edge_is_in_fan && gather->has_sharp_edge &&
           ARRAY_RESERVE(allocator, gather->vertices, count);
}

void ct_release_gatherer(gatherer *gather) {
    ct_release_neighbourhood(gather->allocator, &gather->shape);
    ct_release(gather->allocator, gather->vertices.items);
    ct_release(gather->allocator, gather->point_of_vertex);
    ct_release(gather->allocator, gather->edge_is_in_fan);
    ct_release(gather->allocator, gather->has_sharp_edge);
}

static inline uint32_t point_for(gatherer *gather, uint32_t corner) {
    const uint32_t vertex = value_of_corner(gather, corner);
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

static float sharpest_finite_edge(const cage_topology *topology, uint32_t vertex) {
    float around[MAX_VERTEX_EDGES], sharpest = 0;
    for (uint32_t i = sharpnesses_at(topology, vertex, around); i--;)
        sharpest = is_infinite(around[i]) ? sharpest : larger(around[i], sharpest);
    return sharpest;
}

/* Whether the surface has nothing on the other side of the edge that leaves `corner`. */
static bool is_cut(const gatherer *gather, uint32_t corner) {
    return (gather->shape.flags & RULES_LINEAR) ||
           gather->topology->corners[corner].twin == NO_INDEX ||
           (gather->uvs && ct_is_seam(gather->topology, gather->uvs, corner));
}

/* The edge that leaves `corner`, seen from the end that is not `far_corner`. NULL when memory runs
 * out. */
static spoke *add_spoke(gatherer *gather, uint32_t corner, uint32_t far_corner) {
    if (!ARRAY_RESERVE(gather->allocator, gather->shape.spokes, 1))
        return NULL;
    const cage_topology *topology = gather->topology;
    const uint32_t edge = topology->corners[corner].edge;
    const float sharpness =
        is_cut(gather, corner) ? CLUSTESS_INFINITELY_SHARP : topology->edges[edge].sharpness;
    spoke *made = &gather->shape.spokes.items[gather->shape.spokes.count++];
    *made = (spoke){point_for(gather, far_corner), sharpness, sharpness, 0, 0};
    if (sharpness > 0 && !is_infinite(sharpness)) {
        float around[MAX_VERTEX_EDGES];
        const uint32_t count =
            sharpnesses_at(topology, topology->corners[far_corner].vertex, around);
        made->far_child_sharpness = ct_child_sharpness(topology->flags, sharpness, around, count);
    }
    gather->edge_is_in_fan[edge] = true;
    return made;
}

static spoke *add_smooth_spoke(gatherer *gather, uint32_t far_corner) {
    if (!ARRAY_PUSH(gather->allocator, gather->shape.spokes,
                    (spoke){.point = point_for(gather, far_corner)}))
        return NULL;
    return &gather->shape.spokes.items[gather->shape.spokes.count - 1];
}

/* Adds the spoke that leaves `corner`, and its face. */
static inline bool add_face(gatherer *gather, uint32_t corner, bool is_smooth) {
    const cage_topology *topology = gather->topology;
    neighbourhood *shape = &gather->shape;
    uint32_t at = next_corner(topology, corner);
    spoke *leading = is_smooth ? add_smooth_spoke(gather, at) : add_spoke(gather, corner, at);
    if (!leading)
        return false;
    leading->first_inner = (uint32_t)shape->inner_points.count;
    leading->inner_count = face_size(topology, topology->corners[corner].face) - 3;
    for (uint32_t i = 0; i < leading->inner_count && !has_given_up(gather); i++) {
        at = next_corner(topology, at);
        if (!ARRAY_PUSH(gather->allocator, shape->inner_points, point_for(gather, at)))
            return false;
    }
    return true;
}

/* Adds the semi-sharp edges that the fan left out, and clears the marks of the others. */
static bool add_outside_spokes(gatherer *gather, uint32_t vertex, bool only_clears) {
    const cage_topology *topology = gather->topology;
    for (uint32_t i = topology->vertex_starts[vertex]; i < topology->vertex_starts[vertex + 1];
         i++) {
        const uint32_t edge = topology->vertex_edges[i];
        const spoke outside = {NO_INDEX, topology->edges[edge].sharpness, 0, 0, 0};
        if (!only_clears && !gather->edge_is_in_fan[edge] && outside.sharpness > 0 &&
            !is_infinite(outside.sharpness) &&
            !ARRAY_PUSH(gather->allocator, gather->shape.spokes, outside))
            return false;
        gather->edge_is_in_fan[edge] = false;
    }
    return true;
}

/* The corner across the edge that leaves `corner`, or NO_INDEX where a fan stops. */
static uint32_t across(const gatherer *gather, uint32_t corner, bool stops_at_creases) {
    const face_corner *from = &gather->topology->corners[corner];
    return is_cut(gather, corner) ||
                   (stops_at_creases && is_infinite(gather->topology->edges[from->edge].sharpness))
               ? NO_INDEX
               : from->twin;
}

static bool add_fan(gatherer *gather, uint32_t own_corner) {
    const cage_topology *topology = gather->topology;
    neighbourhood *shape = &gather->shape;
    const uint32_t vertex = topology->corners[own_corner].vertex;
    uint32_t infinite_edges = 0;
    for (uint32_t i = topology->vertex_starts[vertex]; i < topology->vertex_starts[vertex + 1]; i++)
        infinite_edges += is_infinite(topology->edges[topology->vertex_edges[i]].sharpness);
    const bool is_linear = shape->flags & RULES_LINEAR;
    fan around = {.point = point_for(gather, own_corner),
                  .sharpness = infinite_edges > 2 || is_linear ? CLUSTESS_INFINITELY_SHARP
                                                               : topology->vertex_sharpness[vertex],
                  .first_spoke = (uint32_t)shape->spokes.count};
    const bool is_cut_off =
        is_linear || (gather->uvs &&
                      ct_find_seam_sharpness(topology, gather->uvs, own_corner, &around.sharpness));
    /* A dart's vertex is smooth: it sees all the way round. */
    const bool stops_at_creases = infinite_edges >= 2 || is_cut_off;

    uint32_t first = own_corner;
    for (uint32_t twin;
         !around.is_closed && (twin = across(gather, first, stops_at_creases)) != NO_INDEX;) {
        first = next_corner(topology, twin);
        around.is_closed = first == own_corner;
        around.own_face = around.is_closed ? 0 : around.own_face + 1;
    }
    uint32_t corner = first, trailing;
    do {
        if (!add_face(gather, corner, false))
            return false;
        around.face_count++;
        trailing = previous_corner(topology, corner);
        corner = across(gather, trailing, stops_at_creases);
    } while (corner != NO_INDEX && corner != first);

    /* The smooth rule weighs every spoke, so a closed fan can have none outside it. It has
     * neighbours only at a vertex between two non-manifold edges, which any third sharp edge makes
     * a corner. */
    if (around.is_closed && !topology->vertex_is_manifold[vertex])
        around.sharpness = larger(around.sharpness, sharpest_finite_edge(topology, vertex));
    if ((!around.is_closed && !add_spoke(gather, trailing, trailing)) ||
        !add_outside_spokes(gather, vertex, is_cut_off || around.is_closed))
        return false;
    around.spoke_count = (uint32_t)shape->spokes.count - around.first_spoke;
    return ARRAY_PUSH(gather->allocator, shape->fans, around);
}

/* What add_fan gives where no edge is sharp or cut, without looking at any. */
static bool add_smooth_fan(gatherer *gather, uint32_t own_corner) {
    const cage_topology *topology = gather->topology;
    const uint32_t point = point_for(gather, own_corner),
                   first_spoke = (uint32_t)gather->shape.spokes.count;
    uint32_t corner = own_corner, count = 0;
    do {
        if (!add_face(gather, corner, true))
            return false;
        count++;
        corner = topology->corners[previous_corner(topology, corner)].twin;
    } while (corner != own_corner);
    const fan around = {.point = point,
                        .sharpness =
                            topology->vertex_sharpness[topology->corners[own_corner].vertex],
                        .first_spoke = first_spoke,
                        .spoke_count = count,
                        .face_count = count,
                        .is_closed = true};
    return ARRAY_PUSH(gather->allocator, gather->shape.fans, around);
}

static inline bool add_any_fan(gatherer *gather, uint32_t corner) {
    const bool is_smooth = !(gather->shape.flags & RULES_LINEAR) &&
                           !gather->has_sharp_edge[gather->topology->corners[corner].vertex];
    return is_smooth ? add_smooth_fan(gather, corner) : add_fan(gather, corner);
}

static void start_afresh(gatherer *gather) {
    ct_clear_neighbourhood(&gather->shape);
    gather->vertices.count = 0;
}

bool ct_gather_fan(gatherer *gather, uint32_t corner) {
    start_afresh(gather);
    return add_any_fan(gather, corner);
}

bool ct_gather_face(gatherer *gather, uint32_t first_corner) {
    start_afresh(gather);
    uint32_t corner = first_corner;
    do {
        if (!add_any_fan(gather, corner))
            return false;
        corner = next_corner(gather->topology, corner);
    } while (corner != first_corner && !has_given_up(gather));
    return true;
}
