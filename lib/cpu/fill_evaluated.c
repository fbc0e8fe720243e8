/* The evaluated fills on the CPU: a job's tiles in turn, and their vertices ELEMENTS at a time. */
#include "passes.h"

#include "kernel/fill/evaluated.h"

/* Room for all the leaves of most patches. */
enum {
    ARENA_QUADS = 1536
};

static inline void fill_tile(const fill_pass *pass, evaluation kind, const sweep_outputs *outputs,
                             const job_space *space, const tile_area *tile) {
    const evaluated_job *own = space->own;
    const tile_walk walk = start_walk(&own->grid, tile, kind.is_triangle);
    const uint32_t size = clustess_tile_vertices(tile->width, tile->height);
    varying_bool is_finite = same_bool(true);
    for (uint32_t done = 0; done < size; done += ELEMENTS) {
        const size_t first = (size_t)tile->first_vertex + done;
        const uint32_t count = min_u32(size - done, ELEMENTS);
        const varying_int index =
            min_int((int32_t)done + element_numbers(), same_int((int32_t)size - 1));
        const evaluated_vertex made = evaluate_vertex(
            kind, outputs, space, point_in_tile(&own->grid, &walk, index, kind.is_triangle),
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
    surface_source wide[2];
    float_quad arena[ARENA_QUADS];
    const job_space space = {&own,
                             &caches,
                             kind.may_be_wide ? wide : NULL,
                             {&pass->scene.tessellations[job->tessellation].tables, arena, {0, 1}},
                             ARENA_QUADS};
    uint32_t later_sets = 0;
    for (bool is_first = true; is_first || later_sets; is_first = false) {
        const sweep_outputs outputs = outputs_of_sweep(pass, kind, is_first),
                            usual = knowing_usual_maps(outputs);
        prepare_job(pass, job, kind, is_first, &later_sets, &space);
        for (uint32_t i = job->first_tile, end = job_end(job, &own.grid); i < end; i++) {
            const tile_area tile = tile_at(&own.grid, i);
            if (ELEMENTS > 1 && !kind.may_be_wide && reads_usual_map(&outputs, &own))
                fill_tile(pass, kind, &usual, &space, &tile);
            else
                fill_tile(pass, kind, &outputs, &space, &tile);
        }
    }
}

/* A CPU has no shared memory or registers to save, so one function serves patches with plans and
 * without. */
#define DEFINE_FILL(name, order, is_triangle)                                                      \
    FLATTENED static void name(const fill_pass *pass, const job_record *job) {                     \
        fill_job(pass, job, (evaluation){order, is_triangle, true, false});                        \
    }

DEFINE_FILL(fill_quad_positions, 0, false)
DEFINE_FILL(fill_triangle_positions, 0, true)
DEFINE_FILL(fill_quad_to_first_order, 1, false)
DEFINE_FILL(fill_triangle_to_first_order, 1, true)
DEFINE_FILL(fill_quad_to_second_order, 2, false)
DEFINE_FILL(fill_triangle_to_second_order, 2, true)

FLATTENED static void fill_wide(const fill_pass *pass, const job_record *job) {
    fill_job(pass, job, evaluation_of_job(pass, job, FILL_WIDE));
}

job_fill *VARIANT(ct_evaluated_fill)(uint32_t kind) {
    static job_fill *const narrow[3][2] = {
        {fill_quad_positions, fill_triangle_positions},
        {fill_quad_to_first_order, fill_triangle_to_first_order},
        {fill_quad_to_second_order, fill_triangle_to_second_order}};
    const evaluation wanted = evaluation_of(kind);
    if (kind == FILL_IRREGULAR)
        return VARIANT(ct_fill_irregular);
    return wanted.may_be_wide ? fill_wide : narrow[wanted.order][wanted.is_triangle];
}
