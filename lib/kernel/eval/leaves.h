/* From a position in a patch to the leaf of its plan that holds it. It follows basis.h. */
#ifndef CLUSTESS_LEAVES_H
#define CLUSTESS_LEAVES_H

#include "kernel/core/tables.h"
#include "polynomials.h"

/* With 1 - u and 1 - v, so that samples near every corner keep all their precision. On a triangle,
 * `rest_u` is 1 - u - v. */
typedef struct patch_point {
    varying u, v, rest_u, rest_v;
} patch_point;

/* A sample's place in a quadtree: the child that it entered last, its (u, v) there, and their
 * derivatives by the patch's. See clustess_place. */
typedef struct tree_place {
    varying_int child;
    varying u, v, u_by[2], v_by[2];
} tree_place;

SHARED tree_place place_in_patch(patch_point at) {
    const tree_place place = {same_int(0), at.u, at.v, {same(1), same(0)}, {same(0), same(1)}};
    return place;
}

SHARED tree_place enter_quarter(tree_place place, varying growth, varying_bool is_right,
                                varying_bool is_top, varying u, varying v) {
    place.child = int_where(is_right, 1) ^ int_where(is_top, 3);
    place.u = u;
    place.v = v;
    place.u_by[0] *= choose(is_right, -growth, growth);
    place.v_by[1] *= choose(is_top, -growth, growth);
    return place;
}

/* Picks by a child's number, whose high bit is `is_late` and whose low bit is `is_odd`. */
SHARED varying choose_of_four(varying_bool is_late, varying_bool is_odd, varying first,
                              varying second, varying third, varying fourth) {
    return choose(is_late, choose(is_odd, fourth, third), choose(is_odd, second, first));
}

SHARED tree_place enter_triangle(tree_place place, varying growth, varying w, varying u,
                                 varying v) {
    const varying_bool is_late = both(w <= 1.0f, u < 1.0f),
                       is_odd = both(w <= 1.0f, is_not(both(u < 1.0f, v >= 1.0f)));
    place.child = int_where(is_late, 2) | int_where(is_odd, 1);
    place.u = choose_of_four(is_late, is_odd, u, v, w, 1.0f - w);
    place.v = choose_of_four(is_late, is_odd, v, w, u, 1.0f - u);
    CLUSTESS_UNROLL
    for (int i = 0; i < 2; i++) {
        const varying a = growth * place.u_by[i], b = growth * place.v_by[i], sum = a + b;
        place.u_by[i] = choose_of_four(is_late, is_odd, a, b, -sum, sum);
        place.v_by[i] = choose_of_four(is_late, is_odd, b, -sum, a, -a);
    }
    return place;
}

SHARED tree_place place_in_quadrant(patch_point at, bool is_triangle) {
    if (is_triangle)
        return enter_triangle(place_in_patch(at), same(2), 2.0f * at.rest_u, 2.0f * at.u,
                              2.0f * at.v);
    return enter_quarter(place_in_patch(at), same(2), at.u > at.rest_u, at.v > at.rest_v,
                         2.0f * at_most(at.u, at.rest_u), 2.0f * at_most(at.v, at.rest_v));
}

typedef struct found_leaf {
    varying_int index; /* within the quadrant */
    tree_place place;
} found_leaf;

/* In a chain, a sample's level is the exponent of its distance from the corner. */
SHARED varying_int level_in_chain(varying distance, varying_int levels) {
    return min_int(max_int(127 - (bits_of(distance) >> 23), same_int(1)), levels);
}

/* The last of the `levels` has a fourth leaf if `ends` is 1, where a sharpness runs out. One leaf
 * alone has no levels. */
SHARED found_leaf leaf_of_chain(varying_int levels, varying_int ends, tree_place place,
                                bool is_triangle) {
    const varying_int level =
        level_in_chain(is_triangle ? place.u + place.v : at_least(place.u, place.v), levels);
    const varying growth = power_of_two(level), u = growth * place.u, v = growth * place.v;
    const varying_bool is_split = levels > 0;
    if (is_triangle) {
        place = enter_triangle(place, growth, choose(is_split, 2.0f - (u + v), same(2)), u, v);
    } else {
        const varying_bool is_right = both(is_split, u >= 1.0f), is_top = both(is_split, v >= 1.0f);
        place = enter_quarter(place, growth, is_right, is_top, choose(is_right, 2.0f - u, u),
                              choose(is_top, 2.0f - v, v));
    }
    const found_leaf leaf = {
        max_int(3 * level + place.child + (ends & int_where(level == levels, 1)) - 4, same_int(0)),
        place};
    return leaf;
}

/* Descends a tree of any shape, node by node. Returns the leaf's index within the quadrant. */
SHARED uint32_t walk_to_leaf(const float_quad *tree, int32_t node, bool is_triangle,
                             clustess_place *place) {
    while (node >= 0) {
        *place = clustess_descend(*place, is_triangle);
        node = ((const tree_node *)tree)[node].children[place->child];
    }
    return (uint32_t)~node;
}

/* The chain rule, from derivatives along a leaf's axes to those along the patch's. A quad's leaf is
 * only scaled and mirrored, and a triangle's may be turned. */
SHARED jet along_patch_axes(const jet *in_leaf, const tree_place *place, bool is_triangle) {
    const varying a = place->u_by[0], b = place->u_by[1], c = place->v_by[0], d = place->v_by[1];
    if (!is_triangle) {
        const jet mirrored = {in_leaf->value,
                              times3(a, in_leaf->du),
                              times3(d, in_leaf->dv),
                              times3(a * a, in_leaf->duu),
                              times3(a * d, in_leaf->duv),
                              times3(d * d, in_leaf->dvv)};
        return mirrored;
    }
    const jet turned = {
        in_leaf->value,
        mix3(a, in_leaf->du, c, in_leaf->dv),
        mix3(b, in_leaf->du, d, in_leaf->dv),
        add_scaled3(mix3(a * a, in_leaf->duu, c * c, in_leaf->dvv), 2.0f * a * c, in_leaf->duv),
        add_scaled3(mix3(a * b, in_leaf->duu, c * d, in_leaf->dvv), mad(a, d, b * c), in_leaf->duv),
        add_scaled3(mix3(b * b, in_leaf->duu, d * d, in_leaf->dvv), 2.0f * b * d, in_leaf->duv)};
    return turned;
}

/* The weights of a quadrant's first source point in the points of leaves 2 `pair` and the next. */
SHARED const float *weights_of_leaf_pair(const float_quad *tree, uint32_t source_blocks,
                                         uint32_t pair) {
    return tree[(size_t)(pair * source_blocks * LEAF_PAIR_POINTS)].at;
}

#endif
