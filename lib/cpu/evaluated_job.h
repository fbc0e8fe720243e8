/* One evaluated job on the CPU: its tiles in turn, and their vertices ELEMENTS at a time. */
#ifndef CLUSTESS_CPU_EVALUATED_JOB_H
#define CLUSTESS_CPU_EVALUATED_JOB_H

#include "passes.h"

#include "kernel/fill/evaluated.h"

/* Room for all the leaves of most patches. */
enum {
    ARENA_QUADS = 1536
};

static inline void fill_tile(const fill_pass *pass, evaluation kind, const sweep_outputs *outputs,
                             const job_space *space, const tile_area *tile) {
    const evaluated_job *own = space->own;
    const tile_walk walk = start_walk(&own->grid, &own->steps, tile, kind.is_triangle);
    const uint32_t size = clustess_tile_vertices(tile->width, tile->height);
    varying_bool is_finite = same_bool(true);
    for (uint32_t done = 0; done < size; done += ELEMENTS) {
        const size_t first = (size_t)tile->first_vertex + done;
        const uint32_t count = min_u32(size - done, ELEMENTS);
        const varying_int index =
            min_int((int32_t)done + element_numbers(), same_int((int32_t)size - 1));
        const evaluated_vertex made = evaluate_vertex(
            kind, outputs, space,
            point_in_tile(&own->grid, &own->steps, &walk, index, kind.is_triangle,
                          is_nested_job(outputs, own), outputs->has_usual_maps),
            outputs->has_map_values ? load_elements(pass->vertices + first, count) : zero3());
        is_finite = both(is_finite, is_surely_finite(made.position));
        if (outputs->vertices)
            store_elements(outputs->vertices + first, count, made.position);
        if (outputs->normals)
            store_elements(outputs->normals + first, count, made.normal);
        if (outputs->map_values)
            store_elements(outputs->map_values + first, count, made.mapped);
        if (kind.order && own->uv_output)
            store_pairs(own->uv_output + first, count, made.uv);
    }
    for (uint32_t i = 0; outputs->faces && i < size; i++)
        outputs->faces[(size_t)tile->first_vertex + i] = own->face;
    if (outputs->vertices && elements_where(is_not(is_finite)))
        suspect_inactive(pass);
}

static inline void fill_job(const fill_pass *pass, const job_record *job, evaluation kind) {
    evaluated_job own;
    job_caches caches;
    window_cache windows[2];
    float_quad arena[ARENA_QUADS];
    const job_space space = {&own,
                             kind.has_plans ? &caches : NULL,
                             kind.has_windows ? windows : NULL,
                             {&pass->scene.tessellations[job->tessellation].tables, arena, {0, 1}},
                             ARENA_QUADS};
    uint32_t later_sets = 0;
    for (bool is_first = true; is_first || later_sets; is_first = false) {
        const sweep_outputs outputs = outputs_of_sweep(pass, kind, is_first);
        prepare_job(pass, job, kind, is_first, &later_sets, &space);
        const sweep_outputs usual = knowing_usual_maps(outputs, own.steps.is_nested);
        for (uint32_t i = job->first_tile, end = job_end(job, &own.grid); i < end; i++) {
            const tile_area tile = tile_at(&own.grid, i);
            if (ELEMENTS > 1 && !kind.has_windows && reads_usual_map(&outputs, &own))
                fill_tile(pass, kind, &usual, &space, &tile);
            else
                fill_tile(pass, kind, &outputs, &space, &tile);
        }
    }
}

#endif
