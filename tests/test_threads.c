/* Contexts are independent. */
#include "testing.h"
#include "whole_run.h"

#include <pthread.h>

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

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_contexts_on_two_threads_and_streams_give_what_each_gives_alone),
    };
    return cmocka_run_group_tests_name("threads", tests, NULL, NULL);
}
