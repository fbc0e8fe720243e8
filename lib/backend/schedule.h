/* The order of the passes, for every back end. Each function returns the submission's status. */
#ifndef CLUSTESS_SCHEDULE_H
#define CLUSTESS_SCHEDULE_H

#include "frame.h"

clustess_status ct_run_frame(submission to, const frame_memory *frame);
/* The last frame's fills again, from other points. */
clustess_status ct_fill_step(submission to, const frame_memory *frame, uint32_t step);

/* Finds only the unscaled demand, and leaves it in the search. The frame needs no output. */
clustess_status ct_measure_frame(submission to, const frame_memory *frame);

/* After the renderer has moved the last frame's vertices. */
clustess_status ct_close_borders(submission to, const frame_memory *frame, bool renews_normals);

/* `pyramid` is back-end memory for the header and its texels, and `depth` for the depth buffer. */
clustess_status ct_build_pyramid(submission to, pyramid_header *pyramid,
                                 const pyramid_header *header, const float *depth,
                                 size_t row_bytes);

/* Writes the box, and what reads it in each coarser level. */
clustess_status ct_update_map(submission to, map_level_pass first_level);

#endif
