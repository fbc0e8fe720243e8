/* The CUDA back end among a renderer's own contexts and memory. */
#include "rig.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <time.h>

#define QUOTED(name) #name
#define DRIVER(name) ((__typeof__(&(name)))driver_function(QUOTED(name)))
#define ASSERT_CUDA(call) assert_int_equal(call, 0)

static void *driver_function(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    if (!function)
        FAIL_TEST("the driver has no %s", name);
    return function;
}

static CUcontext current_context(void) {
    CUcontext current = NULL;
    ASSERT_CUDA(DRIVER(cuCtxGetCurrent)(&current));
    return current;
}

static bool has_primary_context(int device) {
    unsigned flags = 0;
    int is_active = 0;
    ASSERT_CUDA(DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &is_active));
    return is_active;
}

static rig open_rig_on_device(int device) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = CLUSTESS_BACKEND_CUDA;
    options.cuda_device = device;
    return open_rig_with(&options);
}

/* Returns the context that holds the frame's vertices. */
static CUcontext dice_and_close(rig self, CUcontext callers) {
    host_cage cube = make_cube(0);
    const clustess_dicing dicing = uniform_dicing(2);
    place_cage(&self, &cube);
    ASSERT_OK(clustess_scene_set_timing(self.scene, true, &last_error));
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles, 48);
    assert_ptr_equal(current_context(), callers);
    CUcontext holder = NULL;
    ASSERT_CUDA(DRIVER(cuPointerGetAttribute)(&holder, CU_POINTER_ATTRIBUTE_CONTEXT,
                                              (CUdeviceptr)self.output.vertices.data));
    close_rig(&self);
    assert_ptr_equal(current_context(), callers);
    release_cage(&cube);
    return holder;
}

TEST(a_thread_with_no_context_is_left_with_none) {
    int count = 0;
    ASSERT_CUDA(DRIVER(cuDeviceGetCount)(&count));
    assert_null(current_context());
    /* The suite itself has opened GPU 0. Where there is another, that context goes first. */
    if (count > 1)
        ASSERT_CUDA(DRIVER(cuDevicePrimaryCtxReset)(0));
    dice_and_close(open_rig_on_device(count - 1), NULL);
    assert_int_equal(has_primary_context(0), count == 1);
}

TEST(the_renderers_own_context_stays_current) {
    const rig earlier = open_rig_on_device(0);
    CUcontext own = NULL;
    /* Later toolkits give cuCtxCreate more arguments, but every driver keeps this form. */
    ASSERT_CUDA(((CUresult(*)(CUcontext *, unsigned, CUdevice))driver_function("cuCtxCreate_v2"))(
        &own, 0, 0));
    assert_ptr_not_equal(dice_and_close(earlier, own), own);
    assert_ptr_equal(dice_and_close(open_rig_on_device(0), own), own);
    ASSERT_CUDA(DRIVER(cuCtxDestroy)(own));
}

#define ASSERT_HOST_REFUSED(call, name)                                                            \
    ASSERT_REFUSED(call, CLUSTESS_INVALID_ARGUMENT, name " is a host pointer")

TEST(host_pointers_are_refused_by_name) {
    int reaches_host = 0;
    ASSERT_CUDA(cudaDeviceGetAttribute(&reaches_host,
                                       cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0));
    if (reaches_host)
        skip();
    host_cage cube = make_cube(0);
    rig self = open_rig();
    const uint32_t id = place_cage(&self, &cube);
    const clustess_dicing dicing = uniform_dicing(2);
    run_full_frame(&self, &dicing);
    float *host = allocate_zeroed(self.output.vertices.bytes, 1);

    clustess_tessellation tessellation = tessellation_of(&self, id);
    tessellation.previous_points = host;
    ASSERT_HOST_REFUSED(clustess_scene_set_tessellation(self.scene, id, &tessellation, &last_error),
                        "tessellation.previous_points");
    tessellation.points = host;
    ASSERT_HOST_REFUSED(
        clustess_scene_add_tessellation(self.scene, &tessellation, NULL, &last_error),
        "tessellation.points");
    clustess_instance instance = clustess_instance_defaults();
    instance.live_object_to_world = host;
    ASSERT_HOST_REFUSED(clustess_scene_add_instance(self.scene, &instance, NULL, &last_error),
                        "instance.live_object_to_world");
    clustess_output output = self.output;
    output.vertices.data = host;
    ASSERT_HOST_REFUSED(clustess_scene_tessellate(self.scene, &output, NULL, &last_error),
                        "output.vertices");
    ASSERT_HOST_REFUSED(clustess_scene_close_borders(self.scene, &output, 0, NULL, &last_error),
                        "output.vertices");
    clustess_depth_pyramid *pyramid = NULL;
    const clustess_view view = view_from((point){1, 2, 3}, (point){0}, 4, 4);
    ASSERT_OK(clustess_depth_pyramid_create(self.context, 4, 4, &pyramid, &last_error));
    ASSERT_HOST_REFUSED(clustess_depth_pyramid_build(pyramid, host, 16, &view, NULL, &last_error),
                        "depth");

    assert_int_equal(run_frame(&self, &dicing)->counts.used.triangles, 48);
    clustess_depth_pyramid_destroy(pyramid);
    free(host);
    close_rig(&self);
    release_cage(&cube);
}

TEST(pinned_memory_and_a_graphs_own_memory_are_taken) {
    host_cage cube = make_cube(0);
    rig self = open_rig();
    place_cage(&self, &cube);
    const clustess_dicing dicing = uniform_dicing(2);
    const host_frame *expected = run_full_frame(&self, &dicing);
    clustess_output output = self.output;
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    ASSERT_CUDA(cudaMallocHost(&output.counts.data, output.counts.bytes));
    ASSERT_OK(clustess_scene_tessellate(self.scene, &output, stream, &last_error));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    assert_memory_equal(output.counts.data, &expected->counts, sizeof expected->counts);

    memset(output.counts.data, 0, output.counts.bytes);
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_CUDA(cudaMallocAsync(&output.vertices.data, output.vertices.bytes, stream));
    ASSERT_OK(clustess_scene_tessellate(self.scene, &output, stream, &last_error));
    ASSERT_CUDA(cudaFreeAsync(output.vertices.data, stream));
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    ASSERT_CUDA(cudaGraphLaunch(replay, stream));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    assert_memory_equal(output.counts.data, &expected->counts, sizeof expected->counts);

    ASSERT_CUDA(cudaGraphExecDestroy(replay));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    ASSERT_CUDA(cudaStreamDestroy(stream));
    ASSERT_CUDA(cudaFreeHost(output.counts.data));
    close_rig(&self);
    release_cage(&cube);
}

/* Holds a stream until it is opened. It gives up in the end, so that a call that waits fails the
 * test instead of hanging it. */
typedef struct gate {
    atomic_bool is_open, gave_up;
} gate;

static void wait_at_gate(void *data) {
    gate *self = data;
    for (int ms = 0; !self->is_open && ms < 20000; ms++)
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    self->gave_up = !self->is_open;
}

/* The map is large enough that the pool must grow for it, and can shrink after it. */
static void create_and_destroy_assets(const rig *self, const host_cage *shape) {
    const uint32_t side = 3000;
    float *texels = allocate_zeroed((size_t)side * side, sizeof *texels);
    const clustess_image image = float_image(texels, side, side, 1);
    const clustess_cage cage = describe_cage(shape);
    clustess_mesh *mesh = NULL;
    clustess_map *map = NULL;
    ASSERT_OK(clustess_mesh_create(self->context, &cage, &mesh, &last_error));
    ASSERT_OK(clustess_map_create(self->context, &image, 1, &map, &last_error));
    clustess_mesh_destroy(mesh);
    clustess_map_destroy(map);
    free(texels);
}

TEST(meshes_and_maps_neither_wait_for_a_frame_nor_spoil_its_capture) {
    host_cage cube = make_cube(1);
    rig self = open_rig();
    place_cage(&self, &cube);
    const clustess_dicing dicing = uniform_dicing(2);
    run_full_frame(&self, &dicing);
    gate held = {false, false};
    ASSERT_CUDA(cudaLaunchHostFunc(NULL, wait_at_gate, &held));
    ASSERT_OK(clustess_scene_tessellate(self.scene, &self.output, NULL, &last_error));
    create_and_destroy_assets(&self, &cube);
    held.is_open = true;
    assert_int_equal(fetch_frame(&self)->counts.used.triangles, 48);
    assert_false(held.gave_up);

    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(clustess_scene_tessellate(self.scene, &self.output, stream, &last_error));
    create_and_destroy_assets(&self, &cube);
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    ASSERT_CUDA(cudaStreamDestroy(stream));
    close_rig(&self);
    release_cage(&cube);
}

TEST(a_captured_map_update_reads_its_texels_at_each_replay) {
    host_cage plane = make_plane(1, 1);
    rig self = open_rig();
    place_cage(&self, &plane);
    const float flat[4] = {0};
    clustess_image image = float_image(flat, 2, 2, 1);
    clustess_displacement how = scalar_displacement(1);
    ASSERT_OK(clustess_map_create(self.context, &image, 1, &how.map, &last_error));
    ASSERT_OK(clustess_scene_set_displacement(self.scene, 0, &how, &last_error));
    const clustess_dicing dicing = uniform_dicing(1);
    run_full_frame(&self, &dicing);
    void *texels = upload(&self, flat, sizeof flat);
    image.texels = texels;
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    ASSERT_CUDA(cudaStreamCreate(&stream));
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(clustess_map_update(how.map, &image, 0, 0, 0, 2, stream, &last_error));
    ASSERT_OK(clustess_scene_tessellate(self.scene, &self.output, stream, &last_error));
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    for (int step = 1; step <= 2; step++) {
        const float height = (float)step, raised[] = {height, height, height, height};
        ASSERT_OK(clustess_buffer_upload(self.context, texels, raised, sizeof raised, stream,
                                         &last_error));
        ASSERT_CUDA(cudaGraphLaunch(replay, stream));
        ASSERT_BETWEEN(fetch_frame(&self)->vertices[0].z, height - 1e-5f, height + 1e-5f);
    }
    ASSERT_CUDA(cudaGraphExecDestroy(replay));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    ASSERT_CUDA(cudaStreamDestroy(stream));
    clustess_buffer_destroy(self.context, texels);
    clustess_map_destroy(how.map);
    close_rig(&self);
    release_cage(&plane);
}

int run_suite(void) {
    /* The first must run before any call to the test's own runtime, which makes a context current.
     */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_with_no_context_is_left_with_none),
        cmocka_unit_test(the_renderers_own_context_stays_current),
        cmocka_unit_test(host_pointers_are_refused_by_name),
        cmocka_unit_test(pinned_memory_and_a_graphs_own_memory_are_taken),
        cmocka_unit_test(meshes_and_maps_neither_wait_for_a_frame_nor_spoil_its_capture),
        cmocka_unit_test(a_captured_map_update_reads_its_texels_at_each_replay),
    };
    return cmocka_run_group_tests_name("CUDA guest", tests, NULL, NULL);
}
