#include "limit_frame.h"

static exact limit_value(const rig_object *object, int uv_set, face_position at) {
    double value[3];
    if (uv_set == POSITIONS)
        evaluate_limit(object->reference, at, value);
    else
        evaluate_uv_limit(object->reference, (uint32_t)uv_set, at, value);
    return (exact){value[0], value[1], value[2]};
}

exact_jet limit_jet(const rig_object *object, int uv_set, face_position at) {
    const double step = 1e-7;
    exact_jet jet = {limit_value(object, uv_set, at), {0, 0, 0}, {0, 0, 0}};
    at.u += 8 * step * (0.3 - at.u);
    at.v += 8 * step * (0.3 - at.v);
    const exact base = limit_value(object, uv_set, at);
    const exact along_u =
        limit_value(object, uv_set, (face_position){at.face, at.subface, at.u + step, at.v});
    const exact along_v =
        limit_value(object, uv_set, (face_position){at.face, at.subface, at.u, at.v + step});
    jet.du = exact_sum(jet.du, 1 / step, exact_sum(along_u, -1, base));
    jet.dv = exact_sum(jet.dv, 1 / step, exact_sum(along_v, -1, base));
    return jet;
}

exact limit_normal(const rig_object *object, face_position at) {
    const exact_jet jet = limit_jet(object, POSITIONS, at);
    return exact_unit(object->cage->flags & CLUSTESS_CAGE_LEFT_HANDED
                          ? exact_cross(jet.dv, jet.du)
                          : exact_cross(jet.du, jet.dv));
}

bool is_inside_patch(const clustess_tile *tile, clustess_sample at) {
    return at.u && at.v &&
           (tile->flags & CLUSTESS_TILE_LOOP ? at.u + at.v < at.u_steps
                                             : at.u < at.u_steps && at.v < at.v_steps);
}
