/* Writes the surfaces of patches that have no plan. */
#ifndef CLUSTESS_UNPLANNED_H
#define CLUSTESS_UNPLANNED_H

#include "ring_fans.h"

/* For the patch that starts at a face's corner. False when memory runs out. */
bool ct_describe_unplanned(fan_lister *fans, uint32_t corner, unplanned_surface *surface);

/* Makes the listed rings of values that never move, as a frame would. */
void ct_make_rings(const fan_list *list, const spoke_rule *rules, const vec3 *values, vec3 *points);

#endif
