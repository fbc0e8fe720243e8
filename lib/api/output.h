#ifndef CLUSTESS_OUTPUT_H
#define CLUSTESS_OUTPUT_H

#include "scene.h"

/* The committed frame, pointed at the caller's buffers and limited to what they hold. */
clustess_status ct_frame_with_output(const clustess_scene *scene, const clustess_output *output,
                                     void *stream, frame_memory *frame, clustess_error *error);

#endif
