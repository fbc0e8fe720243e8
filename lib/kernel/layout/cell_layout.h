/* Counts and places the leaves of the patches that have nodes. They follow the order of the trees,
 * and not that of the nodes, which changes from run to run. */
#ifndef CLUSTESS_CELL_LAYOUT_H
#define CLUSTESS_CELL_LAYOUT_H

#include "cell_rates.h"
#include "tiles.h"
#include "tiling_passes.h"

/* Nothing, unless the node is a leaf at that candidate's scale. */
SHARED clustess_amounts tally_cell(const count_pass *pass, uint32_t index, uint32_t candidate) {
    const rate_rule rule =
        rule_at_scale(&pass->inputs, scale_of_rung(pass->search->candidates[candidate]));
    const cell_node *node = &pass->inputs.cells.nodes[index];
    clustess_amounts tally = {0, 0, 0, 0, 0};
    if (is_leaf(&pass->inputs.cells, node, &rule)) {
        const patch_grid grid = grid_of_leaf(&pass->inputs, node, &rule);
        tally_patch(pass->topologies, &grid, &tally);
    }
    return tally;
}

SHARED void add_to_allocation(allocation *sum, allocation more) {
    add_to_word(&sum->clusters, more.clusters);
    add_to_word(&sum->triangles, more.triangles);
    add_to_word(&sum->tiles, more.tiles);
    add_to_word(&sum->vertices, more.vertices);
}

SHARED uint32_t group_of_cell(const scene_records *scene, cell_name name) {
    return scene->first_groups[name.tessellation] + name.patch / GROUP_PATCHES;
}

/* Leaves each leaf's grid with its node, and adds its size to all above it. The team has four lanes
 * on a GPU. */
SHARED void size_cell(const emit_pass *pass, uint32_t index, thread_team team) {
    const cell_tree *cells = &pass->inputs.cells;
    const rate_rule rule = rule_at_scale(&pass->inputs, scale_of_rung(pass->search->rung));
    cell_node *node = &cells->nodes[index];
    if (!is_leaf(cells, node, &rule))
        return;
    const patch_grid grid = grid_of_leaf(&pass->inputs, node, &rule);
    if (team.lane)
        return;
    pass->grids[pass->first_cell_grid + index] = grid;
    const allocation size = patch_allocation(&grid);
    add_to_allocation(&cells->group_sizes[group_of_cell(&pass->inputs.scene, node->name)], size);
    for (uint32_t above = node->name.depth + 1u; above--; node = &cells->nodes[node->parent])
        add_to_allocation(&node->size, size);
}

SHARED allocation offset_of_leaf(const emit_pass *pass, uint32_t index) {
    const cell_tree *cells = &pass->inputs.cells;
    const cell_name name = cells->nodes[index].name;
    allocation offset =
        allocation_sum(pass->group_offsets[group_of_cell(&pass->inputs.scene, name)],
                       pass->tessellation_offsets[name.tessellation]);
    for (uint32_t level = 0; level < name.depth; level++) {
        const uint32_t parent = cells->nodes[index].parent;
        for (uint32_t sibling = cells->nodes[parent].children; sibling < index; sibling++)
            offset = allocation_sum(offset, cells->nodes[sibling].size);
        index = parent;
    }
    for (uint32_t patch = name.patch - name.patch % GROUP_PATCHES; patch < name.patch; patch++) {
        const uint32_t word = *root_word(&pass->inputs.scene, cells, name.tessellation, patch);
        if (word & ROOT_HAS_NODE)
            offset = allocation_sum(offset, cells->nodes[word >> ROOT_NODE_SHIFT].size);
    }
    return offset;
}

/* See patch_grid for what a split patch keeps there. */
SHARED void note_patch_corners(patch_grid *of_patch, cell_name name, const patch_grid *grid) {
    for (uint32_t side = 0; side < sides_of_cell(name); side++) {
        const cell_point corner = point_on_patch_side(name.flags, side, 0);
        const uint32_t shift = CELL_BITS - name.depth;
        const grid_vertex vertex = {corner.x ? grid->width : 0u, corner.y ? grid->height : 0u};
        if (min_u32(corner.x, CELL_UNIT - 1) >> shift == name.x &&
            min_u32(corner.y, CELL_UNIT - 1) >> shift == name.y)
            ((uint32_t *)&of_patch->first)[side] = index_in_patch(grid, vertex);
    }
}

SHARED void emit_root(const emit_pass *pass, uint32_t index, const rate_rule *rule,
                      patch_grid *of_patch, const patch_record *patch) {
    const cell_node *node = &pass->inputs.cells.nodes[index];
    const rate_rule unbounded = {1, max_rate_of(pass->inputs.settings, true), 0, 1, 0, true, true};
    const dicing_inputs *inputs = &pass->inputs;
    const patch_demand demand =
        load_demand(inputs->demands, &inputs->scene.tessellations[node->name.tessellation], patch,
                    node->name.patch);
    const uint32_t at_most = count_max_rate_edges(&unbounded, patch, &demand);
    if (at_most)
        add_to_word(&pass->counters->max_rate_edges, at_most);
    if (is_split(node, rule)) {
        of_patch->width = 0;
        of_patch->rates[0] = (uint16_t)index;
        of_patch->rates[1] = (uint16_t)(index >> 16);
    }
}

/* A leaf's jobs: the first, their queue, and their place in it. */
typedef struct queued_jobs {
    job_record first;
    uint32_t queue, position, count;
} queued_jobs;

/* Places a node, and returns the jobs that are left to write. */
SHARED queued_jobs emit_cell(const emit_pass *pass, uint32_t index) {
    const scene_records *scene = &pass->inputs.scene;
    const cell_tree *cells = &pass->inputs.cells;
    const rate_rule rule = rule_at_scale(&pass->inputs, scale_of_rung(pass->search->rung));
    const cell_node *node = &cells->nodes[index];
    const cell_name name = node->name;
    const tessellation_record *tessellation = &scene->tessellations[name.tessellation];
    const patch_record *patch = &tessellation->tables.patches[name.patch];
    patch_grid *of_patch = &pass->grids[tessellation->first_grid + name.patch];
    const placed_cell placed = {
        name, is_split(node, &rule) ? node->children : 0, is_leaf(cells, node, &rule),
        (uint16_t)(bits_of_float(node->demand.at[DEMAND_INTERIOR_U]) >> 31)};
    pass->placed_cells[index] = placed;
    if (index == 0)
        pass->counters->placed_cells = cells->counters->nodes;
    if (rule.has_cells && !name.depth)
        emit_root(pass, index, &rule, of_patch, patch);
    queued_jobs jobs = {
        {name.tessellation,
         name.depth ? pass->first_cell_grid + index : tessellation->first_grid + name.patch,
         patch->surface, 0},
        0,
        0,
        0};
    if (!placed.is_leaf)
        return jobs;
    patch_grid grid = pass->grids[pass->first_cell_grid + index];
    grid.first = offset_of_leaf(pass, index);
    pass->grids[jobs.first.grid_index] = grid;
    if (name.depth)
        note_patch_corners(of_patch, name, &grid);
    add_to_word(&pass->counters->collapsed_triangles, collapsed_triangles(&grid));
    jobs.queue =
        name.depth
            ? queue_of_cell(patch, tessellation->tables.traits[name.patch],
                            tessellation->is_displaced && find_displacement(scene, patch->material),
                            pass->writes_uvs)
            : queue_in_scene(scene, pass->writes_uvs, tessellation, name.patch, patch, &grid);
    jobs.count = job_count(&grid);
    jobs.position = add_to_word(&pass->counters->job_counts[jobs.queue], jobs.count);
    return jobs;
}

SHARED void write_jobs(const emit_pass *pass, queued_jobs jobs, thread_team team) {
    for (uint32_t i = team.lane; i < jobs.count; i += team.lanes) {
        jobs.first.first_tile = i * JOB_TILES;
        pass->queues[jobs.queue][jobs.position + i] = jobs.first;
    }
}

#endif
