#include "plan_store.h"

#include "base/key_map.h"

void ct_open_store(plan_store *store, const clustess_allocator *allocator, block_sink sink,
                   uint64_t funds) {
    const uint64_t endless = INT64_MAX / 2;
    store->allocator = allocator;
    store->sink = sink;
    store->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    store->funds = (int64_t)(funds < endless ? funds : endless);
}

void ct_close_store(plan_store *store) {
    pthread_mutex_destroy(&store->lock);
}

int64_t ct_add_funds(plan_store *store, int64_t bytes) {
    pthread_mutex_lock(&store->lock);
    const int64_t balance = store->funds += bytes;
    pthread_mutex_unlock(&store->lock);
    return balance;
}

static shared_block **bucket_of(plan_store *store, const byte_array *key) {
    return &store->buckets[ct_hash_key(key->items, key->count) % STORE_BUCKETS];
}

shared_block *ct_find_block(plan_store *store, const byte_array *key) {
    shared_block *const *bucket = bucket_of(store, key);
    pthread_mutex_lock(&store->lock);
    shared_block *found = *bucket;
    while (found && (found->key.count != key->count ||
                     memcmp(found->key.items, key->items, key->count) != 0))
        found = found->next;
    if (found)
        found->references++;
    pthread_mutex_unlock(&store->lock);
    return found;
}

shared_block *ct_start_block(plan_store *store, const byte_array *key) {
    shared_block *block = ct_allocate(store->allocator, 1, sizeof *block + key->count);
    if (!block)
        return NULL;
    block->references = 1;
    block->key = (byte_array){(uint8_t *)(block + 1), key->count, key->count};
    if (key->count)
        memcpy(block->key.items, key->items, key->count);
    return block;
}

clustess_status ct_place_block(plan_store *store, shared_block *block, clustess_error *error) {
    const clustess_span quads = {block->quads.items, ARRAY_BYTES(block->quads)};
    return serves_frames(store) ? store->sink.place(store->sink.user, quads, &block->placed, error)
                                : CLUSTESS_OK;
}

void ct_share_block(plan_store *store, shared_block *block) {
    if (!block->key.count)
        return;
    shared_block **bucket = bucket_of(store, &block->key);
    block->cost =
        sizeof *block + block->key.count + ARRAY_BYTES(block->quads) * (block->quads.items ? 2 : 1);
    pthread_mutex_lock(&store->lock);
    block->next = *bucket;
    *bucket = block;
    store->funds -= (int64_t)block->cost;
    pthread_mutex_unlock(&store->lock);
}

void ct_release_block(plan_store *store, shared_block *block) {
    if (!block)
        return;
    pthread_mutex_lock(&store->lock);
    const bool is_last = !--block->references;
    if (is_last && block->cost) {
        shared_block **link = bucket_of(store, &block->key);
        while (*link != block)
            link = &(*link)->next;
        *link = block->next;
        store->funds += (int64_t)block->cost;
    }
    pthread_mutex_unlock(&store->lock);
    if (!is_last)
        return;
    for (int i = 0; i < 4; i++)
        ct_release_block(store, block->trees[i]);
    if (block->placed)
        store->sink.release(store->sink.user, block->placed);
    ct_release(store->allocator, block->quads.items);
    ct_release(store->allocator, block->limit_rows);
    ct_release(store->allocator, block);
}
