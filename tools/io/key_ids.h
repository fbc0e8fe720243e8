/* Numbers distinct keys 0, 1, 2 and so on, in the order they are first seen. */
#ifndef CLUSTESS_TOOLS_KEY_IDS_H
#define CLUSTESS_TOOLS_KEY_IDS_H

#include "list.h"

#include <stdint.h>

typedef struct id_key {
    uint32_t words[4];
} id_key;

typedef struct key_ids {
    LIST(id_key) keys; /* by id */
    uint32_t *slots;   /* ids plus one */
    size_t slot_count;
} key_ids;

uint32_t id_of_key(key_ids *ids, id_key key);
void release_key_ids(key_ids *ids);

#endif
