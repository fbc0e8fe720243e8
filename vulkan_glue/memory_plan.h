/* The buffers that an attached scene takes, as a list whose cost is known before any exists. */
#ifndef CLUSTESS_VK_MEMORY_PLAN_H
#define CLUSTESS_VK_MEMORY_PLAN_H

#include "buffer.h"

enum {
    MOST_PLANNED_BUFFERS = 5 + 5 * CLUSTESS_VK_FRAMES_IN_FLIGHT
};

typedef struct planned_buffer {
    buffer *made; /* NULL for one that grows to this size as frames need it */
    VkDeviceSize bytes;
    buffer_place place;
    bool holds_structures;
} planned_buffer;

typedef struct memory_plan {
    clustess_amounts limits;
    clustess_output sizes;
    planned_buffer buffers[MOST_PLANNED_BUFFERS];
    uint32_t buffer_count;
    VkDeviceSize total_bytes; /* with the templates, and each buffer's slack */
} memory_plan;

static inline void plan_buffer(memory_plan *plan, planned_buffer more) {
    plan->buffers[plan->buffer_count++] = more;
    plan->total_bytes += more.bytes + BUFFER_SLACK;
}

/* A bound on the bytes of structures, from their number and their triangles or clusters. */
typedef struct size_line {
    double per_structure, per_item;
} size_line;

static inline VkDeviceSize bytes_on_line(size_line line, uint64_t structures, uint64_t items) {
    return 1 +
           (VkDeviceSize)(line.per_structure * (double)structures + line.per_item * (double)items);
}

/* For sizes that rise with the items, up to `most` or the device's largest buffer. From `large` on,
 * the items make up a structure's size. */
size_line ctvk_line_above(const clustess_vk *glue,
                          VkDeviceSize (*size_with)(const void *data, uint32_t items),
                          const void *data, uint32_t large, uint32_t most);

/* What a committed scene asks for. */
typedef struct scene_needs {
    clustess_scene_info info;
    clustess_output sizes;
    size_t shared_bytes;
} scene_needs;

/* Plans for the scene's own limits, or else for the highest that fit. It changes nothing. */
clustess_status ctvk_plan_memory(clustess_vk *glue, const scene_needs *needs, memory_plan *plan,
                                 clustess_error *error);

#endif
