#include "map_reader.h"

#include <errno.h>
#include <stb_image.h>
#include <stdlib.h>
#include <strings.h>
#include <tinyexr.h>
#include <unistd.h>

static bool read_image(const char *path, bool is_vector, uint32_t udim, image_list *images,
                       clustess_error *error) {
    if (access(path, R_OK) != 0)
        return COMPLAIN(error, "%s", strerror(errno));
    clustess_image image = clustess_image_defaults();
    int width = 0, height = 0;
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".exr") == 0) {
        float *texels = NULL;
        const char *cause = NULL;
        if (LoadEXR(&texels, &width, &height, path, &cause) != TINYEXR_SUCCESS) {
            (void)COMPLAIN(error, "cannot be read as EXR: %.200s", cause ? cause : "it is damaged");
            FreeEXRErrorMessage(cause);
            return false;
        }
        image.texels = texels;
        image.format = CLUSTESS_TEXEL_FLOAT;
        image.channels = 4;
    } else {
        image.format = CLUSTESS_TEXEL_UNORM16;
        image.channels = is_vector ? 3 : 1;
        image.texels = stbi_load_16(path, &width, &height, NULL, (int)image.channels);
        if (!image.texels)
            return COMPLAIN(error, "cannot be read as PNG: %s", stbi_failure_reason());
    }
    image.width = (uint32_t)width;
    image.height = (uint32_t)height;
    image.udim = udim;
    APPEND(*images, image);
    return true;
}

bool read_map(const char *path, bool is_vector, image_list *images, clustess_error *error) {
    static const char token[] = "<UDIM>";
    const char *found = strstr(path, token);
    if (!found)
        return read_image(path, is_vector, 0, images, error);
    char *tile_path = allocate_zeroed(strlen(path), 1);
    bool ok = true;
    for (uint32_t udim = 1001; ok && udim <= 2000; udim++) {
        (void)snprintf(tile_path, strlen(path), "%.*s%u%s", (int)(found - path), path, udim,
                       found + strlen(token));
        clustess_error cause;
        ok = access(tile_path, F_OK) != 0 ||
             read_image(tile_path, is_vector, udim, images, &cause) ||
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
