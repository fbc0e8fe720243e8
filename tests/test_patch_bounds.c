/* Visibility bounds a patch from sixteen probes and a margin. This checks the margin. */
#include "api/scene.h"
#include "kernel/rates/probes.h"

#include "cage_files.h"
#include "rig.h"

static void bounds_hold_the_surface(void **state) {
    host_cage cage = load_cage(*state);
    rig self = open_rig_on(CLUSTESS_BACKEND_CPU);
    place_cage(&self, &cage);
    /* Only a frame that needs probes finds those of patches that have no plan. */
    const clustess_dicing probed = world_dicing(cage_diagonal(&cage)), dicing = uniform_dicing(14);
    const host_frame *made = run_full_frame(&self, &dicing);
    measure(&self, &probed);
    const tessellation_record tessellation = self.scene->committed.input.scene.tessellations[0];
    const float rounding = 2e-6f * cage_diagonal(&cage);
    for (size_t i = 0; i < made->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(made, i);
        probe_sums sums =
            probe_patch(&tessellation, &tessellation.tables.patches[grid.tile->patch]);
        const vec3 origin = sums.origin;
        patch_probes probes = {.slack = sums.slack};
        map_probes(&sums, &(matrix3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, make_vec3(0, 0, 0), &probes);
        probes_to_net(&probes);
        const box net = bound_of_net(&probes);
        const bounds surface = bounds_of(grid.vertices, grid.vertex_count);
        const vec3 below =
            minus(plus(net.low, origin), make_vec3(surface.low.x, surface.low.y, surface.low.z));
        const vec3 above = minus(make_vec3(surface.high.x, surface.high.y, surface.high.z),
                                 plus(net.high, origin));
        ASSERT_AT_MOST(fmaxf(fmaxf(below.x, below.y), below.z), rounding);
        ASSERT_AT_MOST(fmaxf(fmaxf(above.x, above.y), above.z), rounding);
    }
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    return run_on_files("patch bounds", cage_files, COUNT_OF(cage_files), bounds_hold_the_surface);
}
