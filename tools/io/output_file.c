#include "output_file.h"

#include "list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool complain_of_errno(clustess_error *error) {
    return COMPLAIN(error, "cannot be written: %s", strerror(errno));
}

bool open_output(const char *path, output_file *output, clustess_error *error) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { /* a pipe or a device holds nothing to protect */
        output->file = fopen(path, "wb");
        return output->file || complain_of_errno(error);
    }
    /* A link stays a link: its target is replaced. */
    output->path = exists ? realpath(path, NULL) : strdup(path);
    if (!output->path || (exists && access(path, W_OK) != 0))
        return complain_of_errno(error);
    const size_t room = strlen(output->path) + 32;
    output->draft_path = allocate_zeroed(room, 1);
    (void)snprintf(output->draft_path, room, "%s.%ld.part", output->path, (long)getpid());
    output->file = fopen(output->draft_path, "wbx");
    if (!output->file || (exists && fchmod(fileno(output->file), old.st_mode) != 0))
        return complain_of_errno(error);
    return true;
}

bool finish_output(output_file *output, clustess_error *error) {
    if (fflush(output->file) != 0 || ferror(output->file) ||
        (output->draft_path && rename(output->draft_path, output->path) != 0))
        return complain_of_errno(error);
    free(output->draft_path);
    output->draft_path = NULL;
    return true;
}

void close_output(output_file *output) {
    if (output->file) {
        (void)fclose(output->file);
        if (output->draft_path)
            (void)remove(output->draft_path);
    }
    free(output->path);
    free(output->draft_path);
}
