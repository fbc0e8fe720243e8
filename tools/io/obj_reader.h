#ifndef CLUSTESS_TOOLS_OBJ_READER_H
#define CLUSTESS_TOOLS_OBJ_READER_H

#include "complaint.h"
#include "host_cage.h"

typedef struct obj_error {
    size_t line; /* 0 if no one line is at fault */
    clustess_error cause;
} obj_error;

/* Materials are numbered in order of first use. After a failure there is nothing to release. */
bool read_obj(FILE *file, host_cage *cage, obj_error *error);
bool read_obj_file(const char *path, host_cage *cage, obj_error *error);

#endif
