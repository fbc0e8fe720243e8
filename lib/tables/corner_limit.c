#include "corner_limit.h"

#include "kernel/core/rings.h"

void ct_find_limit_mask(const neighbourhood *shape, vertex_mask *limit) {
    const fan *around = shape->fans.items;
    float sharpnesses[MAX_VERTEX_EDGES];
    ct_fan_sharpnesses(shape, around, sharpnesses);
    ct_vertex_mask(shape->flags, around->sharpness, sharpnesses, around->spoke_count, true, limit);
}

/* The two subdominant left eigenvectors of the subdivision matrix. */
static void weigh_smooth_tangents(uint32_t valence, uint32_t i, corner_weights *weights) {
    const double step = 2 * acos(-1.0) / valence;
    const double edge_weight = 1 + cos(step) + cos(step / 2) * sqrt(2 * (9 + cos(step)));
    weights->ends[1] = edge_weight * cos(step * i);
    weights->ends[2] = edge_weight * sin(step * i);
    weights->faces[1] = cos(step * i) + cos(step * (i + 1));
    weights->faces[2] = sin(step * i) + sin(step * (i + 1));
}

/* Along the crease, and across it. With one face, the crease's own bend is all there is across. */
static void weigh_crease_tangents(uint32_t faces, uint32_t i, corner_weights *weights) {
    weights->ends[1] = (i == 0) - (i == faces);
    weights->ends[2] = faces == 1 ? 1 : sin(acos(-1.0) * i / faces);
}

/* Two quads are a B-spline, whose tangent across the crease is known exactly. */
static void weigh_regular_crease(uint32_t i, corner_weights *weights) {
    weights->ends[1] = 1.0 - i;
    weights->ends[2] = i == 1 ? 4 : -1;
    weights->faces[2] = i < 2;
}

corner_weights ct_weigh_spoke(const neighbourhood *shape, const vertex_mask *limit,
                              uint32_t index) {
    const fan *around = shape->fans.items;
    corner_weights weights = {{index < limit->edge_count ? limit->edges[index] : 0},
                              {index < limit->face_count ? limit->faces[index] : 0}};
    if (is_infinite(around->sharpness)) {
        weights.ends[1] = index == spoke_index(around, 0);
        weights.ends[2] = index == spoke_index(around, 1);
    } else if (around->is_closed) {
        weigh_smooth_tangents(around->face_count, index, &weights);
    } else if (around->face_count == 2 && !(shape->flags & RULES_LOOP)) {
        weigh_regular_crease(index, &weights);
    } else {
        weigh_crease_tangents(around->face_count, index, &weights);
    }
    return weights;
}

/* Adds a point, relative to the fan's centre. */
static void add_offset(const stencil_patch *patch, double *row, double weight, uint32_t point) {
    add_row(row, weight, row_of(patch, point), patch->row_length);
    add_row(row, -weight, row_of(patch, patch->shape.fans.items[0].point), patch->row_length);
}

static void add_limit_rows(const stencil_patch *patch, double *rows, size_t stride) {
    const neighbourhood *shape = &patch->shape;
    const fan *around = shape->fans.items;
    vertex_mask limit;
    ct_find_limit_mask(shape, &limit);
    add_row(rows, 1, row_of(patch, around->point), patch->row_length);
    for (uint32_t i = 0; i < around->face_count + !around->is_closed; i++) {
        const spoke *edge = &shape->spokes.items[i];
        const corner_weights weights = ct_weigh_spoke(shape, &limit, i);
        for (size_t which = 0; which < 3; which++) {
            add_offset(patch, rows + which * stride, weights.ends[which], edge->point);
            if (edge->inner_count)
                add_offset(patch, rows + which * stride, weights.faces[which],
                           shape->inner_points.items[edge->first_inner]);
        }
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
        add_limit_rows(patch, rows, stride);
        return true;
    }
    stencil_patch child = {0};
    const bool ok = ct_subdivide(allocator, patch, 0, &child) &&
                    ct_add_corner_limit(allocator, &child, level + 1, rows, stride);
    ct_release_stencil_patch(allocator, &child);
    return ok;
}
