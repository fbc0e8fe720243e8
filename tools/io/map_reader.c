#include "map_reader.h"

#include "image_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool add_image(const char *path, bool is_vector, uint32_t udim, image_list *images,
                      clustess_error *error) {
    if (access(path, R_OK) != 0)
        return COMPLAIN(error, "%s", strerror(errno));
    clustess_image image;
    if (!read_image(path, is_vector ? 3 : 1, &image, error))
        return false;
    image.udim = udim;
    APPEND(*images, image);
    return true;
}

bool read_map(const char *path, bool is_vector, image_list *images, clustess_error *error) {
    static const char token[] = "<UDIM>";
    const char *found = strstr(path, token);
    if (!found)
        return add_image(path, is_vector, 0, images, error);
    char *tile_path = allocate_zeroed(strlen(path), 1);
    bool ok = true;
    for (uint32_t udim = 1001; ok && udim <= 2000; udim++) {
        (void)snprintf(tile_path, strlen(path), "%.*s%u%s", (int)(found - path), path, udim,
                       found + strlen(token));
        clustess_error cause;
        ok = access(tile_path, F_OK) != 0 ||
             add_image(tile_path, is_vector, udim, images, &cause) ||
             COMPLAIN(error, "tile %u: %.200s", udim, cause.message);
    }
    free(tile_path);
    return ok && (images->count || COMPLAIN(error, "no tile from 1001 to 2000 exists"));
}

void release_images(image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        free((void *)images->items[i].texels);
    free(images->items);
}
