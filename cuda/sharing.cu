// Memory and semaphores that another API made.
#include "runtime.cuh"

namespace clustess {
namespace {

clustess_status import_memory(clustess_import *import, const clustess_shared_handle *handle,
                              clustess_error *error) {
    const DeviceScope scope(import->context->options.cuda_device);
    cudaExternalMemoryHandleDesc source = {};
    source.type = cudaExternalMemoryHandleTypeOpaqueFd;
    source.handle.fd = static_cast<int>(handle->value);
    source.size = handle->bytes;
    source.flags = handle->is_dedicated ? cudaExternalMemoryDedicated : 0;
    cudaExternalMemory_t memory = nullptr;
    TRY(checked(cudaImportExternalMemory(&memory, &source), "import memory", error));
    import->memory = memory;
    cudaExternalMemoryBufferDesc whole = {};
    whole.size = handle->bytes;
    return checked(cudaExternalMemoryGetMappedBuffer(&import->data, memory, &whole),
                   "map imported memory", error);
}

clustess_status import_semaphore(clustess_import *import, const clustess_shared_handle *handle,
                                 clustess_error *error) {
    const DeviceScope scope(import->context->options.cuda_device);
    cudaExternalSemaphoreHandleDesc source = {};
    source.type = cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd;
    source.handle.fd = static_cast<int>(handle->value);
    cudaExternalSemaphore_t semaphore = nullptr;
    TRY(checked(cudaImportExternalSemaphore(&semaphore, &source), "import a semaphore", error));
    import->semaphore = semaphore;
    return CLUSTESS_OK;
}

void release(clustess_import *import) {
    const DeviceScope scope(import->context->options.cuda_device);
    if (import->data)
        cudaFree(import->data);
    if (import->memory)
        cudaDestroyExternalMemory(static_cast<cudaExternalMemory_t>(import->memory));
    if (import->semaphore)
        cudaDestroyExternalSemaphore(static_cast<cudaExternalSemaphore_t>(import->semaphore));
}

clustess_status wait(const clustess_import *import, uint64_t value, void *stream,
                     clustess_error *error) {
    const DeviceScope scope(import->context->options.cuda_device);
    auto *const semaphore = static_cast<cudaExternalSemaphore_t>(import->semaphore);
    cudaExternalSemaphoreWaitParams until = {};
    until.params.fence.value = value;
    return checked(
        cudaWaitExternalSemaphoresAsync(&semaphore, &until, 1, static_cast<cudaStream_t>(stream)),
        "wait for a semaphore", error);
}

clustess_status signal(const clustess_import *import, uint64_t value, void *stream,
                       clustess_error *error) {
    const DeviceScope scope(import->context->options.cuda_device);
    auto *const semaphore = static_cast<cudaExternalSemaphore_t>(import->semaphore);
    cudaExternalSemaphoreSignalParams with = {};
    with.params.fence.value = value;
    return checked(
        cudaSignalExternalSemaphoresAsync(&semaphore, &with, 1, static_cast<cudaStream_t>(stream)),
        "signal a semaphore", error);
}

} // namespace

const sharing cuda_sharing = {import_memory, import_semaphore, release, wait, signal};

} // namespace clustess
