#ifndef CLUSTESS_TOOLS_COMPLAINT_H
#define CLUSTESS_TOOLS_COMPLAINT_H

#include <clustess/clustess.h>

#include <stdbool.h>
#include <stdio.h>

/* Writes a message into a clustess_error, and yields false. */
#define COMPLAIN(error, ...)                                                                       \
    ((void)snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), false)

#endif
