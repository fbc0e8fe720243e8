/* A hash map from byte strings to 32-bit values. */
#ifndef CLUSTESS_KEY_MAP_H
#define CLUSTESS_KEY_MAP_H

#include "host_memory.h"

typedef struct key_map_entry {
    size_t key_offset, key_bytes; /* key_bytes is 0 in an empty entry */
    uint32_t hash, value;
} key_map_entry;

/* All zero is an empty map. */
typedef struct key_map {
    key_map_entry *entries;
    size_t count, capacity;
    ARRAY(char) keys;
} key_map;

uint32_t ct_hash_key(const void *key, size_t bytes);
bool ct_key_map_find(const key_map *map, const void *key, size_t bytes, uint32_t *value);
/* The key must be new and not empty. False when memory runs out. */
bool ct_key_map_add(const clustess_allocator *allocator, key_map *map, const void *key,
                    size_t bytes, uint32_t value);
/* Gives the key's value, or else adds the key with `value` as it is. False when memory runs out. */
bool ct_key_map_find_or_add(const clustess_allocator *allocator, key_map *map, const void *key,
                            size_t bytes, uint32_t *value);
void ct_key_map_release(const clustess_allocator *allocator, key_map *map);

#endif
