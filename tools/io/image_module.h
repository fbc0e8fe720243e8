/* What the image module exports. Debian's OpenImageIO loads some 250 libraries, which takes half a
 * second, so it lives in a module that a program loads with its first image. */
#ifndef CLUSTESS_TOOLS_IMAGE_MODULE_H
#define CLUSTESS_TOOLS_IMAGE_MODULE_H

#include "image_file.h"

/* As read_image and write_image. */
typedef struct image_module {
    bool (*read)(const char *path, uint32_t channels, clustess_image *image, clustess_error *error);
    bool (*write)(FILE *file, const char *format, const clustess_image *image,
                  clustess_error *error);
} image_module;

#ifdef __cplusplus
extern "C" const image_module clustess_image_module;
#endif

#endif
