/* More of what lies under a hit: the displaced surface, and primvars. It compiles wherever decode.h
 * does, and decode.glsl includes it. */
#ifndef CLUSTESS_ATTRIBUTES_H
#define CLUSTESS_ATTRIBUTES_H

#include "decode.h"

CLUSTESS_TYPEDEF(clustess_vector)
struct clustess_vector {
    float at[3];
};

CLUSTESS_INLINE clustess_vector clustess_make_vector(float x, float y, float z) {
    const clustess_vector made = {{x, y, z}};
    return made;
}

CLUSTESS_INLINE clustess_vector clustess_add_scaled(clustess_vector base, float scale,
                                                    clustess_vector a) {
    return clustess_make_vector(base.at[0] + scale * a.at[0], base.at[1] + scale * a.at[1],
                                base.at[2] + scale * a.at[2]);
}

CLUSTESS_INLINE float clustess_dot(clustess_vector a, clustess_vector b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

CLUSTESS_INLINE clustess_vector clustess_cross(clustess_vector a, clustess_vector b) {
    return clustess_make_vector(a.at[1] * b.at[2] - a.at[2] * b.at[1],
                                a.at[2] * b.at[0] - a.at[0] * b.at[2],
                                a.at[0] * b.at[1] - a.at[1] * b.at[0]);
}

/* 0 stays 0. It is scaled first, since the square of a micro-triangle's area can vanish. */
CLUSTESS_INLINE clustess_vector clustess_unit(clustess_vector a) {
    const clustess_vector zero = {{0.0f, 0.0f, 0.0f}};
    float size = 1e-37f;
    CLUSTESS_UNROLL
    for (int axis = 0; axis < 3; axis++)
        size = clustess_at_least(clustess_at_least(a.at[axis], -a.at[axis]), size);
    a = clustess_add_scaled(zero, 1.0f / size, a);
    return clustess_add_scaled(
        zero, 1.0f / CLUSTESS_ROOT(clustess_at_least(clustess_dot(a, a), 1e-30f)), a);
}

/* From a span with three floats a vertex. */
CLUSTESS_INLINE clustess_vector clustess_load_vector(uint64_t span, uint32_t vertex) {
    const uint64_t at = clustess_element(span, vertex, 12u);
    return clustess_make_vector(clustess_load_float(at, 0u), clustess_load_float(at, 1u),
                                clustess_load_float(at, 2u));
}

/* All in object space. */
CLUSTESS_TYPEDEF(clustess_displaced)
struct clustess_displaced {
    clustess_vector position;
    clustess_vector normal, triangle_normal; /* of unit length, on the counter-clockwise side */
    clustess_vector motion;                  /* since the previous pose; exactly 0 if it is that */
};

/* The surface that the ray hit. With `normals` 0 the normal is the triangle's, and with
 * `previous_vertices` 0 there is no motion. */
CLUSTESS_INLINE clustess_displaced clustess_hit_displaced(uint64_t vertices, uint64_t normals,
                                                          uint64_t previous_vertices,
                                                          clustess_corners corners, float b1,
                                                          float b2) {
    const clustess_vector zero = {{0.0f, 0.0f, 0.0f}},
                          first = clustess_load_vector(vertices, corners.vertices[0]);
    clustess_displaced found = {first, zero, zero, zero};
    clustess_vector edges[3];
    CLUSTESS_UNROLL
    for (int i = 0; i < 3; i++) {
        const uint32_t vertex = corners.vertices[i];
        const float weight = i == 0 ? 1.0f - b1 - b2 : i == 1 ? b1 : b2;
        const clustess_vector now = clustess_load_vector(vertices, vertex);
        edges[i] = clustess_add_scaled(now, -1.0f, first);
        found.position = clustess_add_scaled(found.position, weight, edges[i]);
        if (normals != 0u)
            found.normal =
                clustess_add_scaled(found.normal, weight, clustess_load_vector(normals, vertex));
        if (previous_vertices != 0u)
            found.motion = clustess_add_scaled(
                found.motion, weight,
                clustess_add_scaled(now, -1.0f, clustess_load_vector(previous_vertices, vertex)));
    }
    found.triangle_normal = clustess_unit(clustess_cross(edges[1], edges[2]));
    found.normal = clustess_dot(found.normal, found.normal) > 0.0f ? clustess_unit(found.normal)
                                                                   : found.triangle_normal;
    return found;
}

/* The motion of a displaced `position`, in a frame that has no previous vertices. Its height turns
 * with the limit surface's normal, as a displacement along that normal does. */
CLUSTESS_INLINE clustess_vector clustess_hit_lifted_motion(uint64_t tables, clustess_hit hit,
                                                           clustess_vector position,
                                                           uint64_t points,
                                                           uint64_t previous_points,
                                                           uint32_t point_stride) {
    clustess_vector bases[2], normals[2];
    for (int pose = 0; pose < 2; pose++) {
        const clustess_jet at =
            clustess_hit_surface(tables, hit, pose == 0 ? points : previous_points, point_stride);
        bases[pose] = clustess_make_vector(at.value[0], at.value[1], at.value[2]);
        normals[pose] =
            clustess_unit(clustess_cross(clustess_make_vector(at.du[0], at.du[1], at.du[2]),
                                         clustess_make_vector(at.dv[0], at.dv[1], at.dv[2])));
    }
    return clustess_add_scaled(
        clustess_add_scaled(bases[0], -1.0f, bases[1]),
        clustess_dot(clustess_add_scaled(position, -1.0f, bases[0]), normals[0]),
        clustess_add_scaled(normals[0], -1.0f, normals[1]));
}

/* How a primvar is interpolated, as in USD. It has a value for each: */
#define CLUSTESS_PRIMVAR_UNIFORM 0u /* face */
#define CLUSTESS_PRIMVAR_VARYING 1u /* point, and is linear across each face */
#define CLUSTESS_PRIMVAR_VERTEX 2u  /* point, and is as smooth as the surface */
#define CLUSTESS_PRIMVAR_FACE_VARYING                                                              \
    3u /* value of a UV set, whose indices and rule it follows                                     \
        */

CLUSTESS_TYPEDEF(clustess_primvar_values)
struct clustess_primvar_values {
    uint64_t values;
    uint32_t floats, stride; /* 1 to 4; and in bytes, a multiple of 4 */
    uint32_t interpolation, uv_set;
};

/* As clustess_jet. The floats that the primvar lacks are 0. */
CLUSTESS_TYPEDEF(clustess_primvar_jet)
struct clustess_primvar_jet {
    float value[4], du[4], dv[4];
};

/* The weight of corner `k` of a face, and its derivatives. */
CLUSTESS_INLINE clustess_vector clustess_linear_weight(clustess_hit hit, uint32_t size,
                                                       uint32_t k) {
    if (clustess_is_triangle(hit))
        return k == 0u   ? clustess_make_vector(1.0f - hit.u - hit.v, -1.0f, -1.0f)
               : k == 1u ? clustess_make_vector(hit.u, 1.0f, 0.0f)
                         : clustess_make_vector(hit.v, 0.0f, 1.0f);
    /* Its share in each corner of the quad. A sub-quad has two edges' middles and the centre. */
    const uint32_t turn = (k + size - hit.subface) % size;
    const float own = turn == 0u ? 1.0f : 0.0f, next = turn == 1u ? 1.0f : 0.0f,
                last = turn == size - 1u ? 1.0f : 0.0f,
                to_u = (size == 4u ? next : (own + next) / 2.0f) - own,
                to_v = (size == 4u ? last : (own + last) / 2.0f) - own,
                opposite = size != 4u   ? 1.0f / CLUSTESS_FLOAT(size)
                           : turn == 2u ? 1.0f
                                        : 0.0f,
                twist = opposite - own - to_u - to_v;
    return clustess_make_vector(own + hit.u * to_u + hit.v * (to_v + hit.u * twist),
                                to_u + hit.v * twist, to_v + hit.u * twist);
}

CLUSTESS_INLINE clustess_jet clustess_evaluate_linear(uint64_t tables, clustess_hit hit,
                                                      clustess_values source) {
    const uint64_t starts = clustess_table(tables, CLUSTESS_TABLE_FACES);
    const uint32_t first = clustess_load(starts, hit.face),
                   size = clustess_load(starts, hit.face + 1u) - first;
    source.indices = clustess_element(clustess_table(tables, CLUSTESS_TABLE_FACES + 1u), first, 4u);
    clustess_jet sum = clustess_zero_jet();
    for (uint32_t k = 1u; k < size; k++) {
        const clustess_vector weight = clustess_linear_weight(hit, size, k);
        sum = clustess_add_control(sum, source, k, weight.at[0], weight.at[1], weight.at[2]);
    }
    CLUSTESS_UNROLL
    for (uint32_t axis = 0u; axis < 3u; axis++)
        sum.value[axis] += clustess_control_value(source, 0u, axis);
    return sum;
}

/* Up to three floats. */
CLUSTESS_INLINE clustess_jet clustess_evaluate_primvar(uint64_t tables, clustess_hit hit,
                                                       clustess_primvar_values primvar) {
    const clustess_values source = {primvar.values, 0u, 0u, primvar.stride + 3u - primvar.floats};
    const uint32_t part = CLUSTESS_TABLE_UV_SETS + 2u * primvar.uv_set;
    const bool is_face_varying = primvar.interpolation == CLUSTESS_PRIMVAR_FACE_VARYING;
    clustess_jet flat_value = clustess_zero_jet();
    if (primvar.interpolation == CLUSTESS_PRIMVAR_UNIFORM) {
        CLUSTESS_UNROLL
        for (uint32_t axis = 0u; axis < 3u; axis++)
            flat_value.value[axis] = clustess_value_at(source, source.values, hit.face, axis);
        return flat_value;
    }
    if (is_face_varying &&
        (primvar.uv_set >= CLUSTESS_MAX_UV_SETS || clustess_load(tables, part) == 0u))
        return flat_value;
    if (primvar.interpolation == CLUSTESS_PRIMVAR_VARYING &&
        clustess_load(tables, CLUSTESS_TABLE_FACES) != 0u)
        return clustess_evaluate_linear(tables, hit, source);
    return clustess_evaluate(tables, hit,
                             is_face_varying
                                 ? clustess_load(clustess_table(tables, part), hit.patch_index)
                                 : clustess_surface_of_hit(tables, hit),
                             source);
}

/* A face-varying one is 0 if the mesh lacks its UV set. */
CLUSTESS_INLINE clustess_primvar_jet clustess_hit_primvar(uint64_t tables, clustess_hit hit,
                                                          clustess_primvar_values primvar) {
    clustess_primvar_jet found = {
        {0.0f, 0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f, 0.0f}};
    for (uint32_t first = 0u; first < primvar.floats; first += 3u) {
        const uint32_t count = primvar.floats - first < 3u ? primvar.floats - first : 3u;
        const clustess_primvar_values part = {clustess_element(primvar.values, first, 4u), count,
                                              primvar.stride, primvar.interpolation,
                                              primvar.uv_set};
        const clustess_jet jet = clustess_evaluate_primvar(tables, hit, part);
        CLUSTESS_UNROLL
        for (uint32_t i = 0u; i < 4u; i++) {
            if (i >= first && i < first + count) {
                found.value[i] = jet.value[i % 3u];
                found.du[i] = jet.du[i % 3u];
                found.dv[i] = jet.dv[i % 3u];
            }
        }
    }
    return found;
}

#endif
