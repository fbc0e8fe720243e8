#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ct_describe(clustess_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static size_t struct_size(const void *sized) {
    return *(const size_t *)sized;
}

static clustess_status copy_fields(void *to, const void *from, const void *ours, const void *theirs,
                                   const char *name, clustess_error *error) {
    if (!theirs)
        return INVALID(error, "%s is NULL", name);
    const size_t size = struct_size(theirs);
    if (size <= sizeof size || size % sizeof size != 0)
        return INVALID(error, "%s.struct_size is %zu: start from the defaults function", name,
                       size);
    if (size > struct_size(ours))
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "%s.struct_size is %zu, but this release knows only %zu bytes", name, size,
                    struct_size(ours));
    memcpy((char *)to + sizeof size, (const char *)from + sizeof size, size - sizeof size);
    return CLUSTESS_OK;
}

clustess_status ct_read_struct(void *ours, const void *theirs, const char *name,
                               clustess_error *error) {
    return copy_fields(ours, theirs, ours, theirs, name, error);
}

clustess_status ct_write_struct(void *theirs, const void *ours, const char *name,
                                clustess_error *error) {
    return copy_fields(theirs, ours, ours, theirs, name, error);
}

const void *ct_struct_at(const void *array, size_t index) {
    return array ? (const char *)array + index * struct_size(array) : NULL;
}
