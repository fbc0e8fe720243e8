#include "trial.h"

#include "checks.h"
#include "timer.h"
#include "workloads.h"

#include <stdlib.h>

enum {
    ORACLE_TILES = 6000 /* about this many of a frame are compared with OpenSubdiv */
};

clustess_error failure;

void require(bool holds) {
    if (!holds) {
        (void)fprintf(stderr, "clustess-bench: %s\n", failure.message);
        exit(EXIT_FAILURE);
    }
}

void require_ok(clustess_status status) {
    require(status == CLUSTESS_OK);
}

static void displace_by_waves(const trial *self, float amplitude) {
    enum {
        SIDE = 2048
    };
    uint16_t *texels = allocate_zeroed((size_t)SIDE * SIDE, sizeof *texels);
    const double turn = 2 * acos(-1);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            texels[y * SIDE + x] =
                (uint16_t)lrint(32768 + 30000 * sin(turn * x / 64) * cos(turn * y / 128));
    const clustess_image image = {sizeof image,           texels, 0, SIDE, SIDE,
                                  CLUSTESS_TEXEL_UNORM16, 1,      0, 0};
    clustess_displacement displacement = clustess_displacement_defaults();
    displacement.scale = amplitude;
    require_ok(clustess_map_create(self->context, &image, 1, &displacement.map, &failure));
    require_ok(clustess_scene_set_displacement(self->scene, 0, &displacement, &failure));
    clustess_map_destroy(displacement.map);
    free(texels);
}

static void add_cage(trial *self, const host_cage *cage) {
    clustess_cage topology = describe_cage(cage);
    if (self->what->amplitude == 0 && !self->what->outputs)
        topology.uv_set_count = 0;
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    const double start = now_ms();
    require_ok(clustess_mesh_create(self->context, &topology, &tessellation.mesh, &failure));
    self->build_ms += now_ms() - start;
    clustess_mesh_info info = clustess_mesh_info_defaults();
    require_ok(clustess_mesh_get_info(tessellation.mesh, &info, &failure));
    self->resident_bytes += info.table_bytes;

    const size_t bytes = cage->points.count * sizeof(point);
    void *points = NULL;
    require_ok(clustess_buffer_create(self->context, bytes, &points, &failure));
    require_ok(
        clustess_buffer_upload(self->context, points, cage->points.items, bytes, NULL, &failure));
    APPEND(self->points, points);
    tessellation.points = points;
    clustess_instance instance = clustess_instance_defaults();
    require_ok(clustess_scene_add_tessellation(self->scene, &tessellation, &instance.tessellation,
                                               &failure));
    require_ok(clustess_scene_add_instance(self->scene, &instance, NULL, &failure));
    clustess_mesh_destroy(tessellation.mesh);
}

static bounds bounds_of_subject(const subject *what) {
    bounds all = cage_bounds(&what->cages.items[0]);
    for (size_t i = 1; i < what->cages.count; i++) {
        const bounds more = cage_bounds(&what->cages.items[i]);
        all = bounds_of((point[]){all.low, all.high, more.low, more.high}, 4);
    }
    return all;
}

static void settle_dicing(const trial *self) {
    subject *what = self->what;
    what->dicing = clustess_dicing_defaults();
    what->dicing.rate = what->rate;
    if (what->rate)
        return;
    what->view = clustess_view_defaults();
    what->view.width *= what->is_culled ? 2 : 1;
    what->view.height *= what->is_culled ? 2 : 1;
    what->dicing.visibility =
        what->is_culled ? CLUSTESS_HIDE_OUTSIDE_FRUSTUM | CLUSTESS_HIDE_BACK_FACING : 0;
    require_ok(clustess_scene_commit(self->scene, NULL, &failure));
    require_ok(tune_adaptive_dicing(self->scene, bounds_of_subject(what), &what->view,
                                    &what->dicing, &failure));
}

static void fit_budget(trial *self) {
    clustess_budget budget = clustess_budget_defaults();
    budget.flags = self->what->outputs;
    require_ok(clustess_scene_set_dicing(self->scene, &self->what->dicing, NULL, &failure));
    require_ok(clustess_scene_commit(self->scene, NULL, &failure));
    require_ok(clustess_scene_measure(self->scene, &budget.limits, NULL, &failure));
    budget.limits.bytes = 0; /* they were counted without the outputs */
    require_ok(clustess_scene_set_budget(self->scene, &budget, &failure));
    const double start = now_ms();
    require_ok(clustess_scene_commit(self->scene, NULL, &failure));
    self->build_ms += now_ms() - start;
    require_ok(clustess_output_create(self->scene, &self->output, &failure));
    clustess_scene_info info = clustess_scene_info_defaults();
    require_ok(clustess_scene_get_info(self->scene, &info, &failure));
    self->resident_bytes += info.scratch_bytes;
}

trial start_trial(subject *what, clustess_backend backend, uint32_t threads) {
    trial self = {.what = what, .output = clustess_output_defaults()};
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend;
    options.thread_count = threads;
    require_ok(clustess_context_create(&options, &self.context, &failure));
    require_ok(clustess_scene_create(self.context, &self.scene, &failure));
    for (size_t i = 0; i < what->cages.count; i++)
        add_cage(&self, &what->cages.items[i]);
    if (what->amplitude > 0)
        displace_by_waves(&self, what->amplitude);
    if (!what->dicing.struct_size)
        settle_dicing(&self);
    fit_budget(&self);
    return self;
}

void end_trial(trial *self) {
    release_frame(&self->reference);
    clustess_output_destroy(self->context, &self->output);
    clustess_scene_destroy(self->scene);
    for (size_t i = 0; i < self->points.count; i++)
        clustess_buffer_destroy(self->context, self->points.items[i]);
    free(self->points.items);
    clustess_context_destroy(self->context);
}

void release_subject(subject *what) {
    for (size_t i = 0; i < what->cages.count; i++)
        release_cage(&what->cages.items[i]);
    free(what->cages.items);
}

void run_frame(const trial *self, void *stream) {
    require_ok(clustess_scene_tessellate(self->scene, &self->output, stream, &failure));
}

static bool matches_the_cpu(trial *self, const host_frame *frame, clustess_error *error) {
    if (!self->reference.vertices) {
        trial cpu = start_trial(self->what, CLUSTESS_BACKEND_CPU, 0);
        run_frame(&cpu, NULL);
        require(download_frame(cpu.context, &cpu.output, &self->reference, &failure));
        end_trial(&cpu);
    }
    const float tolerance =
        2e-6f * cage_diagonal(&self->what->cages.items[0]) + 1e-3f * self->what->amplitude;
    return check_same_frame(frame, &self->reference, tolerance, error);
}

static bool keeps_promises(const subject *what, const host_frame *frame, uint32_t index,
                           bool checks_borders, clustess_error *error) {
    const host_cage *cage = &what->cages.items[index];
    clustess_cage topology = describe_cage(cage);
    topology.uv_set_count = 0;
    const diced_cage diced = {frame, index, cage, create_oracle(&topology)};
    const uint32_t stride = (uint32_t)(frame->counts.used.tiles / ORACLE_TILES) | 1;
    const bool holds =
        checks_borders ? check_watertight(diced, error)
                       : check_on_limit_surface(
                             diced, stride, 1e-5 * cage_diagonal(cage) + what->amplitude, error);
    destroy_oracle(diced.reference);
    return holds;
}

void check_last_frame(trial *self) {
    host_frame frame = {0};
    require(download_frame(self->context, &self->output, &frame, &failure));
    const bool is_cpu = clustess_context_backend(self->context) == CLUSTESS_BACKEND_CPU;
    const uint32_t checks = 2 + 2 * (uint32_t)self->what->cages.count;
    clustess_error *errors = allocate_zeroed(checks, sizeof *errors);
#pragma omp parallel for schedule(dynamic)
    for (uint32_t i = 0; i < checks; i++) {
        const bool holds = i == 0 ? is_cpu || matches_the_cpu(self, &frame, &errors[i])
                           : i == 1
                               ? check_records(&frame, &errors[i])
                               : keeps_promises(self->what, &frame, i / 2 - 1, i % 2, &errors[i]);
        if (holds)
            errors[i].message[0] = 0;
    }
    for (uint32_t i = 0; i < checks; i++) {
        failure = errors[i];
        require(!failure.message[0]);
    }
    free(errors);
    release_frame(&frame);
}
