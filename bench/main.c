/* Times whole frames, and checks the output that it timed. docs/performance.md describes them. */
#include "bfr.h"
#include "check.h"
#include "gpu.h"
#include "measure.h"
#include "set_up.h"
#include "subjects.h"
#include "workloads.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    MICRO_TRIANGLES = 1 << 24,
    SHADING = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS,
    KEPT = SHADING | CLUSTESS_BUDGET_KEPT,
    EVERYTHING = SHADING | CLUSTESS_BUDGET_PREVIOUS_VERTICES
};

typedef enum workload_flags {
    MIXED = 1, /* all the real cages, under a camera */
    AS_GRAPH = 2,
    ABLATED = 4,
    BY_BFR = 8,
    PAINTED = 16, /* with a sharpness of its own on every edge of every copy */
    NESTED = 32,
    GROUND = 64, /* four quads, under a walker */
    FLOWN = 128
} workload_flags;

typedef struct workload {
    const char *name;
    cage_name cage;
    int32_t copies; /* 0: enough for MICRO_TRIANGLES */
    uint32_t rate;  /* 0: from the camera */
    uint32_t flags, outputs, cage_flags;
    map_name map;
    clustess_scheme scheme; /* another than the cage's own fans it into triangles */
    uint32_t cpu_threads;   /* 0: on the GPU, if there is one */
    set_up_workload set_up; /* if this has a size, no frame runs */
} workload;

#define REPEATED(cage_, copies_, rate_) .cage = (cage_), .copies = (copies_), .rate = (rate_)
#define MIXED_PAIR(name, copies_, ...)                                                             \
    {"mixed" name, .flags = MIXED, .copies = (copies_), __VA_ARGS__}, {                            \
        "mixed" name "-nested", .flags = MIXED | NESTED, .copies = (copies_), __VA_ARGS__          \
    }
#define KEEPING(name, flags_, ...)                                                                 \
    {"keep-" name "-whole", .flags = (flags_) | NESTED | FLOWN, .outputs = SHADING, __VA_ARGS__},  \
        {"keep-" name "-still", .flags = (flags_) | NESTED, .outputs = KEPT, __VA_ARGS__}, {       \
        "keep-" name "-flight", .flags = (flags_) | NESTED | FLOWN, .outputs = KEPT, __VA_ARGS__   \
    }
#define MICRO(name, cage)                                                                          \
    {"micro-" name "-4", REPEATED(cage, 0, 4)}, {"micro-" name "-16", REPEATED(cage, 0, 16)}, {    \
        "micro-" name "-64", REPEATED(cage, 0, 64)                                                 \
    }

#define SET_UP(name, maker, size_)                                                                 \
    {"set-up-" name, .set_up = {maker, .size = (size_)}}, {                                        \
        "set-up-" name "-x10", .set_up = { maker, .size = 10 * (size_) }                           \
    }

static const workload workloads[] = {
    MIXED_PAIR("", 2, .map = MAP_NONE),
    MIXED_PAIR("-displaced", 2, .map = MAP_HEIGHTS),
    MIXED_PAIR("-displaced-normals", 2, .map = MAP_HEIGHTS, .outputs = CLUSTESS_BUDGET_NORMALS),
    MIXED_PAIR("-everything", 2, .map = MAP_HEIGHTS, .outputs = EVERYTHING),
    MIXED_PAIR("-attributes", 2, .outputs = EVERYTHING),
    MIXED_PAIR("-vector", 2, .map = MAP_VECTORS),
    MIXED_PAIR("-indices", 2, .outputs = CLUSTESS_BUDGET_INDICES),
    MIXED_PAIR("-loop", 2, .scheme = CLUSTESS_SCHEME_LOOP),
    MIXED_PAIR("-loop-displaced", 2, .scheme = CLUSTESS_SCHEME_LOOP, .map = MAP_HEIGHTS),
    MIXED_PAIR("-flat-displaced", 2, .scheme = CLUSTESS_SCHEME_BILINEAR, .map = MAP_HEIGHTS),
    MIXED_PAIR("-polygons", 2, .scheme = CLUSTESS_SCHEME_NONE, .map = MAP_HEIGHTS),
    MIXED_PAIR("-fitted", 2, .map = MAP_HEIGHTS, .cage_flags = CLUSTESS_CAGE_FIT_FILTER),
    MIXED_PAIR("-crowd", 100, .map = MAP_NONE),
    {"ground", .flags = GROUND | NESTED, .map = MAP_HEIGHTS},
    KEEPING("mixed", MIXED, .copies = 2, .map = MAP_HEIGHTS),
    KEEPING("ground", GROUND, .map = MAP_HEIGHTS),
    {"torus-32", REPEATED(CAGE_TORUS, 27, 32)},
    {"torus-16", REPEATED(CAGE_TORUS, 110, 16)},
    {"car-32", REPEATED(CAGE_CAR, 28, 32)},
    {"car-16", REPEATED(CAGE_CAR, 112, 16)},
    {"car-adaptive", REPEATED(CAGE_CAR, ADAPTIVE_CARS, 0)},
    {"car-9", REPEATED(CAGE_CAR, 353, 9)},
    {"car-8", REPEATED(CAGE_CAR, 446, 8)},
    {"car-7", REPEATED(CAGE_CAR, 583, 7)},
    {"car-5", REPEATED(CAGE_CAR, 1143, 5)},
    {"car-4", REPEATED(CAGE_CAR, 1786, 4)},
    {"car-displaced", REPEATED(CAGE_CAR, 112, 16), .map = MAP_SMALL},
    {"car-loop-16", REPEATED(CAGE_CAR, 112, 16), .scheme = CLUSTESS_SCHEME_LOOP},
    {"painted-32", REPEATED(CAGE_TORUS, 28, 32), .flags = PAINTED},
    {"painted-16", REPEATED(CAGE_TORUS, 110, 16), .flags = PAINTED},
    {"painted-adaptive", REPEATED(CAGE_TORUS, 110, 0), .flags = PAINTED},
    {"painted-8", REPEATED(CAGE_TORUS, 440, 8), .flags = PAINTED},
    {"painted-4", REPEATED(CAGE_TORUS, 1758, 4), .flags = PAINTED},
    {"painted-displaced", REPEATED(CAGE_TORUS, 110, 16), .flags = PAINTED, .map = MAP_SMALL},
    {"painted-loop-16", REPEATED(CAGE_LOOP, 110, 16), .flags = PAINTED},
    {"one-car-graph", REPEATED(CAGE_CAR, 1, 8), .flags = AS_GRAPH},
    {"tenth-of-car-8", REPEATED(CAGE_CAR, 45, 8)},
    {"ablation", REPEATED(CAGE_CAR, 112, 16), .flags = ABLATED},
    MICRO("plain", CAGE_TORUS),
    MICRO("border", CAGE_BORDER),
    MICRO("crease", CAGE_CREASE),
    MICRO("valence3", CAGE_VALENCE_3),
    MICRO("valence5", CAGE_VALENCE_5),
    MICRO("valence6", CAGE_VALENCE_6),
    MICRO("valence12", CAGE_VALENCE_12),
    MICRO("semisharp", CAGE_SEMI_SHARP),
    MICRO("loop", CAGE_LOOP),
    {"cpu-one-car-bfr", REPEATED(CAGE_CAR, 1, 16), .flags = BY_BFR, .cpu_threads = 1},
    {"cpu-one-car", REPEATED(CAGE_CAR, 1, 16), .cpu_threads = 1},
    {"cpu-painted", REPEATED(CAGE_TORUS, 1, 16), .flags = PAINTED, .cpu_threads = 1},
    {"cpu-character", REPEATED(CAGE_CHARACTER, 1, 8), .cpu_threads = 1},
    {"cpu-character-shaded", REPEATED(CAGE_CHARACTER, 1, 8), .map = MAP_HEIGHTS, .outputs = SHADING,
     .cpu_threads = 1},
    {"cpu-1-thread", REPEATED(CAGE_CAR, 16, 16), .cpu_threads = 1},
    {"cpu-16-threads", REPEATED(CAGE_CAR, 16, 16), .cpu_threads = 16},
    SET_UP("creased", .make_one = make_creased, 20000),
    SET_UP("few-creases", .make_one = make_few_creases, 100000),
    SET_UP("loop-creased", .make_one = make_loop_creased, 20000),
    SET_UP("decimated", .make_one = make_decimated, 20000),
    SET_UP("loop-decimated", .make_one = make_loop_decimated, 20000),
    SET_UP("capped", .make_one = make_capped, 102),
    SET_UP("fan", .make_one = make_fan, 102),
    SET_UP("ground", .make_one = make_ground, 65536),
    SET_UP("spots", .make_each = make_spot, 500),
    SET_UP("own-spots", .make_each = make_own_spot, 500),
    SET_UP("crates", .make_each = make_same_crate, 500),
    SET_UP("own-crates", .make_each = make_own_crate, 500)};

typedef struct benchmark {
    const char *folder;
    bool checks;
    report results;
} benchmark;

static subject make_subject(const workload *chosen, const char *folder) {
    subject what = {.object_count = 1,
                    .rate = chosen->rate,
                    .outputs = chosen->outputs,
                    .map = chosen->map,
                    .amplitude = chosen->map == MAP_NONE ? 0 : 0.002f,
                    .is_culled = chosen->flags & (MIXED | GROUND),
                    .is_nested = chosen->flags & NESTED,
                    .is_walked_on = chosen->flags & GROUND,
                    .is_flown = chosen->flags & FLOWN};
    if (chosen->flags & GROUND) {
        APPEND(what.cages, make_ground(4));
        what.amplitude = 0.02f;
        return what;
    }
    if (chosen->flags & MIXED) {
        add_real_cages(&what, folder, chosen->scheme);
        for (size_t i = 0; i < what.cages.count; i++)
            what.cages.items[i].flags |= chosen->cage_flags;
        what.object_count = (uint32_t)chosen->copies * (uint32_t)what.cages.count;
        return what;
    }
    host_cage one = make_named_cage(chosen->cage, folder);
    if (chosen->scheme != CLUSTESS_SCHEME_CATMULL_CLARK)
        fan_into_triangles(&one, chosen->scheme);
    const size_t triangles = (one.face_sizes.count - one.holes.count) * chosen->rate *
                             chosen->rate * (one.scheme == CLUSTESS_SCHEME_LOOP ? 1 : 2);
    APPEND(what.cages,
           repeat_cage(&one, chosen->copies
                                 ? chosen->copies
                                 : (int32_t)((MICRO_TRIANGLES + triangles - 1) / triangles)));
    if (chosen->flags & PAINTED)
        paint_creases(what.cages.items, 1, one.scheme == CLUSTESS_SCHEME_LOOP ? 9.9f : 3, 1);
    what.amplitude *= cage_diagonal(&one);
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
    if (chosen->set_up.size) {
        set_up_result found = {.name = chosen->name};
        measure_set_up(&chosen->set_up, self->folder, &found);
        add_set_up_result(&self->results, &found);
        return;
    }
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
