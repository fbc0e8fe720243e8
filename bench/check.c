#include "check.h"

#include "checks.h"

#include <stdlib.h>

enum {
    ORACLE_TILES = 6000 /* about this many of a frame are compared with OpenSubdiv */
};

static bool matches_the_cpu(const trial *self, const host_frame *frame, clustess_error *error) {
    if (clustess_context_backend(self->context) == CLUSTESS_BACKEND_CPU)
        return true;
    trial cpu = start_trial(self->what, CLUSTESS_BACKEND_CPU, 0);
    run_frame(&cpu, NULL);
    host_frame reference = {0};
    const bool holds = download_frame(cpu.context, &cpu.output, &reference, error) &&
                       check_same_frame(frame, &reference, 0, error);
    end_trial(&cpu);
    release_frame(&reference);
    return holds;
}

static bool keeps_promises(const subject *what, host_frame frame, uint32_t object, bool is_previous,
                           clustess_error *error) {
    frame.vertices = is_previous ? frame.previous_vertices : frame.vertices;
    if (!frame.vertices)
        return true;
    host_cage cage = posed_cage(what, object, is_previous);
    cage.uv_sets.count = 0;
    const clustess_cage topology = describe_cage(&cage);
    const diced_cage diced = {&frame, object, &cage, create_oracle(&topology)};
    const uint32_t stride = (uint32_t)(frame.counts.used.tiles / ORACLE_TILES) | 1;
    const double max_offset = what->amplitude * (what->map == MAP_VECTORS ? sqrt(3) : 1);
    const bool holds =
        check_watertight(diced, error) &&
        check_on_limit_surface(diced, stride, 1e-5 * cage_diagonal(&cage) + max_offset, error);
    destroy_oracle(diced.reference);
    free(cage.points.items);
    return holds;
}

void check_last_frame(const trial *self) {
    host_frame frame = {0};
    require(download_frame(self->context, &self->output, &frame, &failure));
    require(frame.counts.rate_scale == 1 || COMPLAIN(&failure, "the budget lowered the rates"));
    const uint32_t checks = 2 + 2 * self->what->object_count;
    clustess_error *errors = allocate_zeroed(checks, sizeof *errors);
#pragma omp parallel for schedule(dynamic)
    for (uint32_t i = 0; i < checks; i++) {
        const bool holds = i == 0 ? matches_the_cpu(self, &frame, &errors[i])
                           : i == 1
                               ? check_records(&frame, &errors[i])
                               : keeps_promises(self->what, frame, i / 2 - 1, i % 2, &errors[i]);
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
