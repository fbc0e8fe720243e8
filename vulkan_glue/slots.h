/* After its size, a clustess_output is nothing but spans. */
#ifndef CLUSTESS_VK_SLOTS_H
#define CLUSTESS_VK_SLOTS_H

#include "glue.h"

enum {
    SPAN_COUNT =
        (sizeof(clustess_output) - offsetof(clustess_output, vertices)) / sizeof(clustess_span)
};

static inline clustess_span *first_span(clustess_output *output) {
    return (clustess_span *)((char *)output + offsetof(clustess_output, vertices));
}

#endif
