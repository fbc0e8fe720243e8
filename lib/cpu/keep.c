/* Runs one item of a kept frame's step on the CPU. */
#include "passes.h"

#include "kernel/layout/keep_steps.h"

uint32_t VARIANT(ct_count_keep_items)(const keep_pass *pass) {
    return count_items(items_of_step(pass, pass->step));
}

void VARIANT(ct_run_keep_item)(const void *data, uint32_t item) {
    const keep_pass *pass = data;
    pool_gap gaps[ARENA_GAPS];
    run_keep_item(pass, pass->step, items_of_step(pass, pass->step), item, gaps,
                  (thread_team){0, 1});
}
