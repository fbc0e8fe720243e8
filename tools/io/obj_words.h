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
    bool may_be_cut; /* the file ends with it, and with no line break */
} obj_statement;

/* Replaces `statement`, which starts zeroed, with the next one. */
bool read_statement(FILE *file, obj_statement *statement, clustess_error *error);
void release_statement(obj_statement *statement);

/* `words` has a space before and after each. */
bool is_one_of(const char *word, const char *words);
/* Whether the rest of such a statement is names, in which any character may stand. */
bool is_naming(const char *keyword);
/* Of a statement with an unknown keyword: it starts with a number, or with a damaged v, vt or f. */
bool looks_like_geometry(const obj_statement *statement);
/* Whether a vertex, a UV or a face seems to start at this word, in the middle of a statement. */
bool hides_statement(const obj_statement *statement, size_t word);

bool parse_float(const char *word, float *value, clustess_error *error);
bool parse_integer(const char *word, int32_t *value, clustess_error *error);

#endif
