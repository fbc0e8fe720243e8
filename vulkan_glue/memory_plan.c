/* Fits a scene's output, structures and scratch into a budget and the device's largest buffer. */
#include "slots.h"

#include <math.h>

/* A frame's triangles above its minimum come with about this many of the rest, at most. */
enum {
    TRIANGLES_FOR_TWO_VERTICES = 3,
    TRIANGLES_FOR_A_CLUSTER = 64,
    TRIANGLES_FOR_A_TILE = 64
};

/* Samples 3% apart bound all that lie between. */
size_line ctvk_line_above(const clustess_vk *glue,
                          VkDeviceSize (*size_with)(const void *data, uint32_t items),
                          const void *data, uint32_t large, uint32_t most) {
    struct {
        double items, bytes;
    } samples[640];
    uint32_t count = 0;
    size_line line = {0, 0};
    for (uint32_t first = 1, is_last = false; !is_last; first += first / 32 + 1, count++) {
        const uint32_t last = first + first / 32 < most ? first + first / 32 : most;
        const VkDeviceSize bytes = size_with(data, last);
        samples[count].items = first;
        samples[count].bytes = (double)bytes;
        is_last = last == most || bytes > glue->largest_buffer;
        if (first >= large || is_last)
            line.per_item = fmax(line.per_item, (double)bytes / first);
    }
    for (uint32_t i = 0; i < count; i++)
        line.per_structure =
            fmax(line.per_structure, samples[i].bytes - line.per_item * samples[i].items);
    return line;
}

static uint64_t least_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Tiles keep the room that the scene has for patches, reserved ones too. */
static clustess_amounts limits_with(const clustess_vk *glue, const clustess_scene_info *info,
                                    uint64_t more_triangles) {
    const clustess_amounts *least = &info->minimum, *most = &info->limits;
    const uint64_t for_patches =
        most->tiles - least_of(most->triangles / TRIANGLES_FOR_A_TILE, most->tiles - least->tiles);
    clustess_amounts limits = {
        least->triangles + more_triangles,
        least_of(least->vertices + 2 * more_triangles / TRIANGLES_FOR_TWO_VERTICES, most->vertices),
        least_of(least->clusters + more_triangles / TRIANGLES_FOR_A_CLUSTER, most->clusters),
        least_of(for_patches + more_triangles / TRIANGLES_FOR_A_TILE, most->tiles), most->bytes};
    /* Only indices hold a frame to a number of triangles, and this path has none. */
    if (uses_clusters(glue))
        limits.triangles = least_of(
            1 + (uint64_t)(glue->clusters.most_triangles_per_vertex * (double)limits.vertices),
            most->triangles);
    return limits;
}

static memory_plan plan_for(clustess_vk *glue, const scene_needs *needs, clustess_amounts limits) {
    memory_plan plan = {
        .limits = limits, .sizes = needs->sizes, .total_bytes = glue->lasting_bytes};
    clustess_output whole = needs->sizes;
    for (size_t i = 0; i < SPAN_COUNT; i++)
        first_span(&plan.sizes)[i].bytes = bytes_of_span(&whole, first_span(&whole) + i, &limits);
    const uint32_t tessellations = (uint32_t)needs->info.range_count;
    plan_buffer(&plan,
                (planned_buffer){&glue->blas_addresses, tessellations * sizeof(VkDeviceAddress),
                                 uses_clusters(glue) ? ON_DEVICE : ON_HOST, false});
    if (uses_clusters(glue))
        ctvk_plan_clusters(glue, tessellations, &plan);
    else
        ctvk_plan_khr(glue, tessellations, &plan);
    ctvk_plan_slots(glue, needs->shared_bytes, &plan);
    return plan;
}

static VkDeviceSize largest_in(const memory_plan *plan) {
    VkDeviceSize largest = 0;
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        largest = plan->buffers[i].bytes > largest ? plan->buffers[i].bytes : largest;
    return largest;
}

static bool fits(const clustess_vk *glue, const memory_plan *plan) {
    return largest_in(plan) <= glue->largest_buffer &&
           plan->total_bytes <= memory_limit_for(glue, &plan->limits);
}

clustess_status ctvk_plan_memory(clustess_vk *glue, const scene_needs *needs, memory_plan *plan,
                                 clustess_error *error) {
    const clustess_scene_info *info = &needs->info;
    *plan = plan_for(glue, needs, info->limits);
    if (fits(glue, plan))
        return CLUSTESS_OK;
    *plan = plan_for(glue, needs, limits_with(glue, info, 0));
    if (largest_in(plan) > glue->largest_buffer)
        return REPORT(error, CLUSTESS_UNSUPPORTED,
                      "the scene's minimum needs a buffer of %llu bytes, but maxBufferSize and "
                      "maxMemoryAllocationSize allow %llu",
                      (unsigned long long)largest_in(plan),
                      (unsigned long long)glue->largest_buffer);
    if (!fits(glue, plan))
        return REPORT(error, CLUSTESS_BUDGET_TOO_SMALL,
                      "the budget allows %llu bytes, but the glue needs a minimum of %llu",
                      (unsigned long long)info->limits.bytes,
                      (unsigned long long)plan->total_bytes);
    uint64_t fitting = 0, too_many = info->limits.triangles - info->minimum.triangles + 1;
    while (fitting + 1 < too_many) {
        const uint64_t middle = (fitting + too_many) / 2;
        const memory_plan tried = plan_for(glue, needs, limits_with(glue, info, middle));
        if (fits(glue, &tried)) {
            fitting = middle;
            *plan = tried;
        } else {
            too_many = middle;
        }
    }
    return CLUSTESS_OK;
}

clustess_status clustess_vk_get_memory(const clustess_vk *glue, clustess_vk_memory *memory,
                                       clustess_error *error) {
    if (!glue)
        return REPORT(error, CLUSTESS_INVALID_ARGUMENT, "glue is NULL");
    const clustess_vk_memory found = {
        sizeof found, glue->allocated_bytes,
        glue->phase == UNATTACHED ? glue->lasting_bytes : glue->most_bytes, glue->limits};
    return copy_sized(memory, &found, "memory", error);
}
