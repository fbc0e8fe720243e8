/* Measures patches on the CPU. It gives the bits of measure_patch, from vector registers. */
#include "stages.h"

#include "probe_lanes.h"
#include "shared/group_bounds.h"

/* From each probe: to the next, to the one above, and the squares in the cell that they span.
 * Lanes that leave the patch are not used. */
typedef struct lane_segments {
    float to_next[PROBE_COUNT], to_above[PROBE_COUNT], cell_u[PROBE_COUNT], cell_v[PROBE_COUNT];
} lane_segments;

/* The loop is vectorised only if `density_falls` is a constant. */
static void measure_lanes(const view_settings *view, bool density_falls, const probe_lanes *probes,
                          lane_segments *found) {
    const view_settings known = {.density = view->density,
                                 .density_falls = density_falls,
                                 .cone_cosine = view->cone_cosine,
                                 .near_distance = view->near_distance};
    NOT_UNROLLED
    for (int i = 0; i < PROBE_COUNT; i++) {
        const vec3 here = probe_at(probes, i), next = probe_at(probes, i + 1),
                   above = probe_at(probes, i + 4);
        found->to_next[i] = segments_between(&known, here, next);
        found->to_above[i] = segments_between(&known, here, above);
        const float_pair squares =
            squared_segments_in_cell(&known, here, next, above, probe_at(probes, i + 5));
        found->cell_u[i] = squares.x;
        found->cell_v[i] = squares.y;
    }
}

static patch_demand demand_from_lanes(const view_settings *view, const probe_lanes *probes) {
    lane_segments found;
    if (view->density_falls)
        measure_lanes(view, true, probes, &found);
    else
        measure_lanes(view, false, probes, &found);
    patch_demand demand = even_demand(0);
    for (int side = 0; side < 4; side++) {
        const float *thirds =
            (side % 2 ? found.to_above : found.to_next) + first_probe_of_side(side);
        const ptrdiff_t step = probe_step_of_side(side);
        demand.at[side] = side_demand(thirds[0], thirds[step], thirds[2 * step]);
    }
    float_pair squares = {0, 0};
    for (int cell = 0; cell < 9; cell++)
        raise_squares(&squares, found.cell_u[cell + cell / 3], found.cell_v[cell + cell / 3]);
    set_interior(&demand, squares);
    return demand;
}

/* Of one instance, for all of its patches. */
typedef struct measuring {
    const frame *work;
    const tessellation_record *tessellation;
    const instance_record *instance;
    float uniform;
    probe_lanes in_object, in_camera;
} measuring;

static patch_demand demand_in_lanes(measuring *self, const patch *piece) {
    const dicing_settings *settings = self->work->settings;
    const float *to_world = transform_of(self->instance);
    const float reach = reach_of_patch(self->work, self->tessellation, piece);
    const bool is_flattened = settings->uniform_rate == 0 && settings->flatness > 0 && reach == 0;
    const vec3 origin = probe_in_lanes(self->tessellation, piece, &self->in_object);
    patch_demand highest = even_demand(0);
    for (uint32_t number = 0; number < settings->view_count; number++) {
        const view_settings *view = &settings->views[number];
        const camera_map map = map_to_camera(to_world, view, origin);
        NOT_UNROLLED
        for (int i = 0; i < PROBE_COUNT; i++)
            set_probe(&self->in_camera, i, point_in_camera(&map, probe_at(&self->in_object, i)));
        if (may_be_infinite(probe_at(&self->in_camera, 5)))
            continue;
        patch_probes probes;
        const bool is_tested = needs_visibility_test(settings, view, probe_at(&self->in_camera, 5));
        if (is_flattened || is_tested)
            for (int i = 0; i < PROBE_COUNT; i++)
                probes.at[i / 4][i % 4] = probe_at(&self->in_camera, i);
        patch_demand demand = even_demand(self->uniform);
        if (settings->uniform_rate == 0) {
            demand = demand_from_lanes(view, &self->in_camera);
            if (is_flattened)
                limit_by_flatness(settings, view, &probes, piece->kind == KIND_PLAIN, &demand);
            scale_demand(&demand, length_scale_of(self->instance, piece));
        }
        float weight = 1;
        if (is_tested) {
            probes.slack =
                slack_in_camera(&map, slack_of_patch(self->tessellation, piece, origin), reach);
            weight = visible_weight(settings, view, &probes, piece, handedness_of(to_world, reach));
        }
        raise_demand(settings, &demand, weight, &highest);
    }
    return highest;
}

static void raise_atomically(uint32_t *highest, uint32_t bits) {
    uint32_t seen = __atomic_load_n(highest, __ATOMIC_RELAXED);
    while (seen < bits && !__atomic_compare_exchange_n(highest, &seen, bits, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED)) {
    }
}

FLATTENED void VARIANT(ct_bound_group)(const frame *work, uint32_t number) {
    work->group_bounds[number] = bound_group(work, number, (team){0, 1});
}

FLATTENED void VARIANT(ct_measure_group)(const frame *work, uint32_t number) {
    instance_group group;
    if (!open_instance_group(work, number, needs_probes(work->settings), &group))
        return;
    const instance_record *instance = &work->instances[group.instance];
    const tessellation_record *tessellation = &work->tessellations[instance->tessellation];
    measuring self = {.work = work,
                      .tessellation = tessellation,
                      .instance = instance,
                      .uniform = uniform_rate_of(work->settings, instance)};
    const uint32_t first = group.first_patch;
    for (uint32_t i = first; i < min_u32(first + GROUP_PATCHES, tessellation->tables.patch_count);
         i++) {
        const patch *piece = &tessellation->tables.patches[i];
        const patch_demand demand = needs_probes(work->settings) ? demand_in_lanes(&self, piece)
                                                                 : even_demand(self.uniform);
        for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++)
            if (has_demand(piece, which))
                raise_atomically(&work->demands[demand_index(tessellation, piece, i, which)],
                                 bits_of_float(demand.at[which]));
    }
}
