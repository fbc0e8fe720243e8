/* cmocka, and what all the tests share. */
#ifndef CLUSTESS_TESTS_TESTING_H
#define CLUSTESS_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "checks.h"
#include "io/map_reader.h"
#include "shapes.h"

#include <stdlib.h>

enum {
    EXIT_SKIPPED = 77
};

/* Named on the command line. */
extern clustess_backend backend_under_test;
/* Where calls under test report. */
extern clustess_error last_error;

/* fail_msg does not return either, but only this tells static analysis so. */
#define FAIL_TEST(...)                                                                             \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

void expect_status(clustess_status status, clustess_status expected, const char *words,
                   const char *call);
void expect_between(double value, double low, double high, const char *expression);

#define ASSERT_OK(call) expect_status(call, CLUSTESS_OK, "", #call)
#define ASSERT_REFUSED(call, status, words) expect_status(call, status, words, #call)
#define ASSERT_CHECK(check)                                                                        \
    expect_status((check) ? CLUSTESS_OK : CLUSTESS_INVALID_ARGUMENT, CLUSTESS_OK, "", "a check")
#define ASSERT_BETWEEN(value, low, high)                                                           \
    expect_between((double)(value), (double)(low), (double)(high), #value)
#define ASSERT_AT_LEAST(value, low) ASSERT_BETWEEN(value, low, INFINITY)
#define ASSERT_AT_MOST(value, high) ASSERT_BETWEEN(value, -INFINITY, high)

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Each test file defines this. */
int run_suite(void);

host_cage cage_from_text(const char *text);
host_cage load_cage(const char *path);
/* The example cage. */
host_cage load_top(void);
/* A file of $CLUSTESS_DATA/cages; without that data, the example cage. */
host_cage load_real_cage(const char *name);
/* One 16-bit image of $CLUSTESS_DATA/maps; without that data, one made here. */
image_list load_real_map(const char *name);
/* Skips the test if there is no outside data. */
void require_real_data(void);
bool has_real_data(void);

/* Runs `test` once for each file that matches a pattern, with the path as its state. A pattern is
 * relative to $CLUSTESS_DATA if it starts with "data/", and else to the source tree. */
int run_on_files(const char *name, const char *const *patterns, size_t count,
                 CMUnitTestFunction test);

#endif
