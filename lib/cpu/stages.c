#include "stages.h"

#include "group.h"
#include "shared/close_borders.h"
#include "shared/deactivate.h"
#include "shared/write_records.h"

#include <time.h>

/* Enough tasks to balance any thread count, and few enough that handing them out costs nothing. */
enum {
    MAX_TASKS = 4096,
    LEAST_GROUPS_PER_TASK = 2,
    LEAST_JOBS_PER_TASK = 4
};

typedef struct stage {
    const frame *work;
    void (*run)(const struct stage *self, uint32_t item);
    uint32_t item_count, items_per_task;
    fill_order order; /* other stages on jobs use only its queue */
    job_fill *fill;
    bool is_first_round;
} stage;

static void run_task(void *data, uint32_t task) {
    const stage *self = data;
    const uint32_t first = task * self->items_per_task;
    for (uint32_t i = 0; i < min_u32(self->items_per_task, self->item_count - first); i++)
        self->run(self, first + i);
}

static void run_stage(task_runner runner, stage self) {
    self.items_per_task = max_u32(self.items_per_task, self.item_count / MAX_TASKS);
    const uint32_t tasks = divide_up(self.item_count, self.items_per_task);
    if (tasks > 1)
        runner.parallel_for(runner.user, run_task, &self, tasks);
    else if (tasks)
        run_task(&self, 0);
}

#define ADD_ATOMICALLY(total, amount) __atomic_fetch_add(&(total), amount, __ATOMIC_RELAXED)

static void bound_own_group(const stage *self, uint32_t group) {
    VARIANT(ct_bound_group)(self->work, group);
}

static void measure_group(const stage *self, uint32_t group) {
    VARIANT(ct_measure_group)(self->work, group);
}

typedef struct loaded_group {
    uint32_t tessellation, first_patch, count;
    const patch *patches;
    patch_demand demands[GROUP_PATCHES];
    rate_rule rule;
    diced_group diced;
} loaded_group;

static void load_group(const frame *work, uint32_t number, loaded_group *group) {
    memset(group->demands, 0, sizeof group->demands);
    group->tessellation =
        owner_of_group(work->tessellation_groups, work->tessellation_count, number);
    const tessellation_record *tessellation = &work->tessellations[group->tessellation];
    group->first_patch = (number - work->tessellation_groups[group->tessellation]) * GROUP_PATCHES;
    group->patches = tessellation->tables.patches + group->first_patch;
    group->count = min_u32(GROUP_PATCHES, tessellation->tables.patch_count - group->first_patch);
    for (uint32_t i = 0; i < group->count; i++)
        group->demands[i] =
            load_demand(work, tessellation, &group->patches[i], group->first_patch + i);
}

static void dice_at_rung(const frame *work, uint32_t rung, loaded_group *group) {
    group->rule = rule_at_scale(work, scale_of_rung(rung));
    group->diced = dice_group(group->rule, group->patches, group->demands, group->count);
}

static void count_group(const stage *self, uint32_t number) {
    scale_search *search = &self->work->state->search;
    loaded_group group;
    load_group(self->work, number, &group);
    for (uint32_t candidate = 0; candidate < search->candidate_count; candidate++) {
        dice_at_rung(self->work, search->candidates[candidate], &group);
        clustess_amounts tally = {0}, *total = &search->tallies[candidate];
        for (uint32_t i = 0; i < group.diced.count; i++)
            tally_patch(self->work->topologies, &group.diced.grids[i], &tally);
        if (self->is_first_round)
            self->work->counted_sizes[candidate * self->work->group_count + number] =
                allocation_of_amounts(&tally);
        ADD_ATOMICALLY(total->triangles, tally.triangles);
        ADD_ATOMICALLY(total->vertices, tally.vertices);
        ADD_ATOMICALLY(total->clusters, tally.clusters);
        ADD_ATOMICALLY(total->tiles, tally.tiles);
        ADD_ATOMICALLY(total->bytes, tally.bytes);
    }
}

static void size_group(const stage *self, uint32_t number) {
    loaded_group group;
    load_group(self->work, number, &group);
    dice_at_rung(self->work, self->work->state->search.rung, &group);
    allocation size = {0};
    for (uint32_t i = 0; i < group.diced.count; i++)
        size = allocation_sum(size, patch_allocation(&group.diced.grids[i]));
    self->work->group_offsets[number] = size;
}

/* The CPU always allocates in the order of the groups, so it is always deterministic. */
static void scan_groups(const frame *work, const allocation *sizes) {
    allocation end = {0};
    for (uint32_t group = 0; group < work->group_count; group++) {
        const allocation size = sizes[group];
        work->group_offsets[group] = end;
        end = allocation_sum(end, size);
    }
    work->group_offsets[work->group_count] = end;
    for (uint32_t i = 0; i < work->tessellation_count; i++)
        write_range(work, i, work->group_offsets[work->tessellation_groups[i]],
                    work->group_offsets[work->tessellation_groups[i + 1]]);
}

static void emit_group(const stage *self, uint32_t number) {
    const frame *work = self->work;
    loaded_group group;
    load_group(work, number, &group);
    dice_at_rung(work, work->state->search.rung, &group);
    placement *grids = group.diced.grids;
    const tessellation_record *tessellation = &work->tessellations[group.tessellation];
    uint32_t queues[GROUP_PATCHES];
    uint32_t job_positions[QUEUE_COUNT] = {0}, collapsed = 0, max_rate_edges = 0;
    for (uint32_t i = 0; i < group.diced.count; i++) {
        queues[i] =
            queue_in_frame(work, tessellation, group.first_patch + i, &group.patches[i], &grids[i]);
        job_positions[queues[i]] += job_count(&grids[i]);
        collapsed += collapsed_triangles(&grids[i]);
        max_rate_edges += count_max_rate_edges(&group.rule, &group.patches[i], &group.demands[i]);
    }
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        if (job_positions[queue])
            job_positions[queue] =
                ADD_ATOMICALLY(work->state->job_counts[queue], job_positions[queue]);
    ADD_ATOMICALLY(work->state->collapsed_triangles, collapsed);
    ADD_ATOMICALLY(work->state->max_rate_edges, max_rate_edges);

    const uint32_t first_slot = tessellation->first_slot + group.first_patch;
    allocation next = work->group_offsets[number];
    for (uint32_t i = 0; i < group.diced.count; i++) {
        const patch *piece = &group.patches[i];
        const uint32_t queue = queues[i];
        place_patch(&grids[i], grids[i].position ? grids[group.diced.leaders[i]].first : next);
        next = allocation_sum(next, patch_allocation(&grids[i]));
        work->placements[first_slot + i] = grids[i];
        for (uint32_t tile = 0; tile < tile_count(&grids[i]); tile += JOB_TILES)
            work->queues[queue][job_positions[queue]++] =
                (job){group.tessellation, first_slot + i, piece->surface, tile};
    }
}

static const job *job_at(const stage *self, uint32_t index) {
    return &self->work->queues[self->order.queue][index];
}

static void fill_job(const stage *self, uint32_t index) {
    self->fill(self->work, job_at(self, index), self->order);
}

static void record_job(const stage *self, uint32_t index) {
    write_job_records(self->work, job_at(self, index), (team){0, 1});
}

static void stitch_job(const stage *self, uint32_t index) {
    VARIANT(ct_copy_borders)(self->work, job_at(self, index), false);
}

static void close_job(const stage *self, uint32_t index) {
    VARIANT(ct_copy_borders)(self->work, job_at(self, index), true);
    join_job_tiles(self->work, job_at(self, index), 0, 1);
}

static void deactivate(const stage *self, uint32_t index) {
    ADD_ATOMICALLY(self->work->counts->inactive_triangles,
                   deactivate_job(self->work, job_at(self, index), (team){0, 1}));
}

static void renew_normals(const stage *self, uint32_t index) {
    renew_job_normals(self->work, job_at(self, index), 0, 1);
}

static void index_cluster(const stage *self, uint32_t number) {
    const clustess_cluster cluster = self->work->clusters[number];
    index_triple *triangles = (index_triple *)self->work->indices + cluster.first_triangle;
    for (uint32_t i = 0; i < cluster.triangle_count; i++)
        triangles[i] = triangle_of_cluster(&cluster, i);
}

static stage on_groups(const frame *work, uint32_t count, void (*run)(const stage *, uint32_t)) {
    return (stage){
        .work = work, .run = run, .item_count = count, .items_per_task = LEAST_GROUPS_PER_TASK};
}

static stage on_queue(const frame *work, fill_order order, void (*run)(const stage *, uint32_t),
                      job_fill *fill) {
    return (stage){work, run,  work->state->job_counts[order.queue], LEAST_JOBS_PER_TASK, order,
                   fill, false};
}

static void run_on_jobs(const frame *work, task_runner runner,
                        void (*run)(const stage *, uint32_t)) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        run_stage(runner, on_queue(work, (fill_order){.queue = queue}, run, NULL));
}

static void mark(stage_clock *clock, uint32_t next_stage) {
    struct timespec now;
    if (clock && timespec_get(&now, TIME_UTC))
        clock->marks_ms[next_stage] = (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static job_fill *fill_of_kind(uint32_t kind) {
    static job_fill *const direct[FILL_WIDE] = {VARIANT(ct_fill_plain), VARIANT(ct_fill_creased),
                                                VARIANT(ct_fill_coarse)};
    return kind < FILL_WIDE ? direct[kind] : VARIANT(ct_evaluated_fill)(kind);
}

static void fill_and_stitch(const frame *work, stage_clock *clock, task_runner runner) {
    const fill_list fills = list_fills(work);
    const fill_order *next = fills.items;
    for (uint32_t now = CLUSTESS_STAGE_FILL_REGULAR; now < CLUSTESS_STAGE_STITCH; now++) {
        mark(clock, now);
        for (; next < fills.items + fills.count && next->stage == now; next++)
            run_stage(runner, on_queue(work, *next, fill_job, fill_of_kind(next->kind)));
    }
    mark(clock, CLUSTESS_STAGE_STITCH);
    const frame normals = normals_as_vertices(work);
    if (work->needs_stitch)
        run_on_jobs(work, runner, stitch_job);
    if (stitches_normals(work))
        run_on_jobs(&normals, runner, stitch_job);
}

static void tile_patches(const frame *work, task_runner runner) {
    const allocation *sizes = sizes_from_first_round(work);
    if (!sizes)
        run_stage(runner, on_groups(work, work->group_count, size_group));
    scan_groups(work, sizes ? sizes : work->group_offsets);
    run_stage(runner, on_groups(work, work->group_count, emit_group));
}

static void run_frame(const frame *work, stage_clock *clock, task_runner runner) {
    const scale_search *search = &work->state->search;
    mark(clock, CLUSTESS_STAGE_RATES);
    begin_frame(work);
    memset(work->demands, 0, work->demand_count * sizeof *work->demands);
    if (needs_probes(work->settings))
        run_stage(runner, on_groups(work, work->group_count, bound_own_group));
    run_stage(runner, on_groups(work, work->instance_group_count, measure_group));
    mark(clock, CLUSTESS_STAGE_BUDGET);
    for (uint32_t round = 0; search->candidate_count; round++) {
        stage count = on_groups(work, work->group_count, count_group);
        count.is_first_round = round == 0;
        run_stage(runner, count);
        advance_search(work, round);
        if (!work->counts)
            return;
    }
    mark(clock, CLUSTESS_STAGE_TILING);
    tile_patches(work, runner);
    mark(clock, CLUSTESS_STAGE_RECORDS);
    write_counts(work);
    run_on_jobs(work, runner, record_job);
    fill_and_stitch(work, clock, runner);
    mark(clock, CLUSTESS_STAGE_MOTION);
    const frame previous = previous_pose(work);
    if (work->previous_vertices)
        fill_and_stitch(&previous, NULL, runner);
    mark(clock, CLUSTESS_STAGE_FINISH);
    if (work->indices)
        run_stage(runner, (stage){.work = work,
                                  .run = index_cluster,
                                  .item_count = (uint32_t)search->used.clusters,
                                  .items_per_task = JOB_TILES * LEAST_JOBS_PER_TASK});
    if (work->state->may_be_inactive)
        run_on_jobs(work, runner, deactivate);
    mark(clock, STAGE_COUNT);
}

static void close_borders(const frame *work, bool renews_normals, task_runner runner) {
    const frame previous = previous_pose(work);
    run_on_jobs(work, runner, close_job);
    if (work->previous_vertices)
        run_on_jobs(&previous, runner, close_job);
    if (renews_normals) {
        const frame normals = normals_as_vertices(work);
        run_on_jobs(work, runner, renew_normals);
        run_on_jobs(&normals, runner, close_job);
    }
}

const cpu_stages VARIANT(ct_cpu_stages) = {VARIANT_NAME, run_frame, close_borders};
