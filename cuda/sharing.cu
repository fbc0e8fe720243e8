// Memory and semaphores that another API made.
#include "runtime.cuh"

#include <unistd.h>

namespace clustess {
namespace {

// CUDA owns a descriptor only if it accepts it.
clustess_status accepted(cudaError_t result, int descriptor, const char *action,
                         clustess_error *error) {
    if (result != cudaSuccess)
        close(descriptor);
    return checked(result, action, error);
}

clustess_status import_memory(const backend_device *device, const clustess_shared_handle *handle,
                              imported_object *object, clustess_error *error) {
    const auto scope = enter_context(device);
    cudaExternalMemoryHandleDesc source = {};
    source.type = cudaExternalMemoryHandleTypeOpaqueFd;
    source.handle.fd = static_cast<int>(handle->value);
    source.size = handle->bytes;
    source.flags = handle->is_dedicated ? cudaExternalMemoryDedicated : 0;
    cudaExternalMemory_t memory = nullptr;
    TRY(accepted(cudaImportExternalMemory(&memory, &source), source.handle.fd, "import memory",
                 error));
    object->memory = memory;
    cudaExternalMemoryBufferDesc whole = {};
    whole.size = handle->bytes;
    return checked(cudaExternalMemoryGetMappedBuffer(&object->data, memory, &whole),
                   "map imported memory", error);
}

clustess_status import_semaphore(const backend_device *device, const clustess_shared_handle *handle,
                                 imported_object *object, clustess_error *error) {
    const auto scope = enter_context(device);
    cudaExternalSemaphoreHandleDesc source = {};
    source.type = cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd;
    source.handle.fd = static_cast<int>(handle->value);
    cudaExternalSemaphore_t semaphore = nullptr;
    TRY(accepted(cudaImportExternalSemaphore(&semaphore, &source), source.handle.fd,
                 "import a semaphore", error));
    object->semaphore = semaphore;
    return CLUSTESS_OK;
}

void release(const backend_device *device, const imported_object *object) {
    const auto scope = enter_context(device);
    if (object->data)
        cudaFree(object->data);
    if (object->memory)
        cudaDestroyExternalMemory(static_cast<cudaExternalMemory_t>(object->memory));
    if (object->semaphore)
        cudaDestroyExternalSemaphore(static_cast<cudaExternalSemaphore_t>(object->semaphore));
}

clustess_status wait(const backend_device *device, void *handle, uint64_t value, void *stream,
                     clustess_error *error) {
    const auto scope = enter_context(device);
    auto *const semaphore = static_cast<cudaExternalSemaphore_t>(handle);
    cudaExternalSemaphoreWaitParams until = {};
    until.params.fence.value = value;
    return checked(
        cudaWaitExternalSemaphoresAsync(&semaphore, &until, 1, static_cast<cudaStream_t>(stream)),
        "wait for a semaphore", error);
}

clustess_status signal(const backend_device *device, void *handle, uint64_t value, void *stream,
                       clustess_error *error) {
    const auto scope = enter_context(device);
    auto *const semaphore = static_cast<cudaExternalSemaphore_t>(handle);
    cudaExternalSemaphoreSignalParams with = {};
    with.params.fence.value = value;
    return checked(
        cudaSignalExternalSemaphoresAsync(&semaphore, &with, 1, static_cast<cudaStream_t>(stream)),
        "signal a semaphore", error);
}

} // namespace

const sharing_calls cuda_sharing = {import_memory, import_semaphore, release, wait, signal};

} // namespace clustess
