/* Times whole frames of about 90 million triangles, and checks the output that it timed. */
#include "checks.h"
#include "obj_reader.h"
#include "shapes.h"
#include "timer.h"
#include "workloads.h"

#include <stdlib.h>

enum {
    ORACLE_TILE_STRIDE = 53
};

typedef struct workload {
    const char *name;
    bool is_car, is_displaced;
    int32_t copies;
    uint32_t rate;    /* 0: from the camera */
    uint32_t outputs; /* clustess_budget_flags */
} workload;

static const workload workloads[] = {
    {"torus-32", false, false, 27, 32, 0},
    {"torus-16", false, false, 110, 16, 0},
    {"car-32", true, false, 28, 32, 0},
    {"car-16", true, false, 112, 16, 0},
    {"car-adaptive", true, false, ADAPTIVE_CARS, 0, 0},
    {"car-8", true, false, 446, 8, 0},
    {"car-4", true, false, 1786, 4, 0},
    {"car-displaced", true, true, 112, 16, 0},
    {"car-attributes", true, false, 112, 16,
     CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_PREVIOUS_VERTICES}};

/* A workload, made ready. */
typedef struct subject {
    host_cage cage;
    float amplitude;
    uint32_t outputs;
} subject;

typedef struct trial {
    clustess_context *context;
    clustess_scene *scene;
    void *points;
    clustess_output output;
    host_frame frame;
} trial;

static clustess_error error;

static void require(bool holds) {
    if (!holds) {
        (void)fprintf(stderr, "clustess-bench: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void require_ok(clustess_status status) {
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
    require_ok(clustess_map_create(self->context, &image, 1, &displacement.map, &error));
    require_ok(clustess_scene_set_displacement(self->scene, 0, &displacement, &error));
    clustess_map_destroy(displacement.map);
    free(texels);
}

static trial start_trial(clustess_backend backend, const subject *what) {
    const host_cage *cage = &what->cage;
    trial self = {.output = clustess_output_defaults()};
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend;
    clustess_cage topology = describe_cage(cage);
    if (what->amplitude == 0 && !what->outputs)
        topology.uv_set_count = 0;
    const size_t bytes = cage->points.count * sizeof(point);
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    const clustess_instance instance = clustess_instance_defaults();
    require_ok(clustess_context_create(&options, &self.context, &error));
    require_ok(clustess_mesh_create(self.context, &topology, &tessellation.mesh, &error));
    require_ok(clustess_buffer_create(self.context, bytes, &self.points, &error));
    require_ok(
        clustess_buffer_upload(self.context, self.points, cage->points.items, bytes, NULL, &error));
    tessellation.points = self.points;
    require_ok(clustess_scene_create(self.context, &self.scene, &error));
    require_ok(clustess_scene_add_tessellation(self.scene, &tessellation, NULL, &error));
    require_ok(clustess_scene_add_instance(self.scene, &instance, NULL, &error));
    if (what->amplitude > 0)
        displace_by_waves(&self, what->amplitude);
    require_ok(clustess_scene_commit(self.scene, NULL, &error));
    clustess_mesh_destroy(tessellation.mesh);
    return self;
}

static void use_dicing(trial *self, const clustess_dicing *dicing, uint32_t outputs) {
    clustess_budget budget = clustess_budget_defaults();
    budget.flags = outputs;
    require_ok(clustess_scene_set_dicing(self->scene, dicing, NULL, &error));
    require_ok(clustess_scene_measure(self->scene, &budget.limits, NULL, &error));
    budget.limits.bytes = 0; /* they were counted without the outputs */
    require_ok(clustess_scene_set_budget(self->scene, &budget, &error));
    require_ok(clustess_scene_commit(self->scene, NULL, &error));
    require_ok(clustess_output_create(self->scene, &self->output, &error));
}

static void run_frame(void *data) {
    const trial *self = data;
    require_ok(clustess_scene_tessellate(self->scene, &self->output, NULL, &error));
}

static void end_trial(trial *self) {
    release_frame(&self->frame);
    clustess_output_destroy(self->context, &self->output);
    clustess_scene_destroy(self->scene);
    clustess_buffer_destroy(self->context, self->points);
    clustess_context_destroy(self->context);
}

static void check_output(trial *timed, const subject *what, const clustess_dicing *dicing) {
    const host_cage *cage = &what->cage;
    clustess_cage topology = describe_cage(cage);
    topology.uv_set_count = 0;
    const diced_cage diced = {&timed->frame, 0, cage, create_oracle(&topology)};
    const float diagonal = cage_diagonal(cage);
    require(download_frame(timed->context, &timed->output, &timed->frame, &error) &&
            check_records(&timed->frame, &error) && check_watertight(diced, &error) &&
            check_on_limit_surface(diced, ORACLE_TILE_STRIDE, 1e-5 * diagonal + what->amplitude,
                                   &error));
    destroy_oracle(diced.reference);
    if (clustess_context_backend(timed->context) == CLUSTESS_BACKEND_CPU)
        return;
    trial reference = start_trial(CLUSTESS_BACKEND_CPU, what);
    use_dicing(&reference, dicing, what->outputs);
    run_frame(&reference);
    require(download_frame(reference.context, &reference.output, &reference.frame, &error) &&
            check_same_frame(&timed->frame, &reference.frame,
                             2e-6f * diagonal + 1e-3f * what->amplitude, &error));
    end_trial(&reference);
}

static void run_workload(const workload *chosen, const host_cage *one) {
    subject what = {repeat_cage(one, chosen->copies),
                    chosen->is_displaced ? 0.002f * cage_diagonal(one) : 0, chosen->outputs};
    trial self = start_trial(CLUSTESS_BACKEND_AUTO, &what);
    clustess_view view;
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.rate = chosen->rate;
    if (!chosen->rate)
        require_ok(
            tune_adaptive_dicing(self.scene, cage_bounds(&what.cage), &view, &dicing, &error));
    use_dicing(&self, &dicing, what.outputs);
    const timing time = time_runs(clustess_context_backend(self.context), run_frame, &self);
    check_output(&self, &what, &dicing);
    const clustess_counts *counts = &self.frame.counts;
    printf(
        "%-14s %8zu faces %9llu triangles %5.1f a cluster  %7.3f ms (%.3f to %.3f)  checked  %s\n",
        chosen->name, what.cage.face_sizes.count, (unsigned long long)counts->used.triangles,
        (double)(counts->used.triangles - counts->collapsed_triangles) /
            (double)counts->used.clusters,
        time.median_ms, time.least_ms, time.most_ms, clustess_context_device_name(self.context));
    (void)fflush(stdout);
    end_trial(&self);
    release_cage(&what.cage);
}

static const workload *find_workload(const char *name) {
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    require(COMPLAIN(&error, "no workload is named \"%.60s\"", name));
    return NULL;
}

int main(int count, char **arguments) {
    host_cage car, torus = make_torus(40);
    obj_error unread;
    if (count < 2) {
        (void)fputs("Usage: clustess-bench CAR.obj [WORKLOAD...]\nWorkloads:", stderr);
        for (size_t i = 0; i < COUNT_OF(workloads); i++)
            (void)fprintf(stderr, " %s", workloads[i].name);
        (void)fputc('\n', stderr);
        return 2;
    }
    require(read_obj_file(arguments[1], &car, &unread) ||
            COMPLAIN(&error, "%.120s: %.120s", arguments[1], unread.cause.message));
    for (size_t i = 0; i < (count > 2 ? (size_t)count - 2 : COUNT_OF(workloads)); i++) {
        const workload *chosen = count > 2 ? find_workload(arguments[2 + i]) : &workloads[i];
        run_workload(chosen, chosen->is_car ? &car : &torus);
    }
    release_cage(&car);
    release_cage(&torus);
    return EXIT_SUCCESS;
}
