/* Fills coarse quads on the CPU. */
#include "passes.h"

#include "kernel/fill/coarse.h"

FLATTENED void VARIANT(ct_fill_coarse)(const fill_pass *pass, const job_record *job) {
    coarse_patch form;
    load_coarse_patch(pass, job, &form, (thread_team){0, 1});
    for (uint32_t i = 0; i < clustess_tile_vertices(form.grid.width, form.grid.height); i++)
        pass->vertices[form.grid.first.vertices + i] = coarse_vertex(&form, i);
}
