/* The evaluated fills on the CPU: a job's tiles in turn, and their vertices ELEMENTS at a time. */
#include "stages.h"

#include "elements.h"
#include "shared/fill_evaluated.h"

/* Room for all the leaves of most patches. */
enum {
    ARENA_QUADS = 1536
};

static inline void fill_tile(const frame *work, evaluation kind, const pass_outputs *outputs,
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
        const shaded_vertex made = shade_vertex(
            kind, outputs, space, point_in_tile(&own->grid, &walk, index, kind.is_triangle),
            outputs->has_amounts ? load_elements(work->vertices + first, count) : zero3());
        is_finite = both(is_finite, is_surely_finite(made.position));
        if (outputs->vertices)
            store_elements(outputs->vertices + first, count, made.position);
        if (outputs->normals)
            store_elements(outputs->normals + first, count, made.normal);
        if (outputs->amounts)
            store_elements(outputs->amounts + first, count, made.amount);
        if (kind.order && own->uv_output)
            store_pairs(own->uv_output + first, count, made.uv);
    }
    for (uint32_t i = 0; outputs->faces && i < size; i++)
        outputs->faces[(size_t)tile->first_vertex + i] = own->face;
    if (outputs->vertices && elements_where(is_not(is_finite)))
        suspect_inactive(work);
}

static inline void fill_job(const frame *work, const job *task, fill_order fill, evaluation kind) {
    evaluated_job own;
    job_caches caches;
    surface_source wide[2];
    float_quad arena[ARENA_QUADS];
    const job_space space = {&own,
                             &caches,
                             kind.may_be_wide ? wide : NULL,
                             {&work->tessellations[task->tessellation].tables, arena, {0, 1}},
                             ARENA_QUADS};
    uint32_t later_sets = 0;
    for (bool is_first = true; is_first || later_sets; is_first = false) {
        const pass_outputs outputs = outputs_of_pass(work, fill, kind, is_first),
                           usual = knowing_usual_maps(outputs);
        prepare_job(work, task, fill, kind, is_first, &later_sets, &space);
        for (uint32_t i = task->first_tile, end = job_end(task, &own.grid); i < end; i++) {
            const tile_area tile = tile_at(&own.grid, i);
            if (ELEMENTS > 1 && !kind.may_be_wide && reads_usual_map(&outputs, &own))
                fill_tile(work, kind, &usual, &space, &tile);
            else
                fill_tile(work, kind, &outputs, &space, &tile);
        }
    }
}

/* Plans cost the other patches nothing here, so one function serves both. */
#define DEFINE_FILL(name, order, is_triangle)                                                      \
    FLATTENED static void name(const frame *work, const job *task, fill_order fill) {              \
        fill_job(work, task, fill, (evaluation){order, is_triangle, true, false});                 \
    }

DEFINE_FILL(place_quad, 0, false)
DEFINE_FILL(place_triangle, 0, true)
DEFINE_FILL(shade_quad, 1, false)
DEFINE_FILL(shade_triangle, 1, true)
DEFINE_FILL(shade_displaced_quad, 2, false)
DEFINE_FILL(shade_displaced_triangle, 2, true)

FLATTENED static void fill_wide(const frame *work, const job *task, fill_order fill) {
    fill_job(work, task, fill, evaluation_of_job(work, task, FILL_WIDE));
}

job_fill *VARIANT(ct_evaluated_fill)(uint32_t kind) {
    static job_fill *const narrow[3][2] = {{place_quad, place_triangle},
                                           {shade_quad, shade_triangle},
                                           {shade_displaced_quad, shade_displaced_triangle}};
    const evaluation wanted = evaluation_of(kind);
    if (kind == FILL_IRREGULAR)
        return VARIANT(ct_fill_irregular);
    return wanted.may_be_wide ? fill_wide : narrow[wanted.order][wanted.is_triangle];
}
