#include "allocator_turns.h"

static void *allocate_in_turn(void *user, size_t bytes) {
    const allocator_turns *turns = user;
    pthread_mutex_lock(turns->lock);
    void *memory = turns->given.allocate(turns->given.user, bytes);
    pthread_mutex_unlock(turns->lock);
    return memory;
}

static void release_in_turn(void *user, void *memory) {
    const allocator_turns *turns = user;
    pthread_mutex_lock(turns->lock);
    turns->given.release(turns->given.user, memory);
    pthread_mutex_unlock(turns->lock);
}

void ct_take_turns(clustess_allocator *allocator, pthread_mutex_t *lock, allocator_turns *turns) {
    *turns = (allocator_turns){*allocator, lock};
    *allocator = (clustess_allocator){allocate_in_turn, release_in_turn, turns};
}
