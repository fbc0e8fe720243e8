/* The first steps of a kept frame: which of the wanted grids does the output have already? */
#ifndef CLUSTESS_KEEP_COMPARE_H
#define CLUSTESS_KEEP_COMPARE_H

#include "keep_pass.h"

/* No patience excuses a tessellation of which more than this is out of date, as after a cut. */
#define MOST_HELD_DRIFT 0.5f

SHARED bool output_continues(const keep_pass *pass) {
    const kept_state *state = pass->history.state;
    const clustess_changes *changes = pass->marks.changes;
    bool continues = state->frame && state->output_signature == pass->output_signature &&
                     changes->frame == state->frame && changes->scene == pass->scene_number;
    for (uint32_t pool = 0; pool < POOL_COUNT; pool++)
        continues = continues && state->ends[pool] <= extent_of_pool(pass, pool);
    return continues;
}

/* What else changes a tessellation's vertices: being active, and having its normals stitched. */
SHARED uint32_t condition_of(const keep_pass *pass, uint32_t id) {
    const scene_records *scene = &pass->layout.inputs.scene;
    const uint32_t group = scene->first_groups[id];
    return (group < scene->first_groups[id + 1] && pass->active_groups[group]) |
           scene->tessellations[id].is_displaced << 1;
}

SHARED bool has_new_points(const keep_pass *pass, uint32_t id) {
    const kept_tessellation *last = &pass->history.tessellations[id];
    return last->is_marked || last->versions.points != pass->scratch.versions[id].points;
}

SHARED void clear_words(uint32_t *words, uint32_t count, thread_team team) {
    for (uint32_t i = team.lane; i < count; i += team.lanes)
        words[i] = 0;
}

SHARED void start_counters(const keep_pass *pass, bool continues) {
    keep_counters *counters = pass->counters;
    memset(counters, 0, sizeof *counters);
    counters->last = *pass->history.state;
    counters->continues = continues;
    counters->had_inactive = continues && pass->counts->inactive_triangles;
    /* The wanted layout's jobs give way to those of what has changed. */
    frame_counters *of_frame = pass->layout.counters;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        of_frame->job_counts[queue] = 0;
    of_frame->collapsed_triangles = 0;
    of_frame->may_be_inactive |= counters->had_inactive;
}

/* The team may have any number of lanes. */
SHARED void open_frame(const keep_pass *pass, thread_team team) {
    const keep_scratch *scratch = &pass->scratch;
    const bool continues = output_continues(pass);
    if (team.lane == 0)
        start_counters(pass, continues);
    for (uint32_t id = team.lane; id < pass->layout.inputs.scene.tessellation_count;
         id += team.lanes) {
        const kept_tessellation *last = &pass->history.tessellations[id];
        const tessellation_plan plan = {0,
                                        0,
                                        0,
                                        0,
                                        last->first_grid,
                                        continues && last->used.clusters &&
                                            last->versions.mesh == scratch->versions[id].mesh,
                                        has_new_points(pass, id) || last->was_moved ||
                                            last->condition != condition_of(pass, id),
                                        0,
                                        0,
                                        0};
        scratch->plans[id] = plan;
    }
    clear_words(scratch->mark_words, FATE_COUNT * scratch->row_words, team);
    clear_words(scratch->leaders, (uint32_t)pass->layout.search->used.clusters, team);
    for (uint32_t pool = 0; continues && pool < POOL_COUNT; pool++)
        clear_words(scratch->starts[pool], words_of_set(pass->history.state->ends[pool]), team);
    for (uint32_t i = team.lane; i < POOL_COUNT * scratch->arena_count; i += team.lanes)
        scratch->arenas[i].gap_count = 0;
}

/* With the grid left empty. */
SHARED kept_grid displacement_of_patch(const keep_pass *pass, uint32_t id, uint32_t patch) {
    const scene_records *scene = &pass->layout.inputs.scene;
    const tessellation_record *tessellation = &scene->tessellations[id];
    const displacement_record *displacement =
        tessellation->is_displaced
            ? find_displacement(scene, tessellation, tessellation->tables.patches[patch].material)
            : NULL;
    kept_grid found = {{{0, 0, 0, 0}, {0, 0, 0, 0}, 0, 0, 0, 0, 0, 0}, 0, 0, 0, 0};
    if (displacement) {
        const map_sampler *sampler = &displacement->sampler;
        found.displacement_version = displacement->version;
        found.map_updates =
            *(const uint32_t *)((const char *)sampler->map +
                                offset_of_update_count((uint32_t)sampler->tile_count));
    }
    return found;
}

SHARED const kept_grid *last_of_patch(const keep_pass *pass, uint32_t id, uint32_t patch) {
    return &kept_grids(pass, 0)[pass->scratch.plans[id].last_first_grid + patch];
}

SHARED bool is_displaced_alike(const kept_grid *now, const kept_grid *last) {
    return now->displacement_version == last->displacement_version &&
           now->map_updates == last->map_updates;
}

SHARED kept_grid wanted_of_patch(const keep_pass *pass, uint32_t id, uint32_t patch) {
    const tessellation_record *tessellation = &pass->layout.inputs.scene.tessellations[id];
    kept_grid wanted = displacement_of_patch(pass, id, patch);
    wanted.grid = pass->layout.grids[tessellation->first_grid + patch];
    wanted.is_unfiltered =
        wanted.displacement_version && pass->demands[interior_demands(tessellation, patch)] >> 31;
    return wanted;
}

SHARED kept_grid wanted_of_cell(const keep_pass *pass, uint32_t index) {
    const placed_cell *placed = &pass->layout.placed_cells[index];
    kept_grid wanted = displacement_of_patch(pass, placed->name.tessellation, placed->name.patch);
    wanted.grid = pass->layout.grids[pass->layout.first_cell_grid + index];
    wanted.is_unfiltered = wanted.displacement_version && placed->is_unfiltered;
    return wanted;
}

/* `last` may be NULL. */
SHARED bool is_diced_alike(const kept_grid *wanted, const kept_grid *last) {
    if (!last)
        return false;
    const patch_grid *a = &wanted->grid, *b = &last->grid;
    return a->width == b->width && a->height == b->height && a->rates[0] == b->rates[0] &&
           a->rates[1] == b->rates[1] && a->rates[2] == b->rates[2] && a->rates[3] == b->rates[3] &&
           a->tile_width == b->tile_width && a->tile_height == b->tile_height &&
           a->cluster_tiles == b->cluster_tiles && a->position == b->position &&
           wanted->is_unfiltered == last->is_unfiltered;
}

/* NULL unless it was a leaf. */
SHARED const kept_grid *last_of_cell(const keep_pass *pass, cell_name name) {
    const patch_grid *root = &last_of_patch(pass, name.tessellation, name.patch)->grid;
    if (!is_split_patch(root))
        return NULL;
    const kept_cell *cells = kept_cells(pass, 0), *at = &cells[node_of_split_patch(root)];
    const cell_point corner = {(uint32_t)name.x << (CELL_BITS - name.depth),
                               (uint32_t)name.y << (CELL_BITS - name.depth)};
    while (at->placed.children && at->placed.name.depth < name.depth)
        at = &cells[at->placed.children + child_at(at->placed.name, corner)];
    return at->placed.is_leaf && at->placed.name.depth == name.depth ? &at->leaf : NULL;
}

/* Whether the patches that are to share this one's cluster did so, and are all diced as they were.
 */
SHARED bool has_same_company(const keep_pass *pass, uint32_t id, uint32_t patch,
                             const patch_grid *leader) {
    const patch_grid *grids =
        pass->layout.grids + pass->layout.inputs.scene.tessellations[id].first_grid;
    const uint32_t last_cluster = last_of_patch(pass, id, patch)->grid.first.clusters;
    for (uint32_t left = leader->cluster_tiles - 1u; left;) {
        patch++;
        if (is_split_patch(&grids[patch]) || grids[patch].first.clusters != leader->first.clusters)
            continue;
        const kept_grid wanted = wanted_of_patch(pass, id, patch),
                        *last = last_of_patch(pass, id, patch);
        if (!is_diced_alike(&wanted, last) || last->grid.first.clusters != last_cluster)
            return false;
        left--;
    }
    return true;
}

typedef struct compared_sum {
    uint64_t bytes, kept; /* the second is clusters, and then triangles in its upper half */
} compared_sum;

/* For the grid that starts a cluster. `same` is NULL unless the output has all of that. */
SHARED void claim_place(const keep_pass *pass, uint32_t id, uint32_t grid_index,
                        const patch_grid *grid, const kept_grid *same, compared_sum *sum) {
    const allocation size = patch_allocation(grid), at = same ? same->grid.first : size;
    const grid_placement claimed = {{at.clusters, at.tiles, at.vertices}, 0, id};
    pass->scratch.placements[grid_index] = claimed;
    pass->scratch.leaders[grid->first.clusters] = grid_index | (same ? 0 : NEEDS_ROOM);
    clustess_amounts tally = {0, 0, 0, 0, 0};
    tally_patch(pass->topologies, grid, &tally);
    sum->bytes += tally.bytes;
    if (same) {
        mark_clusters(&pass->marks, FATE_KEPT, at.clusters, size.clusters);
        sum->kept += (uint64_t)size.triangles << 32 | size.clusters;
    }
}

SHARED void add_comparison(tessellation_plan *plan, compared_sum sum) {
    add_to_total(&plan->wanted_bytes, sum.bytes);
    add_to_word(&plan->kept_clusters, (uint32_t)sum.kept);
    add_to_word(&plan->kept_triangles, (uint32_t)(sum.kept >> 32));
}

SHARED void compare_patch(const keep_pass *pass, uint32_t id, uint32_t patch, compared_sum *sum) {
    tessellation_plan *plan = &pass->scratch.plans[id];
    const kept_grid wanted = wanted_of_patch(pass, id, patch),
                    *last = plan->has_history ? last_of_patch(pass, id, patch) : NULL;
    if (last && !is_displaced_alike(&wanted, last))
        raise_flag(&plan->has_new_displacement);
    if (is_split_patch(&wanted.grid) || wanted.grid.position)
        return;
    const bool is_same =
        is_diced_alike(&wanted, last) && has_same_company(pass, id, patch, &wanted.grid);
    claim_place(pass, id, pass->layout.inputs.scene.tessellations[id].first_grid + patch,
                &wanted.grid, is_same ? last : NULL, sum);
}

SHARED void compare_group(const keep_pass *pass, uint32_t group, thread_team team) {
    const patch_run run = patches_of_group(&pass->layout.inputs.scene, group);
    compared_sum sum = {0, 0};
    KEEP_ROLLED
    for (uint32_t patch = run.first + team.lane; patch < run.end; patch += team.lanes)
        compare_patch(pass, run.tessellation, patch, &sum);
    const compared_sum total = {sum_in_team(team, sum.bytes), sum_in_team(team, sum.kept)};
    if (team.lane == 0)
        add_comparison(&pass->scratch.plans[run.tessellation], total);
}

SHARED void compare_cell(const keep_pass *pass, uint32_t index) {
    const placed_cell placed = pass->layout.placed_cells[index];
    tessellation_plan *plan = &pass->scratch.plans[placed.name.tessellation];
    add_with_peers(&plan->wanted_cells, 1);
    if (!placed.is_leaf || !placed.name.depth)
        return;
    const kept_grid wanted = wanted_of_cell(pass, index),
                    *last = plan->has_history ? last_of_cell(pass, placed.name) : NULL;
    compared_sum sum = {0, 0};
    claim_place(pass, placed.name.tessellation, pass->layout.first_cell_grid + index, &wanted.grid,
                is_diced_alike(&wanted, last) ? last : NULL, &sum);
    add_comparison(plan, sum);
}

SHARED clustess_amounts wanted_amounts(const keep_pass *pass, uint32_t id) {
    const clustess_range *range = &pass->scratch.wanted_ranges[id];
    const clustess_amounts wanted = {range->triangle_count, range->vertex_count,
                                     range->cluster_count, range->tile_count,
                                     pass->scratch.plans[id].wanted_bytes};
    return wanted;
}

SHARED bool is_up_to_date(const keep_pass *pass, uint32_t id) {
    const uint32_t kept = pass->scratch.plans[id].kept_clusters;
    return kept == pass->scratch.wanted_ranges[id].cluster_count &&
           kept == pass->history.tessellations[id].used.clusters;
}

/* Each tessellation has its own share of the patience, which spreads their rebuilds over frames. */
SHARED void decide_on_hold(const keep_pass *pass, uint32_t id) {
    if (is_up_to_date(pass, id))
        return;
    raise_flag(&pass->counters->differs);
    const dicing_settings *settings = pass->layout.inputs.settings;
    const kept_tessellation *last = &pass->history.tessellations[id];
    const clustess_amounts wanted = wanted_amounts(pass, id);
    tessellation_plan *plan = &pass->scratch.plans[id];
    const uint32_t most = max_u32((uint32_t)wanted.triangles, (uint32_t)last->used.triangles);
    const float drift = (float)(most - plan->kept_triangles) / (float)most;
    plan->drift = last->drift + drift;
    plan->wants_hold = *pass->may_hold && !(settings->flags & CLUSTESS_DICING_FORGET_SCALE) &&
                       drift < MOST_HELD_DRIFT &&
                       plan->drift < settings->patience * (1 - share_of_spread(id) / 2);
    if (!plan->wants_hold)
        return;
    add_to_amounts(&pass->counters->held, &last->used);
    add_to_amounts(&pass->counters->instead, &wanted);
    add_to_word(&pass->counters->held_cells, last->cell_count);
}

#endif
