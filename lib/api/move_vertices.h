/* Calls the renderer's own displacement on each cluster of the CPU back end's last frame. */
#ifndef CLUSTESS_MOVE_VERTICES_H
#define CLUSTESS_MOVE_VERTICES_H

#include "backend/frame.h"

void ct_move_vertices(task_runner threads, const frame_memory *frame, clustess_vertex_mover *move,
                      void *user);

#endif
