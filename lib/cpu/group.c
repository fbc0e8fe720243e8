#include "group.h"

void ct_dice_group(const rate_rule *rule, const patch *patches, const patch_demand *demands,
                   diced_group *group) {
    uint64_t keys[GROUP_PATCHES] = {0};
    for (uint32_t i = 0; i < group->count; i++) {
        group->grids[i] = dice_patch(rule, &patches[i], &demands[i]);
        group->leaders[i] = (uint8_t)i;
        keys[i] = packing_key(&group->grids[i], &patches[i]);
    }
    for (uint32_t first = 0; first < group->count; first++) {
        const uint64_t key = keys[first];
        if (!key)
            continue;
        uint64_t alike = 0;
        for (uint32_t i = first; i < group->count; i++)
            alike |= (uint64_t)(keys[i] == key) << i;
        for (uint32_t i = first; i < group->count; i++) {
            if (keys[i] != key)
                continue;
            group->leaders[i] = (uint8_t)pack_patch(&group->grids[i], alike, i);
            keys[i] = 0;
        }
    }
}
