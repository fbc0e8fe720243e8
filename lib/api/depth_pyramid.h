#ifndef CLUSTESS_DEPTH_PYRAMID_H
#define CLUSTESS_DEPTH_PYRAMID_H

#include "context.h"

struct clustess_depth_pyramid {
    clustess_context *context;
    pyramid_header shape;   /* with no camera */
    pyramid_header *memory; /* in back-end memory, with the texels after it */
};

#endif
