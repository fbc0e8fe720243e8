/* Lays a scene out in back-end memory. */
#include "budget.h"
#include "keep_layout.h"

enum {
    USUAL_SCRATCH_OF_PATCH = 160
};

typedef struct scene_totals {
    uint64_t instances, groups, instance_groups, patches, demands, ring_points;
    uint64_t ring_items[RING_STAGES];
    uint64_t patches_by_queue[QUEUE_COUNT];
    uint32_t queues_of_cells; /* a bit for each */
    uint32_t steps;
    bool needs_stitch;
} scene_totals;

/* Offsets in the scratch block. The first `uploaded_bytes` come from the host. */
typedef struct scratch_layout {
    size_t tessellations, previous_tessellations, step_tessellations, displacements, instances,
        tessellation_groups, instance_groups, ring_items[RING_STAGES], uploaded_bytes;
    size_t demands, group_bounds, counted_sizes, group_offsets, tessellation_offsets, grids,
        queues[QUEUE_COUNT], rings, previous_rings, bytes;
    size_t nodes, placed_cells, root_queue, cell_words, cell_word_count, cell_capacity;
    size_t versions, steps;
    keep_layout keeping;
} scratch_layout;

static uint32_t groups_of(const tessellation_entry *entry) {
    return divide_up(entry->source.mesh->tables.patch_count, GROUP_PATCHES);
}

static uint32_t uv_sets_of(const clustess_scene *scene) {
    return scene->budget.flags / CLUSTESS_BUDGET_UVS;
}

typedef struct displaced_patches {
    uint32_t count;
    float bound;
} displaced_patches;

static displaced_patches find_displaced(const clustess_scene *scene,
                                        const clustess_tessellation *source) {
    displaced_patches found = {0, 0};
    for (size_t i = 0; i < scene->displacements.count; i++) {
        const displacement_record *record = &scene->displacements.items[i].record;
        const uint32_t count =
            ct_count_patches_of(source->mesh, record->material - source->displacement_offset);
        found.count += count;
        found.bound = count ? larger(record->bound, found.bound) : found.bound;
    }
    return found;
}

static bool is_kept(const clustess_scene *scene) {
    return scene->budget.flags & CLUSTESS_BUDGET_KEPT;
}

static void add_tessellation(const clustess_scene *scene, const tessellation_entry *entry,
                             scene_totals *totals) {
    if (!entry->instance_count)
        return;
    const clustess_mesh *mesh = entry->source.mesh;
    const uint32_t displaced = find_displaced(scene, &entry->source).count,
                   undisplaced = mesh->tables.patch_count - displaced;
    totals->instances += entry->instance_count;
    totals->needs_stitch |= mesh->needs_stitch || displaced;
    const uint32_t displaced_queues = ~0u << QUEUE_DISPLACED;
    totals->queues_of_cells |=
        mesh->queues_of_cells[uv_sets_of(scene) != 0] &
        ((displaced ? displaced_queues : 0) | (undisplaced ? ~displaced_queues : 0));
    totals->groups += groups_of(entry);
    totals->instance_groups += (uint64_t)entry->instance_count * groups_of(entry);
    totals->patches += mesh->tables.patch_count;
    totals->demands += mesh->tables.edge_count + (uint64_t)2 * mesh->tables.patch_count;
    totals->steps = max_u32(totals->steps, entry->source.step_count);
    /* A polygon mesh's rings are the normals that it would otherwise lack. */
    totals->ring_points += entry->source.normals ? 0 : mesh->tables.rings.point_count;
    for (int stage = 0; !entry->source.normals && stage < RING_STAGES; stage++)
        totals->ring_items[stage] += mesh->tables.rings.counts[stage];
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        totals->patches_by_queue[queue] +=
            min_u32(mesh->patches_by_queue[uv_sets_of(scene) != 0][queue],
                    is_displaced_queue(queue) ? displaced : undisplaced);
    if (is_kept(scene)) {
        totals->patches_by_queue[QUEUE_KEPT] += mesh->tables.patch_count;
        totals->queues_of_cells |= 1u << QUEUE_KEPT;
    }
}

static bool has_previous_pose(const clustess_scene *scene) {
    return scene->budget.flags & CLUSTESS_BUDGET_PREVIOUS_VERTICES;
}

/* Any frame may be nested, since the dicing changes without a commit. */
static void lay_out_cells(const clustess_scene *scene, const scene_totals *totals,
                          const clustess_amounts *limits, scratch_layout *layout) {
    size_t *end = &layout->bytes;
    layout->cell_capacity = totals->patches ? ct_room_for_cells(limits->tiles) : 0;
    layout->cell_word_count = 4 * totals->groups + totals->patches + scene->tessellations.count;
    layout->nodes = append_to_block(end, layout->cell_capacity * sizeof(cell_node));
    layout->placed_cells = append_to_block(end, layout->cell_capacity * sizeof(placed_cell));
    layout->root_queue = append_to_block(end, totals->patches * sizeof(queued_patch));
    layout->cell_words = append_to_block(end, layout->cell_word_count * sizeof(uint32_t));
}

static scratch_layout lay_out(const clustess_scene *scene, const scene_totals *totals,
                              const clustess_amounts *limits) {
    const size_t tessellations = scene->tessellations.count;
    scratch_layout layout = {.steps = totals->steps};
    size_t *end = &layout.bytes;
    layout.tessellations = append_to_block(end, tessellations * sizeof(tessellation_record));
    layout.previous_tessellations = append_to_block(end, has_previous_pose(scene) * tessellations *
                                                             sizeof(tessellation_record));
    layout.step_tessellations =
        append_to_block(end, totals->steps * tessellations * sizeof(tessellation_record));
    layout.displacements =
        append_to_block(end, scene->displacements.count * sizeof(displacement_record));
    layout.instances = append_to_block(end, totals->instances * sizeof(instance_record));
    layout.tessellation_groups = append_to_block(end, (tessellations + 1) * sizeof(uint32_t));
    layout.instance_groups = append_to_block(end, totals->instances * sizeof(uint32_t));
    for (int stage = 0; stage < RING_STAGES; stage++)
        layout.ring_items[stage] = append_to_block(end, tessellations * sizeof(uint32_t));
    layout.versions =
        append_to_block(end, is_kept(scene) * tessellations * sizeof(tessellation_versions));
    layout.uploaded_bytes = *end;
    layout.demands = append_to_block(end, (totals->demands + totals->groups) * sizeof(uint32_t));
    layout.group_bounds = append_to_block(end, totals->groups * sizeof(group_bound));
    layout.counted_sizes = append_to_block(end, 2 * totals->groups * sizeof(allocation));
    layout.group_offsets = append_to_block(end, (totals->groups + 1) * sizeof(allocation));
    layout.tessellation_offsets = append_to_block(end, (tessellations + 1) * sizeof(allocation));
    lay_out_cells(scene, totals, limits, &layout);
    layout.grids =
        append_to_block(end, (totals->patches + layout.cell_capacity) * sizeof(patch_grid));
    const size_t most_leaves = layout.cell_capacity * 4 / 5; /* that are not whole patches */
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        const size_t patches =
            totals->patches_by_queue[queue] + (totals->queues_of_cells >> queue & 1) * most_leaves;
        const size_t jobs = patches && !is_coarse_queue((uint32_t)queue)
                                ? patches + limits->tiles / JOB_TILES
                                : patches;
        layout.queues[queue] = append_to_block(end, jobs * sizeof(job_record));
    }
    const size_t last_cells = scene->history.room.cells;
    if (is_kept(scene))
        layout.keeping = lay_out_keeping(
            end, tessellations, totals->patches,
            last_cells > layout.cell_capacity ? last_cells : layout.cell_capacity, limits);
    layout.rings = append_to_block(end, totals->ring_points * sizeof(vec3));
    layout.previous_rings =
        append_to_block(end, has_previous_pose(scene) * totals->ring_points * sizeof(vec3));
    return layout;
}

static void *at_offset(void *block, size_t offset) {
    return (char *)block + offset;
}

static tessellation_record record_of(const clustess_scene *scene, const tessellation_entry *entry,
                                     const scene_totals *before) {
    const clustess_tessellation *source = &entry->source;
    if (!entry->instance_count)
        return (tessellation_record){.instance = CLUSTESS_SHARED_TESSELLATION};
    const displaced_patches displaced = find_displaced(scene, source);
    return (tessellation_record){.tables = source->mesh->tables,
                                 .points = (const char *)source->points,
                                 .normals = (const char *)source->normals,
                                 .point_stride = source->point_stride,
                                 .normal_stride =
                                     source->normals ? source->point_stride : sizeof(vec3),
                                 .displacement_offset = source->displacement_offset,
                                 .displacement_bound = source->displacement_bound,
                                 .first_grid = (uint32_t)before->patches,
                                 .first_demand = (uint32_t)before->demands,
                                 .instance = CLUSTESS_SHARED_TESSELLATION,
                                 .first_instance = (uint32_t)before->instances,
                                 .is_displaced = displaced.count > 0,
                                 .map_bound = displaced.bound};
}

/* With NULL points or normals it keeps its own. */
static tessellation_record posed(tessellation_record record, const void *points,
                                 const void *normals, vec3 *rings) {
    record.points = points ? points : record.points;
    record.normals = normals ? normals : record.normals ? record.normals : (const char *)rings;
    record.rings = rings;
    return record;
}

static const char *values_of_step(const clustess_tessellation *source, const float *steps,
                                  uint32_t step, uint32_t count) {
    return steps && source->step_count
               ? (const char *)steps +
                     (size_t)source->point_stride * count * min_u32(step, source->step_count - 1)
               : NULL;
}

/* `block` is to be uploaded to `scratch`. A time step takes over the rings of the frame's pose. */
static void write_host_copy(const clustess_scene *scene, const scratch_layout *layout,
                            void *scratch, void *block) {
    tessellation_record *tessellations = at_offset(block, layout->tessellations);
    tessellation_record *previous_tessellations = at_offset(block, layout->previous_tessellations);
    tessellation_record *step_tessellations = at_offset(block, layout->step_tessellations);
    uint32_t *tessellation_groups = at_offset(block, layout->tessellation_groups);
    scene_totals before = {0};
    for (size_t id = 0; id < scene->tessellations.count; id++) {
        const tessellation_entry *entry = &scene->tessellations.items[id];
        const clustess_tessellation *source = &entry->source;
        const tessellation_record record = record_of(scene, entry, &before);
        vec3 *rings = (vec3 *)at_offset(scratch, layout->rings) + before.ring_points;
        tessellations[id] = posed(record, NULL, NULL, rings);
        if (is_kept(scene))
            ((tessellation_versions *)at_offset(block, layout->versions))[id] = entry->versions;
        if (has_previous_pose(scene))
            previous_tessellations[id] =
                posed(record, source->previous_points, source->previous_normals,
                      (vec3 *)at_offset(scratch, layout->previous_rings) + before.ring_points);
        for (uint32_t step = 0; source->mesh && step < layout->steps; step++)
            step_tessellations[step * scene->tessellations.count + id] = posed(
                record,
                values_of_step(source, source->step_points, step, source->mesh->point_count),
                values_of_step(source, source->step_normals, step, source->mesh->normal_count),
                rings);
        for (int stage = 0; stage < RING_STAGES; stage++)
            ((uint32_t *)at_offset(block, layout->ring_items[stage]))[id] =
                (uint32_t)before.ring_items[stage];
        add_tessellation(scene, entry, &before);
        tessellation_groups[id + 1] = (uint32_t)before.groups;
    }
    instance_record *instances = at_offset(block, layout->instances);
    uint32_t *instance_groups = at_offset(block, layout->instance_groups);
    for (size_t id = 0; id < scene->instances.count; id++) {
        const instance_entry *entry = &scene->instances.items[id];
        if (!entry->is_live)
            continue;
        tessellation_record *owner = &tessellations[entry->record.tessellation];
        instances[owner->first_instance + owner->instance_count] = entry->record;
        owner->instance = owner->instance_count++ ? CLUSTESS_SHARED_TESSELLATION : (uint32_t)id;
    }
    for (uint32_t i = 0, group = 0; i < before.instances; i++) {
        instance_groups[i] = group;
        group += groups_of(&scene->tessellations.items[instances[i].tessellation]);
    }
    displacement_record *displacements = at_offset(block, layout->displacements);
    for (size_t i = 0; i < scene->displacements.count; i++)
        displacements[i] = scene->displacements.items[i].record;
}

static void point_frame_at_scratch(clustess_scene *scene, const scene_totals *totals,
                                   const scratch_layout *layout) {
    frame_input *input = &scene->committed.input;
    frame_scratch *scratch = &scene->committed.scratch;
    void *block = scene->scratch;
    input->scene = (scene_records){.tessellations = at_offset(block, layout->tessellations),
                                   .first_groups = at_offset(block, layout->tessellation_groups),
                                   .displacements = at_offset(block, layout->displacements),
                                   .tessellation_count = (uint32_t)scene->tessellations.count,
                                   .group_count = (uint32_t)totals->groups,
                                   .displacement_count = (uint32_t)scene->displacements.count};
    input->previous_tessellations = at_offset(block, layout->previous_tessellations);
    input->step_tessellations = at_offset(block, layout->step_tessellations);
    input->step_count = totals->steps;
    input->instances = (instance_list){.records = at_offset(block, layout->instances),
                                       .first_groups = at_offset(block, layout->instance_groups),
                                       .count = (uint32_t)totals->instances,
                                       .group_count = (uint32_t)totals->instance_groups};
    for (int stage = 0; stage < RING_STAGES; stage++) {
        input->first_ring_items[stage] = at_offset(block, layout->ring_items[stage]);
        input->ring_items[stage] = (uint32_t)totals->ring_items[stage];
    }
    input->settings = &scene->fixtures->settings;
    input->topologies = &scene->fixtures->topologies;
    input->min_rate = scene->budget.min_rate;
    input->uv_sets = uv_sets_of(scene);
    input->needs_stitch = totals->needs_stitch;
    scratch->state = &scene->fixtures->frame_state;
    scratch->demands = at_offset(block, layout->demands);
    scratch->active_groups = scratch->demands + totals->demands;
    scratch->group_bounds = at_offset(block, layout->group_bounds);
    scratch->counted_sizes = at_offset(block, layout->counted_sizes);
    scratch->group_offsets = at_offset(block, layout->group_offsets);
    scratch->tessellation_offsets = at_offset(block, layout->tessellation_offsets);
    scratch->grids = at_offset(block, layout->grids);
    input->has_previous_pose = has_previous_pose(scene);
    input->queues_of_patches = 0;
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        input->queues_of_patches |= (uint32_t)(totals->patches_by_queue[queue] != 0) << queue;
        scratch->queues[queue] = (input->queues_of_patches | totals->queues_of_cells) >> queue & 1
                                     ? at_offset(block, layout->queues[queue])
                                     : NULL;
    }
    uint32_t *cell_words = at_offset(block, layout->cell_words),
             *roots = cell_words + 4 * totals->groups;
    scratch->cells = (cell_tree){NULL,
                                 at_offset(block, layout->nodes),
                                 at_offset(block, layout->root_queue),
                                 (allocation *)cell_words,
                                 roots,
                                 roots + totals->patches,
                                 (uint32_t)layout->cell_capacity};
    scratch->placed_cells = at_offset(block, layout->placed_cells);
    scratch->first_cell_grid = (uint32_t)totals->patches;
    scratch->cell_words = (uint32_t)layout->cell_word_count;
    input->needs_order = scene->budget.flags & (CLUSTESS_BUDGET_KEPT | CLUSTESS_BUDGET_BY_MATERIAL);
    scratch->keeping = is_kept(scene) ? keep_scratch_at(block, &layout->keeping,
                                                        at_offset(block, layout->versions))
                                      : (keep_scratch){0};
    scratch->history = ct_parts_of_history(&scene->history);
}

/* A block is kept if the layout fits, unless it would waste half beyond the room that is reserved.
 */
static size_t size_scratch(const clustess_scene *scene, const scene_totals *totals,
                           const scratch_layout *layout) {
    const size_t spare_patches = scene->reserved_patches > totals->patches
                                     ? scene->reserved_patches - totals->patches
                                     : 0,
                 ample = layout->bytes + spare_patches * USUAL_SCRATCH_OF_PATCH;
    return layout->bytes <= scene->scratch_bytes &&
                   (spare_patches || ample > scene->scratch_bytes / 2)
               ? scene->scratch_bytes
               : ample;
}

/* The upload waits for the stream, so no earlier frame still uses a block that is replaced. It is
 * an asset, since freeing other memory would wait for the whole device. */
static clustess_status upload_scratch(clustess_scene *scene, const scratch_layout *layout,
                                      size_t bytes, void *stream, clustess_error *error) {
    clustess_context *context = scene->context;
    void *host_copy = ct_allocate(host_allocator(context), layout->uploaded_bytes, 1);
    if (!host_copy)
        return NO_MEMORY(error, "the scene's records");
    const bool is_new = bytes != scene->scratch_bytes;
    void *block = scene->scratch;
    clustess_status status =
        is_new ? ct_create_asset_buffer(context, bytes, &block, error) : CLUSTESS_OK;
    if (status == CLUSTESS_OK && is_new) /* which readies it for any stream */
        status = ct_upload_asset(context, block, host_copy, 1, error);
    if (status == CLUSTESS_OK) {
        write_host_copy(scene, layout, block, host_copy);
        status = clustess_buffer_upload(context, block, host_copy, layout->uploaded_bytes, stream,
                                        error);
    }
    ct_release(host_allocator(context), host_copy);
    /* From here on only the device can fail, and then the last commit is lost. */
    scene->has_commit &= !block;
    if (is_new && block) {
        ct_destroy_asset_buffer(context, scene->scratch);
        scene->scratch = block;
        scene->scratch_bytes = bytes;
    }
    return status;
}

static clustess_status upload_scene(clustess_scene *scene, const scene_totals *totals,
                                    const scratch_layout *layout, void *stream,
                                    clustess_error *error) {
    const history_room room = {scene->tessellations.count,
                               totals->patches > scene->reserved_patches ? totals->patches
                                                                         : scene->reserved_patches,
                               layout->cell_capacity};
    history_block history = {0};
    if (is_kept(scene))
        TRY(ct_grow_history(scene->context, &scene->history, room, stream, &history, error));
    const clustess_status status =
        upload_scratch(scene, layout, size_scratch(scene, totals, layout), stream, error);
    if (history.memory != scene->history.memory)
        ct_destroy_asset_buffer(scene->context,
                                status == CLUSTESS_OK ? scene->history.memory : history.memory);
    if (status == CLUSTESS_OK)
        scene->history = history;
    return status;
}

static clustess_status upload_budget(clustess_scene *scene, void *stream, clustess_error *error) {
    const frame_state no_history = {0};
    TRY(clustess_buffer_upload(scene->context, &scene->fixtures->frame_state, &no_history,
                               sizeof no_history, stream, error));
    TRY(clustess_buffer_upload(scene->context, &scene->fixtures->topologies, &scene->topologies,
                               sizeof scene->topologies, stream, error));
    scene->budget_is_new = false;
    return CLUSTESS_OK;
}

/* Loops step past the end by up to a grid's size, and must not wrap. */
static clustess_status check_totals(const scene_totals *totals, clustess_error *error) {
    if (totals->demands + totals->groups > INT32_MAX)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "the scene is too big: the %llu patches of its tessellations need %llu rates; "
                    "the limit is %d",
                    (unsigned long long)totals->patches,
                    (unsigned long long)totals->demands + totals->groups, INT32_MAX);
    if (totals->instance_groups > INT32_MAX)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "the scene is too big: its %llu instances have %llu groups of %d patches; the "
                    "limit is %d",
                    (unsigned long long)totals->instances,
                    (unsigned long long)totals->instance_groups, GROUP_PATCHES, INT32_MAX);
    return CLUSTESS_OK;
}

/* Lets go of what the last commit's frames read, now that they have ended. */
static void keep_assets(clustess_scene *scene) {
    for (size_t id = 0; id < scene->tessellations.count; id++) {
        tessellation_entry *entry = &scene->tessellations.items[id];
        if (entry->source.mesh == entry->committed_mesh)
            continue;
        if (entry->source.mesh)
            entry->source.mesh->references++;
        clustess_mesh_destroy(entry->committed_mesh);
        entry->committed_mesh = entry->source.mesh;
    }
    for (size_t i = 0; i < scene->committed_maps.count; i++)
        clustess_map_destroy(scene->committed_maps.items[i]);
    scene->committed_maps.count = scene->displacements.count;
    for (size_t i = 0; i < scene->displacements.count; i++) {
        scene->committed_maps.items[i] = scene->displacements.items[i].map;
        scene->committed_maps.items[i]->references++;
    }
}

/* All that can refuse comes before the first change to what frames read. */
clustess_status clustess_scene_commit(clustess_scene *scene, void *stream, clustess_error *error) {
    REQUIRE(scene, error);
    ct_renew_displacement_bounds(scene);
    if (scene->has_no_edits)
        return CLUSTESS_OK;
    scene_totals totals = {0};
    for (size_t id = 0; id < scene->tessellations.count; id++)
        add_tessellation(scene, &scene->tessellations.items[id], &totals);
    TRY(check_totals(&totals, error));
    TRY(ct_check_displaced_meshes(scene, error));
    clustess_amounts limits;
    TRY(ct_resolve_budget(scene, &limits, error));
    if (!ARRAY_RESERVE(host_allocator(scene->context), scene->committed_maps,
                       scene->displacements.count))
        return NO_MEMORY(error, "the scene's maps");
    const scratch_layout layout = lay_out(scene, &totals, &limits);
    TRY(upload_scene(scene, &totals, &layout, stream, error));
    if (scene->budget_is_new)
        TRY(upload_budget(scene, stream, error));
    /* The last frame's jobs and cells are gone, so closing its borders must find none. */
    const uint32_t no_jobs[QUEUE_COUNT + 1] = {0};
    TRY(clustess_buffer_upload(scene->context, scene->fixtures->frame_state.counters.job_counts,
                               no_jobs, sizeof no_jobs, stream, error));
    point_frame_at_scratch(scene, &totals, &layout);
    scene->committed.input.minimum = scene->minimum;
    scene->committed.input.limits = limits;
    scene->committed_flags = scene->budget.flags;
    keep_assets(scene);
    scene->has_commit = scene->has_no_edits = true;
    return CLUSTESS_OK;
}

clustess_status clustess_scene_get_info(const clustess_scene *scene, clustess_scene_info *info,
                                        clustess_error *error) {
    REQUIRE(scene, error);
    const clustess_scene_info known = {sizeof known,
                                       scene->minimum,
                                       scene->committed.input.limits,
                                       sizeof *scene->fixtures + scene->scratch_bytes +
                                           scene->history.bytes,
                                       scene->committed.input.scene.tessellation_count,
                                       scene->committed_flags};
    return ct_write_struct(info, &known, "info", error);
}
