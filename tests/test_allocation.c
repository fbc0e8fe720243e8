/* Each allocation fails in turn. The call says so, succeeds when made again, and nothing leaks. */
#include "failing_new.h"
#include "rig.h"
#include "whole_run.h"

#ifdef CLUSTESS_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#ifdef CLUSTESS_HAS_CUDA
static void *allocate_on_device(void *book, size_t bytes) {
    void *memory = NULL;
    return grant_allocation(book) && cudaMalloc(&memory, bytes) == cudaSuccess ? memory : NULL;
}

static void release_on_device(void *book, void *memory) {
    ((ledger *)book)->live -= cudaFree(memory) == cudaSuccess;
}
#endif

static whole_run run_on(const host_cage *cage) {
    whole_run run = {.options = clustess_context_defaults(), .cage = cage, .frames = 1};
    run.options.backend = backend_under_test;
    run.options.thread_count = 1;
    return run;
}

static void assert_runs(whole_run *run) {
    if (!run_whole(run))
        FAIL_TEST("%s", run->error.message);
}

static void fail_each(whole_run *run, ledger *book) {
    assert_runs(run);
    const size_t calls = book->calls;
    const uint64_t digest = run->digest;
    ASSERT_AT_LEAST(calls, 10);
    for (size_t call = 1; call <= calls; call++) {
        *book = (ledger){.failing_call = call};
        assert_runs(run);
        assert_int_equal(run->refusals, 1);
        assert_int_equal(book->live, 0);
        assert_int_equal(run->digest, digest);
    }
    print_message("%zu allocations\n", calls);
}

/* Between them, these have every scheme, and patches with plans and without. */
static host_cage make_subject(int which) {
    host_cage cage =
        which == 0 || which == CLUSTESS_SCHEME_NONE
            ? cage_from_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nv 2 0 0\nf 1 2 3 4\nf 2 5 3\n")
            : cage_from_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n");
    cage.scheme = (clustess_scheme)which;
    cage.flags = which == CLUSTESS_SCHEME_NONE ? CLUSTESS_CAGE_FIT_FILTER : 0;
    if (cage.scheme == CLUSTESS_SCHEME_BILINEAR) {
        cage.face_sizes.items[0] = 68;
        for (int32_t i = 3; i < 68; i++) {
            APPEND(cage.points, (point){cosf(0.07f * (float)i), sinf(0.07f * (float)i), 0});
            APPEND(cage.face_vertices, i);
        }
    }
    project_uvs(&cage, 1, 0);
    return cage;
}

TEST(on_the_host) {
    /* The tables are built alike for both back ends, so one cage serves for CUDA. */
    for (int which = 0; which < (backend_under_test == CLUSTESS_BACKEND_CPU ? 4 : 1); which++) {
        host_cage cage = make_subject(which);
        ledger book = {0};
        whole_run run = run_on(&cage);
        run.options.host_allocator = (clustess_allocator){allocate_on_host, release_on_host, &book};
        fail_each(&run, &book);
        book = (ledger){0};
        run.options.plan_bytes = 0;
        run.is_kept = true;
        if (cage.scheme == CLUSTESS_SCHEME_CATMULL_CLARK)
            fail_each(&run, &book);
        release_cage(&cage);
    }
}

TEST(on_the_device) {
    if (backend_under_test == CLUSTESS_BACKEND_CPU)
        skip();
#ifdef CLUSTESS_HAS_CUDA
    host_cage cage = make_subject(0);
    ledger book = {0};
    whole_run run = run_on(&cage);
    run.options.device_allocator =
        (clustess_allocator){allocate_on_device, release_on_device, &book};
    run.is_kept = true;
    fail_each(&run, &book);
    release_cage(&cage);
#endif
}

TEST(in_the_tables_for_hits) {
    host_cage source = make_subject(0);
    source.flags |= CLUSTESS_CAGE_WELD_UVS | CLUSTESS_CAGE_SKIP_BAD_PARTS; /* it mends them anew */
    APPEND(source.face_sizes, 0);
    if (source.materials.count)
        APPEND(source.materials, 0);
    const clustess_cage cage = describe_cage(&source);
    ledger book = {0};
    whole_run run = run_on(&source);
    run.options.host_allocator = (clustess_allocator){allocate_on_host, release_on_host, &book};
    clustess_context *context = NULL;
    clustess_mesh *mesh = NULL;
    ASSERT_OK(clustess_context_create(&run.options, &context, &last_error));
    ASSERT_OK(clustess_mesh_create(context, &cage, &mesh, &last_error));
    release_cage(&source); /* the mesh has its own copy */
    const size_t live = book.live;
    clustess_span tables = {0};
    size_t call = 0;
    while (!tables.data) {
        assert_int_equal(book.live, live);
        book = (ledger){.failing_call = ++call, .live = live};
        const clustess_status status =
            clustess_mesh_get_tables(mesh, CLUSTESS_TABLE_FORMAT, &tables, &last_error);
        assert_int_equal(status, book.calls < call ? CLUSTESS_OK : CLUSTESS_OUT_OF_MEMORY);
    }
    ASSERT_AT_LEAST(call, 10);
    clustess_span again = {0};
    book.failing_call = book.calls + 1;
    ASSERT_OK(clustess_mesh_get_tables(mesh, CLUSTESS_TABLE_FORMAT, &again, &last_error));
    assert_ptr_equal(again.data, tables.data);
    clustess_mesh_destroy(mesh);
    clustess_context_destroy(context);
    assert_int_equal(book.live, 0);
}

TEST(in_a_plain_mesh) {
    host_cage cage = make_subject(0);
    ledger book = {0};
    whole_run run = run_on(&cage);
    run.options.host_allocator = (clustess_allocator){allocate_on_host, release_on_host, &book};
    rig self = open_rig_with(&run.options);
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS;
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(4);
    run_full_frame(&self, &dicing);
    const size_t live = book.live;
    clustess_plain_mesh mesh = clustess_plain_mesh_defaults();
    size_t call = 0;
    while (!mesh.vertices) {
        assert_int_equal(book.live, live);
        book = (ledger){.failing_call = ++call, .live = live};
        const clustess_status status =
            clustess_plain_mesh_create(self.scene, &self.output, 0, &mesh, NULL, &last_error);
        assert_int_equal(status, book.calls < call ? CLUSTESS_OK : CLUSTESS_OUT_OF_MEMORY);
    }
    ASSERT_AT_LEAST(call, 10);
    clustess_plain_mesh_destroy(self.context, &mesh);
    close_rig(&self);
    assert_int_equal(book.live, 0);
    release_cage(&cage);
}

TEST(inside_opensubdiv) {
    host_cage source = make_subject(0);
    const clustess_cage cage = describe_cage(&source);
    const whole_run run = run_on(&source);
    clustess_context *context = NULL;
    ASSERT_OK(clustess_context_create(&run.options, &context, &last_error));
    clustess_mesh *mesh = NULL;
    size_t call = 0, leaks = 0;
    while (!mesh) {
        ledger book = {.failing_call = ++call};
        keep_ledger_of_new(&book);
        const clustess_status status = clustess_mesh_create(context, &cage, &mesh, &last_error);
        keep_ledger_of_new(NULL);
        assert_int_equal(status, book.calls < call ? CLUSTESS_OK : CLUSTESS_OUT_OF_MEMORY);
        leaks += book.live;
    }
    ASSERT_AT_LEAST(call, 10);
    /* TopologyRefiner's constructor loses its empty base level if its own last allocation fails. */
    ASSERT_AT_MOST(leaks, 1);
    clustess_mesh_destroy(mesh);
    clustess_context_destroy(context);
    release_cage(&source);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_the_host),
        cmocka_unit_test(on_the_device),
        cmocka_unit_test(in_the_tables_for_hits),
        cmocka_unit_test(in_a_plain_mesh),
        cmocka_unit_test(inside_opensubdiv),
    };
    return cmocka_run_group_tests_name("allocation", tests, NULL, NULL);
}
