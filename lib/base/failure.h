/* Failure reports, and the reading and writing of structs that carry their size. */
#ifndef CLUSTESS_FAILURE_H
#define CLUSTESS_FAILURE_H

#include <clustess/clustess.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
__attribute__((format(printf, 2, 3)))
#endif
void ct_describe(clustess_error *error, const char *format, ...);

/* Macros, so that static analysis sees which status each path returns. */
#define FAIL(error, status, ...) (ct_describe(error, __VA_ARGS__), status)
#define INVALID(error, ...) FAIL(error, CLUSTESS_INVALID_ARGUMENT, __VA_ARGS__)
#define NO_MEMORY(error, what) FAIL(error, CLUSTESS_OUT_OF_MEMORY, "out of memory for %s", what)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const clustess_status tried = (call);                                                      \
        if (tried != CLUSTESS_OK)                                                                  \
            return tried;                                                                          \
    } while (0)

#define REQUIRE(pointer, error)                                                                    \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return INVALID(error, "%s is NULL", #pointer);                                         \
    } while (0)

/* Overlays the caller's struct on `ours`, which holds the defaults. A caller built against an
 * older header has a shorter struct, and keeps the defaults of the fields it lacks. */
clustess_status ct_read_struct(void *ours, const void *theirs, const char *name,
                               clustess_error *error);
/* An element of the caller's array, whose stride is their struct's size. NULL for no array. */
const void *ct_struct_at(const void *array, size_t index);
/* Copies back as many fields of `ours` as the caller's struct has. */
clustess_status ct_write_struct(void *theirs, const void *ours, const char *name,
                                clustess_error *error);

#ifdef __cplusplus
}
#endif

#endif
