/* Open Image Denoise, where the build found it. */
#ifndef PATH_TRACER_DENOISE_H
#define PATH_TRACER_DENOISE_H

#include "renderer.h"

/* Replaces the colours, guided by the first hits' albedos and normals. With no pixels, it only
 * tells whether it could. */
bool denoise(traced_pixel *pixels, size_t width, size_t height, clustess_error *error);

#endif
