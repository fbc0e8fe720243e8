/* Shares each pass's groups, jobs or rows among the threads. */
#include "passes.h"

#include <time.h>

/* Enough tasks to balance any thread count, and few enough that handing them out costs nothing. */
enum {
    MAX_TASKS = 4096,
    LEAST_GROUPS_PER_TASK = 2,
    LEAST_JOBS_PER_TASK = 4,
    LEAST_CELLS_PER_TASK = 16,
    LEAST_KEEP_ITEMS_PER_TASK = 16,
    LEAST_RING_ITEMS_PER_TASK = 128,
    LEAST_MAP_ROWS_PER_TASK = 16,
    LEAST_CLUSTERS_PER_TASK = JOB_TILES * LEAST_JOBS_PER_TASK
};

static const thread_team alone = {0, 1};

typedef struct item_loop {
    item_call *run;
    const void *pass;
    uint32_t count, items_per_task;
} item_loop;

static void run_task(void *data, uint32_t task) {
    const item_loop *loop = data;
    const uint32_t first = task * loop->items_per_task;
    for (uint32_t i = 0; i < min_u32(loop->items_per_task, loop->count - first); i++)
        loop->run(loop->pass, first + i);
}

static void for_each_item(const submission *to, item_call *run, const void *pass, uint32_t count,
                          uint32_t least_per_task) {
    item_loop loop = {run, pass, count, max_u32(least_per_task, count / MAX_TASKS)};
    const task_runner threads = to->device->threads;
    const uint32_t tasks = divide_up(count, loop.items_per_task);
    if (tasks > 1)
        threads.parallel_for(threads.user, run_task, &loop, tasks);
    else if (tasks)
        run_task(&loop, 0);
}

static void for_each_group(const submission *to, item_call *run, const void *pass, uint32_t count) {
    for_each_item(to, run, pass, count, LEAST_GROUPS_PER_TASK);
}

typedef void job_call(const void *pass, const job_record *job);

typedef struct job_loop {
    job_call *run;
    const void *pass;
    const job_record *jobs;
} job_loop;

static void run_job(const void *data, uint32_t index) {
    const job_loop *loop = data;
    loop->run(loop->pass, &loop->jobs[index]);
}

static void for_each_job(const submission *to, job_call *run, const void *pass,
                         const job_list *jobs) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        for_each_item(to, run_job, &(job_loop){run, pass, jobs->queues[queue]}, jobs->counts[queue],
                      LEAST_JOBS_PER_TASK);
}

static void enter_stage(submission *to, uint32_t stage) {
    struct timespec now;
    if (to->clock && timespec_get(&now, TIME_UTC))
        to->clock->marks_ms[stage] = (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void begin(submission *to, const begin_pass *pass) {
    begin_frame(pass);
    memset(pass->demands, 0, pass->cleared_words * sizeof *pass->demands);
    memset(pass->cell_words, 0, pass->cleared_cell_words * sizeof *pass->cell_words);
    if (needs_probes(pass->settings))
        for_each_group(to, VARIANT(ct_bound_group), pass, pass->scene.group_count);
}

static void make_rings(submission *to, const rings_pass *pass) {
    const bool is_probing = pass->stage == RINGS_TO_PROBES;
    if (!is_probing || needs_probes(pass->settings))
        for_each_item(to, is_probing ? VARIANT(ct_probe_rings) : VARIANT(ct_subdivide_fan), pass,
                      pass->item_count, LEAST_RING_ITEMS_PER_TASK);
}

static void find_rates(submission *to, const rates_pass *pass) {
    for_each_group(to, VARIANT(ct_measure_group), pass, pass->instances.group_count);
}

static void count(submission *to, const count_pass *pass) {
    if (!pass->search->candidate_count)
        return;
    for_each_group(to, VARIANT(ct_count_group), pass, pass->inputs.scene.group_count);
    advance_search(pass);
}

/* The CPU always allocates in the order of the groups, so it is always deterministic. */
static void allocate(submission *to, const allocate_pass *pass) {
    const scene_records *scene = &pass->inputs.scene;
    const allocation *sizes = sizes_from_first_round(pass);
    if (!sizes) {
        for_each_group(to, VARIANT(ct_size_group), pass, scene->group_count);
        sizes = pass->group_offsets;
    }
    allocation end = {0};
    for (uint32_t group = 0; group < scene->group_count; group++) {
        const allocation size =
            allocation_sum(sizes[group], size_of_cells_in_group(&pass->inputs, group));
        pass->group_offsets[group] = end;
        end = allocation_sum(end, size);
    }
    pass->group_offsets[scene->group_count] = end;
    for (uint32_t i = 0; i < scene->tessellation_count; i++) {
        pass->tessellation_offsets[i] = (allocation){0};
        write_range(pass, i, pass->group_offsets[scene->first_groups[i]],
                    pass->group_offsets[scene->first_groups[i + 1]]);
    }
}

static void emit(submission *to, const emit_pass *pass) {
    for_each_group(to, VARIANT(ct_emit_group), pass, pass->inputs.scene.group_count);
}

static void record_job(const void *pass, const job_record *job) {
    write_job_records(pass, job, alone);
}

static void write_records(submission *to, const records_pass *pass) {
    write_counts(pass);
    for_each_job(to, record_job, pass, &pass->jobs);
}

static void fill_job(const void *data, uint32_t index) {
    static job_fill *const direct[FILL_EVALUATED] = {
        VARIANT(ct_fill_plain), VARIANT(ct_fill_creased), VARIANT(ct_fill_coarse),
        VARIANT(ct_fill_unplanned), VARIANT(ct_fill_general)};
    const fill_pass *pass = data;
    job_fill *const own =
        pass->kind < FILL_EVALUATED ? direct[pass->kind] : VARIANT(ct_evaluated_fill)(pass->kind);
    own(pass, &pass->jobs.queues[pass->queue][index]);
}

static void fill(submission *to, const fill_pass *pass) {
    for_each_item(to, fill_job, pass, pass->jobs.counts[pass->queue], LEAST_JOBS_PER_TASK);
}

static void stitch_job(const void *data, const job_record *job) {
    const stitch_pass *pass = data;
    VARIANT(ct_copy_borders)(pass, job);
    if (pass->is_moved)
        join_job_tiles(pass, job, alone);
}

static void stitch(submission *to, const stitch_pass *pass) {
    for_each_job(to, stitch_job, pass, &pass->jobs);
}

static void renew_job(const void *pass, const job_record *job) {
    renew_job_normals(pass, job, alone);
}

static void renew_normals(submission *to, const normals_pass *pass) {
    for_each_job(to, renew_job, pass, &pass->jobs);
}

static void index_cluster(const void *data, uint32_t number) {
    const indices_pass *pass = data;
    const clustess_cluster cluster = pass->clusters[number];
    index_triple *triangles = pass->triangles + cluster.first_triangle;
    for (uint32_t i = 0, count = triangles_to_write(pass, &cluster); i < count; i++)
        triangles[i] = triangle_of_cluster(&cluster, i);
}

static void write_indices(submission *to, const indices_pass *pass) {
    for_each_item(to, index_cluster, pass, clusters_to_visit(pass), LEAST_CLUSTERS_PER_TASK);
}

static void count_inactive(const void *data, const job_record *job) {
    const deactivate_pass *pass = data;
    ADD_ATOMICALLY(*pass->inactive_triangles, deactivate_job(pass, job, alone));
}

static void deactivate(submission *to, const deactivate_pass *pass) {
    if (*pass->may_be_inactive)
        for_each_job(to, count_inactive, pass, &pass->jobs);
}

typedef struct cell_level {
    const rates_pass *pass;
    uint32_t first_item;
} cell_level;

static void measure_in_level(const void *data, uint32_t index) {
    const cell_level *level = data;
    VARIANT(ct_measure_cell)(level->pass, level->first_item + index);
}

static void grow_cells(submission *to, const rates_pass *pass) {
    cell_counters *counters = pass->cells.counters;
    for (cell_level level = {pass, 0}; level.first_item < counters->queued + counters->nodes;) {
        const uint32_t end = counters->queued + counters->nodes;
        for_each_item(to, measure_in_level, &level, end - level.first_item, LEAST_CELLS_PER_TASK);
        counters->nodes = end_level(&pass->cells, counters->nodes, counters->reserved, alone);
        level.first_item = end;
    }
}

static void count_cells(submission *to, const count_pass *pass) {
    if (pass->search->candidate_count)
        for_each_item(to, VARIANT(ct_count_cell), pass, pass->inputs.cells.counters->nodes,
                      LEAST_CELLS_PER_TASK);
}

static void size_one_cell(const void *pass, uint32_t index) {
    size_cell(pass, index, alone);
}

static void size_cells(submission *to, const emit_pass *pass) {
    for_each_item(to, size_one_cell, pass, pass->inputs.cells.counters->nodes,
                  LEAST_CELLS_PER_TASK);
}

static void emit_one_cell(const void *pass, uint32_t index) {
    emit_cell(pass, index);
}

static void emit_cells(submission *to, const emit_pass *pass) {
    for_each_item(to, emit_one_cell, pass, pass->inputs.cells.counters->nodes,
                  LEAST_CELLS_PER_TASK);
}

static void stitch_one_cell(const void *pass, uint32_t index) {
    stitch_cell(pass, index, alone);
}

static void stitch_cells(submission *to, const stitch_pass *pass) {
    for_each_item(to, stitch_one_cell, pass, *pass->placed_cells, LEAST_JOBS_PER_TASK);
}

static void keep(submission *to, const keep_pass *pass) {
    for_each_item(to, VARIANT(ct_run_keep_item), pass, VARIANT(ct_count_keep_items)(pass),
                  LEAST_KEEP_ITEMS_PER_TASK);
}

static void mark_moved(submission *to, const mark_pass *pass) {
    (void)to;
    for (uint32_t i = 0; i < pass->count; i++)
        pass->tessellations[pass->ids[i]].is_marked = true;
}

typedef struct primvar_loop {
    const primvars_pass *pass;
    const primvar_source *source;
} primvar_loop;

static void write_one_cluster(const void *data, uint32_t number) {
    const primvar_loop *loop = data;
    write_cluster_primvar(loop->pass, loop->source, number, alone);
}

static void write_primvars(submission *to, const primvars_pass *pass) {
    for (const primvar_source *at = pass->sources; at < pass->sources + pass->count; at++)
        for_each_item(to, write_one_cluster, &(primvar_loop){pass, at},
                      pass->ranges[at->tessellation].cluster_count, LEAST_JOBS_PER_TASK);
}

static void clear_words(submission *to, uint32_t *words, uint32_t count) {
    (void)to;
    memset(words, 0, count * sizeof *words);
}

static void reduce_row(const void *data, uint32_t y) {
    const pyramid_pass *pass = data;
    for (uint32_t x = 0; x < texels_across(pass->source_width, 0); x++)
        reduce_texel(pass, x, y);
}

static void reduce_depth(submission *to, const pyramid_pass *pass) {
    for_each_item(to, reduce_row, pass, texels_across(pass->source_height, 0), 1);
}

static void write_map_row(const void *data, uint32_t row) {
    const map_level_pass *pass = data;
    write_map_texels(pass, row, 0, pass->box.width);
}

static void write_map_level(submission *to, const map_level_pass *pass) {
    for_each_item(to, write_map_row, pass, pass->box.height, LEAST_MAP_ROWS_PER_TASK);
}

static void store_pyramid_header(submission *to, pyramid_header *place,
                                 const pyramid_header *value) {
    (void)to;
    *place = *value;
}

static void store_settings(submission *to, dicing_settings *place, const dicing_settings *value) {
    (void)to;
    *place = *value;
}

const pass_calls VARIANT(ct_cpu_passes) = {enter_stage,
                                           begin,
                                           make_rings,
                                           find_rates,
                                           count,
                                           allocate,
                                           emit,
                                           write_records,
                                           fill,
                                           stitch,
                                           renew_normals,
                                           write_indices,
                                           deactivate,
                                           grow_cells,
                                           count_cells,
                                           size_cells,
                                           emit_cells,
                                           stitch_cells,
                                           keep,
                                           mark_moved,
                                           write_primvars,
                                           clear_words,
                                           reduce_depth,
                                           write_map_level,
                                           store_pyramid_header,
                                           store_settings};
