/* Everything that decode.h can say of a hit, compiled as C and as CUDA. */
#ifndef CLUSTESS_TESTS_HIT_QUERY_H
#define CLUSTESS_TESTS_HIT_QUERY_H

#include <clustess/attributes.h>

typedef struct hit_query {
    uint32_t cluster, primitive;
    float b1, b2;
    /* The answers. */
    clustess_hit hit;
    uint32_t instance;
    clustess_jet surface, uv, motion;
    clustess_primvar_jet primvar; /* the points, as varying ones if the primitive is odd */
} hit_query;

typedef struct hit_sources {
    uint64_t clusters, tiles, instances, tables, points, previous_points;
} hit_sources;

CLUSTESS_INLINE void answer_query(hit_sources from, hit_query *query) {
    query->hit = clustess_decode_hit(from.clusters, from.tiles, query->cluster, query->primitive,
                                     query->b1, query->b2);
    query->instance = clustess_hit_instance(from.instances, query->hit);
    query->surface = clustess_hit_surface(from.tables, query->hit, from.points, 12);
    query->uv = clustess_hit_uv(from.tables, query->hit, 0);
    query->motion =
        clustess_hit_motion(from.tables, query->hit, from.points, from.previous_points, 12);
    const clustess_primvar_values points = {
        from.points, 3, 12,
        query->primitive % 2 ? CLUSTESS_PRIMVAR_VARYING : CLUSTESS_PRIMVAR_VERTEX, 0};
    query->primvar = clustess_hit_primvar(from.tables, query->hit, points);
}

#endif
