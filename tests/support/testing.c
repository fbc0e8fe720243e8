#include "testing.h"

#include "io/obj_reader.h"

#include <dlfcn.h>
#include <glob.h>

enum {
    PATH_ROOM = 4096
};

clustess_backend backend_under_test;
clustess_error last_error;

void expect_status(clustess_status status, clustess_status expected, const char *words,
                   const char *call) {
    if (status != expected || !strstr(last_error.message, words))
        FAIL_TEST("%s gave status %d (\"%s\"), and not %d (\"%s\")", call, status,
                  last_error.message, expected, words);
    last_error.message[0] = '\0';
}

void expect_between(double value, double low, double high, const char *expression) {
    if (!(value >= low && value <= high))
        FAIL_TEST("%s is %.9g, outside [%.9g, %.9g]", expression, value, low, high);
}

static const char *data_folder(void) {
    const char *folder = getenv("CLUSTESS_DATA");
    return folder && *folder ? folder : NULL;
}

host_cage cage_from_text(const char *text) {
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    host_cage cage;
    obj_report error;
    if (!read_obj(file, &cage, &error))
        FAIL_TEST("line %zu: %s", error.line, error.cause.message);
    (void)fclose(file);
    return cage;
}

host_cage load_cage(const char *path) {
    host_cage cage;
    obj_report error;
    if (!read_obj_file(path, &cage, &error))
        FAIL_TEST("%s:%zu: %s", path, error.line, error.cause.message);
    if (strstr(path, "lefthanded"))
        cage.flags |= CLUSTESS_CAGE_LEFT_HANDED;
    if (strstr(path, "/loop_"))
        cage.scheme = CLUSTESS_SCHEME_LOOP;
    if (strstr(path, "/bilinear_"))
        cage.scheme = CLUSTESS_SCHEME_BILINEAR;
    return cage;
}

host_cage load_top(void) {
    return load_cage("examples/cages/top.obj");
}

host_cage load_real_cage(const char *name) {
    if (!data_folder())
        return load_top();
    char path[PATH_ROOM];
    (void)snprintf(path, sizeof path, "%s/cages/%s", data_folder(), name);
    return load_cage(path);
}

image_list load_real_map(const char *name) {
    image_list images = {0};
    if (!data_folder()) {
        /* Thin lines on a slope. */
        uint16_t *texels = allocate_zeroed((size_t)1024 * 1024, sizeof *texels);
        for (uint32_t i = 0; i < 1024 * 1024; i++)
            texels[i] = (uint16_t)(i % 16 < 2 || i / 1024 % 32 == 0 ? 60000 : i / 64);
        APPEND(images, (clustess_image){sizeof(clustess_image), texels, 0, 1024, 1024,
                                        CLUSTESS_TEXEL_UNORM16, 1, 0, 0});
        return images;
    }
    char path[PATH_ROOM];
    (void)snprintf(path, sizeof path, "%s/maps/%s", data_folder(), name);
    ASSERT_CHECK(read_map(path, false, &images, &last_error));
    return images;
}

bool has_real_data(void) {
    return data_folder();
}

void require_real_data(void) {
    if (!has_real_data())
        skip();
}

int run_on_files(const char *name, const char *const *patterns, size_t count,
                 CMUnitTestFunction test) {
    glob_t found = {0};
    for (size_t i = 0; i < count; i++) {
        const bool is_outside = strncmp(patterns[i], "data/", strlen("data/")) == 0;
        if (is_outside && !data_folder())
            continue;
        char pattern[PATH_ROOM];
        (void)snprintf(pattern, sizeof pattern, "%s%s", is_outside ? data_folder() : "",
                       patterns[i] + (is_outside ? strlen("data") : 0));
        if (glob(pattern, found.gl_pathc ? GLOB_APPEND : 0, NULL, &found) != 0) {
            print_error("No file matches %s\n", pattern);
            exit(EXIT_FAILURE);
        }
    }
    struct CMUnitTest *tests = allocate_zeroed(found.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = strrchr(found.gl_pathv[i], '/') + 1,
                                       .test_func = test,
                                       .initial_state = found.gl_pathv[i]};
    const int failures = _cmocka_run_group_tests(name, tests, found.gl_pathc, NULL, NULL);
    free(tests);
    globfree(&found);
    return failures;
}

/* Asks the driver, since the library's own answer is what is being tested. */
static bool expects_cuda(void) {
#ifdef CLUSTESS_HAS_CUDA
    enum {
        STUB_LIBRARY = 34,
        NO_DEVICE = 100
    };
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned flags) = NULL;
    *(void **)&start = driver ? dlsym(driver, "cuInit") : NULL;
    const int result = start ? start(0) : NO_DEVICE;
    return result != NO_DEVICE && result != STUB_LIBRARY;
#else
    return false;
#endif
}

/* Run from the top of the source tree, with "cpu" or "cuda". */
int main(int count, char **arguments) {
    clustess_context_options options = clustess_context_defaults();
    options.backend = backend_under_test = count > 1 && strcmp(arguments[1], "cuda") == 0
                                               ? CLUSTESS_BACKEND_CUDA
                                               : CLUSTESS_BACKEND_CPU;
    clustess_context *context = NULL;
    if (clustess_context_create(&options, &context, &last_error) != CLUSTESS_OK) {
        const bool is_failure = options.backend == CLUSTESS_BACKEND_CPU || expects_cuda();
        print_message("[  %s ] %s\n", is_failure ? "ERROR  " : "SKIPPED", last_error.message);
        return is_failure ? EXIT_FAILURE : EXIT_SKIPPED;
    }
    print_message("On %s\n", clustess_context_device_name(context));
    /* An optional pattern picks tests by name. */
    if (count > 2)
        cmocka_set_test_filter(arguments[2]);
    const int failures = run_suite();
    /* It lived this long so that CUDA stayed loaded. */
    clustess_context_destroy(context);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
