/* Contexts are independent, meshes and maps come and go on any thread, and a mesh does not depend
 * on the threads that build it. */
#include "failing_new.h"
#include "rig.h"
#include "whole_run.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#ifdef CLUSTESS_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

static void *run_in_thread(void *run) {
    return run_whole(run) ? run : NULL;
}

static void *create_stream(void) {
#ifdef CLUSTESS_HAS_CUDA
    cudaStream_t stream = NULL;
    if (backend_under_test == CLUSTESS_BACKEND_CUDA)
        assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    return stream;
#else
    return NULL;
#endif
}

static void destroy_stream(void *stream) {
#ifdef CLUSTESS_HAS_CUDA
    if (stream)
        assert_int_equal(cudaStreamDestroy(stream), cudaSuccess);
#endif
    (void)stream;
}

TEST(two_contexts_on_two_threads_and_streams_give_what_each_gives_alone) {
    host_cage cages[] = {load_top(), make_torus(12)};
    whole_run runs[COUNT_OF(cages)];
    uint64_t alone[COUNT_OF(cages)];
    pthread_t threads[COUNT_OF(cages)];
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        project_uvs(&cages[i], 1, 0);
        runs[i] = (whole_run){.options = clustess_context_defaults(),
                              .cage = &cages[i],
                              .stream = create_stream(),
                              .frames = 30};
        runs[i].options.backend = backend_under_test;
        runs[i].options.thread_count = 3;
        assert_true(run_whole(&runs[i]));
        alone[i] = runs[i].digest;
    }
    assert_int_not_equal(alone[0], alone[1]);
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_in_thread, &runs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
        assert_int_equal(runs[i].digest, alone[i]);
        destroy_stream(runs[i].stream);
        release_cage(&cages[i]);
    }
}

/* Enough faces for three threads. Odd creases all over give each some plans of its own. */
static host_cage make_large_cage(void) {
    host_cage top = load_top();
    host_cage cage = repeat_cage(&top, (int32_t)(13000 / top.face_sizes.count + 1));
    const int32_t *corners = cage.face_vertices.items;
    for (size_t face = 0; face < cage.face_sizes.count; corners += cage.face_sizes.items[face++])
        if (face % 2000 == 0)
            add_crease(&cage, corners[0], corners[1], 0.5f + (float)face / 9000);
    project_uvs(&cage, 1, 0);
    release_cage(&top);
    return cage;
}

static void run_backwards(void *calls, void (*task)(void *, uint32_t), void *data, uint32_t count) {
    ++*(uint32_t *)calls;
    while (count--)
        task(data, count);
}

/* The ledger has no lock, so TSan would see calls that overlap. */
static clustess_context_options options_with(uint32_t threads, ledger *book) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = CLUSTESS_BACKEND_CPU;
    options.thread_count = threads;
    options.host_allocator = (clustess_allocator){allocate_on_host, release_on_host, book};
    return options;
}

TEST(a_large_mesh_has_the_same_tables_on_any_threads) {
    host_cage source = make_large_cage();
    const clustess_cage cage = describe_cage(&source);
    ledger book = {0};
    uint32_t own_runs = 0;
    clustess_context_options options[] = {options_with(1, &book), options_with(3, &book),
                                          options_with(2, &book)};
    options[2].parallel_for = run_backwards;
    options[2].parallel_for_user = &own_runs;
    clustess_context *contexts[COUNT_OF(options)];
    clustess_mesh *meshes[COUNT_OF(options)];
    clustess_span tables[COUNT_OF(options)];
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        ASSERT_OK(clustess_context_create(&options[i], &contexts[i], &last_error));
        ASSERT_OK(clustess_mesh_create(contexts[i], &cage, &meshes[i], &last_error));
        ASSERT_OK(
            clustess_mesh_get_tables(meshes[i], CLUSTESS_TABLE_FORMAT, &tables[i], &last_error));
        assert_int_equal(tables[i].bytes, tables[0].bytes);
        assert_true(memcmp(tables[i].data, tables[0].data, tables[0].bytes) == 0);
    }
    ASSERT_AT_LEAST(own_runs, 1);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        clustess_mesh_destroy(meshes[i]);
        clustess_context_destroy(contexts[i]);
    }
    assert_int_equal(book.live, 0);
    release_cage(&source);
}

TEST(a_large_mesh_that_runs_out_of_memory_on_its_threads_says_so_and_leaks_nothing) {
    host_cage source = make_torus(112);
    const clustess_cage cage = describe_cage(&source);
    ledger book = {0};
    const clustess_context_options options = options_with(3, &book);
    clustess_context *context = NULL;
    ASSERT_OK(clustess_context_create(&options, &context, &last_error));
    const size_t live = book.live;
    clustess_mesh *mesh = NULL;
    size_t call = 0;
    while (!mesh) {
        assert_int_equal(book.live, live);
        book = (ledger){.failing_call = call += 7, .live = live};
        const clustess_status status = clustess_mesh_create(context, &cage, &mesh, &last_error);
        assert_int_equal(status, book.calls < call ? CLUSTESS_OK : CLUSTESS_OUT_OF_MEMORY);
    }
    ASSERT_AT_LEAST(call, 70);
    clustess_mesh_destroy(mesh);
    clustess_context_destroy(context);
    release_cage(&source);
}

enum {
    STREAMED_ASSETS = 6
};

/* A loader hands each mesh and map over, and lets go of them once they are in the scene. */
typedef struct loader {
    clustess_context *context;
    const host_cage *cage;
    clustess_mesh *mesh;
    clustess_map *map;
    atomic_int made, taken;
    clustess_status status;
    pthread_t thread;
} loader;

static void *load_assets(void *data) {
    loader *self = data;
    const clustess_cage cage = describe_cage(self->cage);
    const float texels[] = {0.1f, 0.4f, 0.2f, 0.3f};
    const clustess_image image = float_image(texels, 2, 2, 1);
    for (int i = 1; i <= STREAMED_ASSETS; i++) {
        self->status = clustess_mesh_create(self->context, &cage, &self->mesh, NULL);
        if (self->status == CLUSTESS_OK)
            self->status = clustess_map_create(self->context, &image, 1, &self->map, NULL);
        self->made = i;
        while (self->taken < i)
            sched_yield();
        clustess_mesh_destroy(self->mesh);
        clustess_map_destroy(self->map);
    }
    return NULL;
}

static void take_assets(rig *self, loader *from) {
    ASSERT_OK(from->status);
    clustess_tessellation tessellation = tessellation_of(self, 0);
    tessellation.mesh = from->mesh;
    ASSERT_OK(clustess_scene_set_tessellation(self->scene, 0, &tessellation, &last_error));
    clustess_displacement displacement = scalar_displacement(0.1f);
    displacement.map = from->map;
    ASSERT_OK(clustess_scene_set_displacement(self->scene, 0, &displacement, &last_error));
    from->taken++;
    ASSERT_OK(clustess_scene_commit(self->scene, NULL, &last_error));
}

TEST(meshes_and_maps_come_and_go_on_other_threads_while_frames_run) {
    host_cage cage = make_cube(1.5f);
    ledger book = {0};
    clustess_context_options options = options_with(2, &book);
    options.backend = backend_under_test;
    rig self = open_rig_with(&options);
    place_cage(&self, &cage);
    clustess_dicing dicing = uniform_dicing(8);
    dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
    const size_t bytes = run_full_frame(&self, &dicing)->counts.used.vertices * sizeof(point);
    loader loaders[] = {{.context = self.context, .cage = &cage},
                        {.context = self.context, .cage = &cage}};
    for (size_t i = 0; i < COUNT_OF(loaders); i++)
        assert_int_equal(pthread_create(&loaders[i].thread, NULL, load_assets, &loaders[i]), 0);
    void *first = NULL;
    for (size_t taken = 0, turn = 0; taken < STREAMED_ASSETS * COUNT_OF(loaders); turn++) {
        loader *next = &loaders[turn % COUNT_OF(loaders)];
        if (next->made > next->taken) {
            take_assets(&self, next);
            taken++;
        }
        const point *vertices = run_frame(&self, &dicing)->vertices;
        if (taken && !first)
            first = memcpy(allocate_zeroed(bytes, 1), vertices, bytes);
        if (taken)
            assert_memory_equal(vertices, first, bytes);
    }
    for (size_t i = 0; i < COUNT_OF(loaders); i++)
        assert_int_equal(pthread_join(loaders[i].thread, NULL), 0);
    free(first);
    close_rig(&self);
    assert_int_equal(book.live, 0);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_contexts_on_two_threads_and_streams_give_what_each_gives_alone),
        cmocka_unit_test(meshes_and_maps_come_and_go_on_other_threads_while_frames_run),
        cmocka_unit_test(a_large_mesh_has_the_same_tables_on_any_threads),
        cmocka_unit_test(
            a_large_mesh_that_runs_out_of_memory_on_its_threads_says_so_and_leaks_nothing),
    };
    return cmocka_run_group_tests_name("threads", tests, NULL, NULL);
}
