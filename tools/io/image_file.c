#include "image_module.h"

#include <dlfcn.h>

static const image_module *load_module(clustess_error *error) {
    void *library = dlopen("clustess-images.so", RTLD_LAZY);
    const image_module *module = library ? dlsym(library, "clustess_image_module") : NULL;
    if (!module)
        (void)COMPLAIN(error, "images need OpenImageIO and the command's module: %.190s",
                       dlerror());
    return module;
}

bool read_image(const char *path, uint32_t channels, clustess_image *image, clustess_error *error) {
    const image_module *module = load_module(error);
    return module && module->read(path, channels, image, error);
}

bool write_image(FILE *file, const char *format, const clustess_image *image,
                 clustess_error *error) {
    const image_module *module = load_module(error);
    return module && module->write(file, format, image, error);
}
