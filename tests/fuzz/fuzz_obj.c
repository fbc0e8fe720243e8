/* Any bytes as an OBJ file. */
#include "dice_anything.h"
#include "io/obj_reader.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!file)
        return 0;
    host_cage cage;
    obj_report error = {0};
    if (read_obj(file, &cage, &error))
        dice_anything(&cage, size);
    else if (!error.cause.message[0])
        abort();
    release_cage(&cage);
    (void)fclose(file);
    return 0;
}
