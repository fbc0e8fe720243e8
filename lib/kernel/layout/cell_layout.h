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

SHARED uint32_t grid_of_node(const emit_pass *pass, uint32_t index) {
    const cell_name name = pass->inputs.cells.nodes[index].name;
    return name.depth ? pass->first_cell_grid + index
                      : pass->inputs.scene.tessellations[name.tessellation].first_grid + name.patch;
}

SHARED void write_jobs(job_record *jobs, job_record first, uint32_t count, thread_team team) {
    for (uint32_t i = team.lane; i < count; i += team.lanes) {
        first.first_tile = i * JOB_TILES;
        jobs[i] = first;
    }
}

/* Cells have the largest jobs, which would hold up a fill's end if they came after the patches'. */
SHARED void queue_leaf(const emit_pass *pass, uint32_t index, const patch_grid *grid,
                       thread_team team) {
    const scene_records *scene = &pass->inputs.scene;
    const cell_name name = pass->inputs.cells.nodes[index].name;
    const tessellation_record *tessellation = &scene->tessellations[name.tessellation];
    const patch_record *patch = &tessellation->tables.patches[name.patch];
    const uint32_t queue = queue_in_scene(scene, pass->writes_uvs, tessellation, name.patch, patch,
                                          grid, name.depth),
                   count = job_count(grid);
    uint32_t position = 0;
    if (team.lane == 0) {
        position = add_to_word(&pass->counters->job_counts[queue], count);
        add_to_word(&pass->counters->collapsed_triangles, collapsed_triangles(grid));
    }
    const job_record first = {name.tessellation, grid_of_node(pass, index), patch->surface, 0};
    write_jobs(pass->queues[queue] + from_team_lane(team, position, 0), first, count, team);
}

/* Leaves each leaf's grid with its node, adds its size to all above it, and queues its jobs. The
 * team has four lanes on a GPU. */
SHARED void size_cell(const emit_pass *pass, uint32_t index, thread_team team) {
    const cell_tree *cells = &pass->inputs.cells;
    const rate_rule rule = rule_at_scale(&pass->inputs, scale_of_rung(pass->search->rung));
    cell_node *node = &cells->nodes[index];
    if (!is_leaf(cells, node, &rule))
        return;
    const patch_grid grid = grid_of_leaf(&pass->inputs, node, &rule);
    queue_leaf(pass, index, &grid, team);
    if (team.lane)
        return;
    pass->grids[pass->first_cell_grid + index] = grid;
    const allocation size = patch_allocation(&grid);
    add_to_allocation(&cells->group_sizes[group_of_cell(&pass->inputs.scene, node->name)], size);
    for (uint32_t above = node->name.depth + 1u; above--; node = &cells->nodes[node->parent])
        add_to_allocation(&node->size, size);
}

SHARED allocation offset_of_leaf(const cell_tree *cells, uint32_t index) {
    allocation offset = {0, 0, 0, 0};
    for (uint32_t level = cells->nodes[index].name.depth; level; level--) {
        const uint32_t parent = cells->nodes[index].parent;
        for (uint32_t sibling = cells->nodes[parent].children; sibling < index; sibling++)
            offset = allocation_sum(offset, cells->nodes[sibling].size);
        index = parent;
    }
    return allocation_sum(offset, cells->nodes[index].size);
}

/* See patch_grid for what a split patch keeps there. */
SHARED void note_patch_corners(patch_grid *of_patch, cell_name name, const patch_grid *grid) {
    for (uint32_t side = 0; side < sides_of_cell(name); side++) {
        const cell_point corner = point_on_patch_side(name.flags, side, 0);
        const grid_vertex vertex = {corner.x ? grid->width : 0u, corner.y ? grid->height : 0u};
        if (has_patch_corner(name, side))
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
    if (is_split(node, rule))
        split_patch(of_patch, index);
}

/* Places a node, once its patch has an offset. */
SHARED void emit_cell(const emit_pass *pass, uint32_t index) {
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
    if (!placed.is_leaf)
        return;
    patch_grid grid = pass->grids[pass->first_cell_grid + index];
    grid.first = offset_of_leaf(cells, index);
    pass->grids[grid_of_node(pass, index)] = grid;
    if (name.depth)
        note_patch_corners(of_patch, name, &grid);
}

#endif
