/* The CPU measures in vector registers. It must give the bits of the kernel's own arithmetic. */
#include "scene.h"
#include "shared/measure.h"

#include "rig.h"

static void assert_kernels_demands(rig *self, const clustess_dicing *dicing) {
    measure(self, dicing);
    const frame *work = &self->scene->committed;
    uint32_t *expected = allocate_zeroed(work->demand_count, sizeof *expected);
    for (uint32_t number = 0; number < work->instance_count; number++) {
        const instance_record *instance = &work->instances[number];
        const tessellation_record *tessellation = &work->tessellations[instance->tessellation];
        for (uint32_t i = 0; i < tessellation->tables.patch_count; i++) {
            const patch *piece = &tessellation->tables.patches[i];
            patch_probes probes;
            const patch_demand demand = measure_patch(work, tessellation, instance, piece,
                                                      needs_probes(work->settings), &probes);
            for (uint32_t which = 0; which < DEMANDS_PER_PATCH; which++) {
                if (!has_demand(piece, which))
                    continue;
                uint32_t *highest = &expected[demand_index(tessellation, piece, i, which)];
                *highest = max_u32(*highest, bits_of_float(demand.at[which]));
            }
        }
    }
    for (uint32_t i = 0; i < work->demand_count; i++)
        assert_int_equal(work->demands[i], expected[i]);
    free(expected);
}

static void demands_have_the_kernels_bits(void **state) {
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
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    static const char *const files[] = {"tests/cages/*.obj", "data/osd/*.obj",
                                        "data/cages/osd_car.obj"};
    return run_on_files("demands", files, COUNT_OF(files), demands_have_the_kernels_bits);
}
