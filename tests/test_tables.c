/* Any cage takes little memory, and meshes share their plans. */
#include "costly_cages.h"
#include "memory_meter.h"
#include "rig.h"

enum {
    BYTES_PER_PATCH = 4000
};

static size_t patches_of(const clustess_mesh *mesh) {
    clustess_mesh_info info = clustess_mesh_info_defaults();
    ASSERT_OK(clustess_mesh_get_info(mesh, &info, &last_error));
    return info.patch_count;
}

static clustess_mesh *create_mesh(const rig *self, const host_cage *cage) {
    const clustess_cage topology = describe_cage(cage);
    clustess_mesh *mesh = NULL;
    ASSERT_OK(clustess_mesh_create(self->context, &topology, &mesh, &last_error));
    return mesh;
}

/* The peak of making a mesh and committing it, beyond what its patches may take. */
static double peak_of(const host_cage *cage, uint64_t plan_bytes) {
    memory_meter meter = {0};
    clustess_context_options options = metered_options(&meter);
    options.plan_bytes = plan_bytes;
    rig self = open_rig_with(&options);
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    clustess_instance instance = clustess_instance_defaults();
    tessellation.mesh = create_mesh(&self, cage);
    tessellation.points = &cage->points.items->x;
    ASSERT_OK(clustess_scene_add_tessellation(self.scene, &tessellation, &instance.tessellation,
                                              &last_error));
    ASSERT_OK(clustess_scene_add_instance(self.scene, &instance, NULL, &last_error));
    ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
    const size_t allowed = BYTES_PER_PATCH * patches_of(tessellation.mesh);
    clustess_mesh_destroy(tessellation.mesh);
    close_rig(&self);
    assert_int_equal(meter.bytes, 0);
    return (double)meter.peak - (double)allowed;
}

/* Beyond that of one quad, which is nearly all the scene's room for cells. */
static double fixed_cost_of(const host_cage *cage) {
    host_cage quad = make_plane(1, 1);
    const double least = peak_of(&quad, 0);
    ASSERT_AT_MOST(least, 12e6);
    release_cage(&quad);
    return peak_of(cage, 0) - least;
}

/* Every group of 64 patches has a face of each pole, as their materials keep them in order. */
static host_cage make_mingled_poles(int32_t poles, int32_t valence) {
    host_cage cage = {.scheme = CLUSTESS_SCHEME_LOOP, .boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    uint32_t seed = 1;
    for (int32_t i = 0; i < poles * (valence + 1); i++)
        APPEND(cage.points, (point){next_random(&seed), next_random(&seed), next_random(&seed)});
    for (int32_t i = 0; i < poles * valence; i++)
        add_face(&cage, (int32_t[]){i % poles, poles + i, poles + (i + poles) % (poles * valence)},
                 3);
    for (size_t face = 0; face < cage.face_sizes.count; face++)
        APPEND(cage.materials, (uint32_t)face / 64);
    return cage;
}

TEST(a_group_that_touches_many_poles_is_still_measured) {
    host_cage cage = make_mingled_poles(32, 200);
    ASSERT_AT_MOST(fixed_cost_of(&cage), 1e6);
    /* The one edge that each group lists now has no length. */
    for (size_t face = 0; face < cage.face_sizes.count; face += 64)
        cage.points.items[cage.face_vertices.items[3 * face + 1]] = cage.points.items[0];
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = world_dicing(0.1f);
    ASSERT_AT_LEAST(measure(&self, &dicing).triangles, 8 * cage.face_sizes.count);
    close_rig(&self);
    release_cage(&cage);
}

TEST(costly_cages_take_little_memory) {
    host_cage sharp_cap = make_capped(CLUSTESS_MAX_VALENCE), chaikin = make_creased(2000);
    APPEND(sharp_cap.corners, 0);
    APPEND(sharp_cap.corner_sharpnesses, 2);
    paint_creases(&chaikin, 0.5f, 9.9f, 2);
    chaikin.flags = CLUSTESS_CAGE_CHAIKIN_CREASES;
    host_cage cages[] = {make_creased(2000),
                         make_few_creases(2000),
                         make_loop_creased(2000),
                         make_decimated(1000),
                         make_loop_decimated(1000),
                         make_fan(CLUSTESS_MAX_VALENCE - 1),
                         make_ground(2000),
                         sharp_cap,
                         chaikin};
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        if (!cages[i].uv_sets.count)
            project_uvs(&cages[i], 1, 0);
        ASSERT_AT_MOST(peak_of(&cages[i], clustess_context_defaults().plan_bytes), 100e6);
        ASSERT_AT_MOST(fixed_cost_of(&cages[i]), 1e6);
        release_cage(&cages[i]);
    }
}

TEST(equal_neighbourhoods_share_plans_that_outlive_their_first_mesh) {
    memory_meter meter = {0};
    const clustess_context_options options = metered_options(&meter);
    host_cage crate = make_crate(0);
    rig self = open_rig_with(&options);
    const size_t empty = meter.bytes;
    clustess_mesh *first = create_mesh(&self, &crate);
    const size_t one = meter.bytes;
    clustess_mesh *second = create_mesh(&self, &crate);
    ASSERT_AT_LEAST(one - empty, 5 * (meter.bytes - one));
    ASSERT_AT_MOST(meter.bytes - one, 500 * patches_of(second));
    clustess_mesh_destroy(first);
    clustess_mesh_destroy(second);
    assert_int_equal(meter.bytes, empty);

    first = create_mesh(&self, &crate);
    place_cage(&self, &crate);
    clustess_mesh_destroy(first);
    const clustess_dicing dicing = uniform_dicing(5);
    run_full_frame(&self, &dicing);
    assert_on_limit_surface(&self);
    close_rig(&self);
    release_cage(&crate);
}

/* Each would take over a megabyte of plans of its own. */
TEST(many_different_meshes_stay_within_the_contexts_allowance) {
    memory_meter meter = {0};
    clustess_context_options options = metered_options(&meter);
    options.plan_bytes = 5000000;
    rig self = open_rig_with(&options);
    clustess_mesh *meshes[40];
    size_t patches = 0, peaks[2];
    /* The second time, all that the first spent has come back. */
    for (int round = 0; round < 2; round++) {
        meter.peak = patches = 0;
        for (uint32_t i = 0; i < COUNT_OF(meshes); i++) {
            host_cage cage = make_torus(12);
            paint_creases(&cage, 0.03f, 3, (i + 1) * 2654435761u);
            meshes[i] = create_mesh(&self, &cage);
            patches += patches_of(meshes[i]);
            release_cage(&cage);
        }
        peaks[round] = meter.peak;
        for (size_t i = 0; i < COUNT_OF(meshes); i++)
            clustess_mesh_destroy(meshes[i]);
    }
    ASSERT_BETWEEN(peaks[0], 0.8 * (double)options.plan_bytes, options.plan_bytes + 1000 * patches);
    assert_int_equal(peaks[1], peaks[0]);
    close_rig(&self);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costly_cages_take_little_memory),
        cmocka_unit_test(a_group_that_touches_many_poles_is_still_measured),
        cmocka_unit_test(equal_neighbourhoods_share_plans_that_outlive_their_first_mesh),
        cmocka_unit_test(many_different_meshes_stay_within_the_contexts_allowance),
    };
    return cmocka_run_group_tests_name("tables", tests, NULL, NULL);
}
