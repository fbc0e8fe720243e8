#include "key_map.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word) {
    return ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15u;
}

uint32_t ct_hash_key(const void *key, size_t bytes) {
    uint64_t hash = bytes, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= bytes; at += sizeof word) {
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, (const char *)key + at, bytes - at);
    hash = mix(mix(hash, word), 0);
    return (uint32_t)(hash >> 32);
}

bool ct_key_map_find(const key_map *map, const void *key, size_t bytes, uint32_t *value) {
    if (!map->count)
        return false;
    const uint32_t hash = ct_hash_key(key, bytes);
    const size_t mask = map->capacity - 1;
    for (size_t at = hash & mask; map->entries[at].key_bytes; at = (at + 1) & mask) {
        const key_map_entry *entry = &map->entries[at];
        if (entry->hash == hash && entry->key_bytes == bytes &&
            memcmp(map->keys.items + entry->key_offset, key, bytes) == 0) {
            *value = entry->value;
            return true;
        }
    }
    return false;
}

static void place(key_map_entry *entries, size_t capacity, key_map_entry entry) {
    size_t at = entry.hash & (capacity - 1);
    while (entries[at].key_bytes)
        at = (at + 1) & (capacity - 1);
    entries[at] = entry;
}

static bool grow(const clustess_allocator *allocator, key_map *map) {
    const size_t capacity = map->capacity ? 2 * map->capacity : 64;
    key_map_entry *entries = ct_allocate(allocator, capacity, sizeof *entries);
    if (!entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key_bytes)
            place(entries, capacity, map->entries[i]);
    ct_release(allocator, map->entries);
    map->entries = entries;
    map->capacity = capacity;
    return true;
}

bool ct_key_map_add(const clustess_allocator *allocator, key_map *map, const void *key,
                    size_t bytes, uint32_t value) {
    const key_map_entry entry = {map->keys.count, bytes, ct_hash_key(key, bytes), value};
    if ((2 * map->count >= map->capacity && !grow(allocator, map)) ||
        !ARRAY_EXTEND(allocator, map->keys, bytes))
        return false;
    memcpy(map->keys.items + entry.key_offset, key, bytes);
    place(map->entries, map->capacity, entry);
    map->count++;
    return true;
}

bool ct_key_map_find_or_add(const clustess_allocator *allocator, key_map *map, const void *key,
                            size_t bytes, uint32_t *value) {
    return ct_key_map_find(map, key, bytes, value) ||
           ct_key_map_add(allocator, map, key, bytes, *value);
}

void ct_key_map_release(const clustess_allocator *allocator, key_map *map) {
    ct_release(allocator, map->entries);
    ct_release(allocator, map->keys.items);
}
