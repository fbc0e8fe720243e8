/* Instances, edits, animation and determinism. */
#include "rig.h"

TEST(a_crowd_costs_one_mesh_at_the_rates_of_its_closest_member) {
    host_cage cage = load_top();
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_view view = view_from((point){0, 1, 5}, (point){0}, 640, 360);
    const clustess_dicing dicing = screen_dicing(&view, 2);
    host_frame alone = {0};
    run_full_frame(&self, &dicing);
    ASSERT_CHECK(download_frame(self.context, &self.output, &alone, &last_error));
    for (int i = 0; i < 10000; i++)
        add_instance(&self,
                     instance_at(0, 1, (point){(float)(i % 100) - 50, 0, -200 - (float)i / 100}));
    ASSERT_CHECK(check_same_frame(&alone, run_full_frame(&self, &dicing), 0, &last_error));
    ASSERT_OK(clustess_scene_remove_instance(self.scene, 0, &last_error));
    ASSERT_AT_MOST(run_full_frame(&self, &dicing)->counts.used.triangles,
                   0.02 * (double)alone.counts.used.triangles);
    assert_watertight(&self);
    release_frame(&alone);
    close_rig(&self);
    release_cage(&cage);
}

TEST(points_and_transforms_change_without_a_commit) {
    typedef struct padded_point {
        point at;
        float other[2];
    } padded_point;
    host_cage cage = load_top();
    rig self = open_rig();
    clustess_instance instance = instance_at(add_cage(&self, &cage), 1, (point){0});
    void *transform = upload(&self, instance.object_to_world, sizeof instance.object_to_world);
    instance.live_object_to_world = transform;
    add_instance(&self, instance);
    padded_point *padded = allocate_zeroed(cage.points.count, sizeof *padded);
    void *points = upload(&self, padded, cage.points.count * sizeof *padded);
    clustess_tessellation tessellation = tessellation_of(&self, 0);
    tessellation.points = points;
    tessellation.point_stride = sizeof *padded;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &tessellation, &last_error));
    const clustess_budget budget = clustess_budget_defaults();
    use_budget(&self, &budget);
    const clustess_dicing dicing = world_dicing(0.1f);
    uint64_t last_count = 0;
    for (uint32_t frame = 1; frame <= 3; frame++) {
        jiggle_cage(&cage, 0.02f, frame);
        update_points(&self, 0);
        for (size_t i = 0; i < cage.points.count; i++)
            padded[i] = (padded_point){cage.points.items[i], {NAN, NAN}};
        ASSERT_OK(clustess_buffer_upload(self.context, points, padded,
                                         cage.points.count * sizeof *padded, NULL, &last_error));
        instance = instance_at(0, (float)(1 << frame), (point){0});
        ASSERT_OK(clustess_buffer_upload(self.context, transform, instance.object_to_world,
                                         sizeof instance.object_to_world, NULL, &last_error));
        ASSERT_AT_LEAST(run_frame(&self, &dicing)->counts.used.triangles, 3 * last_count);
        last_count = self.frame.counts.used.triangles;
        assert_watertight(&self);
        assert_on_limit_surface(&self);
    }
    clustess_buffer_destroy(self.context, transform);
    clustess_buffer_destroy(self.context, points);
    free(padded);
    close_rig(&self);
    release_cage(&cage);
}

typedef struct allocation_log {
    size_t calls, live;
} allocation_log;

static void *logged_allocate(void *user, size_t bytes) {
    allocation_log *log = user;
    log->calls++;
    log->live++;
    return malloc(bytes);
}

static void logged_release(void *user, void *memory) {
    ((allocation_log *)user)->live--;
    free(memory);
}

TEST(edits_leave_other_tables_alone_and_frames_allocate_nothing) {
    allocation_log log = {0};
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend_under_test;
    options.host_allocator = (clustess_allocator){logged_allocate, logged_release, &log};
    host_cage top = load_top(), cube = make_cube(1), torus = make_torus(6);
    rig self = open_rig_with(&options);
    place_cage(&self, &top);
    ASSERT_AT_LEAST(log.calls, 1000);
    place_cage(&self, &cube);
    place_cage(&self, &torus);
    const clustess_dicing dicing = world_dicing(0.1f);
    run_full_frame(&self, &dicing);
    const uint32_t top_triangles = triangles_of(&self, 0), torus_triangles = triangles_of(&self, 2);

    log.calls = 0;
    run_frame(&self, &dicing);
    assert_int_equal(log.calls, 0);

    ASSERT_REFUSED(clustess_scene_remove_tessellation(self.scene, 1, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "still has 1 instances");
    ASSERT_OK(clustess_scene_remove_instance(self.scene, 1, &last_error));
    ASSERT_OK(clustess_scene_remove_tessellation(self.scene, 1, &last_error));
    self.objects.items[1].cage = NULL;
    const clustess_instance halved = instance_at(2, 0.5f, (point){1, 2, 3});
    ASSERT_OK(clustess_scene_set_instance(self.scene, 2, &halved, &last_error));
    ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
    ASSERT_AT_MOST(log.calls, 8);
    run_frame(&self, &dicing);
    assert_watertight(&self);
    assert_on_limit_surface(&self);
    assert_int_equal(triangles_of(&self, 0), top_triangles);
    assert_int_equal(triangles_of(&self, 1), 0);
    ASSERT_BETWEEN(triangles_of(&self, 2), 0.2 * torus_triangles, 0.33 * torus_triangles);

    /* The free id goes to a second tessellation of the top, whose mesh outlives its handle. */
    const clustess_tessellation again = tessellation_of(&self, 0);
    uint32_t id = 0;
    ASSERT_OK(clustess_scene_add_tessellation(self.scene, &again, &id, &last_error));
    assert_int_equal(id, 1);
    assert_int_equal(add_instance(&self, instance_at(id, 1, (point){0})), 1);
    clustess_mesh_destroy(self.objects.items[0].mesh);
    self.objects.items[0].mesh = NULL;
    run_full_frame(&self, &dicing);
    assert_int_equal(triangles_of(&self, 1), top_triangles);
    close_rig(&self);
    assert_int_equal(log.live, 0);
    release_cage(&top);
    release_cage(&cube);
    release_cage(&torus);
}

TEST(an_empty_scene_has_an_empty_frame) {
    host_cage cage = make_plane(1, 1);
    cage.boundary = CLUSTESS_BOUNDARY_NONE;
    rig self = open_rig();
    const clustess_dicing dicing = uniform_dicing(4);
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.clusters, 0);
    place_cage(&self, &cage);
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.clusters, 0);
    close_rig(&self);
    release_cage(&cage);
}

static void run_backwards(void *user, void (*task)(void *data, uint32_t index), void *data,
                          uint32_t count) {
    ++*(size_t *)user;
    while (count--)
        task(data, count);
}

static rig deterministic_run(const clustess_context_options *options, const host_cage *cage,
                             const host_cage *earlier, uint32_t outputs, bool is_nested) {
    rig self = open_rig_with(options);
    const uint32_t earlier_id = add_cage(&self, earlier);
    for (int i = 0; i < 6; i++) {
        const uint32_t id = add_cage(&self, cage);
        clustess_tessellation moving = tessellation_of(&self, id);
        moving.previous_points = self.objects.items[earlier_id].points;
        ASSERT_OK(clustess_scene_set_tessellation(self.scene, id, &moving, &last_error));
        add_instance(&self, instance_at(id, 1, (point){(float)i, 0, -(float)i}));
    }
    /* Fine enough that vertices blend mip levels. */
    static float texels[256 * 256 * 3];
    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = next_random(&seed);
    const clustess_image image = float_image(texels, 256, 256, 3);
    for (uint32_t kind = 0; kind < 3; kind++) {
        clustess_displacement how = scalar_displacement(0.01f);
        how.kind = (clustess_displacement_kind)kind;
        displace(&self, 1 + kind, &image, 1, how);
    }
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 400000;
    budget.flags = CLUSTESS_BUDGET_INDICES | outputs;
    use_budget(&self, &budget);
    clustess_view view = view_from((point){-1, 1, 3}, (point){1, 0, -1}, 1920, 1080);
    clustess_dicing dicing =
        is_nested ? close_up_dicing(&self, &view, 2) : screen_dicing(&view, 0.5f);
    dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
    ASSERT_AT_MOST(run_frame(&self, &dicing)->counts.rate_scale, 0.99);
    assert_int_equal(count_cell_sizes(&self.frame) != 0, is_nested);
    return self;
}

static void assert_deterministic(host_cage cage) {
    for (size_t face = 0; face < cage.materials.count; face++)
        cage.materials.items[face] = face % 8 < 4 ? (uint32_t)face % 8 : 0;
    host_cage earlier = repeat_cage(&cage, 1);
    jiggle_cage(&earlier, 0.01f, 3);
    size_t borrowed = 0;
    clustess_context_options variants[6];
    for (uint32_t i = 0; i < COUNT_OF(variants); i++) {
        variants[i] = clustess_context_defaults();
        variants[i].backend = i < 3 ? backend_under_test : CLUSTESS_BACKEND_CPU;
        variants[i].thread_count = 1 + 3 * i;
    }
    variants[4].flags = CLUSTESS_CONTEXT_PORTABLE_CPU;
    variants[5].parallel_for = run_backwards;
    variants[5].parallel_for_user = &borrowed;
    const uint32_t outputs[] = {0, CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS |
                                       CLUSTESS_BUDGET_PREVIOUS_VERTICES};
    for (size_t k = 0; k < 2 * COUNT_OF(outputs); k++) {
        rig first = deterministic_run(&variants[0], &cage, &earlier, outputs[k / 2], k % 2);
        for (size_t i = 1; i < COUNT_OF(variants); i++) {
            rig other = deterministic_run(&variants[i], &cage, &earlier, outputs[k / 2], k % 2);
            ASSERT_CHECK(check_same_bytes(&first.frame, &other.frame, &last_error));
            close_rig(&other);
        }
        close_rig(&first);
    }
    ASSERT_AT_LEAST(borrowed, 1);
    release_cage(&earlier);
    release_cage(&cage);
}

TEST(deterministic_frames_have_the_same_bytes_on_every_run_thread_count_and_back_end) {
    assert_deterministic(load_real_cage("osd_car.obj"));
    host_cage top = load_top();
    assert_deterministic(triangulate_cage(&top));
    release_cage(&top);
}

static void outputs_leave_positions_alone(void **state) {
    static const float bumps[] = {0, 1, 0.3f, 0.6f};
    const clustess_image image = float_image(bumps, 2, 2, 1);
    host_cage cage = load_cage(*state);
    rig bare = open_rig(), shaded = open_rig();
    shaded.extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_FACES;
    place_cage(&bare, &cage);
    place_cage(&shaded, &cage);
    for (int variant = 0; variant < 4; variant++) {
        if (variant == 2) {
            displace(&bare, 0, &image, 1, scalar_displacement(0.1f));
            displace(&shaded, 0, &image, 1, scalar_displacement(0.1f));
        }
        clustess_dicing dicing = uniform_dicing(variant % 2 ? 11 : 4);
        dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
        const host_frame *frame = run_full_frame(&bare, &dicing);
        assert_memory_equal(frame->vertices, run_full_frame(&shaded, &dicing)->vertices,
                            frame->counts.used.vertices * sizeof(point));
    }
    close_rig(&bare);
    close_rig(&shaded);
    release_cage(&cage);
}

TEST(creases_may_be_chains_with_one_sharpness_or_one_for_each_edge) {
    static const int32_t chain[] = {0, 1, 3, 2, 0};
    for (int values = 1; values <= 4; values += 3) {
        host_cage cage = make_cube(0);
        APPEND(cage.crease_lengths, 5);
        for (size_t i = 0; i < COUNT_OF(chain); i++)
            APPEND(cage.crease_vertices, chain[i]);
        for (int i = 0; i < values; i++)
            APPEND(cage.crease_sharpnesses, 2.5f - 0.7f * (float)i);
        rig self = open_rig();
        place_cage(&self, &cage);
        const clustess_dicing dicing = uniform_dicing(9);
        run_full_frame(&self, &dicing);
        assert_on_limit_surface(&self);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(cubes_with_equal_indices_keep_their_own_shapes) {
    host_cage cubes[] = {make_cube(0), make_cube(3), make_cube(0)};
    for (int32_t vertex = 0; vertex < 8; vertex++) {
        APPEND(cubes[2].corners, vertex);
        APPEND(cubes[2].corner_sharpnesses, 10);
    }
    rig self = open_rig();
    for (size_t i = 0; i < COUNT_OF(cubes); i++)
        place_cage(&self, &cubes[i]);
    const clustess_dicing dicing = uniform_dicing(8);
    const host_frame *frame = run_full_frame(&self, &dicing);
    assert_on_limit_surface(&self);
    static const double reaches[][2] = {{0.86, 0.87}, {1.55, 1.7}, {1.732, 1.733}};
    for (size_t i = 0; i < COUNT_OF(cubes); i++) {
        ASSERT_BETWEEN(point_length(frame->vertices[frame->ranges[i].first_vertex]), reaches[i][0],
                       reaches[i][1]);
        release_cage(&cubes[i]);
    }
    close_rig(&self);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cubes_with_equal_indices_keep_their_own_shapes),
        cmocka_unit_test(a_crowd_costs_one_mesh_at_the_rates_of_its_closest_member),
        cmocka_unit_test(points_and_transforms_change_without_a_commit),
        cmocka_unit_test(edits_leave_other_tables_alone_and_frames_allocate_nothing),
        cmocka_unit_test(an_empty_scene_has_an_empty_frame),
        cmocka_unit_test(
            deterministic_frames_have_the_same_bytes_on_every_run_thread_count_and_back_end),
        cmocka_unit_test(creases_may_be_chains_with_one_sharpness_or_one_for_each_edge),
    };
    static const char *const cages[] = {"examples/cages/*.obj", "tests/cages/*.obj",
                                        "data/cages/s*.obj"};
    return cmocka_run_group_tests_name("scene", tests, NULL, NULL) +
           run_on_files("positions with attributes", cages, COUNT_OF(cages),
                        outputs_leave_positions_alone);
}
