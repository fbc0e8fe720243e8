/* From a ray's hit to the surface under it, with no per-vertex attribute. For C, C++ and CUDA,
 * where CLUSTESS_ADDRESS makes an address of a pointer; GLSL includes decode.glsl.
 *
 *     clustess_hit hit = clustess_decode_hit(clusters, tiles, cluster_id, primitive_id, b1, b2);
 *     clustess_jet uv = clustess_hit_uv(tables, hit, 0);
 *
 * `tables` are those of the hit tessellation's mesh: see clustess_mesh_get_tables. */
#ifndef CLUSTESS_DECODE_H
#define CLUSTESS_DECODE_H

#include "basis.h"
#include "grid.h"

/* The layout of the tables that this header reads. */
#define CLUSTESS_TABLE_FORMAT 1u

/* The tables start with the positions of their parts, in 32-bit words. */
#define CLUSTESS_TABLE_PATCHES 0u
#define CLUSTESS_TABLE_SURFACES 1u
#define CLUSTESS_TABLE_PLANS 2u
#define CLUSTESS_TABLE_NODES 3u
#define CLUSTESS_TABLE_LEAVES 4u
#define CLUSTESS_TABLE_WEIGHTS 5u
#define CLUSTESS_TABLE_UV_SETS 6u /* two for each: its patches and its values, or 0 for no set */
/* Two: where each face starts, and the cage's indices. 0 under a linear scheme. */
#define CLUSTESS_TABLE_FACES 22u

#define CLUSTESS_MAX_UV_SETS 8u
#define CLUSTESS_SHARED_TESSELLATION 0xffffffffu

CLUSTESS_TYPEDEF(clustess_hit)
struct clustess_hit {
    uint32_t tessellation, material;
    uint32_t face, subface; /* as in clustess_tile */
    float u, v;             /* across the face, or across its sub-quad if it has those */
    uint32_t patch_index, tile_flags;
};

/* A value, and its derivatives along the hit's u and v. */
CLUSTESS_TYPEDEF(clustess_jet)
struct clustess_jet {
    float value[3], du[3], dv[3];
};

CLUSTESS_INLINE float clustess_load_float(uint64_t address, uint64_t index) {
    return clustess_float_of_bits(clustess_load(address, index));
}

CLUSTESS_INLINE uint64_t clustess_element(uint64_t array, uint64_t index, uint64_t bytes) {
    return array + index * bytes;
}

CLUSTESS_INLINE bool clustess_is_transposed(clustess_hit hit) {
    return (hit.tile_flags & 2u) != 0u;
}

CLUSTESS_INLINE bool clustess_is_triangle(clustess_hit hit) {
    return (hit.tile_flags & 4u) != 0u;
}

/* `primitive` counts within the cluster. `b1` and `b2` weigh the triangle's second and third
 * corners. */
CLUSTESS_INLINE clustess_hit clustess_decode_hit(uint64_t clusters, uint64_t tiles,
                                                 uint32_t cluster_id, uint32_t primitive, float b1,
                                                 float b2) {
    const uint64_t cluster = clustess_element(clusters, cluster_id, 32u);
    const uint32_t width = clustess_load(cluster, 6u) >> 24,
                   height = clustess_load(cluster, 7u) & 0xffu;
    const clustess_triangle triangle = clustess_cluster_triangle(width, height, primitive);
    const uint64_t tile = clustess_element(tiles, clustess_load(cluster, 4u) + triangle.tile, 32u);
    const uint32_t kind = clustess_load(tile, 1u), corner = clustess_load(tile, 2u),
                   size = clustess_load(tile, 3u);
    const uint32_t early = clustess_load(tile, 4u), late = clustess_load(tile, 5u);
    const clustess_grid grid = {
        size & 0xffffu, size >> 16, {early & 0xffffu, early >> 16, late & 0xffffu, late >> 16}};
    const clustess_placed_tile placed = {kind >> 24, corner & 0xffffu, corner >> 16,
                                         width,      height,           grid};
    float x = 0.0f, y = 0.0f;
    CLUSTESS_UNROLL
    for (int i = 0; i < 3; i++) {
        const clustess_sample at = clustess_sample_tile(placed, triangle.x[i], triangle.y[i]);
        const float weight = i == 0 ? 1.0f - b1 - b2 : i == 1 ? b1 : b2;
        x += weight * CLUSTESS_FLOAT(at.u) / CLUSTESS_FLOAT(at.u_steps);
        y += weight * CLUSTESS_FLOAT(at.v) / CLUSTESS_FLOAT(at.v_steps);
    }
    clustess_hit hit = {clustess_load(cluster, 0u),
                        clustess_load(cluster, 1u),
                        clustess_load(tile, 0u),
                        kind & 0xffffu,
                        x,
                        y,
                        clustess_load(tile, 6u),
                        kind >> 24};
    if (clustess_is_transposed(hit)) {
        hit.u = y;
        hit.v = x;
    }
    return hit;
}

CLUSTESS_TYPEDEF(clustess_primitive)
struct clustess_primitive {
    uint32_t cluster_id, primitive;
};

/* The cluster at a place in a range. `cluster_ids` is 0 unless the frame is kept. */
CLUSTESS_INLINE uint32_t clustess_cluster_at(uint64_t cluster_ids, uint32_t place) {
    return cluster_ids == 0u ? place : clustess_load(cluster_ids, place);
}

/* The first place in a range at which one word of the cluster's record is `least` or more. */
CLUSTESS_INLINE uint32_t clustess_search_range(uint64_t clusters, uint64_t cluster_ids,
                                               uint64_t range, uint32_t word, uint32_t least) {
    uint32_t place = clustess_load(range, 0u);
    for (uint32_t count = clustess_load(range, 1u); count > 0u; count /= 2u) {
        const uint32_t id = clustess_cluster_at(cluster_ids, place + count / 2u);
        if (clustess_load(clustess_element(clusters, id, 32u), word) < least)
            place += count - count / 2u;
    }
    return place;
}

/* Where the indices of a material, or else of the next, start in a range that is in order of
 * material. */
CLUSTESS_INLINE uint32_t clustess_start_of_material(uint64_t clusters, uint64_t cluster_ids,
                                                    uint64_t range, uint32_t material) {
    if (material == 0u)
        return clustess_load(range, 6u);
    const uint32_t place = clustess_search_range(clusters, cluster_ids, range, 1u, material);
    return place == clustess_load(range, 0u) + clustess_load(range, 1u)
               ? clustess_load(range, 6u) + clustess_load(range, 7u)
               : clustess_load(
                     clustess_element(clusters, clustess_cluster_at(cluster_ids, place), 32u), 3u);
}

/* For a BLAS built from a tessellation's plain indices: with a geometry for each material, or with
 * only geometry 0. */
CLUSTESS_INLINE clustess_primitive clustess_find_in_geometry(uint64_t clusters,
                                                             uint64_t cluster_ids, uint64_t ranges,
                                                             uint32_t tessellation,
                                                             uint32_t geometry,
                                                             uint32_t primitive_id) {
    const uint64_t range = clustess_element(ranges, tessellation, 32u);
    const uint32_t triangle =
        clustess_start_of_material(clusters, cluster_ids, range, geometry) + primitive_id;
    const uint32_t cluster = clustess_cluster_at(
        cluster_ids, clustess_search_range(clusters, cluster_ids, range, 3u, triangle + 1u) - 1u);
    const clustess_primitive found = {
        cluster, triangle - clustess_load(clustess_element(clusters, cluster, 32u), 3u)};
    return found;
}

/* The same for one geometry, in a frame that is not kept. */
CLUSTESS_INLINE clustess_primitive clustess_find_primitive(uint64_t clusters, uint64_t ranges,
                                                           uint32_t tessellation,
                                                           uint32_t primitive_id) {
    return clustess_find_in_geometry(clusters, 0u, ranges, tessellation, 0u, primitive_id);
}

CLUSTESS_TYPEDEF(clustess_corners)
struct clustess_corners {
    uint32_t vertices[3];
};

/* Where a triangle's corners are in the frame's per-vertex spans. */
CLUSTESS_INLINE clustess_corners clustess_decode_corners(uint64_t clusters, uint32_t cluster_id,
                                                         uint32_t primitive) {
    const uint64_t cluster = clustess_element(clusters, cluster_id, 32u);
    const uint32_t width = clustess_load(cluster, 6u) >> 24,
                   height = clustess_load(cluster, 7u) & 0xffu;
    const clustess_triangle triangle = clustess_cluster_triangle(width, height, primitive);
    clustess_corners corners;
    CLUSTESS_UNROLL
    for (int i = 0; i < 3; i++)
        corners.vertices[i] = clustess_load(cluster, 2u) +
                              triangle.tile * clustess_tile_vertices(width, height) +
                              clustess_tile_vertex(width, height, triangle.x[i], triangle.y[i]);
    return corners;
}

/* From clustess_output.instances. For a shared tessellation, only the ray tracer knows which of its
 * instances was hit, and this is CLUSTESS_SHARED_TESSELLATION. */
CLUSTESS_INLINE uint32_t clustess_hit_instance(uint64_t instances, clustess_hit hit) {
    return clustess_load(instances, hit.tessellation);
}

/* ---- What follows, up to clustess_hit_motion, is the evaluation behind it. */

/* Three floats for each index, less those of `subtracted` unless that is 0. The two lowest bits of
 * `stride` say how many of the three are missing. */
CLUSTESS_TYPEDEF(clustess_values)
struct clustess_values {
    uint64_t values, subtracted, indices;
    uint32_t stride;
};

CLUSTESS_INLINE float clustess_value_at(clustess_values source, uint64_t array, uint32_t index,
                                        uint32_t axis) {
    return axis + (source.stride & 3u) < 3u
               ? clustess_load_float(clustess_element(array, index, source.stride & ~3u), axis)
               : 0.0f;
}

CLUSTESS_INLINE float clustess_control_value(clustess_values source, uint32_t control,
                                             uint32_t axis) {
    const uint32_t index = clustess_load(source.indices, control);
    const float value = clustess_value_at(source, source.values, index, axis);
    return source.subtracted == 0u
               ? value
               : value - clustess_value_at(source, source.subtracted, index, axis);
}

/* Values are relative to the first, so that rounding does not grow with distance from the origin.
 */
CLUSTESS_INLINE clustess_jet clustess_add_control(clustess_jet sum, clustess_values source,
                                                  uint32_t control, float weight, float du,
                                                  float dv) {
    CLUSTESS_UNROLL
    for (uint32_t axis = 0u; axis < 3u; axis++) {
        const float value = clustess_control_value(source, control, axis) -
                            clustess_control_value(source, 0u, axis);
        sum.value[axis] += weight * value;
        sum.du[axis] += du * value;
        sum.dv[axis] += dv * value;
    }
    return sum;
}

CLUSTESS_INLINE clustess_jet clustess_zero_jet(void) {
    const clustess_jet zero = {{0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}};
    return zero;
}

CLUSTESS_INLINE uint64_t clustess_table(uint64_t tables, uint32_t part) {
    return clustess_element(tables, clustess_load(tables, part), 4u);
}

CLUSTESS_INLINE clustess_jet clustess_evaluate_spline(clustess_values source, bool is_creased,
                                                      float u, float v) {
    float sides[4];
    CLUSTESS_UNROLL
    for (uint32_t side = 0u; side < 4u; side++)
        sides[side] = is_creased ? clustess_load_float(source.indices, 16u + side) : 0.0f;
    const clustess_surface_weights weights =
        clustess_quad_weights(clustess_spline_weights(u, sides[3], sides[1]),
                              clustess_spline_weights(v, sides[0], sides[2]));
    clustess_jet sum = clustess_zero_jet();
    CLUSTESS_UNROLL
    for (uint32_t i = 0u; i < 16u; i++)
        sum = clustess_add_control(sum, source, i, weights.of[0][i], weights.of[1][i],
                                   weights.of[2][i]);
    return sum;
}

/* The weights of four of a quadrant's source points: [value, du or dv][point]. */
CLUSTESS_TYPEDEF(clustess_block_weights)
struct clustess_block_weights {
    float of[3][4];
};

/* With no `stencils`, the source points are the leaf's own. */
CLUSTESS_INLINE clustess_block_weights clustess_weigh_block(clustess_surface_weights leaf,
                                                            uint64_t stencils, uint32_t block) {
    clustess_block_weights weights;
    CLUSTESS_UNROLL
    for (uint32_t k = 0u; k < 4u; k++) {
        weights.of[0][k] = weights.of[1][k] = weights.of[2][k] = 0.0f;
        CLUSTESS_UNROLL
        for (uint32_t i = 0u; i < 16u; i++) {
            const float share = stencils != 0u
                                    ? clustess_load_float(stencils, 32u * (4u * block + k) + i)
                                : i == 4u * block + k ? 1.0f
                                                      : 0.0f;
            CLUSTESS_UNROLL
            for (int which = 0; which < 3; which++)
                weights.of[which][k] += share * leaf.of[which][i];
        }
    }
    return weights;
}

/* `place` is in a quadrant. The derivatives are along the patch's u and v. */
CLUSTESS_INLINE clustess_jet clustess_evaluate_quadrant(uint64_t tables, uint64_t plan,
                                                        clustess_values source, uint32_t controls,
                                                        bool is_triangle, clustess_place place) {
    const uint64_t quadrant = clustess_element(plan, place.child, 32u),
                   all_weights = clustess_table(tables, CLUSTESS_TABLE_WEIGHTS);
    uint32_t node = clustess_load(quadrant, 0u);
    while (node < 0x80000000u) {
        place = clustess_descend(place, is_triangle);
        node = clustess_load(
            clustess_element(clustess_table(tables, CLUSTESS_TABLE_NODES), node, 16u), place.child);
    }
    const uint64_t leaf =
        clustess_element(clustess_table(tables, CLUSTESS_TABLE_LEAVES), ~node, 8u);
    const clustess_surface_weights basis = clustess_leaf_weights(
        place, is_triangle, clustess_load_float(leaf, 0u), clustess_load_float(leaf, 1u));
    const uint32_t first_block = clustess_load(quadrant, 3u) & 0xffffu,
                   blocks = clustess_load(quadrant, 3u) >> 16;
    const uint32_t stage_blocks = clustess_load(plan, 33u),
                   leaf_in_quadrant = ~node - clustess_load(quadrant, 1u);
    const uint64_t stencils =
        clustess_element(all_weights,
                         clustess_load(quadrant, 2u) + leaf_in_quadrant / 2u * 32u * blocks +
                             leaf_in_quadrant % 2u * 4u,
                         16u);
    clustess_jet sum = clustess_zero_jet();
    for (uint32_t block = 0u; block < (blocks != 0u ? blocks : 4u); block++) {
        const clustess_block_weights weights =
            clustess_weigh_block(basis, blocks != 0u ? stencils : 0u, block);
        /* With no first stage, the source points are the control points. */
        for (uint32_t i = 0u; i < (stage_blocks != 0u ? controls : 4u); i++) {
            const uint64_t stage = clustess_element(
                all_weights, clustess_load(plan, 32u) + i * stage_blocks + first_block + block,
                16u);
            float value = 0.0f, du = 0.0f, dv = 0.0f;
            CLUSTESS_UNROLL
            for (uint32_t k = 0u; k < 4u; k++) {
                const float share = stage_blocks != 0u ? clustess_load_float(stage, k)
                                    : k == i           ? 1.0f
                                                       : 0.0f;
                value += share * weights.of[0][k];
                du += share * weights.of[1][k];
                dv += share * weights.of[2][k];
            }
            sum = clustess_add_control(sum, source, stage_blocks != 0u ? i : 4u * block + i, value,
                                       du * place.u_by[0] + dv * place.v_by[0],
                                       du * place.u_by[1] + dv * place.v_by[1]);
        }
    }
    return sum;
}

CLUSTESS_INLINE clustess_jet clustess_evaluate_plan(uint64_t tables, clustess_values source,
                                                    bool is_triangle, float u, float v) {
    const uint64_t plan = clustess_element(clustess_table(tables, CLUSTESS_TABLE_PLANS),
                                           clustess_load(source.indices, 0u), 160u);
    const uint32_t controls = 4u * clustess_load(source.indices, 1u);
    source.indices += 16u;
    clustess_place place = clustess_descend(clustess_place_in_patch(u, v), is_triangle);
    place.u = clustess_at_least(place.u, 0.0f);
    place.v = clustess_at_least(place.v, 0.0f);
    /* The tree ends just short of the corner. From there, blend towards the corner's own limit. */
    const float reach = 2000.0f * clustess_at_least(place.u, place.v);
    if (reach < 1.0f) {
        place.u = reach > 0.0f ? place.u / reach : 0.0005f;
        place.v = reach > 0.0f ? place.v / reach : 0.0005f;
    }
    clustess_jet sum =
        clustess_evaluate_quadrant(tables, plan, source, controls, is_triangle, place);
    const uint64_t corners = clustess_element(clustess_table(tables, CLUSTESS_TABLE_WEIGHTS),
                                              clustess_load(plan, 35u), 16u);
    CLUSTESS_UNROLL
    for (int axis = 0; axis < 3; axis++)
        sum.value[axis] *= reach < 1.0f ? reach : 1.0f;
    for (uint32_t i = 0u; reach < 1.0f && i < controls; i++)
        sum = clustess_add_control(
            sum, source, i, (1.0f - reach) * clustess_load_float(corners, 12u * i + place.child),
            0.0f, 0.0f);
    return sum;
}

/* `surface` is a position among the surfaces, with its kind in the two lowest bits. */
CLUSTESS_INLINE clustess_jet clustess_evaluate(uint64_t tables, clustess_hit hit, uint32_t surface,
                                               clustess_values source) {
    const uint32_t kind = surface & 3u;
    const bool is_transposed = clustess_is_transposed(hit);
    const float x = is_transposed ? hit.v : hit.u, y = is_transposed ? hit.u : hit.v;
    source.indices =
        clustess_element(clustess_table(tables, CLUSTESS_TABLE_SURFACES), surface - kind, 4u);
    const clustess_jet sum =
        kind < 2u ? clustess_evaluate_spline(source, kind == 1u, x, y)
                  : clustess_evaluate_plan(tables, source, clustess_is_triangle(hit), x, y);
    clustess_jet jet = sum;
    CLUSTESS_UNROLL
    for (uint32_t axis = 0u; axis < 3u; axis++) {
        jet.value[axis] += clustess_control_value(source, kind < 2u ? 0u : 4u, axis);
        jet.du[axis] = is_transposed ? sum.dv[axis] : sum.du[axis];
        jet.dv[axis] = is_transposed ? sum.du[axis] : sum.dv[axis];
    }
    return jet;
}

CLUSTESS_INLINE uint32_t clustess_surface_of_hit(uint64_t tables, clustess_hit hit) {
    const uint64_t record =
        clustess_element(clustess_table(tables, CLUSTESS_TABLE_PATCHES), hit.patch_index, 32u);
    return clustess_load(record, 4u) + (clustess_load(record, 7u) >> 16 & 3u);
}

/* The undisplaced motion since the last frame, in object space. It is exactly 0 if the points have
 * not moved. The arguments are those of the clustess_tessellation. */
CLUSTESS_INLINE clustess_jet clustess_hit_motion(uint64_t tables, clustess_hit hit, uint64_t points,
                                                 uint64_t previous_points, uint32_t point_stride) {
    const clustess_values source = {points, previous_points, 0u, point_stride};
    return clustess_evaluate(tables, hit, clustess_surface_of_hit(tables, hit), source);
}

/* The undisplaced limit surface, in object space. Its normal is du × dv, or the opposite if
 * clustess_is_transposed. */
CLUSTESS_INLINE clustess_jet clustess_hit_surface(uint64_t tables, clustess_hit hit,
                                                  uint64_t points, uint32_t point_stride) {
    return clustess_hit_motion(tables, hit, points, 0u, point_stride);
}

/* The third coordinates are 0. A mesh without this set gives the hit's own u and v. */
CLUSTESS_INLINE clustess_jet clustess_hit_uv(uint64_t tables, clustess_hit hit, uint32_t uv_set) {
    const uint32_t part = CLUSTESS_TABLE_UV_SETS + 2u * uv_set;
    if (uv_set >= CLUSTESS_MAX_UV_SETS || clustess_load(tables, part) == 0u) {
        const clustess_jet own = {{hit.u, hit.v, 0.0f}, {1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}};
        return own;
    }
    const clustess_values source = {clustess_table(tables, part + 1u), 0u, 0u, 12u};
    return clustess_evaluate(tables, hit,
                             clustess_load(clustess_table(tables, part), hit.patch_index), source);
}

#endif
