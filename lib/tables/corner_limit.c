#include "corner_limit.h"

/* OpenSubdiv's limit masks for darts and for valence 2 are approximate, so the level at which they
 * apply is part of the surface's definition. By this one, all finite sharpness has run out. */
enum {
    LIMIT_LEVEL = 10
};

/* Adds a point, relative to the fan's centre. */
static void add_offset(const stencil_patch *patch, double *row, double weight, uint32_t point) {
    add_row(row, weight, row_of(patch, point), patch->row_length);
    add_row(row, -weight, row_of(patch, patch->shape.fans.items[0].point), patch->row_length);
}

/* The two subdominant left eigenvectors of the subdivision matrix. */
static void add_smooth_tangents(const stencil_patch *patch, double *first, double *second) {
    const neighbourhood *shape = &patch->shape;
    const double step = 2 * acos(-1.0) / shape->fans.items[0].face_count;
    const double edge_weight = 1 + cos(step) + cos(step / 2) * sqrt(2 * (9 + cos(step)));
    for (uint32_t i = 0; i < shape->fans.items[0].face_count; i++) {
        const spoke *edge = &shape->spokes.items[i];
        add_offset(patch, first, edge_weight * cos(step * i), edge->point);
        add_offset(patch, second, edge_weight * sin(step * i), edge->point);
        if (!edge->inner_count)
            continue;
        const uint32_t inner = shape->inner_points.items[edge->first_inner];
        add_offset(patch, first, cos(step * i) + cos(step * (i + 1)), inner);
        add_offset(patch, second, sin(step * i) + sin(step * (i + 1)), inner);
    }
}

/* Along the crease, and across it. With one face, the crease's own bend is all there is across. */
static void add_crease_tangents(const stencil_patch *patch, double *along, double *across) {
    const spoke *spokes = patch->shape.spokes.items;
    const uint32_t faces = patch->shape.fans.items[0].face_count;
    add_offset(patch, along, 1, spokes[0].point);
    add_offset(patch, along, -1, spokes[faces].point);
    for (uint32_t i = 0; i <= faces; i++)
        add_offset(patch, across, faces == 1 ? 1 : sin(acos(-1.0) * i / faces), spokes[i].point);
}

static void add_tangents(const stencil_patch *patch, double *first, double *second) {
    const fan *around = &patch->shape.fans.items[0];
    if (is_infinite(around->sharpness)) {
        add_offset(patch, first, 1, patch->shape.spokes.items[spoke_index(around, 0)].point);
        add_offset(patch, second, 1, patch->shape.spokes.items[spoke_index(around, 1)].point);
    } else if (around->is_closed) {
        add_smooth_tangents(patch, first, second);
    } else {
        add_crease_tangents(patch, first, second);
    }
}

bool ct_add_corner_limit(const clustess_allocator *allocator, const stencil_patch *patch,
                         uint32_t level, double *rows, size_t stride) {
    spline_form form;
    if (ct_find_leaf_form(patch, &form)) {
        const clustess_surface_weights weights =
            patch->shape.flags & RULES_LOOP
                ? clustess_triangle_weights(0, 0)
                : clustess_quad_weights(clustess_spline_weights(0, form.sharpnesses[3], 0),
                                        clustess_spline_weights(0, form.sharpnesses[0], 0));
        for (size_t which = 0; which < 3; which++)
            for (int i = 0; i < 16; i++)
                add_row(rows + which * stride, weights.of[which][i], row_of(patch, form.points[i]),
                        patch->row_length);
        return true;
    }
    if (level == LIMIT_LEVEL) {
        ct_add_limit_row(patch, rows);
        add_tangents(patch, rows + stride, rows + 2 * stride);
        return true;
    }
    stencil_patch child = {0};
    const bool ok = ct_subdivide(allocator, patch, 0, &child) &&
                    ct_add_corner_limit(allocator, &child, level + 1, rows, stride);
    ct_release_stencil_patch(allocator, &child);
    return ok;
}
