/* Counts, sizes and emits one group on the CPU, and counts a cell. */
#include "passes.h"

#include "kernel/layout/serial_group.h"

typedef struct loaded_group {
    uint32_t tessellation, first_patch, count;
    const patch_record *patches;
    patch_demand demands[GROUP_PATCHES];
    rate_rule rule;
    diced_group diced;
    uint64_t with_nodes; /* a bit for each patch */
} loaded_group;

static void load_group(const dicing_inputs *inputs, uint32_t number, loaded_group *group) {
    memset(group->demands, 0, sizeof group->demands);
    const patch_run run = patches_of_group(&inputs->scene, number);
    const tessellation_record *tessellation = &inputs->scene.tessellations[run.tessellation];
    group->tessellation = run.tessellation;
    group->first_patch = run.first;
    group->patches = tessellation->tables.patches + run.first;
    group->count = run.end - run.first;
    for (uint32_t i = 0; i < group->count; i++)
        group->demands[i] =
            load_demand(inputs->demands, tessellation, &group->patches[i], group->first_patch + i);
}

static void dice_at_rung(const dicing_inputs *inputs, uint32_t rung, loaded_group *group) {
    group->rule = rule_at_scale(inputs, scale_of_rung(rung));
    const uint32_t first_grid =
        inputs->scene.tessellations[group->tessellation].first_grid + group->first_patch;
    group->with_nodes = 0;
    for (uint32_t i = 0; group->rule.has_cells && i < group->count; i++)
        group->with_nodes |= (uint64_t)has_node(inputs, &group->rule, first_grid + i) << i;
    group->diced =
        dice_group(group->rule, group->patches, group->demands, group->count, group->with_nodes);
}

/* The patches without a node, from `index` on. */
static uint32_t next_patch(const loaded_group *group, uint32_t index) {
    while (index < group->count && group->with_nodes >> index & 1)
        index++;
    return index;
}

#define FOR_EACH_PATCH(index, group)                                                               \
    for (uint32_t index = next_patch(&(group), 0); (index) < (group).count;                        \
         (index) = next_patch(&(group), (index) + 1))

void VARIANT(ct_count_cell)(const void *data, uint32_t index) {
    const count_pass *pass = data;
    for (uint32_t candidate = 0; candidate < pass->search->candidate_count; candidate++) {
        const clustess_amounts tally = tally_cell(pass, index, candidate);
        add_to_amounts(&pass->search->tallies[candidate], &tally);
    }
}

void VARIANT(ct_count_group)(const void *data, uint32_t number) {
    const count_pass *pass = data;
    scale_search *search = pass->search;
    loaded_group group;
    load_group(&pass->inputs, number, &group);
    for (uint32_t candidate = 0; candidate < search->candidate_count; candidate++) {
        dice_at_rung(&pass->inputs, search->candidates[candidate], &group);
        clustess_amounts tally = {0};
        FOR_EACH_PATCH (i, group)
            tally_patch(pass->topologies, &group.diced.grids[i], &tally);
        if (pass->round == 0)
            pass->counted_sizes[candidate * pass->inputs.scene.group_count + number] =
                allocation_of_amounts(&tally);
        add_to_amounts(&search->tallies[candidate], &tally);
    }
}

void VARIANT(ct_size_group)(const void *data, uint32_t number) {
    const allocate_pass *pass = data;
    loaded_group group;
    load_group(&pass->inputs, number, &group);
    dice_at_rung(&pass->inputs, pass->search->rung, &group);
    allocation size = {0};
    FOR_EACH_PATCH (i, group)
        size = allocation_sum(size, patch_allocation(&group.diced.grids[i]));
    pass->group_offsets[number] = size;
}

void VARIANT(ct_emit_group)(const void *data, uint32_t number) {
    const emit_pass *pass = data;
    loaded_group group;
    load_group(&pass->inputs, number, &group);
    dice_at_rung(&pass->inputs, pass->search->rung, &group);
    patch_grid *grids = group.diced.grids;
    const tessellation_record *tessellation = &pass->inputs.scene.tessellations[group.tessellation];
    uint32_t queues[GROUP_PATCHES];
    uint32_t job_positions[QUEUE_COUNT] = {0}, collapsed = 0, max_rate_edges = 0;
    FOR_EACH_PATCH (i, group) {
        queues[i] = queue_in_scene(&pass->inputs.scene, pass->writes_uvs, tessellation,
                                   group.first_patch + i, &group.patches[i], &grids[i], false);
        job_positions[queues[i]] += job_count(&grids[i]);
        collapsed += collapsed_triangles(&grids[i]);
        max_rate_edges += count_max_rate_edges(&group.rule, &group.patches[i], &group.demands[i]);
    }
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        if (job_positions[queue])
            job_positions[queue] =
                ADD_ATOMICALLY(pass->counters->job_counts[queue], job_positions[queue]);
    ADD_ATOMICALLY(pass->counters->collapsed_triangles, collapsed);
    ADD_ATOMICALLY(pass->counters->max_rate_edges, max_rate_edges);

    const uint32_t first_grid = tessellation->first_grid + group.first_patch;
    allocation next = pass->group_offsets[number];
    for (uint32_t i = 0; i < group.count; i++) {
        if (group.with_nodes >> i & 1) {
            allocation *root = size_of_root(&pass->inputs, first_grid + i);
            const allocation size = *root;
            *root = next;
            next = allocation_sum(next, size);
            continue;
        }
        const patch_record *patch = &group.patches[i];
        const uint32_t queue = queues[i];
        place_patch(&grids[i], grids[i].position ? grids[group.diced.leaders[i]].first : next);
        next = allocation_sum(next, patch_allocation(&grids[i]));
        pass->grids[first_grid + i] = grids[i];
        for (uint32_t tile = 0; tile < tile_count(&grids[i]); tile += JOB_TILES)
            pass->queues[queue][job_positions[queue]++] =
                (job_record){group.tessellation, first_grid + i, patch->surface, tile};
    }
}
