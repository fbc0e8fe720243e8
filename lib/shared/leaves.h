/* From a position in a patch to the leaf of its plan that holds it. */
#ifndef CLUSTESS_LEAVES_H
#define CLUSTESS_LEAVES_H

#include "spline.h"

/* With 1 - u and 1 - v, so that samples near every corner keep all their precision. On a triangle,
 * `rest_u` is 1 - u - v. */
typedef struct patch_point {
    float u, v, rest_u, rest_v;
} patch_point;

SHARED patch_point point_of_sample(clustess_sample at, bool is_triangle) {
    const patch_point point = {
        fraction_of(at.u, at.u_steps), fraction_of(at.v, at.v_steps),
        fraction_of(at.u_steps - at.u - (is_triangle ? at.v : 0), at.u_steps),
        fraction_of(at.v_steps - at.v, at.v_steps)};
    return point;
}

SHARED patch_point moved_point(patch_point at, float u, float v, bool is_triangle) {
    const patch_point moved = {at.u + u, at.v + v, at.rest_u - (is_triangle ? u + v : u),
                               at.rest_v - v};
    return moved;
}

SHARED clustess_place place_in_quadrant(patch_point at, bool is_triangle) {
    const clustess_place whole = clustess_place_in_patch(0, 0);
    if (is_triangle)
        return clustess_enter_triangle(whole, 2 * at.rest_u, 2 * at.u, 2 * at.v);
    const bool is_right = at.u > at.rest_u, is_top = at.v > at.rest_v;
    return clustess_enter_quarter(whole, is_right, is_top, 2 * (is_right ? at.rest_u : at.u),
                                  2 * (is_top ? at.rest_v : at.v));
}

SHARED bool is_at_corner(clustess_place place) {
    return place.u == 0 && place.v == 0;
}

typedef struct found_leaf {
    uint32_t index; /* within the quadrant */
    clustess_place place;
} found_leaf;

SHARED found_leaf walk_to_leaf(const mesh_tables *tables, const quadrant *part,
                               clustess_place place, bool is_triangle) {
    int32_t node = part->root;
    while (node >= 0) {
        place = clustess_descend(place, is_triangle);
        node = tables->nodes[node].children[place.child];
    }
    const found_leaf leaf = {(uint32_t)~node - part->first_leaf, place};
    return leaf;
}

/* What the walk finds in a quad's chain, whose level is the exponent of the larger coordinate. A
 * chain `ends`, with a fourth leaf, where a sharpness runs out. One leaf alone has no levels. */
SHARED found_leaf leaf_of_chain(uint32_t levels, bool ends, clustess_place place) {
    const uint32_t exponent = max_u32(bits_of_float(place.u), bits_of_float(place.v)) >> 23;
    const uint32_t level = min_u32(127 - min_u32(exponent, 126), levels);
    const float growth = clustess_float_of_bits((127 + level) << 23);
    const float u = growth * place.u, v = growth * place.v;
    const bool is_right = levels && u >= 1, is_top = levels && v >= 1;
    place.u_by[0] *= 0.5f * growth;
    place.v_by[1] *= 0.5f * growth;
    place =
        clustess_enter_quarter(place, is_right, is_top, is_right ? 2 - u : u, is_top ? 2 - v : v);
    const found_leaf leaf = {max_u32(3 * level + place.child + (ends && level == levels), 4) - 4,
                             place};
    return leaf;
}

enum {
    LEAF_SOURCE_STRIDE = 8 /* in float_quads */
};

SHARED const float_quad *leaf_weights(const mesh_tables *tables, const quadrant *part,
                                      uint32_t leaf, uint32_t source_blocks) {
    return tables->weights + part->weights +
           (leaf / 2 * source_blocks * 4 * LEAF_SOURCE_STRIDE + leaf % 2 * 4);
}

/* One source point's share of a sample, from its weights in the leaf's sixteen points. */
SHARED float source_weight(const float_quad rows[4], const float basis[16]) {
    float sum = 0;
    CLUSTESS_UNROLL
    for (int i = 0; i < 16; i++)
        sum = fmaf(rows[i / 4].at[i % 4], basis[i], sum);
    return sum;
}

#endif
