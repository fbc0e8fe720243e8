/* Times whole frames, and checks the output that it timed. docs/performance.md describes them. */
#include "bfr.h"
#include "gpu.h"
#include "measure.h"
#include "shapes.h"
#include "subjects.h"
#include "workloads.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    MICRO_TRIANGLES = 1 << 24,
    ATTRIBUTES = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_PREVIOUS_VERTICES
};

typedef enum workload_flags {
    DISPLACED = 1,
    MIXED = 2,
    AS_GRAPH = 4,
    ABLATED = 8,
    BY_BFR = 16
} workload_flags;

typedef struct workload {
    const char *name;
    cage_name cage;
    int32_t copies; /* 0: enough for MICRO_TRIANGLES */
    uint32_t rate;  /* 0: from the camera */
    uint32_t flags, outputs;
    uint32_t cpu_threads; /* 0: on the GPU, if there is one */
} workload;

#define MICRO(name, cage)                                                                          \
    {"micro-" name "-4", cage, 0, 4, 0, 0, 0}, {"micro-" name "-16", cage, 0, 16, 0, 0, 0}, {      \
        "micro-" name "-64", cage, 0, 64, 0, 0, 0                                                  \
    }

static const workload workloads[] = {
    {"torus-32", CAGE_TORUS, 27, 32, 0, 0, 0},
    {"torus-16", CAGE_TORUS, 110, 16, 0, 0, 0},
    {"car-32", CAGE_CAR, 28, 32, 0, 0, 0},
    {"car-16", CAGE_CAR, 112, 16, 0, 0, 0},
    {"car-adaptive", CAGE_CAR, ADAPTIVE_CARS, 0, 0, 0, 0},
    {"car-8", CAGE_CAR, 446, 8, 0, 0, 0},
    {"car-4", CAGE_CAR, 1786, 4, 0, 0, 0},
    {"car-displaced", CAGE_CAR, 112, 16, DISPLACED, 0, 0},
    {"car-attributes", CAGE_CAR, 112, 16, 0, ATTRIBUTES, 0},
    {"car-displaced-normals", CAGE_CAR, 112, 16, DISPLACED, CLUSTESS_BUDGET_NORMALS, 0},
    {"mixed", CAGE_CAR, 0, 0, MIXED, 0, 0},
    {"one-car-graph", CAGE_CAR, 1, 8, AS_GRAPH, 0, 0},
    {"tenth-of-car-8", CAGE_CAR, 45, 8, 0, 0, 0},
    {"ablation", CAGE_CAR, 112, 16, ABLATED, 0, 0},
    MICRO("plain", CAGE_TORUS),
    MICRO("border", CAGE_BORDER),
    MICRO("crease", CAGE_CREASE),
    MICRO("valence3", CAGE_VALENCE_3),
    MICRO("valence5", CAGE_VALENCE_5),
    MICRO("valence6", CAGE_VALENCE_6),
    MICRO("valence12", CAGE_VALENCE_12),
    MICRO("semisharp", CAGE_SEMI_SHARP),
    MICRO("loop", CAGE_LOOP),
    {"cpu-one-car-bfr", CAGE_CAR, 1, 16, BY_BFR, 0, 1},
    {"cpu-one-car", CAGE_CAR, 1, 16, 0, 0, 1},
    {"cpu-1-thread", CAGE_CAR, 16, 16, 0, 0, 1},
    {"cpu-16-threads", CAGE_CAR, 16, 16, 0, 0, 16}};

typedef struct benchmark {
    const char *folder;
    bool checks;
    report results;
} benchmark;

static subject make_subject(const workload *chosen, const char *folder) {
    subject what = {
        .rate = chosen->rate, .outputs = chosen->outputs, .is_culled = chosen->flags & MIXED};
    if (chosen->flags & MIXED) {
        add_mixed_cages(&what, folder);
        return what;
    }
    host_cage one = make_named_cage(chosen->cage, folder);
    const size_t triangles = (one.face_sizes.count - one.holes.count) * chosen->rate *
                             chosen->rate * (one.scheme == CLUSTESS_SCHEME_LOOP ? 1 : 2);
    APPEND(what.cages,
           repeat_cage(&one, chosen->copies
                                 ? chosen->copies
                                 : (int32_t)((MICRO_TRIANGLES + triangles - 1) / triangles)));
    what.amplitude = chosen->flags & DISPLACED ? 0.002f * cage_diagonal(&one) : 0;
    release_cage(&one);
    return what;
}

static void report_trial(benchmark *self, trial *timed, const workload *chosen,
                         const char *suffix) {
    result found = measure_trial(timed, chosen->cpu_threads, chosen->flags & AS_GRAPH);
    (void)snprintf(found.name, sizeof found.name, "%s%s", chosen->name, suffix);
    if (self->checks)
        check_last_frame(timed);
    found.is_checked = self->checks;
    add_result(&self->results, &found);
}

static void report_ablations(benchmark *self, trial *timed, const workload *chosen) {
#ifdef CLUSTESS_HAS_CUDA
    static const struct {
        const char *suffix;
        void (*apply)(clustess_context *context);
    } ablations[] = {{"-none", restore_kernels},        {"-rolled-loops", roll_loops},
                     {"-split-stores", split_stores},   {"-spread-atomics", spread_atomics},
                     {"-mixed-types", mix_patch_types}, {"-gathered-points", gather_per_vertex}};
    if (clustess_context_backend(timed->context) == CLUSTESS_BACKEND_CUDA) {
        for (size_t i = 0; i < COUNT_OF(ablations); i++) {
            restore_kernels(timed->context);
            ablations[i].apply(timed->context);
            report_trial(self, timed, chosen, ablations[i].suffix);
        }
        return;
    }
#endif
    (void)self, (void)timed;
    (void)fprintf(stderr, "clustess-bench: skipped %s, which needs a GPU\n", chosen->name);
}

static void report_bfr(benchmark *self, const workload *chosen, const host_cage *cage) {
    const clustess_cage topology = describe_cage(cage);
    result found = {.device = "CPU (OpenSubdiv's Bfr)", .faces = cage->face_sizes.count};
    (void)snprintf(found.name, sizeof found.name, "%s", chosen->name);
    found.frame = time_bfr(&topology, (int)chosen->rate, &found.triangles);
    add_result(&self->results, &found);
}

static void run_workload(benchmark *self, const workload *chosen) {
    subject what = make_subject(chosen, self->folder);
    if (chosen->flags & BY_BFR) {
        report_bfr(self, chosen, &what.cages.items[0]);
    } else {
        trial timed =
            start_trial(&what, chosen->cpu_threads ? CLUSTESS_BACKEND_CPU : CLUSTESS_BACKEND_AUTO,
                        chosen->cpu_threads);
        if (chosen->flags & ABLATED)
            report_ablations(self, &timed, chosen);
        else
            report_trial(self, &timed, chosen, "");
        end_trial(&timed);
    }
    release_subject(&what);
}

static int refuse(const char *argument) {
    if (argument)
        (void)fprintf(stderr, "clustess-bench: \"%s\" names no option and no workload\n", argument);
    (void)fputs("Usage: clustess-bench CAGE_FOLDER [--json] [--unchecked] "
                "[WORKLOAD...]\nWorkloads, which may have wildcards:",
                stderr);
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        (void)fprintf(stderr, " %s", workloads[i].name);
    (void)fputc('\n', stderr);
    return 2;
}

/* False if the pattern matches none. */
static bool choose(const char *pattern, bool is_chosen[COUNT_OF(workloads)]) {
    bool matches_any = false;
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (fnmatch(pattern, workloads[i].name, 0) == 0)
            matches_any = is_chosen[i] = true;
    return matches_any;
}

int main(int count, char **arguments) {
    if (count < 2 || arguments[1][0] == '-')
        return refuse(NULL);
    benchmark self = {arguments[1], true, {false, 0}};
    bool is_chosen[COUNT_OF(workloads)] = {false}, runs_all = true;
    for (int i = 2; i < count; i++) {
        if (strcmp(arguments[i], "--json") == 0)
            self.results.is_json = true;
        else if (strcmp(arguments[i], "--unchecked") == 0)
            self.checks = false;
        else if (choose(arguments[i], is_chosen))
            runs_all = false;
        else
            return refuse(arguments[i]);
    }
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (runs_all || is_chosen[i])
            run_workload(&self, &workloads[i]);
    end_report(&self.results);
    return EXIT_SUCCESS;
}
