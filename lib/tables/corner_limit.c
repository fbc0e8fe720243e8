#include "corner_limit.h"

/* OpenSubdiv's limit masks for darts and for valence 2 are approximate, so the level at which they
 * apply is part of the surface's definition. By this one, all finite sharpness has run out. */
enum {
    LIMIT_LEVEL = 10
};

/* Adds a point, relative to the fan's centre. */
static void add_offset(const stencil_patch *piece, double *row, double weight, uint32_t point) {
    add_row(row, weight, row_of(piece, point), piece->row_length);
    add_row(row, -weight, row_of(piece, piece->shape.fans.items[0].point), piece->row_length);
}

/* The two subdominant left eigenvectors of the subdivision matrix. */
static void add_smooth_tangents(const stencil_patch *piece, double *first, double *second) {
    const neighbourhood *shape = &piece->shape;
    const double step = 2 * acos(-1.0) / shape->fans.items[0].face_count;
    const double edge_weight = 1 + cos(step) + cos(step / 2) * sqrt(2 * (9 + cos(step)));
    for (uint32_t i = 0; i < shape->fans.items[0].face_count; i++) {
        const spoke *edge = &shape->spokes.items[i];
        add_offset(piece, first, edge_weight * cos(step * i), edge->point);
        add_offset(piece, second, edge_weight * sin(step * i), edge->point);
        if (!edge->inner_count)
            continue;
        const uint32_t inner = shape->inner_points.items[edge->first_inner];
        add_offset(piece, first, cos(step * i) + cos(step * (i + 1)), inner);
        add_offset(piece, second, sin(step * i) + sin(step * (i + 1)), inner);
    }
}

/* Along the crease, and across it. With one face, the crease's own bend is all there is across. */
static void add_crease_tangents(const stencil_patch *piece, double *along, double *across) {
    const spoke *spokes = piece->shape.spokes.items;
    const uint32_t faces = piece->shape.fans.items[0].face_count;
    add_offset(piece, along, 1, spokes[0].point);
    add_offset(piece, along, -1, spokes[faces].point);
    for (uint32_t i = 0; i <= faces; i++)
        add_offset(piece, across, faces == 1 ? 1 : sin(acos(-1.0) * i / faces), spokes[i].point);
}

static void add_tangents(const stencil_patch *piece, double *first, double *second) {
    const fan *around = &piece->shape.fans.items[0];
    if (is_infinite(around->sharpness)) {
        add_offset(piece, first, 1, piece->shape.spokes.items[spoke_index(around, 0)].point);
        add_offset(piece, second, 1, piece->shape.spokes.items[spoke_index(around, 1)].point);
    } else if (around->is_closed) {
        add_smooth_tangents(piece, first, second);
    } else {
        add_crease_tangents(piece, first, second);
    }
}

bool ct_add_corner_limit(const clustess_allocator *allocator, const stencil_patch *piece,
                         uint32_t level, double *rows, size_t stride) {
    spline_form form;
    if (ct_find_leaf_form(piece, &form)) {
        const clustess_surface_weights weights =
            piece->shape.flags & RULES_LOOP
                ? clustess_triangle_weights(0, 0)
                : clustess_quad_weights(clustess_spline_weights(0, form.sharpnesses[3], 0),
                                        clustess_spline_weights(0, form.sharpnesses[0], 0));
        for (size_t which = 0; which < 3; which++)
            for (int i = 0; i < 16; i++)
                add_row(rows + which * stride, weights.of[which][i], row_of(piece, form.points[i]),
                        piece->row_length);
        return true;
    }
    if (level == LIMIT_LEVEL) {
        ct_add_limit_row(piece, rows);
        add_tangents(piece, rows + stride, rows + 2 * stride);
        return true;
    }
    stencil_patch child = {0};
    const bool ok = ct_subdivide(allocator, piece, 0, &child) &&
                    ct_add_corner_limit(allocator, &child, level + 1, rows, stride);
    ct_release_stencil_patch(allocator, &child);
    return ok;
}
