#include "loop_leaf.h"

bool ct_is_regular_fan(const neighbourhood *shape, const fan *around) {
    if (!around->is_closed && around->face_count == 1)
        return is_infinite(around->sharpness);
    const uint32_t is_open = !around->is_closed, faces = is_open ? 3 : 6;
    if (around->sharpness > 0 || around->face_count != faces ||
        around->spoke_count != faces + is_open)
        return false;
    for (uint32_t i = is_open; i < faces; i++)
        if (shape->spokes.items[around->first_spoke + i].sharpness > 0)
            return false;
    return true;
}

bool ct_is_regular_triangle(const neighbourhood *shape) {
    for (size_t corner = 0; corner < 3; corner++)
        if (!ct_is_regular_fan(shape, &shape->fans.items[corner]))
            return false;
    return true;
}

/* Adds the `index`th of a fan's six neighbours. Beyond a crease, each completes a parallelogram
 * with the centre and the two before it, which makes the smooth rules act as the crease's. */
static void add_neighbour(const stencil_patch *patch, const fan *around, uint32_t index,
                          double weight, double *row) {
    if (index < around->face_count + !around->is_closed) {
        add_row(row, weight,
                row_of(patch, patch->shape.spokes.items[around->first_spoke + index].point),
                patch->row_length);
        return;
    }
    add_row(row, weight, row_of(patch, around->point), patch->row_length);
    add_neighbour(patch, around, index == 5 ? 0 : index - 1, weight, row);
    add_neighbour(patch, around, index == 5 ? 1 : index - 2, -weight, row);
}

void ct_add_bezier_rows(stencil_patch *patch) {
    /* The five points that each corner makes: their exponents of the next two corners, then in
     * 24ths the weights of the corner and of its neighbours, from the next corner on. */
    static const struct {
        uint32_t next, last;
        double centre, ring[6];
    } masks[] = {{0, 0, 12, {2, 2, 2, 2, 2, 2}},
                 {1, 0, 12, {4, 3, 1, 0, 1, 3}},
                 {0, 1, 12, {3, 4, 3, 1, 0, 1}},
                 {1, 1, 10, {6, 6, 1, 0, 0, 1}},
                 {2, 0, 8, {8, 4, 0, 0, 0, 4}}};
    for (uint32_t corner = 0; corner < 3; corner++) {
        const fan *around = &patch->shape.fans.items[corner];
        for (size_t m = 0; m < sizeof masks / sizeof *masks; m++) {
            const uint32_t powers[] = {4 - masks[m].next - masks[m].last, masks[m].next,
                                       masks[m].last};
            const uint32_t i = powers[(4 - corner) % 3], j = powers[(5 - corner) % 3];
            double *row = row_of(patch, patch->shape.point_count + j * (11 - j) / 2 + i);
            add_row(row, masks[m].centre / 24, row_of(patch, around->point), patch->row_length);
            for (uint32_t k = 0; k < 6; k++)
                add_neighbour(patch, around, (around->own_face + k) % 6, masks[m].ring[k] / 24,
                              row);
        }
    }
}
