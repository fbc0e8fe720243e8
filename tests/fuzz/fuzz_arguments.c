/* Any bytes as a command line. Blanks separate its arguments. */
#include "cli/request.h"
#include "dice_anything.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *line = memcpy(allocate_zeroed(size + 1, 1), data, size), *rest = NULL;
    LIST(char *) arguments = {0};
    APPEND(arguments, "clustess");
    for (char *word = strtok_r(line, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
        APPEND(arguments, word);
    APPEND(arguments, NULL);
    request parsed;
    clustess_error error = {{0}};
    if (!parse_request((int)arguments.count - 1, arguments.items, &parsed, &error) &&
        !error.message[0])
        abort();
    free(arguments.items);
    free(line);
    return 0;
}
