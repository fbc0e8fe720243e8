/* Dices and packs one group of patches on the host. */
#ifndef CLUSTESS_CPU_GROUP_H
#define CLUSTESS_CPU_GROUP_H

#include "shared/tiling.h"

typedef struct diced_group {
    uint32_t count;
    placement grids[GROUP_PATCHES];
    uint8_t leaders[GROUP_PATCHES]; /* the first patch of each one's cluster */
} diced_group;

diced_group ct_dice_group(rate_rule rule, const patch *patches, const patch_demand *demands,
                          uint32_t count);

#endif
