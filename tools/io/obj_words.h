/* Splits an OBJ file into statements, and those into words. */
#ifndef CLUSTESS_TOOLS_OBJ_WORDS_H
#define CLUSTESS_TOOLS_OBJ_WORDS_H

#include "complaint.h"
#include "list.h"

typedef struct obj_statement {
    LIST(char) text;
    LIST(char *) words; /* none at the end of the file */
    size_t line;        /* where the statement starts, from 1 */
    size_t lines_read;
} obj_statement;

/* Replaces `statement`, which starts zeroed, with the next one. */
bool read_statement(FILE *file, obj_statement *statement, clustess_error *error);
void release_statement(obj_statement *statement);

bool parse_float(const char *word, float *value, clustess_error *error);
bool parse_integer(const char *word, int32_t *value, clustess_error *error);

#endif
