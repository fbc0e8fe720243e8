/* Frames as CUDA graphs. A capture also fails if a frame allocates or waits. */
#include "rig.h"

#include <cuda_runtime_api.h>

#define ASSERT_CUDA(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

static cudaGraph_t capture_frame(const rig *self, cudaStream_t stream) {
    cudaGraph_t graph = NULL;
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(clustess_scene_tessellate(self->scene, &self->output, stream, &last_error));
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static size_t count_launches(rig *self, cudaStream_t stream, bool is_nested) {
    const clustess_dicing dicing = is_nested ? nested(uniform_dicing(2)) : uniform_dicing(2);
    run_full_frame(self, &dicing);
    cudaGraph_t graph = capture_frame(self, stream);
    size_t nodes = 0;
    ASSERT_CUDA(cudaGraphGetNodes(graph, NULL, &nodes));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    return nodes;
}

TEST(ten_thousand_instances_take_the_launches_of_one) {
    host_cage cage = load_top();
    rig self = open_rig();
    cudaStream_t stream = NULL;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    place_cage(&self, &cage);
    const size_t for_one = count_launches(&self, stream, false),
                 if_nested = count_launches(&self, stream, true);
    const uint64_t triangles = self.frame.counts.used.triangles;
    const clustess_tessellation own = tessellation_of(&self, 0);
    for (uint32_t i = 1, id = 0; i < 10000; i++) {
        ASSERT_OK(clustess_scene_add_tessellation(self.scene, &own, &id, &last_error));
        add_instance(&self, instance_at(id, 1, (point){(float)i, 0, 0}));
    }
    assert_int_equal(count_launches(&self, stream, false), for_one);
    assert_int_equal(count_launches(&self, stream, true), if_nested);
    assert_int_equal(self.frame.counts.used.triangles, 10000 * triangles);
    print_message("%zu launches, with indices; %zu if nested\n", for_one, if_nested);
    ASSERT_CUDA(cudaStreamDestroy(stream));
    close_rig(&self);
    release_cage(&cage);
}

static void replay_with_changes(host_cage cage, bool is_timed, uint32_t flags, uint32_t outputs) {
    rig rigs[] = {open_rig(), open_rig_on(CLUSTESS_BACKEND_CPU)};
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 100000;
    budget.flags = outputs;
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        place_cage(&rigs[i], &cage);
        use_budget(&rigs[i], &budget);
    }
    cudaStream_t stream = NULL;
    ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    ASSERT_OK(clustess_scene_set_timing(rigs[0].scene, is_timed, &last_error));
    clustess_dicing dicing = uniform_dicing(1);
    dicing.flags = flags;
    ASSERT_OK(clustess_scene_set_dicing(rigs[0].scene, &dicing, stream, &last_error));
    cudaGraph_t graph = capture_frame(&rigs[0], stream);
    cudaGraphExec_t replay = NULL;
    ASSERT_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    for (uint32_t frame = 0; frame < 8; frame++) {
        const uint32_t first = 0, moves = frame % 2;
        jiggle_cage(&cage, 0.01f * (float)moves, frame);
        const clustess_instance moved = instance_at(0, 1, (point){0.1f * (float)frame, 0, 0});
        for (size_t i = 0; i < COUNT_OF(rigs); i++) {
            update_points(&rigs[i], 0);
            ASSERT_OK(clustess_scene_mark_moved(rigs[i].scene, &first, moves, stream, &last_error));
            ASSERT_OK(clustess_scene_set_instance(rigs[i].scene, 0, &moved, &last_error));
            ASSERT_OK(clustess_scene_commit(rigs[i].scene, stream, &last_error));
        }
        const clustess_view view =
            view_from((point){1, 1, 24 - 3 * (float)frame}, (point){0}, 1280, 720);
        dicing = screen_dicing(&view, 1);
        dicing.flags = flags;
        ASSERT_OK(clustess_scene_set_dicing(rigs[0].scene, &dicing, stream, &last_error));
        ASSERT_CUDA(cudaGraphLaunch(replay, stream));
        ASSERT_CUDA(cudaStreamSynchronize(stream));
        ASSERT_CHECK(check_same_frame(fetch_frame(&rigs[0]), run_frame(&rigs[1], &dicing),
                                      2e-6f * cage_diagonal(&cage), &last_error));
        assert_watertight(&rigs[0]);
        assert_on_limit_surface(&rigs[0]);
    }
    ASSERT_AT_MOST(rigs[0].frame.counts.rate_scale, 0.99);
    assert_int_equal(count_cell_sizes(&rigs[0].frame) != 0, flags != 0);
    clustess_timings timings = clustess_timings_defaults();
    assert_int_equal(clustess_scene_get_timings(rigs[0].scene, &timings, NULL) == CLUSTESS_OK,
                     is_timed);
    assert_int_equal(timings.frame_ms > 0, is_timed);
    ASSERT_CUDA(cudaGraphExecDestroy(replay));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    ASSERT_CUDA(cudaStreamDestroy(stream));
    close_rig(&rigs[0]);
    close_rig(&rigs[1]);
    release_cage(&cage);
}

TEST(a_replay_follows_a_new_camera_new_points_and_a_moved_instance) {
    replay_with_changes(load_real_cage("spot.obj"), false, 0, 0);
    replay_with_changes(load_real_cage("spot.obj"), true, 0, 0);
    replay_with_changes(make_plane(2, 5), false, CLUSTESS_DICING_NESTED, 0);
    replay_with_changes(make_plane(2, 5), false, CLUSTESS_DICING_NESTED, CLUSTESS_BUDGET_KEPT);
}

TEST(time_steps_and_primvars_can_be_captured) {
    host_cage cage = load_top();
    rig self = open_rig();
    place_cage(&self, &cage);
    host_cage later = load_top();
    jiggle_cage(&later, 0.05f, 1);
    add_cage(&self, &later);
    rig_object *objects = self.objects.items;
    clustess_tessellation blurred = tessellation_of(&self, 0);
    blurred.step_points = objects[1].points;
    blurred.step_count = 1;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &blurred, &last_error));
    const clustess_dicing dicing = uniform_dicing(4);
    const size_t count = run_full_frame(&self, &dicing)->counts.used.vertices;
    clustess_primvar primvar = clustess_primvar_defaults();
    primvar.values = objects[1].points;
    primvar.value_count = later.points.count;
    primvar.floats = 3;
    clustess_span tables, written = {NULL, self.output.vertices.bytes};
    ASSERT_OK(clustess_mesh_get_tables(objects->mesh, CLUSTESS_TABLE_FORMAT, &tables, &last_error));
    ASSERT_CUDA(cudaMallocManaged(&written.data, written.bytes, cudaMemAttachGlobal));

    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(clustess_scene_tessellate(self.scene, &self.output, stream, &last_error));
    ASSERT_OK(clustess_scene_fill_step(self.scene, &self.output, 0, stream, &last_error));
    ASSERT_OK(clustess_scene_write_primvars(self.scene, &self.output, &primvar, 1, written, stream,
                                            &last_error));
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    ASSERT_CUDA(cudaGraphLaunch(replay, stream));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    const point *stepped = fetch_frame(&self)->vertices;
    for (size_t i = 0; i < count; i++)
        ASSERT_AT_MOST(point_distance(stepped[i], ((const point *)written.data)[i]),
                       1e-5 * cage_diagonal(&cage));
    ASSERT_CUDA(cudaGraphExecDestroy(replay));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    ASSERT_CUDA(cudaStreamDestroy(stream));
    ASSERT_CUDA(cudaFree(written.data));
    close_rig(&self);
    release_cage(&cage);
    release_cage(&later);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_instances_take_the_launches_of_one),
        cmocka_unit_test(a_replay_follows_a_new_camera_new_points_and_a_moved_instance),
        cmocka_unit_test(time_steps_and_primvars_can_be_captured),
    };
    return cmocka_run_group_tests_name("graph", tests, NULL, NULL);
}
