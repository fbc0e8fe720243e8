/* Failures, and the caller's sized structs. */
#ifndef CLUSTESS_VK_REPORT_H
#define CLUSTESS_VK_REPORT_H

#include <clustess/vk.h>

#include <stdio.h>

#define REPORT(error, status, ...)                                                                 \
    ((void)((error) && snprintf((error)->message, sizeof(error)->message, __VA_ARGS__)), status)

#define PASS_ON(call)                                                                              \
    do {                                                                                           \
        const clustess_status outcome = (call);                                                    \
        if (outcome != CLUSTESS_OK)                                                                \
            return outcome;                                                                        \
    } while (0)

static inline clustess_status status_of(VkResult result, const char *call, clustess_error *error) {
    if (result == VK_SUCCESS)
        return CLUSTESS_OK;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return REPORT(error, CLUSTESS_OUT_OF_MEMORY, "%s ran out of memory", call);
    return REPORT(error, CLUSTESS_DEVICE_ERROR, "%s gave VkResult %d", call, (int)result);
}

/* Calls a device function that takes the device first. */
#define CALL(glue, error, name, ...)                                                               \
    status_of((glue)->vk.name((glue)->options.device, __VA_ARGS__), "vk" #name, error)

/* Copies the fields that both structs have. The caller's may be an older, shorter one. */
static inline clustess_status copy_sized(void *to, const void *from, const char *name,
                                         clustess_error *error) {
    const size_t header = sizeof(size_t);
    if (!to || !from || *(size_t *)to <= header || *(const size_t *)from <= header)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT,
                      "%s is NULL, or did not start from its defaults", name);
    const size_t bytes =
        *(size_t *)to < *(const size_t *)from ? *(size_t *)to : *(const size_t *)from;
    memcpy((char *)to + header, (const char *)from + header, bytes - header);
    return CLUSTESS_OK;
}

#endif
