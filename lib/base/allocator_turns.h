/* Lets several threads use a caller's allocator, which is promised one call at a time. */
#ifndef CLUSTESS_ALLOCATOR_TURNS_H
#define CLUSTESS_ALLOCATOR_TURNS_H

#include <clustess/clustess.h>

#include <pthread.h>

typedef struct allocator_turns {
    clustess_allocator given;
    pthread_mutex_t *lock;
} allocator_turns;

/* Replaces the allocator by one that holds the lock for each call. `turns` must stay where it is.
 */
void ct_take_turns(clustess_allocator *allocator, pthread_mutex_t *lock, allocator_turns *turns);

#endif
