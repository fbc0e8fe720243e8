#ifndef CLUSTESS_TOOLS_OBJ_READER_H
#define CLUSTESS_TOOLS_OBJ_READER_H

#include "complaint.h"
#include "host_cage.h"

typedef enum obj_note_kind {
    OBJ_SHORT_FACES,
    OBJ_UNKNOWN_STATEMENTS,
    OBJ_FACES_WITHOUT_UVS,     /* where others have them */
    OBJ_BAD_UVS,               /* that faces use. The cage then has none. */
    OBJ_FACES_WITHOUT_NORMALS, /* where others have them; they get their own flat one */
    OBJ_BAD_NORMALS,           /* as for UVs */
    OBJ_NOTE_KINDS
} obj_note_kind;

/* Something that a file has `count` times, and the first of them. */
typedef struct obj_note {
    size_t count, line;
    clustess_error cause;
} obj_note;

typedef struct obj_report {
    size_t line; /* of a failure; 0 if no one line is at fault */
    clustess_error cause;
    obj_note notes[OBJ_NOTE_KINDS];
} obj_report;

/* Materials are numbered in order of first use. After a failure there is nothing to release. */
bool read_obj(FILE *file, host_cage *cage, obj_report *report);
bool read_obj_file(const char *path, host_cage *cage, obj_report *report);

#endif
