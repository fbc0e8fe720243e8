/* The evaluated fills of polynomials and plans on the CPU. */
#include "evaluated_job.h"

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

job_fill *VARIANT(ct_evaluated_fill)(uint32_t kind) {
    static job_fill *const by_order[3][2] = {
        {fill_quad_positions, fill_triangle_positions},
        {fill_quad_to_first_order, fill_triangle_to_first_order},
        {fill_quad_to_second_order, fill_triangle_to_second_order}};
    const evaluation wanted = evaluation_of(kind);
    if (kind == FILL_IRREGULAR)
        return VARIANT(ct_fill_irregular);
    return by_order[wanted.order][wanted.is_triangle];
}
