/* A context, and what a back end must provide. */
#ifndef CLUSTESS_CONTEXT_H
#define CLUSTESS_CONTEXT_H

#include "failure.h"
#include "host_memory.h"
#include "shared/pyramid.h"
#include "stage_clock.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct backend {
    void (*stop)(clustess_context *context);
    void *(*allocate)(clustess_context *context, size_t bytes);
    void (*release)(clustess_context *context, void *memory);
    /* In either direction, ordered on the stream. It waits. */
    clustess_status (*copy)(clustess_context *context, void *to, const void *from, size_t bytes,
                            void *stream, clustess_error *error);
    /* These neither allocate nor wait. `clock` may be NULL. */
    clustess_status (*write_settings)(clustess_context *context, dicing_settings *to,
                                      const dicing_settings *from, void *stream,
                                      clustess_error *error);
    clustess_status (*build_pyramid)(clustess_context *context, pyramid_header *to,
                                     const pyramid_header *header, const pyramid_step *steps,
                                     void *stream, clustess_error *error);
    clustess_status (*run_frame)(clustess_context *context, const frame *work, stage_clock *clock,
                                 void *stream, clustess_error *error);
    clustess_status (*close_borders)(clustess_context *context, const frame *work,
                                     bool renews_normals, void *stream, clustess_error *error);
} backend;

typedef struct clock_calls {
    /* Makes the events that the clock lacks. They stay, since a captured frame may use them. */
    clustess_status (*start)(clustess_context *context, stage_clock *clock, clustess_error *error);
    clustess_status (*read)(clustess_context *context, stage_clock *clock, clustess_error *error);
    void (*release)(clustess_context *context, stage_clock *clock);
} clock_calls;

/* The handles are the back end's own. */
struct clustess_import {
    clustess_context *context;
    void *memory, *data, *semaphore;
};

typedef struct sharing {
    clustess_status (*import_memory)(clustess_import *import, const clustess_shared_handle *handle,
                                     clustess_error *error);
    clustess_status (*import_semaphore)(clustess_import *import,
                                        const clustess_shared_handle *handle,
                                        clustess_error *error);
    void (*release)(clustess_import *import);
    clustess_status (*wait)(const clustess_import *import, uint64_t value, void *stream,
                            clustess_error *error);
    clustess_status (*signal)(const clustess_import *import, uint64_t value, void *stream,
                              clustess_error *error);
} sharing;

struct clustess_context {
    clustess_context_options options; /* with the back end, device and host allocator resolved */
    const backend *backend;
    void *backend_state;
    char device_name[256];
    const clock_calls *clock;      /* NULL on the CPU, whose frames write their marks */
    const struct sharing *sharing; /* NULL on the CPU, which has no UUID either */
    uint8_t device_uuid[16];
};

/* Each sets the context's other fields, or leaves nothing behind. */
clustess_status ct_start_cpu(clustess_context *context, clustess_error *error);
clustess_status ct_start_cuda(clustess_context *context, clustess_error *error);

/* On the CPU back end. */
void ct_move_vertices(clustess_context *context, const frame *work, clustess_vertex_mover *move,
                      void *user);

static inline const clustess_allocator *host_allocator(const clustess_context *context) {
    return &context->options.host_allocator;
}

/* Lays arrays out in one block: returns the offset of the next, and grows `total` past it. */
static inline size_t append_to_block(size_t *total, size_t bytes) {
    const size_t offset = *total;
    *total += round_up(bytes, 16);
    return offset;
}

#ifdef __cplusplus
}
#endif

#endif
