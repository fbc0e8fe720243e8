#include "key_ids.h"

#include <stdlib.h>
#include <string.h>

static uint32_t *slot_for(const key_ids *ids, const id_key *key) {
    uint64_t hash = 0;
    for (int i = 0; i < 4; i++) {
        hash = (hash ^ key->words[i]) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        uint32_t *slot = &ids->slots[hash & (ids->slot_count - 1)];
        if (!*slot || memcmp(&ids->keys.items[*slot - 1], key, sizeof *key) == 0)
            return slot;
    }
}

uint32_t id_of_key(key_ids *ids, id_key key) {
    if (2 * ids->keys.count >= ids->slot_count) {
        free(ids->slots);
        ids->slot_count = ids->slot_count ? 4 * ids->slot_count : 64;
        ids->slots = allocate_zeroed(ids->slot_count, sizeof *ids->slots);
        for (uint32_t id = 0; id < ids->keys.count; id++)
            *slot_for(ids, &ids->keys.items[id]) = id + 1;
    }
    uint32_t *slot = slot_for(ids, &key);
    if (!*slot) {
        APPEND(ids->keys, key);
        *slot = (uint32_t)ids->keys.count;
    }
    return *slot - 1;
}

void release_key_ids(key_ids *ids) {
    free(ids->keys.items);
    free(ids->slots);
}
