/* The pictures of `clustess render`. */
#ifndef CLUSTESS_TOOLS_PREVIEW_H
#define CLUSTESS_TOOLS_PREVIEW_H

#include "tracer.h"

typedef enum preview_style {
    PREVIEW_SHADED,
    PREVIEW_CLUSTERS,
    PREVIEW_RATES,
    PREVIEW_PATCH_TYPES
} preview_style;

typedef struct preview {
    const host_frame *frame;
    const tracer *scene;
    clustess_camera camera;
    clustess_view view;
    preview_style style;
} preview;

/* A failure to write shows in ferror(). */
bool write_preview_png(FILE *file, const preview *picture, clustess_error *error);

#endif
