/* Dices and packs one group of patches on the host. */
#ifndef CLUSTESS_SERIAL_GROUP_H
#define CLUSTESS_SERIAL_GROUP_H

#include "tiling.h"

typedef struct diced_group {
    uint32_t count;
    patch_grid grids[GROUP_PATCHES];
    uint8_t leaders[GROUP_PATCHES]; /* the first patch of each one's cluster */
} diced_group;

/* `left_out` has a bit for each patch that is to share no cluster. */
static inline diced_group dice_group(rate_rule rule, const patch_record *patches,
                                     const patch_demand *demands, uint32_t count,
                                     uint64_t left_out) {
    diced_group group;
    group.count = count;
    uint64_t keys[GROUP_PATCHES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        group.grids[i] = dice_patch(&rule, &patches[i], &demands[i]);
        group.leaders[i] = (uint8_t)i;
        keys[i] = left_out >> i & 1 ? 0 : packing_key(&group.grids[i], &patches[i]);
    }
    for (uint32_t first = 0; first < count; first++) {
        const uint64_t key = keys[first];
        if (!key)
            continue;
        uint64_t alike = 0;
        for (uint32_t i = first; i < count; i++)
            alike |= (uint64_t)(keys[i] == key) << i;
        for (uint32_t i = first; i < count; i++) {
            if (keys[i] != key)
                continue;
            group.leaders[i] = (uint8_t)pack_patch(&group.grids[i], alike, i);
            keys[i] = 0;
        }
    }
    return group;
}

#endif
