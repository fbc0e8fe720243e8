/* The plans and quadtrees that a context's meshes share. Each lives as long as something uses it.
 * Any thread may call these; two that miss the same key at once just build it twice. */
#ifndef CLUSTESS_PLAN_STORE_H
#define CLUSTESS_PLAN_STORE_H

#include "kernel/core/tables.h"
#include "neighbourhood.h"

#include <pthread.h>

typedef ARRAY(float_quad) quad_array;

/* Copies blocks to where frames read them. */
typedef struct block_sink {
    clustess_status (*place)(void *user, clustess_span block, void **placed, clustess_error *error);
    void (*release)(void *user, void *placed);
    void *user;
} block_sink;

/* A plan or a quadtree. It does not change once it is in the store. */
typedef struct shared_block {
    struct shared_block *next, *trees[4];
    size_t references;
    byte_array key;
    quad_array quads; /* on the host. A plan lets go of them once they are placed */
    void *placed;
    size_t cost; /* in bytes, on the host and the back end together */

    plan_record plan;     /* with pointers that frames can follow */
    quadrant_record tree; /* with a pointer to `quads` */
    double *limit_rows;   /* a tree's corner and two tangents, over its sources */
} shared_block;

enum {
    STORE_BUCKETS = 1 << 13
};

typedef struct plan_store {
    const clustess_allocator *allocator;
    block_sink sink;
    pthread_mutex_t lock;
    int64_t funds; /* the bytes that are left to spend */
    shared_block *buckets[STORE_BUCKETS];
} plan_store;

/* `store` starts zeroed. */
void ct_open_store(plan_store *store, const clustess_allocator *allocator, block_sink sink,
                   uint64_t funds);
void ct_close_store(plan_store *store);

/* A store with no sink serves decode.h, which needs a plan for every patch, and no lattice. */
static inline bool serves_frames(const plan_store *store) {
    return store->sink.place;
}

/* Returns the new balance. */
int64_t ct_add_funds(plan_store *store, int64_t bytes);

/* Both give the caller a reference. NULL if there is none, or when memory runs out. */
shared_block *ct_find_block(plan_store *store, const byte_array *key);
shared_block *ct_start_block(plan_store *store, const byte_array *key);

/* Places a finished block's quads. */
clustess_status ct_place_block(plan_store *store, shared_block *block, clustess_error *error);
/* Lets others find it, unless its key is empty, and pays for it. */
void ct_share_block(plan_store *store, shared_block *block);
void ct_release_block(plan_store *store, shared_block *block);

#endif
