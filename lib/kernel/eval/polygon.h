/* The flat triangles of a polygon mesh, which are displaced and shaded along their corners'
 * normals. */
#ifndef CLUSTESS_POLYGON_H
#define CLUSTESS_POLYGON_H

#include "evaluate.h"

/* A flat triangle leaves these of its terms free. Each axis has the first normal, and the steps
 * from it to the other two. */
enum {
    TERMS_OF_NORMALS = 6
};

SHARED void prepare_polygon_normals(const tessellation_record *tessellation, uint32_t patch,
                                    float_quad *terms, thread_team team) {
    const index_quad corners = tessellation->tables.normal_corners[patch];
    for (uint32_t axis = team.lane; axis < 3; axis += team.lanes) {
        float values[3];
        CLUSTESS_UNROLL
        for (int i = 0; i < 3; i++)
            values[i] =
                ((const float *)(tessellation->normals +
                                 (size_t)corners.at[i] * tessellation->normal_stride))[axis];
        const float_quad own = {{values[0], values[1] - values[0], values[2] - values[0], 0}};
        terms[TERMS_OF_NORMALS + axis] = own;
    }
}

/* The point of a curved surface that has the interpolated normal, and turns as that does. So a
 * displaced normal is the interpolated one wherever the map is level. */
SHARED surface_point evaluate_polygon(const evaluator *self, patch_point at) {
    const coefficients from = {make_index(same_int(0)), self->terms, 3};
    surface_point found = {evaluate_bilinear(from, at.u, at.v), zero3()};
    const float_quad *terms = self->terms + TERMS_OF_NORMALS;
    const float_quad x = terms[0], y = terms[1], z = terms[2];
    const varying3 by_u = same3(make_vec3(x.at[1], y.at[1], z.at[1])),
                   by_v = same3(make_vec3(x.at[2], y.at[2], z.at[2]));
    direction normal =
        normalise(add_scaled3(add_scaled3(same3(make_vec3(x.at[0], y.at[0], z.at[0])), at.u, by_u),
                              at.v, by_v),
                  same(0));
    if (elements_where(is_not(normal.is_found))) {
        const direction own = find_normal(found.at.du, found.at.dv, 0);
        normal.unit = choose3(normal.is_found, normal.unit,
                              choose3(own.is_found, own.unit, same3(make_vec3(0, 0, 1))));
    }
    const varying3 du = laid_into_plane(found.at.du, normal.unit),
                   dv = laid_into_plane(found.at.dv, normal.unit);
    const varying turn = -normal.inverse_length;
    const jet curved = {
        plus3(found.at.value, same3(self->head->origin)),
        du,
        dv,
        times3(choose(normal.is_found, turn * dot3(by_u, du), same(0)), normal.unit),
        times3(choose(normal.is_found, 0.5f * turn * (dot3(by_u, dv) + dot3(by_v, du)), same(0)),
               normal.unit),
        times3(choose(normal.is_found, turn * dot3(by_v, dv), same(0)), normal.unit)};
    found.at = curved;
    found.normal = normal.unit;
    return found;
}

#endif
