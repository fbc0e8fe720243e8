/* Fills coarse quads on the CPU. */
#include "stages.h"

#include "shared/coarse.h"

FLATTENED void VARIANT(ct_fill_coarse)(const frame *work, const job *task, fill_order fill) {
    (void)fill;
    coarse_patch form;
    load_coarse_patch(work, task, &form, (team){0, 1});
    for (uint32_t i = 0; i < clustess_tile_vertices(form.grid.width, form.grid.height); i++)
        work->vertices[form.grid.first.vertices + i] = coarse_vertex(&form, i);
}
