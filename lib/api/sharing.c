/* Memory and semaphores that a graphics API made. */
#include "context.h"

#include <fcntl.h>
#include <unistd.h>

/* A back end may fail after its driver has taken the descriptor. So it gets a duplicate, and the
 * caller's is closed only on success. */
static clustess_status import_copy(import_call *call, clustess_shared_handle handle,
                                   clustess_import *import, clustess_error *error) {
    const int64_t given = handle.value;
    handle.value = given == (int)given ? fcntl((int)given, F_DUPFD_CLOEXEC, 0) : -1;
    if (handle.value < 0)
        return INVALID(error, "handle.value is %lld, which is no open descriptor, or one too many",
                       (long long)given);
    TRY(call(&import->context->device, &handle, &import->object, error));
    close((int)given);
    return CLUSTESS_OK;
}

static clustess_status import_handle(clustess_context *context,
                                     const clustess_shared_handle *handle, bool is_memory,
                                     clustess_import **import, clustess_error *error) {
    REQUIRE(import, error);
    *import = NULL;
    REQUIRE(context, error);
    clustess_shared_handle chosen = clustess_shared_handle_defaults();
    TRY(ct_read_struct(&chosen, handle, "handle", error));
    if (!context->device.sharing || chosen.type != CLUSTESS_HANDLE_OPAQUE_FD)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "%s cannot import handles of type %d",
                    context->device.name, (int)chosen.type);
    clustess_import *made = ct_allocate(host_allocator(context), 1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "an import");
    made->context = context;
    const sharing_calls *calls = context->device.sharing;
    const clustess_status status = import_copy(
        is_memory ? calls->import_memory : calls->import_semaphore, chosen, made, error);
    if (status == CLUSTESS_OK)
        *import = made;
    else
        clustess_import_destroy(made);
    return status;
}

clustess_status clustess_import_memory(clustess_context *context,
                                       const clustess_shared_handle *handle,
                                       clustess_import **import, void **data,
                                       clustess_error *error) {
    REQUIRE(data, error);
    TRY(import_handle(context, handle, true, import, error));
    *data = (*import)->object.data;
    return CLUSTESS_OK;
}

clustess_status clustess_import_semaphore(clustess_context *context,
                                          const clustess_shared_handle *handle,
                                          clustess_import **import, clustess_error *error) {
    return import_handle(context, handle, false, import, error);
}

void clustess_import_destroy(clustess_import *import) {
    if (!import)
        return;
    import->context->device.sharing->release(&import->context->device, &import->object);
    ct_release(host_allocator(import->context), import);
}

static clustess_status require_semaphore(const clustess_import *semaphore, clustess_error *error) {
    REQUIRE(semaphore, error);
    if (!semaphore->object.semaphore)
        return INVALID(error, "the import is memory, and not a semaphore");
    return CLUSTESS_OK;
}

clustess_status clustess_semaphore_wait(const clustess_import *semaphore, uint64_t value,
                                        void *stream, clustess_error *error) {
    TRY(require_semaphore(semaphore, error));
    const backend_device *device = &semaphore->context->device;
    return device->sharing->wait(device, semaphore->object.semaphore, value, stream, error);
}

clustess_status clustess_semaphore_signal(const clustess_import *semaphore, uint64_t value,
                                          void *stream, clustess_error *error) {
    TRY(require_semaphore(semaphore, error));
    const backend_device *device = &semaphore->context->device;
    return device->sharing->signal(device, semaphore->object.semaphore, value, stream, error);
}

const uint8_t *clustess_context_device_uuid(const clustess_context *context) {
    return context && context->device.sharing ? context->device.uuid : NULL;
}
