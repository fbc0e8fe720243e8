/* The least that a scene needs, and the limits that its budget sets. */
#ifndef CLUSTESS_BUDGET_H
#define CLUSTESS_BUDGET_H

#include "scene.h"

/* Sets the scene's minimum, and refuses limits that are below the minimum. */
clustess_status ct_resolve_budget(clustess_scene *scene, clustess_amounts *limits,
                                  clustess_error *error);

/* The nodes that a scene with this limit has room for. */
uint64_t ct_room_for_cells(uint64_t tiles);

#endif
