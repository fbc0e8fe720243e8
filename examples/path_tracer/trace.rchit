#version 460
// Compiled for each path: they differ only in how a hit names its cluster.
#extension GL_GOOGLE_include_directive : require
#ifdef USES_CLUSTERS
#extension GL_NV_cluster_acceleration_structure : require
#endif
#include "common.glsl"

layout(location = 0) rayPayloadInEXT surface found;
hitAttributeEXT vec2 weights;

layout(buffer_reference, scalar) readonly buffer points { vec3 at[]; };

mat3 triangle_in(uint64_t span, clustess_corners corners) {
    return mat3(points(span).at[corners.vertices[0]], points(span).at[corners.vertices[1]],
                points(span).at[corners.vertices[2]]);
}

precise vec3 point_in(mat3 triangle) {
    return gl_ObjectToWorldEXT * vec4(triangle * vec3(1.0 - weights.x - weights.y, weights), 1.0);
}

void main() {
#ifdef USES_CLUSTERS
    const clustess_primitive id = clustess_primitive(gl_ClusterIDNV, gl_PrimitiveID);
#else
    const clustess_primitive id =
        clustess_find_in_geometry(frame.clusters, frame.cluster_ids, frame.ranges,
                                  gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID);
#endif
    const clustess_hit hit = clustess_decode_hit(frame.clusters, frame.tiles, id.cluster_id,
                                                 id.primitive, weights.x, weights.y);
    const clustess_corners corners =
        clustess_decode_corners(frame.clusters, id.cluster_id, id.primitive);
    const mat3 now = triangle_in(frame.vertices, corners);
    found.position = point_in(now);
    found.previous_position = point_in(triangle_in(frame.previous_vertices, corners));
    found.normal = normalize(cross(now[1] - now[0], now[2] - now[0]) * mat3(gl_WorldToObjectEXT));
    found.albedo = hit.tessellation == 0u
                       ? vec3(0.5, 0.46, 0.42)
                       : 0.5 + 0.33 * cos(2.4 * hit.tessellation + 0.5 * hit.material + vec3(0, 1.6, 3.4));
    found.face = float(hit.face);
}
