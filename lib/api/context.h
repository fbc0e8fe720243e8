/* A context: the caller's options, and the back end that they started. */
#ifndef CLUSTESS_CONTEXT_H
#define CLUSTESS_CONTEXT_H

#include "backend/backend.h"
#include "base/allocator_turns.h"
#include "base/host_memory.h"
#include "tables/plan_store.h"

enum {
    REMEMBERED_POINTERS = 64 /* the spans of a few frames in flight */
};

struct clustess_context {
    clustess_context_options
        options; /* with the back end resolved, and allocators for any thread */
    pthread_mutex_t allocator_lock;
    allocator_turns host_turns, device_turns;
    backend_device device;
    /* The last that passed ct_require_backend_memory, so that a frame need not ask a driver again.
     */
    const void *reachable[REMEMBERED_POINTERS];
    uint32_t oldest_reachable;
    uint32_t scene_count; /* of all that it has made */
    plan_store plans;
};

struct clustess_import {
    clustess_context *context;
    imported_object object;
};

/* Back-end memory for a mesh or a map. Any thread may call these, and none waits for a frame. */
clustess_status ct_create_asset_buffer(const clustess_context *context, size_t bytes, void **buffer,
                                       clustess_error *error);
void ct_destroy_asset_buffer(const clustess_context *context, void *buffer);
clustess_status ct_upload_asset(clustess_context *context, void *buffer, const void *host,
                                size_t bytes, clustess_error *error);
/* Creates such a buffer with a copy of `block`. Destroy it after a failure too. */
clustess_status ct_place_asset(void *context, clustess_span block, void **buffer,
                               clustess_error *error);

/* Refuses host memory that the back end cannot reach. NULL passes. `owner` and `field` name it. */
clustess_status ct_require_backend_memory(clustess_context *context, const void *memory,
                                          const char *owner, const char *field, void *stream,
                                          clustess_error *error);

static inline submission submit_to(const clustess_context *context, void *stream,
                                   clustess_error *error) {
    const submission untimed = {&context->device, stream, error, NULL, CLUSTESS_OK};
    return untimed;
}

static inline const clustess_allocator *host_allocator(const clustess_context *context) {
    return &context->options.host_allocator;
}

#endif
