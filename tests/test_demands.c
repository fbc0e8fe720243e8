/* With AVX2 the CPU measures eight values at once. It must give the bits of one at a time, as on a
 * GPU. Groups that are not measured at all must be those that ask for nothing. */
#include "api/scene.h"
#include "kernel/rates/group_bounds.h"

#include "rig.h"

/* Calls `visit` on the patches of all groups that are measured, or of all that are not. Returns how
 * many. */
static size_t visit_demands(const rates_pass *pass, bool of_measured, void *data,
                            void (*visit)(void *data, uint32_t index, float demand, bool is_half)) {
    size_t count = 0;
    for (uint32_t number = 0; number < pass->instances.group_count; number++) {
        instance_group group;
        if (open_instance_group(pass, number, needs_probes(pass->settings), &group) != of_measured)
            continue;
        const instance_record *instance = &pass->instances.records[group.instance];
        const tessellation_record *tessellation =
            &pass->scene.tessellations[instance->tessellation];
        const uint32_t end =
            min_u32(group.first_patch + GROUP_PATCHES, tessellation->tables.patch_count);
        for (uint32_t i = group.first_patch; i < end; i++, count++) {
            const patch_record *patch = &tessellation->tables.patches[i];
            patch_probes probes;
            const patch_demand demand =
                measure_patch(pass, instance, i, patch, needs_probes(pass->settings), &probes);
            for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++)
                if (has_demand(patch, which))
                    visit(data, demand_index(tessellation, patch, i, which), demand.at[which],
                          patch->flags & CLUSTESS_TILE_SUBFACE);
        }
    }
    return count;
}

static void raise_expected(void *data, uint32_t index, float demand, bool is_half) {
    (void)is_half;
    uint32_t *highest = (uint32_t *)data + index;
    *highest = max_u32(*highest, bits_of_float(demand));
}

static void assert_kernels_demands(rig *self, const clustess_dicing *dicing) {
    measure(self, dicing);
    const rates_pass rates = rates_pass_of(&self->scene->committed), *pass = &rates;
    const size_t count = (size_t)(pass->active_groups - pass->demands);
    uint32_t *expected = allocate_zeroed(count, sizeof *expected);
    visit_demands(pass, true, expected, raise_expected);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pass->demands[i], expected[i]);
    free(expected);
}

static void assert_minimum(void *data, uint32_t index, float demand, bool is_half) {
    (void)data, (void)index;
    assert_true(demand <= (is_half ? 2.0f : 1.0f));
}

/* The camera backs away until no group is left to measure. */
static void distant_groups_are_skipped_only_at_the_minimum(rig *self, const host_cage *cage) {
    const float size = cage_diagonal(cage);
    const point centre = centre_of_bounds(cage_bounds(cage));
    size_t measured = 1;
    for (int step = 0; measured && step < 64; step++) {
        const float distance = size * powf(1.2f, (float)step);
        const clustess_view view =
            view_from(point_sum(centre, distance, (point){0.48f, 0.36f, 0.8f}), centre, 320, 240);
        clustess_dicing dicing = screen_dicing(&view, 1);
        dicing.visibility = 0;
        measure(self, &dicing);
        const rates_pass rates = rates_pass_of(&self->scene->committed), *pass = &rates;
        measured = (size_t)pass->instances.count * pass->scene.tessellations->tables.patch_count -
                   visit_demands(pass, false, NULL, assert_minimum);
    }
    assert_int_equal(measured, 0);
}

static void ignore_demand(void *data, uint32_t index, float demand, bool is_half) {
    (void)data, (void)index, (void)demand, (void)is_half;
}

static size_t count_measured(const rig *self) {
    const rates_pass pass = rates_pass_of(&self->scene->committed);
    return visit_demands(&pass, true, NULL, ignore_demand);
}

static void hidden_groups_are_skipped(rig *self, const host_cage *cage) {
    const float size = cage_diagonal(cage);
    const point centre = centre_of_bounds(cage_bounds(cage)), away = {0.48f, 0.36f, 0.8f};
    const clustess_view view =
        view_from(point_sum(centre, 4 * size, away), point_sum(centre, 5 * size, away), 3840, 2160);
    clustess_dicing dicing = screen_dicing(&view, 1);
    measure(self, &dicing);
    assert_int_equal(count_measured(self), 0);
    dicing.hidden_rate = 4;
    measure(self, &dicing);
    assert_true(count_measured(self) > 0);
}

static void demands_are_right(void **state) {
    host_cage cage = load_cage(*state);
    const float size = cage_diagonal(&cage);
    const point centre = centre_of_bounds(cage_bounds(&cage));
    rig self = open_rig_on(CLUSTESS_BACKEND_CPU);
    clustess_instance mirrored = instance_at(place_cage(&self, &cage), -0.5f, centre);
    mirrored.rate_scale = 1.5f;
    add_instance(&self, mirrored);
    const clustess_view views[] = {
        view_from(point_sum(centre, 0.4f * size, (point){0.48f, 0.36f, 0.8f}), centre, 640, 360),
        view_from(centre, point_sum(centre, size, (point){0.8f, 0, -0.6f}), 320, 240)};

    clustess_dicing dicing = screen_dicing(views, 1);
    assert_kernels_demands(&self, &dicing);
    dicing.view_count = COUNT_OF(views);
    dicing.flatness = 0.25f;
    dicing.visibility |= CLUSTESS_HIDE_BACK_FACING;
    assert_kernels_demands(&self, &dicing);
    dicing.mode = CLUSTESS_RATE_UNIFORM;
    assert_kernels_demands(&self, &dicing);
    dicing = world_dicing(size / 200);
    assert_kernels_demands(&self, &dicing);
    distant_groups_are_skipped_only_at_the_minimum(&self, &cage);
    hidden_groups_are_skipped(&self, &cage);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    static const char *const files[] = {"tests/cages/*.obj", "data/osd/*.obj",
                                        "data/cages/osd_car.obj"};
    return run_on_files("demands", files, COUNT_OF(files), demands_are_right);
}
