/* Dices and packs one group of patches on the host. */
#ifndef CLUSTESS_CPU_GROUP_H
#define CLUSTESS_CPU_GROUP_H

#include "shared/tiling.h"

typedef struct diced_group {
    uint32_t count;
    placement grids[GROUP_PATCHES];
    uint8_t leaders[GROUP_PATCHES]; /* the first patch of each one's cluster */
} diced_group;

/* The group's count is set. */
void ct_dice_group(const rate_rule *rule, const patch *patches, const patch_demand *demands,
                   diced_group *group);

#endif
