/* Subdivision of one neighbourhood, carried out on weights instead of positions. */
#ifndef CLUSTESS_SUBDIVIDE_H
#define CLUSTESS_SUBDIVIDE_H

#include "neighbourhood.h"

/* A neighbourhood whose every point is a row of weights over some source points. */
typedef struct stencil_patch {
    neighbourhood shape;
    ARRAY(double) rows;
    size_t row_length;
} stencil_patch;

static inline double *row_of(const stencil_patch *patch, uint32_t point) {
    return patch->rows.items + point * patch->row_length;
}

static inline void add_row(double *sum, double weight, const double *row, size_t length) {
    if (weight == 0)
        return;
    for (size_t i = 0; i < length; i++)
        sum[i] += weight * row[i];
}

/* Functions that return bool fail only when memory runs out. */

/* Makes each point its own source. Rows are padded to whole blocks of four. */
bool ct_set_identity_rows(const clustess_allocator *allocator, stencil_patch *patch);

/* Makes `child` the face at one corner of `parent`, turned so that that corner comes first. Child 3
 * of a Loop triangle is its middle. `child` starts zeroed, and is released after a failure too. */
bool ct_subdivide(const clustess_allocator *allocator, const stencil_patch *parent, uint32_t corner,
                  stencil_patch *child);

/* Whether a result of ct_subdivide is one polynomial, and if so which rows are its points. */
bool ct_find_leaf_form(const stencil_patch *patch, spline_form *form);

void ct_release_stencil_patch(const clustess_allocator *allocator, stencil_patch *patch);

#endif
