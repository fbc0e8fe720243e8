/* Evaluates any prepared surface, with derivatives and normals. The whole team calls these. */
#ifndef CLUSTESS_EVALUATE_H
#define CLUSTESS_EVALUATE_H

#include "prepare_surface.h"
#include "window_cache.h"

/* A file whose fills have windows defines WITH_WINDOWS first. The others would drop that code too,
 * but only after inlining it, which more than doubles their time to compile. */
#ifdef WITH_WINDOWS
#define MAY_HAVE_WINDOWS true
#else
#define MAY_HAVE_WINDOWS false
#endif

typedef struct evaluator {
    const cache_context *context;
    const surface_head *head;
    const float_quad *terms;     /* NULL in a fill that has no polynomials */
    const leaf_cache *cache;     /* NULL in a fill that has no plans */
    const window_cache *windows; /* NULL in a fill that has no unplanned surfaces */
    const float_quad *corners;   /* see cache_request */
    float beside_corner;         /* in a quadrant, about a grid's step from its corner */
    uint32_t axes;
    bool is_triangle;
} evaluator;

SHARED float beside_corner_at(uint32_t steps) {
    return fraction_of(2, min_u32(max_u32(steps, 4), 256));
}

/* At a corner of an irregular patch, the derivatives are those of a sample
 * close by. */
typedef struct surface_sample {
    jet at;
    varying_bool is_corner;
    varying_int quadrant;
} surface_sample;

/* For each element, the point that its index picks from a block of four. */
SHARED varying3 pick_in_block(const float_quad *block, uint32_t axes, varying_int index) {
    varying3 points = zero3();
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        ELEMENT(points.x, i) = block[0].at[ELEMENT(index, i)];
        ELEMENT(points.y, i) = block[1].at[ELEMENT(index, i)];
        ELEMENT(points.z, i) = block[axes - 1].at[ELEMENT(index, i)];
    }
    return points;
}

/* Where a sample of a plan lies. */
typedef struct sampled_leaf {
    varying reach; /* see reach_from_corner */
    varying_int quadrant;
    tree_place place;
    leaf_address address;
} sampled_leaf;

/* Finds the leaf again for each element that has a bit in `walkers`, since its quadrant is no
 * chain. */
SHARED void walk_elements(const leaf_cache *cache, varying_int roots, uint32_t walkers,
                          const tree_place *start, bool is_triangle, found_leaf *leaf) {
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        if (!(walkers >> i & 1))
            continue;
        clustess_place place = {0,
                                ELEMENT(start->u, i),
                                ELEMENT(start->v, i),
                                {ELEMENT(start->u_by[0], i), ELEMENT(start->u_by[1], i)},
                                {ELEMENT(start->v_by[0], i), ELEMENT(start->v_by[1], i)}};
        ELEMENT(leaf->index, i) = (int32_t)walk_to_leaf(
            cache->sources[ELEMENT(start->child, i)].tree, ELEMENT(roots, i), is_triangle, &place);
        ELEMENT(leaf->place.u, i) = place.u;
        ELEMENT(leaf->place.v, i) = place.v;
        CLUSTESS_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            ELEMENT(leaf->place.u_by[axis], i) = place.u_by[axis];
            ELEMENT(leaf->place.v_by[axis], i) = place.v_by[axis];
        }
    }
}

/* A plan's trees end just short of its corners, and only nested grids have samples in between. This
 * is below 1 for those: they are blended from the tree's end to the corner's limit. */
SHARED varying reach_from_corner(const tree_place *start, bool is_triangle) {
    return 0.5f * CLUSTESS_MAX_RATE *
           (is_triangle ? start->u + start->v : at_least(start->u, start->v));
}

SHARED sampled_leaf find_sampled_leaf(const evaluator *self, patch_point at) {
    tree_place start = place_in_quadrant(at, self->is_triangle);
    const varying reach = reach_from_corner(&start, self->is_triangle);
    const varying_bool is_corner = reach < 1.0f;
    if (elements_where(is_corner)) {
        const varying_bool is_between = both(is_corner, reach > 0.0f);
        /* A little more, lest rounding leave it short. */
        const varying growth =
            choose(is_between, 1.00001f * inverse_of(at_least(reach, same(1e-9f))), same(1));
        start.u = choose(reach == 0.0f, same(self->beside_corner), growth * start.u);
        start.v = choose(reach == 0.0f, same(self->beside_corner), growth * start.v);
    }
    const varying_quad shape = gather_quad(self->cache->shapes, make_index(start.child));
    found_leaf leaf = leaf_of_chain(max_int(bits_of(shape.at[0]), same_int(0)),
                                    bits_of(shape.at[1]), start, self->is_triangle);
    const uint32_t walkers = elements_where(bits_of(shape.at[0]) < 0);
    if (walkers)
        walk_elements(self->cache, ~bits_of(shape.at[0]), walkers, &start, self->is_triangle,
                      &leaf);
    const sampled_leaf found = {
        reach, start.child, leaf.place,
        address_of_leaf(self->cache, start.child, shape, leaf.index, self->axes)};
    return found;
}

SHARED jet evaluate_polynomial(coefficients from, const tree_place *place, varying_quad sides,
                               bool is_triangle) {
    return is_triangle ? evaluate_triangle(from, place->u, place->v)
                       : evaluate_spline(from, place->u, place->v, sides);
}

/* A patch that is one polynomial is treated as a leaf, so that a kernel has the code for evaluating
 * only once. */
SHARED surface_sample evaluate_curved(const evaluator *self, patch_point at, bool is_planned) {
    const cache_context *context = self->context;
    const varying_int zero = same_int(0);
    sampled_leaf leaf = {
        same(1), zero, place_in_patch(at), {same_bool(true), zero, zero, zero, zero}};
    if (is_planned)
        leaf = find_sampled_leaf(self, at);
    const coefficients from = {make_index(leaf.address.first),
                               is_planned ? context->arena : self->terms, self->axes};
    surface_sample found = {zero_jet(), leaf.reach < 1.0f, leaf.quadrant};
    varying_bool waiting = same_bool(true);
    do {
        varying_bool is_served = same_bool(true);
        varying_quad sides = same_quad(self->head->sides);
        if (is_planned) {
            const served_leaves served =
                serve_leaves(context, self->cache, &leaf.address, waiting, self->axes);
            const varying_quad creases = {
                {served.sharpness_v, same(0), same(0), served.sharpness_u}};
            is_served = served.is_served;
            sides = creases;
        }
        if (elements_where(is_served)) {
            const jet in_leaf = evaluate_polynomial(from, &leaf.place, sides, self->is_triangle);
            found.at = elements_where(is_not(is_served))
                           ? choose_jet(is_served, &in_leaf, &found.at)
                           : in_leaf;
        }
        waiting = both(waiting, is_not(is_served));
    } while (is_planned && in_any_lane(waiting));
    if (is_planned)
        found.at = along_patch_axes(&found.at, &leaf.place, self->is_triangle);
    if (is_planned && elements_where(found.is_corner)) {
        const varying3 limit =
            pick_in_block(context->arena + self->cache->first_stage, self->axes, found.quadrant);
        found.at.value =
            choose3(found.is_corner,
                    choose3(leaf.reach == 0.0f, limit,
                            add_scaled3(limit, leaf.reach, minus3(found.at.value, limit))),
                    found.at.value);
    }
    return found;
}

/* No window reaches a corner. Returns which elements were on one. */
SHARED varying_bool move_off_corner(tree_place *place, float beside_corner) {
    const varying_bool is_corner = place->u + place->v == 0.0f;
    place->u = choose(is_corner, same(beside_corner), place->u);
    place->v = choose(is_corner, same(beside_corner), place->v);
    return is_corner;
}

SHARED surface_sample evaluate_unplanned(const evaluator *self, patch_point at) {
    tree_place place = place_by_corner(at, self->is_triangle);
    const varying_bool is_corner = move_off_corner(&place, self->beside_corner);
    const cell_jet in_cell =
        evaluate_in_quadrant(self->context, self->windows, &place, self->axes, self->is_triangle);
    CLUSTESS_UNROLL
    for (int i = 0; i < 2; i++) {
        place.u_by[i] *= in_cell.growth;
        place.v_by[i] *= in_cell.growth;
    }
    surface_sample found = {along_patch_axes(&in_cell.at, &place, self->is_triangle), is_corner,
                            place.child};
    if (elements_where(is_corner))
        found.at.value =
            choose3(is_corner, pick_in_block(self->windows->limits, self->axes, place.child),
                    found.at.value);
    return found;
}

SHARED surface_sample evaluate(const evaluator *self, patch_point at) {
    const surface_head *head = self->head;
    const coefficients from = {make_index(same_int(0)), self->terms, self->axes};
    const bool is_planned = !self->terms || (self->cache && head->form == FORM_PLANNED);
    surface_sample found = {zero_jet(), same_bool(false), same_int(0)};
    if (MAY_HAVE_WINDOWS && self->windows && (!self->cache || head->form == FORM_UNPLANNED))
        found = evaluate_unplanned(self, at);
    else if (self->terms && head->form == FORM_BILINEAR)
        found.at = evaluate_bilinear(from, at.u, at.v);
    else if (BY_PROCESSOR(true, is_planned))
        found = evaluate_curved(self, at, is_planned);
    else
        found = evaluate_curved(self, at, false);
    found.at.value = plus3(found.at.value, same3(head->origin));
    return found;
}

#define LEAST_TRUSTED_SINE 2e-5f

typedef struct direction {
    varying3 unit;
    varying inverse_length;
    varying_bool is_found;
} direction;

/* A power of two near 1 / size, which keeps squares from overflowing or vanishing. */
SHARED varying scale_for(varying size) {
    return with_bits(0x7f000000 - (bits_of(size) & 0x7f800000));
}

/* The direction is found if the vector is longer than `least`, and its squared length is within the
 * range of floats. */
SHARED direction normalise(varying3 a, varying least) {
    const varying square = dot3(a, a), length = root_of(square), inverse = inverse_of(length);
    /* Refined, so that an axis comes out exact. Adding 0 leaves no negative zero. */
    const varying3 rough = add_scaled3(zero3(), inverse, a);
    const direction found = {add_scaled3(rough, inverse, add_scaled3(a, -length, rough)), inverse,
                             both(square > mad(least, least, same(1e-30f)), square < 1e30f)};
    return found;
}

/* Not found where the tangents are so nearly parallel, or one so short, that rounding would decide.
 */
SHARED direction find_normal(varying3 du, varying3 dv, float least_sine) {
    const varying size = size3(du) + size3(dv), scale = scale_for(size);
    return normalise(cross3(times3(scale, du), times3(scale, dv)),
                     least_sine * (scale * size) * (scale * size));
}

typedef struct surface_point {
    jet at;
    varying3 normal;
} surface_point;

SHARED varying3 laid_into_plane(varying3 a, varying3 normal) {
    return add_scaled3(a, -dot3(a, normal), normal);
}

/* At a corner the curvature may be unbounded. So it is taken as zero there, and the
 * tangents are laid into the corner's limit plane. */
SHARED jet flattened_at_corners(const surface_sample *sample, varying3 normal) {
    const jet flat = {sample->at.value,
                      laid_into_plane(sample->at.du, normal),
                      laid_into_plane(sample->at.dv, normal),
                      zero3(),
                      zero3(),
                      zero3()};
    return choose_jet(sample->is_corner, &flat, &sample->at);
}

SHARED patch_point moved_inward(patch_point at, varying fraction, bool is_triangle) {
    const float centre = is_triangle ? 1.0f / 3 : 0.5f;
    const varying u = fraction * (centre - at.u), v = fraction * (centre - at.v);
    const patch_point moved = {at.u + u, at.v + v, at.rest_u - (is_triangle ? u + v : u),
                               at.rest_v - v};
    return moved;
}

/* Where the surface is pinched, the normal and tangents come from ever farther inside the patch.
 * The team's other vertices meanwhile repeat what they have found. */
SHARED surface_point evaluate_with_normal(const evaluator *self, patch_point at) {
    varying inward = same(0);
    varying3 position = zero3();
    patch_point where = at;
    KEEP_ROLLED
    for (uint32_t attempt = 0;; attempt++) {
        const surface_sample sample = evaluate(self, where);
        position = attempt ? position : sample.at.value;
        varying3 first = sample.at.du, second = sample.at.dv;
        const bool has_corner = self->cache && elements_where(sample.is_corner);
        if (has_corner) {
            first = choose3(sample.is_corner, pick_in_block(self->corners + 3, 3, sample.quadrant),
                            first);
            second = choose3(sample.is_corner, pick_in_block(self->corners + 6, 3, sample.quadrant),
                             second);
        }
        const direction normal = find_normal(first, second, attempt < 3 ? LEAST_TRUSTED_SINE : 0);
        if (attempt == 3 || !in_any_lane(is_not(normal.is_found))) {
            surface_point found = {
                sample.at, choose3(normal.is_found, normal.unit, same3(make_vec3(0, 0, 1)))};
            if (has_corner)
                found.at = flattened_at_corners(&sample, found.normal);
            found.at.value = position;
            return found;
        }
        inward = choose(normal.is_found, inward, at_least(8.0f * inward, same(1.0f / 64)));
        where = moved_inward(at, inward, self->is_triangle);
    }
}

#endif
