#version 460
// hit_query.h's answer_query, in GLSL.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_scalar_block_layout : require
#include "clustess/decode.glsl"

layout(local_size_x = 40) in;

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer hit_query {
    uint cluster, primitive;
    float b1, b2;
    clustess_hit hit;
    uint instance;
    clustess_jet surface, uv, motion;
    clustess_primvar_jet primvar;
};

layout(push_constant) uniform hit_sources {
    uint64_t clusters, tiles, instances, tables, points, previous_points, queries;
};

void main() {
    hit_query query = hit_query(queries + 208u * gl_GlobalInvocationID.x);
    const clustess_hit hit =
        clustess_decode_hit(clusters, tiles, query.cluster, query.primitive, query.b1, query.b2);
    query.hit = hit;
    query.instance = clustess_hit_instance(instances, hit);
    query.surface = clustess_hit_surface(tables, hit, points, 12u);
    query.uv = clustess_hit_uv(tables, hit, 0u);
    query.motion = clustess_hit_motion(tables, hit, points, previous_points, 12u);
    query.primvar = clustess_hit_primvar(
        tables, hit,
        clustess_primvar_values(points, 3u, 12u,
                                query.primitive % 2u != 0u ? CLUSTESS_PRIMVAR_VARYING : CLUSTESS_PRIMVAR_VERTEX, 0u));
}
