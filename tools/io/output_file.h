/* A file that replaces the one at its path only when it is complete. */
#ifndef CLUSTESS_TOOLS_OUTPUT_FILE_H
#define CLUSTESS_TOOLS_OUTPUT_FILE_H

#include "complaint.h"

typedef struct output_file {
    FILE *file;
    char *path, *draft_path;
} output_file;

/* Close the output after a failure too. */
bool open_output(const char *path, output_file *output, clustess_error *error);
bool finish_output(output_file *output, clustess_error *error);
/* Discards an unfinished file. */
void close_output(output_file *output);

#endif
