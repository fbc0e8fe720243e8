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
    bool is_car;
    int32_t copies;
    uint32_t rate; /* 0: from the camera */
} workload;

static const workload workloads[] = {{"torus-32", false, 27, 32},
                                     {"torus-16", false, 110, 16},
                                     {"car-32", true, 28, 32},
                                     {"car-16", true, 112, 16},
                                     {"car-adaptive", true, ADAPTIVE_CARS, 0},
                                     {"car-8", true, 446, 8},
                                     {"car-4", true, 1786, 4}};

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

static trial start_trial(clustess_backend backend, const host_cage *cage) {
    trial self = {.output = clustess_output_defaults()};
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend;
    const clustess_cage topology = describe_cage(cage);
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
    require_ok(clustess_scene_commit(self.scene, NULL, &error));
    clustess_mesh_destroy(tessellation.mesh);
    return self;
}

static void use_dicing(trial *self, const clustess_dicing *dicing) {
    clustess_budget budget = clustess_budget_defaults();
    require_ok(clustess_scene_set_dicing(self->scene, dicing, NULL, &error));
    require_ok(clustess_scene_measure(self->scene, &budget.limits, NULL, &error));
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

static void check_output(trial *timed, const host_cage *cage, const clustess_dicing *dicing) {
    const clustess_cage topology = describe_cage(cage);
    const diced_cage diced = {&timed->frame, 0, cage, create_oracle(&topology)};
    const float diagonal = cage_diagonal(cage);
    require(download_frame(timed->context, &timed->output, &timed->frame, &error) &&
            check_records(&timed->frame, &error) && check_watertight(diced, &error) &&
            check_on_limit_surface(diced, ORACLE_TILE_STRIDE, 1e-5 * diagonal, &error));
    destroy_oracle(diced.reference);
    if (clustess_context_backend(timed->context) == CLUSTESS_BACKEND_CPU)
        return;
    trial reference = start_trial(CLUSTESS_BACKEND_CPU, cage);
    use_dicing(&reference, dicing);
    run_frame(&reference);
    require(download_frame(reference.context, &reference.output, &reference.frame, &error) &&
            check_same_frame(&timed->frame, &reference.frame, 2e-6f * diagonal, &error));
    end_trial(&reference);
}

static void run_workload(const workload *chosen, const host_cage *one) {
    host_cage cage = repeat_cage(one, chosen->copies);
    trial self = start_trial(CLUSTESS_BACKEND_AUTO, &cage);
    clustess_view view;
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.rate = chosen->rate;
    if (!chosen->rate)
        require_ok(tune_adaptive_dicing(self.scene, cage_bounds(&cage), &view, &dicing, &error));
    use_dicing(&self, &dicing);
    const timing time = time_runs(clustess_context_backend(self.context), run_frame, &self);
    check_output(&self, &cage, &dicing);
    const clustess_counts *counts = &self.frame.counts;
    printf(
        "%-13s %8zu faces %9llu triangles %5.1f a cluster  %7.3f ms (%.3f to %.3f)  checked  %s\n",
        chosen->name, cage.face_sizes.count, (unsigned long long)counts->used.triangles,
        (double)(counts->used.triangles - counts->collapsed_triangles) /
            (double)counts->used.clusters,
        time.median_ms, time.least_ms, time.most_ms, clustess_context_device_name(self.context));
    (void)fflush(stdout);
    end_trial(&self);
    release_cage(&cage);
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
