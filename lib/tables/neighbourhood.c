#include "neighbourhood.h"

#include "kernel/core/arithmetic.h"

void ct_clear_neighbourhood(neighbourhood *shape) {
    shape->fans.count = shape->spokes.count = shape->inner_points.count = 0;
    shape->point_count = 0;
}

void ct_release_neighbourhood(const clustess_allocator *allocator, neighbourhood *shape) {
    ct_release(allocator, shape->fans.items);
    ct_release(allocator, shape->spokes.items);
    ct_release(allocator, shape->inner_points.items);
}

void ct_fan_sharpnesses(const neighbourhood *shape, const fan *around, float *sharpnesses) {
    for (uint32_t i = 0; i < around->spoke_count; i++)
        sharpnesses[i] = shape->spokes.items[around->first_spoke + i].sharpness;
}

/* Seven bits at a time: a cage with no two neighbourhoods alike holds a key for every patch. */
static uint8_t *put_number(uint8_t *at, uint32_t number) {
    for (; number >= 128; number >>= 7)
        *at++ = (uint8_t)(number | 128);
    *at++ = (uint8_t)number;
    return at;
}

bool ct_neighbourhood_key(const clustess_allocator *allocator, const neighbourhood *shape,
                          uint32_t tag, byte_array *key) {
    /* A spoke may also name the first inner point again. */
    const size_t numbers =
        3 + 6 * shape->fans.count + 5 * shape->spokes.count + shape->inner_points.count;
    key->count = 0;
    if (!ARRAY_RESERVE(allocator, *key, 5 * numbers))
        return false;
    uint8_t *at = put_number(put_number(key->items, tag), shape->flags);
    at = put_number(at, (uint32_t)shape->fans.count);
    for (const fan *around = shape->fans.items; around < shape->fans.items + shape->fans.count;
         around++) {
        at = put_number(put_number(at, around->point), bits_of_float(around->sharpness));
        at = put_number(put_number(at, around->spoke_count), around->face_count);
        at = put_number(at, 2 * around->own_face + around->is_closed);
        const spoke *edge = shape->spokes.items + around->first_spoke;
        for (const spoke *end = edge + around->spoke_count; edge < end; edge++) {
            const bool is_sharp = edge->sharpness > 0;
            at = put_number(put_number(at, edge->point + 1), 2 * edge->inner_count + is_sharp);
            if (is_sharp)
                at = put_number(put_number(at, bits_of_float(edge->sharpness)),
                                bits_of_float(edge->far_child_sharpness));
            for (uint32_t i = 0; i < edge->inner_count; i++)
                at = put_number(at, shape->inner_points.items[edge->first_inner + i]);
        }
    }
    key->count = (size_t)(at - key->items);
    return true;
}

static bool is_finite_sharpness(float sharpness) {
    return sharpness > 0 && !is_infinite(sharpness);
}

bool ct_is_semi_sharp(const neighbourhood *shape) {
    bool has_any = false;
    for (size_t i = 0; i < shape->fans.count; i++)
        has_any |= is_finite_sharpness(shape->fans.items[i].sharpness);
    for (size_t i = 0; i < shape->spokes.count; i++)
        has_any |= is_finite_sharpness(shape->spokes.items[i].sharpness);
    return has_any;
}

static const spoke *spoke_at(const neighbourhood *shape, const fan *around, int offset) {
    return &shape->spokes.items[spoke_index(around, offset)];
}

/* Chaikin's rule matches the uniform one where all the sharpnesses that meet are equal. */
static bool decays_uniformly(const neighbourhood *shape, const fan *around) {
    float sharpnesses[MAX_VERTEX_EDGES];
    ct_fan_sharpnesses(shape, around, sharpnesses);
    for (uint32_t i = 0; i < around->spoke_count; i++) {
        const spoke *edge = &shape->spokes.items[around->first_spoke + i];
        const float decayed = ct_decayed_sharpness(edge->sharpness);
        if (ct_child_sharpness(shape->flags, edge->sharpness, sharpnesses, around->spoke_count) !=
                decayed ||
            (edge->point != NO_INDEX && edge->far_child_sharpness != decayed))
            return false;
    }
    return true;
}

bool ct_is_separable(const neighbourhood *shape, const fan *around) {
    const spoke *spokes = &shape->spokes.items[around->first_spoke];
    for (uint32_t i = 0; i < around->face_count; i++)
        if (spokes[i].inner_count != 1)
            return false;
    const float leading = spoke_at(shape, around, 0)->sharpness;
    const float trailing = spoke_at(shape, around, 1)->sharpness;
    if (is_infinite(leading) && is_infinite(trailing))
        return around->face_count == 1 && is_infinite(around->sharpness);
    if (around->sharpness > 0 ||
        ((shape->flags & CLUSTESS_CAGE_CHAIKIN_CREASES) && !decays_uniformly(shape, around)))
        return false;
    if (!around->is_closed) {
        if (around->face_count != 2 || is_infinite(spokes[1].sharpness))
            return false;
        for (uint32_t i = 3; i < around->spoke_count; i++)
            if (spokes[i].sharpness != spokes[1].sharpness)
                return false;
        return true;
    }
    /* Two creases that run out together blend by their mean fraction, not by each one's own. */
    const bool end_together = ceilf(leading) == ceilf(trailing) &&
                              (leading != ceilf(leading) || trailing != ceilf(trailing));
    return around->spoke_count == 4 && around->face_count == 4 && !end_together &&
           spoke_at(shape, around, 2)->sharpness == leading &&
           spoke_at(shape, around, 3)->sharpness == trailing;
}

bool ct_find_spline_form(const neighbourhood *shape, spline_form *form) {
    /* For each corner: itself, across its trailing edge, across its leading edge, the diagonal. */
    static const uint8_t places[4][4] = {
        {5, 4, 1, 0}, {6, 2, 7, 3}, {10, 11, 14, 15}, {9, 13, 8, 12}};
    if (shape->fans.count != 4)
        return false;
    for (size_t corner = 0; corner < 4; corner++) {
        const fan *around = &shape->fans.items[corner];
        if (!ct_is_separable(shape, around))
            return false;
        form->sharpnesses[corner] = spoke_at(shape, around, 0)->sharpness;
        const bool crosses_leading = !is_infinite(form->sharpnesses[corner]);
        const bool crosses_trailing = !is_infinite(spoke_at(shape, around, 1)->sharpness);
        const uint8_t *place = places[corner];
        form->points[place[0]] = around->point;
        form->points[place[1]] =
            crosses_trailing ? spoke_at(shape, around, 2)->point : around->point;
        form->points[place[2]] =
            crosses_leading ? spoke_at(shape, around, -1)->point : around->point;
        form->points[place[3]] =
            around->is_closed ? shape->inner_points.items[spoke_at(shape, around, 2)->first_inner]
                              : around->point;
    }
    return true;
}
