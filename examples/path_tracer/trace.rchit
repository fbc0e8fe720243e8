#version 460
// Compiled for each path: they differ only in how a hit names its cluster.
#extension GL_GOOGLE_include_directive : require
#ifdef USES_CLUSTERS
#extension GL_NV_cluster_acceleration_structure : require
#endif
#include "common.glsl"

layout(location = 0) rayPayloadInEXT surface found;
hitAttributeEXT vec2 weights;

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
    const clustess_displaced at = clustess_hit_displaced(
        frame.vertices, 0u, frame.previous_vertices,
        clustess_decode_corners(frame.clusters, id.cluster_id, id.primitive), weights.x, weights.y);
    found.position = gl_ObjectToWorldEXT * vec4(clustess_vec3(at.position.at), 1.0);
    found.previous_position = found.position - mat3(gl_ObjectToWorldEXT) * clustess_vec3(at.motion.at);
    found.normal = normalize(clustess_vec3(at.normal.at) * mat3(gl_WorldToObjectEXT));
    found.albedo = hit.tessellation == 0u
                       ? vec3(0.5, 0.46, 0.42)
                       : 0.5 + 0.33 * cos(2.4 * hit.tessellation + 0.5 * hit.material + vec3(0, 1.6, 3.4));
    found.face = float(hit.face);
}
