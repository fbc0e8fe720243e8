#include "context.h"

const char *clustess_version(void) {
    return CLUSTESS_VERSION_STRING;
}

#ifndef CLUSTESS_HAS_CUDA
clustess_status ct_start_cuda(const clustess_context_options *options, backend_device *device,
                              clustess_error *error) {
    (void)options, (void)device;
    return FAIL(error, CLUSTESS_UNSUPPORTED, "this libclustess was built without CUDA");
}
#endif

static clustess_status check_options(const clustess_context_options *options,
                                     clustess_error *error) {
    if ((uint32_t)options->backend > CLUSTESS_BACKEND_CUDA)
        return INVALID(error, "options.backend is %d, which names no back end",
                       (int)options->backend);
    if (options->flags >= 2 * CLUSTESS_CONTEXT_PORTABLE_CPU)
        return INVALID(error, "options.flags has unknown bits: %#x", options->flags);
    if (!options->host_allocator.allocate != !options->host_allocator.release)
        return INVALID(error, "options.host_allocator needs both of its functions");
    if (!options->device_allocator.allocate != !options->device_allocator.release)
        return INVALID(error, "options.device_allocator needs both of its functions");
    return CLUSTESS_OK;
}

static clustess_status start_backend(clustess_context *context, clustess_error *error) {
    clustess_backend *choice = &context->options.backend;
    if (*choice == CLUSTESS_BACKEND_CUDA)
        return ct_start_cuda(&context->options, &context->device, error);
    if (*choice == CLUSTESS_BACKEND_AUTO &&
        ct_start_cuda(&context->options, &context->device, NULL) == CLUSTESS_OK) {
        *choice = CLUSTESS_BACKEND_CUDA;
        return CLUSTESS_OK;
    }
    *choice = CLUSTESS_BACKEND_CPU;
    return ct_start_cpu(&context->options, &context->device, error);
}

/* The heap needs no lock. The caller's two allocators share one, as they may share their state. */
static void share_allocators(clustess_context *context) {
    clustess_context_options *options = &context->options;
    context->allocator_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (options->host_allocator.allocate)
        ct_take_turns(&options->host_allocator, &context->allocator_lock, &context->host_turns);
    else
        options->host_allocator = context->host_turns.given = ct_default_allocator;
    if (options->device_allocator.allocate)
        ct_take_turns(&options->device_allocator, &context->allocator_lock, &context->device_turns);
}

static void release_asset(void *context, void *buffer) {
    ct_destroy_asset_buffer(context, buffer);
}

static void release_context(clustess_context *context) {
    ct_close_store(&context->plans);
    pthread_mutex_destroy(&context->allocator_lock);
    ct_release(&context->host_turns.given, context);
}

clustess_status clustess_context_create(const clustess_context_options *options,
                                        clustess_context **context, clustess_error *error) {
    REQUIRE(context, error);
    *context = NULL;
    clustess_context_options chosen = clustess_context_defaults();
    TRY(ct_read_struct(&chosen, options, "options", error));
    TRY(check_options(&chosen, error));
    const clustess_allocator *allocator =
        chosen.host_allocator.allocate ? &chosen.host_allocator : &ct_default_allocator;
    clustess_context *made = ct_allocate(allocator, 1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "a context");
    made->options = chosen;
    share_allocators(made);
    ct_open_store(&made->plans, host_allocator(made),
                  (block_sink){ct_place_asset, release_asset, made}, chosen.plan_bytes);
    const clustess_status status = start_backend(made, error);
    if (status == CLUSTESS_OK)
        *context = made;
    else
        release_context(made);
    return status;
}

void clustess_context_destroy(clustess_context *context) {
    if (!context)
        return;
    context->device.stop(&context->device);
    release_context(context);
}

clustess_backend clustess_context_backend(const clustess_context *context) {
    return context ? context->options.backend : CLUSTESS_BACKEND_AUTO;
}

const char *clustess_context_device_name(const clustess_context *context) {
    return context ? context->device.name : "";
}

static clustess_status create_buffer(const clustess_context *context, size_t bytes, memory_use use,
                                     void **buffer, clustess_error *error) {
    REQUIRE(context, error);
    REQUIRE(buffer, error);
    *buffer = bytes <= SIZE_MAX / 2
                  ? context->device.memory->allocate(&context->device, bytes ? bytes : 1, use)
                  : NULL;
    return *buffer
               ? CLUSTESS_OK
               : FAIL(error, CLUSTESS_OUT_OF_MEMORY,
                      "out of memory for a buffer of %zu bytes on %s", bytes, context->device.name);
}

clustess_status clustess_buffer_create(clustess_context *context, size_t bytes, void **buffer,
                                       clustess_error *error) {
    return create_buffer(context, bytes, FOR_FRAMES, buffer, error);
}

clustess_status ct_create_asset_buffer(const clustess_context *context, size_t bytes, void **buffer,
                                       clustess_error *error) {
    return create_buffer(context, bytes, FOR_ASSETS, buffer, error);
}

void clustess_buffer_destroy(clustess_context *context, void *buffer) {
    if (context && buffer)
        context->device.memory->release(&context->device, buffer, FOR_FRAMES);
}

void ct_destroy_asset_buffer(const clustess_context *context, void *buffer) {
    if (buffer)
        context->device.memory->release(&context->device, buffer, FOR_ASSETS);
}

static clustess_status copy(clustess_context *context, void *destination, const void *source,
                            size_t bytes, void *stream, clustess_error *error) {
    REQUIRE(context, error);
    if (!bytes)
        return CLUSTESS_OK;
    REQUIRE(destination, error);
    REQUIRE(source, error);
    return context->device.memory->copy(&context->device, destination, source, bytes, stream,
                                        error);
}

clustess_status clustess_buffer_upload(clustess_context *context, void *buffer, const void *host,
                                       size_t bytes, void *stream, clustess_error *error) {
    return copy(context, buffer, host, bytes, stream, error);
}

clustess_status ct_upload_asset(clustess_context *context, void *buffer, const void *host,
                                size_t bytes, clustess_error *error) {
    return copy(context, buffer, host, bytes, context->device.asset_stream, error);
}

clustess_status ct_place_asset(void *context, clustess_span block, void **buffer,
                               clustess_error *error) {
    TRY(ct_create_asset_buffer(context, block.bytes, buffer, error));
    return ct_upload_asset(context, *buffer, block.data, block.bytes, error);
}

clustess_status clustess_buffer_download(clustess_context *context, void *host, const void *buffer,
                                         size_t bytes, void *stream, clustess_error *error) {
    return copy(context, host, buffer, bytes, stream, error);
}

clustess_status ct_require_backend_memory(clustess_context *context, const void *memory,
                                          const char *owner, const char *field, void *stream,
                                          clustess_error *error) {
    bool is_known = !memory;
    for (int i = 0; !is_known && i < REMEMBERED_POINTERS; i++)
        is_known = context->reachable[i] == memory;
    if (is_known)
        return CLUSTESS_OK;
    if (!context->device.memory->may_reach(&context->device, memory, stream))
        return INVALID(
            error,
            "%s%s is a host pointer, but %.100s needs device memory: see clustess_buffer_create",
            owner, field, context->device.name);
    context->reachable[context->oldest_reachable++ % REMEMBERED_POINTERS] = memory;
    return CLUSTESS_OK;
}
