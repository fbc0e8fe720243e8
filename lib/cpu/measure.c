/* Bounds and measures one group on the CPU. */
#include "passes.h"

FLATTENED void VARIANT(ct_bound_group)(const void *data, uint32_t number) {
    const begin_pass *pass = data;
    pass->group_bounds[number] =
        bound_group(&pass->scene, pass->previous_tessellations, number, (thread_team){0, 1});
}

FLATTENED void VARIANT(ct_measure_group)(const void *data, uint32_t number) {
    const rates_pass *pass = data;
    instance_group group;
    if (!open_instance_group(pass, number, needs_probes(pass->settings), &group))
        return;
    const instance_record *instance = &pass->instances.records[group.instance];
    const tessellation_record *tessellation = &pass->scene.tessellations[instance->tessellation];
    const uint32_t first = group.first_patch;
    for (uint32_t i = first; i < min_u32(first + GROUP_PATCHES, tessellation->tables.patch_count);
         i++) {
        const patch_record *patch = &tessellation->tables.patches[i];
        patch_probes probes;
        const patch_demand demand =
            measure_patch(pass, instance, i, patch, needs_probes(pass->settings), &probes);
        for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++)
            if (has_demand(patch, which))
                raise_word(&pass->demands[demand_index(tessellation, patch, i, which)],
                           bits_of_float(demand.at[which]));
    }
}
